// Languages side by side, with their differences first.
const OUTCOMES = ["Recorded differences", "Differences that rest on a guess", "The same, as recorded", "The same, going by a guess", "Too few values to compare"];

function outcomeOf(cells) {
  const filled = cells.filter(({ kind }) => kind);
  const recorded = filled.filter(({ kind }) => kind !== GUESSED);
  const differ = (some) => some.some(({ value }) => value !== some[0].value);
  return OUTCOMES[[differ(recorded), differ(filled), filled.length > 1 && recorded.length === filled.length, filled.length > 1, true].indexOf(true)];
}

function chipOf(language) {
  const rest = choices("languages").filter((code) => code !== language.code);
  const chip = link({ languages: rest, map: [] }, text(language.name), " ×");
  chip.setAttribute("aria-label", `Remove ${language.name}`);
  return chip;
}

function compareView() {
  const chosen = choices("languages").flatMap((code) => languageByCode.get(code) ?? []);
  one("#chips").replaceChildren(...chosen.map(chipOf));
  const onMap = amongAll((language) => (chosen.includes(language) ? { ...data.symbols[1], named: true } : null), chosen);
  const adding = (language) => link({ languages: toggled(choices("languages"), language.code) }, chosen.includes(language) ? "Remove " : "Add ", text(language.name));
  onMap.describe = (language) => [adding(language)];
  if (chosen.length < 2) {
    const side = [note("Find each by any name or code above, or add it from the map.")];
    return { ...onMap, subject: "Choose two or more languages", side, below: listOfFew(adding) };
  }

  const rows = features.map((feature) => chosen.map((language) => cellOf(language, feature)));
  const byOutcome = Map.groupBy(rows, outcomeOf);
  const outcomes = OUTCOMES.filter((outcome) => byOutcome.has(outcome));
  const bodies = outcomes.map((outcome) => {
    const band = element("tr.band", Object.assign(heading("rowgroup", outcome), { colSpan: chosen.length + 1 }));
    const row = (cells) => element("tr", heading("row", featureLink(cells[0].feature)), ...cells.map((cell) => element("td", ...valueAndBasis(cell))));
    return element("tbody", band, ...byOutcome.get(outcome).map(row));
  });
  const head = element("thead", element("tr", heading("col", "Feature"), ...chosen.map((language) => heading("col", languageLink(language)))));
  const counts = outcomes.map((outcome) => element("tr", heading("row", outcome), element("td", figure(byOutcome.get(outcome).length))));
  return {
    ...onMap,
    subject: new Intl.ListFormat("en-GB").format(chosen.map(({ name }) => name)),
    side: [element("table.counts", element("tbody", ...counts))],
    below: [scrolling("The languages side by side", element("table.heat.beside", head, ...bodies))],
    cells: outcomes.flatMap((outcome) => byOutcome.get(outcome).flat()),
  };
}

function scrolling(label, table) {
  const box = Object.assign(element("div.scroll", table), { role: "region", ariaLabel: label, tabIndex: 0 });
  return element("div.frame", box);
}
