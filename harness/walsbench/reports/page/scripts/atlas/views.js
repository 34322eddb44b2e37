// Showing the chosen view, and downloading its cells.
const VIEWS = { feature: featureView, language: languageView, compare: compareView, cross: crossView, family: familyView };
let shownCells = [];

follow(["view", "feature", "second", "third", "language", "languages", "family", "macroarea", "observed", "least", "only"], () => {
  const name = choice("view");
  for (const part of all("[data-views]")) part.hidden = !part.dataset.views.split(" ").includes(name);
  const shown = { dots: [], side: [], below: [], cells: [], ...VIEWS[name]() };
  one("#subject").replaceChildren(text(shown.subject));
  one("#side").replaceChildren(...shown.side);
  one("#details").replaceChildren(...shown.below);
  one("#download").hidden = !shown.cells.length;
  shownCells = shown.cells;
  plot(shown.dots, shown.describe, shown.frame);
});

for (const fact of all("[data-basis]")) fact.prepend(symbol({ colour: "#566273", basis: KINDS[fact.dataset.basis].basis }));

// A row per cell, whose status says whether it is a guess.
const COLUMNS = {
  Language_ID: ({ language }) => language.code,
  Language_Name: ({ language }) => language.name,
  Glottocode: ({ language }) => language.glottocode,
  Family: ({ language }) => language.family,
  Macroarea: ({ language }) => language.macroarea,
  Latitude: ({ language }) => language.y ?? "",
  Longitude: ({ language }) => language.x ?? "",
  Parameter_ID: ({ feature }) => feature.id,
  Parameter_Name: ({ feature }) => feature.name,
  Value: (cell) => (cell.kind ? valueName(cell) : ""),
  Status: ({ status, hidden }) => (hidden ? "too uncertain" : status),
  Probability: ({ kind, probability }) => (kind === GUESSED && probability >= 0 ? Number(decimal(probability)) : ""),
};

// Text that a spreadsheet would run as a formula gets a leading apostrophe.
const field = (value) => (typeof value === "number" ? value : `"${value.replace(/^(?=\s*[=@]|\s*[+-](?![\d.]*$)|[\t\r])/, "'").replaceAll('"', '""')}"`);

one("#download").addEventListener("click", () => {
  const rows = [Object.keys(COLUMNS), ...shownCells.map((cell) => Object.values(COLUMNS).map((column) => field(column(cell))))];
  const file = new Blob(["\ufeff", ...rows.map((row) => `${row.join()}\r\n`)], { type: "text/csv" });
  Object.assign(element("a"), { href: URL.createObjectURL(file), download: `atlas-${choice("view")}.csv` }).click();
});
