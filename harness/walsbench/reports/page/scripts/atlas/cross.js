// Two or three features crossed. A language counts as observed only if all its values are.
const MOST_IN_LEGEND = 14;

function combinationOf(language, crossed) {
  const cells = crossed.map((feature) => cellOf(language, feature));
  if (!cells.every(({ kind }) => kind)) return [];
  const kind = kinds.findLast((weakest) => cells.some((cell) => cell.kind === weakest));
  return { language, cells, kind, key: cells.map(({ value }) => value).join("-") };
}

// Observed languages in bold, and after them those that need a looked-up value or a guess.
function countsOf(items) {
  const counts = countByKind(items).map((number, at) => (at && !number ? "" : element(`span.${kinds[at].basis}`, `${at ? " +" : ""}${figure(number)}`)));
  return element("span.tallied", ...counts);
}

function crossTable([down, across], items, symbolOf) {
  const valuesOf = (axis) => [...Map.groupBy(items, ({ cells }) => cells[axis].value)].sort(([a], [b]) => a - b);
  const columns = valuesOf(1);
  const totalOf = (some) => element("td.total", countsOf(some));
  const rows = valuesOf(0).map(([value, own]) => {
    const byColumn = Map.groupBy(own, ({ cells }) => cells[1].value);
    const cells = columns.map(([column]) => byColumn.get(column)).map((some) => element("td", some ? isolating(some[0].key, symbol(symbolOf.get(some[0].key)), countsOf(some)) : "·"));
    return element("tr", heading("row", text(down.values[value])), ...cells, totalOf(own));
  });
  const corner = heading("col", "↓ ", text(down.id), " → ", text(across.id));
  const head = element("tr", corner, ...columns.map(([value]) => heading("col", text(across.values[value]))), heading("col", "All"));
  const totals = element("tr", heading("row", "All"), ...columns.map(([, own]) => totalOf(own)), totalOf(items));
  return scrolling("The features crossed", element("table.heat.crossed", element("thead", head), element("tbody", ...rows, totals)));
}

function crossTables(crossed, items, symbolOf) {
  const third = crossed[2];
  const layers = [...Map.groupBy(items, ({ cells }) => cells[2]?.value)].sort(([a], [b]) => a - b);
  return layers.flatMap(([value, own]) => [third ? element("h3", text(`${third.title}: ${third.values[value]}`)) : "", crossTable(crossed, own, symbolOf)]);
}

function crossView() {
  const crossed = [...new Set(["feature", "second", "third"].flatMap((key) => chosenFeature(key) ?? []))];
  const frame = filteredLanguages();
  if (crossed.length < 2) return { subject: "Choose two different features", frame };
  const [every, passing] = [languages.flatMap((language) => combinationOf(language, crossed)), new Set(frame)];
  const items = every.filter(({ language }) => passing.has(language));
  const shown = isolated(items);
  // Symbols go by the recorded languages of the whole atlas, so that no filter changes them.
  const recorded = Map.groupBy(every.filter(({ kind }) => kind !== GUESSED), ({ key }) => key);
  const byKey = Map.groupBy(items, ({ key }) => key);
  const keys = [...new Set([...[...recorded].sort(([, a], [, b]) => b.length - a.length).map(([key]) => key), ...byKey.keys()])];
  const symbolOf = new Map(keys.map((key, at) => [key, data.symbols.at(at < MOST_IN_LEGEND ? at : -1)]));

  const nameOf = ({ cells }) => text(cells.map(valueName).join(" / "));
  const listed = keys.slice(0, MOST_IN_LEGEND).filter((key) => byKey.has(key));
  const rows = listed.map((key) => element("tr", heading("row", element("span.value", symbol(symbolOf.get(key)), nameOf(byKey.get(key)[0]))), element("td", countsOf(byKey.get(key)))));
  const others = items.filter(({ key }) => !listed.includes(key));
  if (others.length) rows.push(element("tr", heading("row", symbol(data.symbols.at(-1)), "Rarer combinations"), element("td", countsOf(others))));
  const key = element("span.tallied", ...kinds.map(({ name, basis }, at) => element(`span.${basis}`, `${at ? " +" : ""}${name}`)));
  return {
    subject: crossed.map(({ title }) => title).join(" × "),
    dots: shown.map((item) => dotOf(item.language, { ...symbolOf.get(item.key), basis: item.kind.basis }, item)),
    describe: (item) => [languageLink(item.language), ...item.cells.flatMap((cell) => [element("br"), text(valueName(cell)), " ", element("small", basisOf(cell))])],
    frame,
    side: [element("table.counts", element("thead", element("tr", heading("col", "Values"), element("th", key))), element("tbody", ...rows))],
    below: [
      note("Counts are ", key.cloneNode(true), ". A language is observed only if all its values are. Guesses draw on the other features, so they are no evidence of a correlation. Choose a cell to see it alone on the map."),
      ...(items.length ? crossTables(crossed, items, symbolOf) : [element("p.finding", "No language has a value for all of these features.")]),
      ...crossed.map((feature) => accuracyOf(feature, text(feature.title), ". ")),
    ],
    cells: shown.flatMap(({ cells }) => cells),
  };
}
