// One language: its profile by topic, and the grounds for each cell.
const [EARTH_RADIUS, NEAREST] = [6371, 4];
for (const key of ["language", "languages"]) offer(key, (code) => languageByCode.has(code));

function kilometres(a, b) {
  if (a.x === null || b.x === null) return Infinity;
  const [ya, yb, dx] = [a.y, b.y, a.x - b.x].map((degrees) => (degrees * Math.PI) / 180);
  return EARTH_RADIUS * Math.acos(clamp(Math.sin(ya) * Math.sin(yb) + Math.cos(ya) * Math.cos(yb) * Math.cos(dx), -1, 1));
}

// The other languages, with the nearest first: in the tree, and on the ground.
function kinOf(language) {
  const others = languages.filter((other) => other !== language).map((other) => {
    const shared = language.ancestors.filter((node, depth) => node === other.ancestors[depth]);
    return { other, shared, away: kilometres(language, other) };
  });
  const neighbours = others.filter(({ away }) => away < Infinity).sort((a, b) => a.away - b.away);
  const relatives = others.filter(({ shared }) => shared.length).sort((a, b) => b.shared.length - a.shared.length || a.away - b.away);
  return { relatives, neighbours };
}

function nearestValues(title, kin, feature, how) {
  const recorded = kin.filter(({ other }) => [OBSERVED, LOOKED_UP].includes(cellOf(other, feature).kind)).slice(0, NEAREST);
  const items = recorded.map((near) => element("li", languageLink(near.other), " ", element("small", how(near)), " ", ...valueAndBasis(cellOf(near.other, feature))));
  return element("div", element("h4", title), items.length ? element("ul", ...items) : note("None has a recorded value."));
}

function groundsOf(cell, { relatives, neighbours }) {
  const evidence = cell.kind === GUESSED || cell.status === "too uncertain" ? noteOf(cell).split("\n").filter(Boolean) : [];
  return [
    evidence.length ? element("div.evidence", element("h4", "Evidence"), element("ul", ...evidence.map((line) => element("li", text(line))))) : "",
    nearestValues("Nearest relatives", relatives, cell.feature, ({ shared }) => text(shared.at(-1).name)),
    nearestValues("Nearest neighbours", neighbours, cell.feature, ({ away }) => `${figure(Math.round(away))} km`),
  ];
}

// What follows the value: its source, the runner-up, or why there is none.
function remarkOn(cell) {
  const withProbability = (value, steps) => cell.feature.values[value] + (steps < 0 ? "" : `, p = ${decimal(steps)}`);
  const runnerUp = cell.read("runnerUp");
  if (cell.hidden) return "";
  if (cell.kind === GUESSED) return runnerUp < 0 ? "" : `Runner-up: ${withProbability(runnerUp, cell.read("runnerUpProbability"))}`;
  if (cell.status === "too uncertain" && cell.value >= 0 && filters.guesses) return `Perhaps ${withProbability(cell.value, cell.probability)}`;
  return noteOf(cell);
}

function profileOf(cells, kin) {
  return [...Map.groupBy(cells, ({ feature }) => feature.topic)].map(([topic, own]) => {
    const rows = own.map((cell) => {
      const summary = [element("span", featureLink(cell.feature)), element("span", ...valueAndBasis(cell)), element("small", text(remarkOn(cell)))];
      return disclosure(`cell-${cell.feature.id}`, summary, () => [element("div.grounds", ...groundsOf(cell, kin))]);
    });
    return element("div.profile", topic ? element("h3", text(topic)) : "", ...rows);
  });
}

function factsOf(language, cells) {
  const branches = language.ancestors.map(({ name }) => name).filter((name) => !language.names.includes(name));
  const counts = countByKind(cells).map((number, at) => `${figure(number)} ${kinds[at].name}`);
  const facts = {
    "Also called": language.names.slice(1).join("; "),
    Codes: language.codes.join(", "),
    Family: [...new Set([language.family, language.genus])].filter(Boolean).join(" › "),
    Glottolog: data.glottolog ? branches.join(" › ") : "",
    "Macro-area": language.macroarea,
    Cells: [...counts, `${figure(cells.filter(({ kind }) => !kind).length)} empty`].join(", "),
  };
  return element("dl", ...Object.entries(facts).flatMap(([name, fact]) => (fact ? [element("dt", name), element("dd", text(fact))] : [])));
}

// The map of the views that are about languages. It shows the others faintly, so that they can be chosen.
function amongAll(lookFor, frame) {
  return {
    dots: languages.map((language) => dotOf(language, lookFor(language) ?? { basis: "faint" }, language)),
    describe: (language) => [languageLink(language), " ", element("small", text(language.family))],
    frame: frame.some(({ x }) => x !== null) ? frame : languages,
  };
}

const listOfFew = (linkTo) => (languages.length > FEW ? [] : [element("ul.names", ...languages.map((language) => element("li", linkTo(language))))]);

function languageView() {
  const language = languageByCode.get(choice("language"));
  if (!language) {
    const side = [note("Find it by any name or code above, or choose it on the map.")];
    return { ...amongAll(() => null, []), subject: "Choose a language", side, below: listOfFew(languageLink) };
  }
  const [cells, kin] = [features.map((feature) => cellOf(language, feature)), kinOf(language)];
  const related = new Set(kin.relatives.map(({ other }) => other));
  const [relative, itself] = data.symbols;
  const lookFor = (other) => (other === language ? { ...itself, named: true } : related.has(other) ? relative : null);
  const compared = [language.code, ...kin.relatives.slice(0, 1).map(({ other }) => other.code)];
  return {
    ...amongAll(lookFor, [language, ...kin.neighbours.slice(0, 3 * NEAREST).map(({ other }) => other)]),
    subject: language.name,
    side: [
      factsOf(language, cells),
      note(related.size ? symbol(relative) : "", `${count(related.size, "relative")} here. Open a row below for the grounds of its value.`),
      element("p.on-screen", link({ ...ELSEWHERE, view: "compare", languages: compared }, "Compare it with other languages")),
    ],
    below: profileOf(cells, kin),
    cells,
  };
}
