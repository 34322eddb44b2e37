// The map of both pages. A dot is { x, y, name, colour, shape, basis, subject }. It lies at its longitude and latitude,
// and is never moved. A view is its centre and its width, in degrees. The world repeats to the east and the west.
const map = one("#map");
const tip = one("#tip");
const [NARROWEST, WIDEST, NARROWEST_FIT, MARGIN] = [0.25, 360, 16, 1.18];
const [LEAST_RADIUS, FULL_RADIUS, REACH] = [1.7, 6.5, 12]; // pixels
const [MOST_LABELS, MOST_IN_TIP, KEY_STEP] = [60, 6, 0.2];
const PAPER = { width: 1000, height: 460 };
const CENTRES = { pacific: 155, atlantic: 10 };
// Dots that look alike share a path, which is quick. Dealing them into layers lets one dot cover another.
const LAYERS = 12;
const BASES = ["faint", "hollow", "ringed", "solid"]; // from the bottom up
const CIRCLE = { corners: 14, angle: 0, radius: 1 };

let [dots, framed, describe, placed] = [[], [], null, []];
let view;
let printing = false;

const size = () => (printing ? PAPER : { width: map.clientWidth, height: map.clientHeight });
const eastOf = (x, centre) => ((((x - centre + 180) % 360) + 360) % 360) - 180;
// A degree of latitude is drawn this much longer than one of longitude, so that shapes are true at the centre.
const stretch = (latitude) => 1 / Math.cos((clamp(latitude, -65, 65) * Math.PI) / 180);

