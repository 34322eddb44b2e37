// Moving and zooming the map. A view is its centre, and its width in degrees.
const map = one("#map");
const dots = all("circle", map).map((circle) => ({ circle, x: circle.cx.baseVal.value, y: circle.cy.baseVal.value }));
const [NARROWEST, WIDEST, STEP] = [1, 720, 0.2];
const FULL_RADIUS = 6; // pixels; many dots on a small map get less
const MOST_TRIES = 400; // places for a dot, along a spiral around its own
const GOLDEN_ANGLE = 2.4;
const whole = map.getAttribute("viewBox");
const clamp = (x, low, high) => Math.max(low, Math.min(high, x));
let view;

const shape = () => map.clientHeight / map.clientWidth;

function around(box, fit = Math.max) {
  const [left, top, width, height] = box.split(" ").map(Number);
  return { x: left + width / 2, y: top + height / 2, width: fit(width, height / shape()) };
}

const inView = ({ x, y, width }) => dots.filter((dot) => Math.abs(dot.x - x) < width / 2 && Math.abs(dot.y - y) < (width * shape()) / 2).length;

// The whole world would be a thin strip on a phone, so there the map opens where most languages are.
function opening() {
  if (shape() < 0.7) return around(whole);
  const filling = around(whole, Math.min);
  const candidates = dots.filter((_, at) => at % Math.ceil(dots.length / 200) === 0).map(({ x }) => ({ ...filling, x }));
  return candidates.reduce((best, other) => (inView(other) > inView(best) ? other : best));
}

function spread() {
  const pixel = view.width / map.clientWidth;
  const radius = pixel * clamp(Math.sqrt((map.clientWidth * map.clientHeight) / inView(view)) / 8, 3, FULL_RADIUS);
  const gap = 2 * radius + pixel / 2;
  const taken = new Map(); // the dots placed so far, by square of the map
  const square = (x, y) => `${Math.floor(x / gap)} ${Math.floor(y / gap)}`;
  const near = (x, y) => [-gap, 0, gap].flatMap((dx) => [-gap, 0, gap].flatMap((dy) => taken.get(square(x + dx, y + dy)) ?? []));
  let leaders = "";
  for (const dot of dots) {
    let { x, y } = dot;
    for (let tries = 1; tries < MOST_TRIES && near(x, y).some((other) => Math.hypot(other.x - x, other.y - y) < gap); tries++) {
      const distance = 0.6 * radius * Math.sqrt(tries);
      [x, y] = [dot.x + distance * Math.cos(GOLDEN_ANGLE * tries), dot.y + distance * Math.sin(GOLDEN_ANGLE * tries)];
    }
    taken.set(square(x, y), [...(taken.get(square(x, y)) ?? []), { x, y }]);
    for (const [name, value] of Object.entries({ cx: x, cy: y, r: radius })) dot.circle.setAttribute(name, value);
    if (x !== dot.x) leaders += `M${dot.x} ${dot.y}L${x} ${y}`;
  }
  one("#leaders").setAttribute("d", leaders);
}

function look({ x, y, width }, respread = width !== view?.width) {
  view = { x: clamp(x, -180, 180), y: clamp(y, -90, 90), width: clamp(width, NARROWEST, WIDEST) };
  const height = view.width * shape();
  map.setAttribute("viewBox", [view.x - view.width / 2, view.y - height / 2, view.width, height].join(" "));
  one("#in-view").textContent = `${inView(view)} of ${dots.length} languages in view`;
  if (respread) spread();
}

let saving;
function go(wanted, place = "") {
  look(wanted);
  one("#place").value = place;
  clearTimeout(saving); // browsers limit how often an address may change
  saving = setTimeout(() => remember("map", [view.x, view.y, view.width].map((x) => x.toFixed(2)).join("_")), 150);
}

// Zooms by a factor around a point of the screen, which then moves by so many pixels.
function zoom(factor, at, [dx, dy] = [0, 0]) {
  const { left, top, width, height } = map.getBoundingClientRect();
  const [x, y] = at ? [at[0] - left - width / 2, at[1] - top - height / 2] : [0, 0];
  const degrees = clamp(view.width / factor, NARROWEST, WIDEST);
  const [before, after] = [view.width / width, degrees / width];
  go({ x: view.x + x * before - (x + dx) * after, y: view.y + y * before - (y + dy) * after, width: degrees });
}

const pointers = new Map();
function grip() {
  const [a, b = a] = pointers.values();
  return { at: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], span: Math.hypot(a[0] - b[0], a[1] - b[1]) || 1 };
}

map.addEventListener("pointerdown", (event) => pointers.set(event.pointerId, [event.clientX, event.clientY]));
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => pointers.delete(event.pointerId));
addEventListener("pointermove", (event) => {
  if (!pointers.has(event.pointerId)) return;
  const before = grip();
  pointers.set(event.pointerId, [event.clientX, event.clientY]);
  const after = grip();
  zoom(after.span / before.span, before.at, [after.at[0] - before.at[0], after.at[1] - before.at[1]]);
});
map.addEventListener("dblclick", (event) => zoom(2, [event.clientX, event.clientY]));
map.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return; // a pinch on a trackpad; a plain wheel scrolls the page
  event.preventDefault();
  zoom(Math.exp(-clamp(event.deltaY, -50, 50) / 100), [event.clientX, event.clientY]);
});
map.addEventListener("keydown", (event) => {
  const step = STEP * map.clientWidth;
  const move = { ArrowLeft: [step, 0], ArrowRight: [-step, 0], ArrowUp: [0, step], ArrowDown: [0, -step] }[event.key];
  const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
  if (event.ctrlKey || event.metaKey || !(move || factor)) return;
  event.preventDefault();
  zoom(factor ?? 1, null, move);
});
for (const button of all("[data-zoom]")) button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
one("#place").addEventListener("change", ({ target: { value } }) => go(around(value), value));

function refit() {
  if (!map.clientWidth) return; // as in a frame that is not shown yet
  const [x, y, width] = (address.get("map") ?? "").split("_").map(Number);
  look(view ?? (Number.isFinite(x + y + width) ? { x, y, width } : opening()), true);
}

refit();
new ResizeObserver(refit).observe(map);
readout(map, "language", "#dot-readout");
