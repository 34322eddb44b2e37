// One system's charts.
const figureOf = (part) => part.figures[chosen("system").index];
const rest = (part) => `: ${figureOf(part).textContent}% of ${part.cells.toLocaleString("en")} cell${part.cells === 1 ? "" : "s"}`;

// A phone shows no tooltips, so the bar or dot that was last touched is named under its chart.
function readout(chart, by, place) {
  let part;
  const show = () => part && one(place).replaceChildren(element("bdi", part.name), rest(part));
  chart.addEventListener("pointerover", ({ target }) => {
    part = parts[by][target.dataset.part] ?? part;
    show();
  });
  follow(["system"], show);
}

follow(["system"], () => {
  const system = chosen("system");
  for (const subject of all(".subject")) subject.textContent = system.name;

  const ranked = parts.feature.map((part, at) => ({ part, at, accuracy: exact(figureOf(part)) })).sort((a, b) => b.accuracy - a.accuracy);
  all("#bars rect").forEach((bar, place) => {
    const { part, at, accuracy } = ranked[place];
    const height = 0.5 + 99.5 * accuracy;
    bar.setAttribute("y", `${100 - height}%`);
    bar.setAttribute("height", `${height}%`);
    bar.classList.toggle("thin", part.thin);
    bar.dataset.part = at;
    bar.firstChild.textContent = part.name + rest(part);
  });

  for (const curve of all("[data-curve]")) {
    if (curve.classList.toggle("chosen", Number(curve.dataset.curve) === system.index)) curve.parentNode.append(curve);
  }
  for (const remark of all("#uncalibrated")) remark.hidden = Boolean(one("#calibration .chosen"));

  for (const dot of all("#map circle")) {
    const language = parts.language[dot.dataset.part];
    dot.setAttribute("class", `shade${Math.min(4, Math.floor(figureOf(language).textContent / 20))}`);
    dot.firstChild.textContent = language.name + rest(language);
  }
});

readout(one("#bars"), "feature", "#bar-readout");
