// Two systems head to head.
const signed = (x, digits) => (x < 0 ? "−" : "+") + Math.abs(x).toFixed(digits);

function testOf(metric, a, b) {
  const forward = data.tests[metric][`${a.index} ${b.index}`];
  const [difference, low, high, p, significant] = (forward ?? data.tests[metric][`${b.index} ${a.index}`]).split(" ");
  const figures = forward ? { difference: +difference, low: +low, high: +high } : { difference: -difference, low: -high, high: -low };
  return { ...figures, p, significant: significant === "1" };
}

function showTests(a, b) {
  const rows = all("#duel [data-metric]");
  const found = rows.map((row) => testOf(row.dataset.metric, a, b));
  const reach = 1.1 * Math.max(0.01, ...found.flatMap(({ low, high }) => [-low, high]));
  rows.forEach((row, at) => {
    const { difference, low, high, p } = found[at];
    row.classList.toggle("first", row.dataset.metric === accuracy());
    one(".score", row).textContent = signed(difference, 3);
    one(".interval", row).textContent = `${signed(low, 3)} to ${signed(high, 3)}`;
    one(".ranks", row).textContent = p;
    for (const [name, x] of Object.entries({ at: difference, low, high })) {
      one(".range", row).style.setProperty(`--${name}`, `${50 + (50 * x) / reach}%`);
    }
  });
}

function showVerdict(a, b) {
  const { difference, significant } = testOf(accuracy(), a, b);
  const [ahead, behind] = (difference < 0 ? [b, a] : [a, b]).map(({ name }) => element("b", element("bdi", name)));
  const gap = difference ? [" leads ", behind, ` by ${Math.abs(difference).toFixed(3)}`] : [" is within 0.001 of ", behind];
  const finding = significant ? "The lead is significant." : "The test cannot tell them apart.";
  one("#verdict").replaceChildren(ahead, ...gap, ` in ${accuracy()} accuracy. ${finding}`);
}

function differenceCell(value) {
  const cell = element("td", signed(value, 1).replace(/\.0$/, ""));
  cell.dataset.value = value.toFixed(5); // the figures have nine digits, and the rest is noise
  cell.className = value < 0 ? "loss" : "gain";
  return cell;
}

function showDifferences(panel, a, b) {
  const every = parts[panel.dataset.by].filter(({ thin }) => !(thin && one("#duel-solid").checked));
  const differenceOf = ({ figures }) => exact(figures[a.index]) - exact(figures[b.index]);
  const rows = every.filter(differenceOf).map((part) => {
    const name = Object.assign(element("th", element("bdi", part.name)), { scope: "row" });
    const differences = [part.cells, 100].map((scale) => differenceCell(scale * differenceOf(part)));
    const figures = [a, b].map(({ index }) => Object.assign(part.figures[index].cloneNode(true), { hidden: false, className: "" }));
    for (const copy of figures) delete copy.dataset.system;
    return Object.assign(element("tr", name, ...differences, ...figures, element("td", part.cells)), { className: part.thin ? "thin" : "" });
  });
  fillSorted(one("table", panel), rows);

  const wins = every.filter((part) => differenceOf(part) > 0).length;
  const counts = { wins, ties: every.length - rows.length, losses: rows.length - wins };
  all(".tally i", panel).forEach((piece, at) => (piece.style.flexGrow = Object.values(counts)[at]));
  for (const [name, text] of Object.entries({ ...counts, one: a.name, other: b.name })) {
    for (const place of all(`.${name}`, panel)) place.textContent = text;
  }
}

follow(["first", "second", "metric", "duel-solid", "duel-feature", "duel-language"], () => {
  const [a, b] = [chosen("first"), chosen("second")];
  one("#duel").hidden = a.index === b.index;
  if (one("#duel").hidden) return one("#verdict").replaceChildren("Choose two different systems.");
  showTests(a, b);
  showVerdict(a, b);
  for (const panel of all("#duel [data-by]")) showDifferences(panel, a, b);
});
