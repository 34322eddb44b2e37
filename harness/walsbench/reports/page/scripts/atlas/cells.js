// The atlas's data, and which of it the filters let through.
const { languages, features, nodes } = data;

function inflated(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

const ARRAYS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array };
const matrices = {};
for (const [name, { size, numbers }] of Object.entries(data.matrices)) matrices[name] = new ARRAYS[size](await inflated(numbers).arrayBuffer());
const notes = await inflated(data.notes).json();

for (const list of [languages, features]) list.forEach((item, at) => (item.at = at));
for (const item of [...nodes, ...languages]) item.ancestors = item.parent === null ? [] : [...nodes[item.parent].ancestors, nodes[item.parent]];
const languageByCode = new Map(languages.map((language) => [language.code, language]));
const featureById = new Map(features.map((feature) => [feature.id, feature]));

// The statuses of the cells that have a value, the surest first.
const KINDS = {
  observed: { name: "observed", basis: "solid" },
  "looked up": { name: "looked up", basis: "ringed" },
  predicted: { name: "guessed", basis: "hollow" },
};
const [OBSERVED, LOOKED_UP, GUESSED] = Object.values(KINDS);
const kinds = Object.values(KINDS).filter((kind) => kind !== LOOKED_UP || one("[data-basis='looked up']"));

const filters = {};
follow(["observed", "least"], () => {
  filters.guesses = !one("#observed").checked;
  filters.least = Number(choice("least"));
  one("#least-shown").textContent = filters.least.toFixed(2);
});

// A cell has a `kind` if it has a value that the filters let through. A number that it lacks is -1.
function cellOf(language, feature) {
  const read = (name) => matrices[name][feature.at * languages.length + language.at] - 1;
  const status = data.statuses[read("status")];
  const probability = read("probability");
  const hidden = status === "predicted" && (!filters.guesses || Math.max(0, probability) < Math.round(filters.least * data.steps));
  return { language, feature, status, probability, hidden, read, value: read("value"), kind: hidden ? undefined : KINDS[status] };
}

const looks = new Map(Object.values(KINDS).map((kind) => [kind, data.symbols.map((look) => ({ ...look, basis: kind.basis }))]));
const decimal = (steps) => (Math.round((100 * steps) / data.steps) / 100).toFixed(2);
const noteOf = (cell) => notes[cell.read("note")] ?? "";
const valueName = ({ feature, value }) => feature.values[value];
const lookOf = ({ feature, value, kind = OBSERVED }) => looks.get(kind)[feature.symbols[value]];
const basisOf = ({ kind, probability }) => (kind === GUESSED && probability >= 0 ? `guessed, p = ${decimal(probability)}` : kind.name);

const chosenFeature = (key) => featureById.get(choice(key));
function filteredLanguages() {
  const [family, macroarea] = [choice("family"), choice("macroarea")];
  return languages.filter((language) => (!family || language.family === family) && (!macroarea || language.macroarea === macroarea));
}

// Pieces of the views

const FEW = 40; // languages, which are listed without being asked for

const text = (words) => element("bdi", words);
const note = (...words) => element("p.note", ...words);
const dotOf = ({ x, y, name }, { colour, shape, basis, named }, subject) => ({ x, y, name, colour, shape, basis, named, subject });
const ELSEWHERE = { only: [], map: [], region: [], toggled: [] };
const languageLink = (language) => link({ ...ELSEWHERE, view: "language", language: language.code }, text(language.name));
const featureLink = (feature) => link({ ...ELSEWHERE, view: "feature", feature: feature.id, family: [], macroarea: [] }, text(feature.title));
const heading = (scope, ...children) => Object.assign(element("th.text", ...children), { scope });

function valueOf(cell) {
  if (!cell.kind) return element("span.empty", cell.hidden ? "guess hidden" : cell.status);
  return element(`span.value.${cell.kind.basis}`, symbol(lookOf(cell)), text(valueName(cell)));
}

const valueAndBasis = (cell) => [valueOf(cell), cell.kind && cell.kind !== OBSERVED ? element("small", ` ${basisOf(cell)}`) : ""];

// A <details> that is filled when it is first opened.
function disclosure(id, summary, contents, open = false) {
  const details = Object.assign(element("details", element("summary", ...summary)), { id });
  if (open) details.dataset.open = "";
  showDetails(details);
  const fill = () => details.append(...contents());
  if (details.open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

// A button that leaves only some values on the map, or brings the others back.
function isolating(key, ...children) {
  const button = Object.assign(element("button.isolating", ...children), { id: `only-${key}` });
  button.setAttribute("aria-pressed", choices("only").includes(key));
  button.classList.toggle("dimmed", !isolated([{ key }]).length);
  button.addEventListener("click", () => {
    change({ only: toggled(choices("only"), key) });
    document.getElementById(button.id).focus({ preventScroll: true });
  });
  return button;
}

// Of items with a `key`, those that the reader has left on the map.
function isolated(items) {
  const only = choices("only");
  return only.length ? items.filter(({ key }) => only.includes(key)) : items;
}

const countByKind = (items) => kinds.map((kind) => items.filter((item) => item.kind === kind).length);
