const caption = (part, system) => `${part.name}: ${percent(part.accuracy[system])} of ${part.cells} cell(s)`;

follow([one("#system")], () => {
  const system = Number(one("#system").value);
  const ranked = [...data.feature].sort((a, b) => b.accuracy[system] - a.accuracy[system]);
  all("#bars rect").forEach((bar, at) => {
    const height = 0.5 + 99.5 * ranked[at].accuracy[system];
    bar.setAttribute("y", `${100 - height}%`);
    bar.setAttribute("height", `${height}%`);
    bar.classList.toggle("thin", ranked[at].thin);
    bar.firstChild.textContent = caption(ranked[at], system);
  });
  for (const line of all("#known g")) {
    if (line.classList.toggle("chosen", Number(line.dataset.system) === system)) line.parentNode.append(line);
  }
  for (const dot of all("#map circle:not(.withheld)")) {
    const language = data.language[dot.dataset.language];
    dot.setAttribute("class", `shade${Math.min(4, Math.floor(5 * language.accuracy[system]))}`);
    dot.firstChild.textContent = caption(language, system);
  }
});

for (const zoom of all("#zoom")) {
  follow([zoom], () => {
    const across = (zoom.selectedIndex ? 110 : 190) * (innerWidth < 700 ? 0.6 : 1);
    one("#map").setAttribute("viewBox", zoom.value);
    for (const dot of all("#map circle")) dot.setAttribute("r", zoom.value.split(" ")[2] / across);
  });
}

// A phone shows no tooltips, so a touched bar or dot is named under its chart.
for (const readout of all(".readout")) {
  readout.closest("figure").addEventListener("pointerover", ({ target }) => {
    if (target.matches("rect, circle")) readout.textContent = target.textContent;
  });
}
