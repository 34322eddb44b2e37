// One feature: its map, and the count of its values.
// Each view gives its `subject`, the map's `dots`, what stands at the `side` and `below`, and the `cells` to download.

function legendOf(feature, cells) {
  const byValue = Map.groupBy(cells, ({ value }) => value);
  const most = Math.max(1, ...[...byValue.values()].map(({ length }) => length));
  const rows = feature.values.map((name, value) => {
    const look = lookOf({ feature, value });
    const counts = countByKind(byValue.get(value) ?? []);
    const bar = element("span.bar", ...counts.map((number, at) => barPiece(look.colour, kinds[at], number / most)));
    const label = isolating(String(value), symbol(look), element("span", text(name), bar));
    return element("tr", heading("row", label), ...counts.map((number) => element("td", figure(number))));
  });
  const headings = kinds.map(({ name, basis }) => element("th", symbol({ colour: "#566273", basis }), element("br"), name));
  const totals = countByKind(cells).map((number) => element("td", figure(number)));
  const parts = [["thead", element("tr", heading("col", "Value"), ...headings)], ["tbody", ...rows], ["tfoot", element("tr", heading("row", "All"), ...totals)]];
  return element("table.counts", ...parts.map((part) => element(...part)));
}

function barPiece(colour, kind, share) {
  const piece = element(`i.${kind.basis}`);
  Object.assign(piece.style, { color: colour, width: `${100 * share}%` });
  return piece;
}

function leftOut(cells) {
  const reasons = Map.groupBy(cells.filter(({ kind }) => !kind), (cell) => (cell.hidden ? "with a hidden guess" : cell.status));
  const counts = [...reasons].map(([reason, { length }]) => `${figure(length)} ${reason}`);
  const unplaced = cells.filter(({ kind, language }) => kind && language.x === null).length;
  return note(counts.length ? `Left out: ${counts.join(", ")}. ` : "", unplaced ? `Counted, but without coordinates: ${figure(unplaced)}.` : "");
}

const accuracyOf = ({ accuracy, doubtful }, ...before) => (accuracy ? element(`p.accuracy.${doubtful ? "caution" : "finding"}`, ...before, accuracy) : "");

function featureView() {
  const feature = chosenFeature("feature");
  const frame = filteredLanguages();
  const every = frame.map((language) => cellOf(language, feature));
  const filled = every.filter(({ kind }) => kind).map((cell) => Object.assign(cell, { key: String(cell.value) }));
  const cells = isolated(filled);
  return {
    subject: feature.title,
    dots: cells.map((cell) => dotOf(cell.language, lookOf(cell), cell)),
    describe: (cell) => [languageLink(cell.language), ": ", text(valueName(cell)), " ", element("small", basisOf(cell))],
    frame,
    side: [legendOf(feature, filled), accuracyOf(feature), leftOut(every)],
    below: [listsOf(feature, cells)],
    cells,
  };
}

// The languages of each value by name, which is also the way to them without a pointer.
function listsOf(feature, cells) {
  const byValue = [...Map.groupBy(cells, ({ value }) => value)].sort(([a], [b]) => a - b);
  const lists = byValue.map(([value, own]) => {
    const entry = (cell) => element(`li.${cell.kind.basis}`, symbol(lookOf(cell)), languageLink(cell.language), cell.kind === OBSERVED ? "" : element("small", ` ${basisOf(cell)}`));
    const order = (a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind) || collator.compare(a.language.name, b.language.name);
    const summary = [valueOf({ feature, value, kind: OBSERVED }), " ", element("small", count(own.length, "language"))];
    return disclosure(`value-${value}`, summary, () => [element("ul.names", ...own.sort(order).map(entry))], cells.length <= FEW);
  });
  return element("div.lists", ...lists);
}