function vector(tag, attributes, ...children) {
  const made = document.createElementNS(map.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Symbols

const keyOf = ({ colour, shape = CIRCLE, basis }) => `${colour} ${shape.corners} ${shape.angle} ${basis}`;

// A regular polygon, as a function from its centre to its path.
function outline({ corners, angle, radius }, scale) {
  if (scale < 3) corners = Math.min(corners, 8); // a tiny circle looks as round, and is quicker
  const points = Array.from({ length: corners }, (_, at) => {
    const turn = 2 * Math.PI * (at / corners + angle / 360);
    return [-Math.sin(turn), -Math.cos(turn)].map((x) => x * radius * scale);
  });
  const sides = points.slice(1).map((point, at) => point.map((x, axis) => (x - points[at][axis]).toFixed(2))).join(" ");
  const tenths = (pixels) => Math.round(10 * pixels) / 10;
  return ({ left, top }) => `M${tenths(left + points[0][0])},${tenths(top + points[0][1])}l${sides}z`;
}

function symbols({ colour = "", shape = CIRCLE, basis = "solid" }, places, radius) {
  const path = (kind, form, scale) => {
    const made = vector("path", { class: kind, d: places.map(outline(form, scale * radius)).join("") });
    made.style.color = colour;
    return made;
  };
  const body = path(basis, shape, { faint: 0.5, hollow: 0.78 }[basis] ?? 1);
  return basis === "ringed" ? [body, path("pip", CIRCLE, 0.36)] : [body];
}

// A dot's symbol, to stand in a line of text. A page has hundreds, so each is drawn once and then copied.
const drawnSymbols = new Map();
function symbol(look) {
  const key = keyOf(look);
  const box = { class: "symbol", viewBox: "-9 -9 18 18", "aria-hidden": true };
  if (!drawnSymbols.has(key)) drawnSymbols.set(key, vector("svg", box, ...symbols(look, [{ left: 0, top: 0 }], 6)));
  return drawnSymbols.get(key).cloneNode(true);
}

// Views

// The narrowest view of these dots, which may lie across 180°.
function around(some) {
  if (!some.length) return { x: CENTRES.pacific, y: 10, width: WIDEST };
  const [xs, ys] = [some.map(({ x }) => eastOf(x, 0)), some.map(({ y }) => y)].map((values) => values.sort((a, b) => a - b));
  const gaps = xs.map((x, at) => (at ? x - xs[at - 1] : x + 360 - xs.at(-1)));
  const gap = gaps.reduce((a, b) => Math.max(a, b));
  const y = (ys[0] + ys.at(-1)) / 2;
  const forHeight = ((ys.at(-1) - ys[0]) * stretch(y) * size().width) / size().height;
  const width = MARGIN * Math.max(360 - gap, forHeight, NARROWEST_FIT);
  return { x: xs[gaps.indexOf(gap)] + (360 - gap) / 2, y, width: Math.min(width, WIDEST) };
}

// The whole world is a thin strip on a phone, so there the map opens where most languages are.
function opening() {
  const whole = around(framed);
  if (size().height < 0.7 * size().width || whole.width < WIDEST) return whole;
  const width = WIDEST * 0.5;
  const within = (centre) => framed.filter(({ x }) => Math.abs(eastOf(x, centre)) < width / 2).length;
  const centres = Array.from({ length: 36 }, (_, at) => 10 * at).map((x) => ({ x, dots: within(x) }));
  return { ...whole, x: centres.reduce((a, b) => (b.dots > a.dots ? b : a)).x, width };
}

function wantedView() {
  const [x, y, width] = choice("map").split("_").map(Number);
  if (Number.isFinite(x + y + width)) return { x, y, width };
  const region = choice("region");
  if (Object.hasOwn(CENTRES, region)) return { x: CENTRES[region], y: 10, width: WIDEST };
  return region ? around(dots.filter((dot) => dot.region === region)) : opening();
}

function bounded({ x, y, width }) {
  width = clamp(width, NARROWEST, WIDEST);
  const free = Math.max(10, 85 - (width * size().height) / size().width / 2);
  return { x: eastOf(x, 0), y: clamp(y, -free, free), width };
}

// Drawing

function drawDots(radius) {
  const groups = new Map();
  placed.forEach((place, at) => {
    const depth = BASES.indexOf(place.dot.basis ?? "solid") * LAYERS + (at % LAYERS);
    const key = `${depth} ${keyOf(place.dot)}`;
    if (!groups.has(key)) groups.set(key, { depth, places: [] });
    groups.get(key).places.push(place);
  });
  const layers = [...groups.values()].sort((a, b) => a.depth - b.depth);
  one("#dots").style.setProperty("--line", clamp(radius / 4, 0.75, 1.5));
  one("#dots").replaceChildren(...layers.flatMap(({ places }) => symbols(places[0].dot, places, radius)));
}

// Names go beside the dots that ask for them, and beside all dots where there are few, if there is room.
function drawLabels(radius) {
  const taken = [];
  const named = placed.filter(({ dot }) => dot.named);
  const others = placed.length > MOST_LABELS ? [] : placed.filter(({ dot }) => !dot.named);
  const labels = [...named, ...others].flatMap(({ dot, left, top }) => {
    const width = (dot.named ? 8 : 6.5) * dot.name.length;
    const isFree = ({ start, y }) =>
      start > 0 && start + width < size().width &&
      !taken.some((other) => Math.abs(other.y - y) < 13 && other.start < start + width && start < other.end) &&
      !others.some((other) => Math.abs(other.top - y) < 9 && start < other.left && other.left < start + width);
    const gap = radius + 4;
    const sides = [
      { x: left + gap, y: top, start: left + gap, anchor: "start" },
      { x: left - gap, y: top, start: left - gap - width, anchor: "end" },
      ...[-1, 1].map((down) => ({ x: left, y: top + down * (gap + 5), start: left - width / 2, anchor: "middle" })),
    ];
    const side = sides.find(isFree) ?? (dot.named && sides[0]);
    if (!side) return [];
    taken.push({ ...side, end: side.start + width });
    return vector("text", { x: side.x, y: side.y, "text-anchor": side.anchor, class: dot.named ? "named" : "" }, dot.name);
  });
  one("#labels").replaceChildren(...labels);
}

function drawMap() {
  const { width, height } = size();
  if (!width) return; // as in a frame that is not shown yet
  view = bounded(wantedView());
  const across = width / view.width;
  const down = across * stretch(view.y);
  map.setAttribute("viewBox", `0 0 ${width} ${height}`);
  one("#ground").setAttribute("transform", `translate(${width / 2} ${height / 2}) scale(${across} ${down}) translate(${-view.x} ${view.y})`);
  placed = dots
    .map((dot) => ({ dot, left: width / 2 + across * eastOf(dot.x, view.x), top: height / 2 - down * (dot.y - view.y) }))
    .filter(({ left, top }) => left >= 0 && left <= width && top >= 0 && top <= height);
  const spacing = Math.sqrt((width * height) / placed.length);
  const radius = Math.min(LEAST_RADIUS + spacing / 14, FULL_RADIUS);
  drawDots(radius);
  drawLabels(radius);
  one("#in-view").textContent = `${figure(placed.length)} of ${count(dots.length, "language")} in view`;
  tip.hidden = true;
}

// Shows these dots. `describing` gives the line that names a dot's subject, and the map opens on those in `frame`.
function plot(some, describing, frame = some) {
  [dots, framed] = [some, frame].map((list) => list.filter(({ x }) => x !== null));
  describe = describing;
  drawMap();
}

// Pointing. Every language under the pointer is named, so that one dot cannot hide another.

function pointAt({ clientX, clientY }, pinned) {
  const box = map.getBoundingClientRect();
  const [left, top] = [clientX - box.left, clientY - box.top];
  const near = placed.map((place) => ({ ...place, away: Math.hypot(place.left - left, place.top - top) }))
    .filter(({ away }) => away < REACH)
    .sort((a, b) => a.away - b.away);
  const under = near.filter(({ away }) => away < near[0].away + 2);
  const shown = pinned ? under : under.slice(0, MOST_IN_TIP);
  const more = under.length > shown.length ? [`and ${under.length - shown.length} more`] : [];
  tip.replaceChildren(...shown.map(({ dot }) => element("p", symbol(dot), ...describe(dot.subject))), ...more);
  tip.hidden = !under.length;
  tip.classList.toggle("pinned", pinned);
  tip.style.left = `${clamp(left - tip.offsetWidth / 2, 0, box.width - tip.offsetWidth)}px`;
  tip.style.top = `${top > box.height / 2 ? top - REACH - tip.offsetHeight : top + REACH}px`;
}

const isPinned = () => !tip.hidden && tip.matches(".pinned");

// Moving

// Zooms by a factor around a point of the screen, which then moves by so many pixels.
function zoom(factor, at, [dx, dy] = [0, 0]) {
  const { left, top, width, height } = map.getBoundingClientRect();
  const [x, y] = at ? [at[0] - left - width / 2, at[1] - top - height / 2] : [0, 0];
  const degrees = clamp(view.width / factor, NARROWEST, WIDEST);
  const [before, after] = [view.width / width, degrees / width];
  const latitude = view.y - (y * before) / stretch(view.y);
  let centre = view.y;
  for (let pass = 0; pass < 4; pass++) centre = latitude + ((y + dy) * after) / stretch(centre);
  const moved = bounded({ x: view.x + x * before - (x + dx) * after, y: centre, width: degrees });
  change({ map: [moved.x, moved.y, moved.width].map((x) => Number(x.toFixed(3))).join("_") }, { gradual: true });
}

const pointers = new Map();
let dragged = false;

function grip() {
  const [a, b = a] = pointers.values();
  return { at: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], span: Math.hypot(a[0] - b[0], a[1] - b[1]) || 1 };
}

map.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  pointers.set(event.pointerId, [event.clientX, event.clientY]);
  map.setPointerCapture(event.pointerId);
  dragged = false;
});
for (const end of ["pointerup", "pointercancel"]) map.addEventListener(end, (event) => pointers.delete(event.pointerId));
map.addEventListener("pointermove", (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return isPinned() || pointAt(event, false);
  dragged ||= Math.hypot(event.clientX - last[0], event.clientY - last[1]) > REACH / 2;
  if (!dragged) return;
  const before = grip();
  pointers.set(event.pointerId, [event.clientX, event.clientY]);
  const after = grip();
  zoom(after.span / before.span, before.at, [after.at[0] - before.at[0], after.at[1] - before.at[1]]);
});
map.addEventListener("pointerleave", () => (tip.hidden = !isPinned()));
map.addEventListener("click", (event) => dragged || pointAt(event, true));
map.addEventListener("dblclick", (event) => zoom(2, [event.clientX, event.clientY]));
map.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return; // a pinch on a trackpad; a plain wheel scrolls the page
  event.preventDefault();
  zoom(Math.exp(-clamp(event.deltaY, -50, 50) / 100), [event.clientX, event.clientY]);
});
map.addEventListener("keydown", (event) => {
  if (event.key === "Escape") tip.hidden = true;
  const step = KEY_STEP * map.clientWidth;
  const move = { ArrowLeft: [step, 0], ArrowRight: [-step, 0], ArrowUp: [0, step], ArrowDown: [0, -step] }[event.key];
  const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
  if (event.ctrlKey || event.metaKey || event.altKey || !(move || factor)) return;
  event.preventDefault();
  zoom(factor ?? 1, null, move);
});
for (const button of all("[data-zoom]")) button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
one("#refit").addEventListener("click", () => change({ map: [] }));

for (const event of ["beforeprint", "afterprint"]) {
  addEventListener(event, () => {
    printing = event === "beforeprint";
    drawMap();
  });
}
new ResizeObserver(() => map.getAttribute("viewBox") === `0 0 ${size().width} ${size().height}` || drawMap()).observe(map);
follow(["map", "region"], drawMap);
