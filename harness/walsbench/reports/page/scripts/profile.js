// One system's charts.
const figureOf = (part) => part.figures[chosen("system").index];
const rest = (part) => `: ${figureOf(part).textContent}% of ${count(part.cells, "cell")}`;

// A phone shows no tooltips, so the bar that was last touched is named under the chart.
let touched;
const nameTouched = () => touched && one("#bar-readout").replaceChildren(element("bdi", touched.name), rest(touched));
one("#bars").addEventListener("pointerover", ({ target }) => {
  touched = parts.feature[target.dataset.part] ?? touched;
  nameTouched();
});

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
  nameTouched();
});

function plotLanguages() {
  const languages = data.places.map((place, at) => {
    const part = parts.language[at];
    const colour = `var(--shade${Math.min(4, Math.floor(figureOf(part).textContent / 20))})`;
    return { ...place, subject: part, name: part.name, colour, basis: part.thin ? "hollow" : "solid" };
  });
  plot(languages, (part) => [element("bdi", part.name), rest(part)]);
}

if (one("#map")) {
  follow(["system"], plotLanguages);
  for (const key of all("[data-shade]")) key.prepend(symbol({ colour: `var(--shade${key.dataset.shade})` }));
  one("#thin-key").prepend(symbol({ colour: "var(--shade2)", basis: "hollow" }));
}
