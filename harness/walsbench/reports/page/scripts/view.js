// The address holds the whole view, and the page is drawn from it. A control only changes the address.
// So a reload, a link, Back and Forward all show what the address says.
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const clamp = (x, low, high) => Math.max(low, Math.min(high, x));
const thousands = new Intl.NumberFormat("en");
const figure = (number) => thousands.format(number);
const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

// `tag` may end in classes, as in "td.text". Names come from strangers' files, so they enter as text nodes only.
function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  if (classes.length) made.className = classes.join(" ");
  made.append(...children);
  return made;
}

const PAUSE = 200; // milliseconds. Browsers limit how often an address may change.
const data = JSON.parse(one("#data").textContent);
const form = one("#view");
const usual = new FormData(form);
let address = new URL(location);
const choices = (key) => (address.searchParams.has(key) ? address.searchParams : usual).getAll(key);
const choice = (key) => form.elements[key]?.value ?? choices(key)[0] ?? "";

// Drawing

const followers = [];
const offers = new Map();

// Draws at the start, and whenever one of these keys of the address has changed.
const follow = (keys, draw) => followers.push({ keys, draw });

// Says which values a key can take, so that the reader is told when a link asks for another.
const offer = (key, exists) => offers.set(key, exists);

const isBox = (control) => ["radio", "checkbox"].includes(control.type);
for (const control of form.elements) {
  const options = control.options ?? (isBox(control) && all(`[name="${control.name}"]`));
  if (options) offer(control.name, (value) => [...options].some((option) => option.value === value));
}

function showControl(control) {
  const exists = offers.get(control.name) ?? (() => true);
  const wanted = choices(control.name);
  const values = control.type === "checkbox" || exists(wanted[0]) ? wanted : usual.getAll(control.name);
  if (isBox(control)) control.checked = values.includes(control.value);
  else if (control.value !== values[0]) control.value = values[0];
}

// A <details> is listed in the address while it is not as it was at first.
function showDetails(details) {
  details.open = ("open" in details.dataset) !== choices("toggled").includes(details.id);
}

function anchor() {
  const id = new URLSearchParams(`id=${address.hash.slice(1).replaceAll("+", "%2B")}`).get("id");
  return { id, target: document.getElementById(id) };
}

function showWhatIsGone() {
  const [gone, mended] = [[], {}];
  for (const [key, exists] of offers) {
    const lacking = choices(key).filter((value) => value && !exists(value));
    if (lacking.length) mended[key] = choices(key).filter(exists);
    gone.push(...lacking);
  }
  const { id, target } = anchor();
  if (id.startsWith("system-") && !target) gone.push(id.slice("system-".length));
  one("#gone").hidden = !gone.length;
  one("#gone bdi").textContent = [...new Set(gone)].map((name) => `“${name}”`).join(", ");
  one("#gone button").onclick = () => {
    if (!target) address.hash = "";
    change(mended);
  };
}

function show() {
  for (const control of form.elements) if (control.name) showControl(control);
  for (const follower of followers) {
    const state = JSON.stringify(follower.keys.map(choices));
    if (state !== follower.state) follower.draw();
    follower.state = state;
  }
  all("main details[id]").forEach(showDetails);
  showWhatIsGone();
}

// Changing the address

let pending; // the timer of an address that is yet to be written
let run; // the keys of a gradual change that is under way

function write(method = "replaceState") {
  pending = clearTimeout(pending);
  try {
    history[method](null, "", address);
  } catch {
    // A page in a sandboxed frame has no address of its own.
  }
}

// `changes` gives each key a value or a list of them. An empty list restores what is usual.
function queryWith(changes) {
  const kept = [...address.searchParams].filter(([key]) => !Object.hasOwn(changes, key));
  const added = Object.entries(changes).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  return new URLSearchParams([...kept, ...added]);
}

// Each change is a step for Back, but a run of gradual ones, such as typing or dragging, is one step.
function change(changes, { gradual = false } = {}) {
  const keys = gradual && Object.keys(changes).join();
  const continues = keys && keys === run;
  if (pending && !continues) write();
  address.search = queryWith(changes);
  run = keys;
  if (continues) pending ??= setTimeout(write, PAUSE);
  else write("pushState");
  show();
}

// A link to another view, which is seen from the top of the page.
function link(changes, ...children) {
  const made = element("a", ...children);
  const wanted = { ...changes, down: [] };
  made.href = `?${queryWith(wanted)}`;
  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    change(wanted);
    scrollTo(0, 0);
  });
  return made;
}

// The usual system is whichever leads, which may change before a link is followed. So its name is written out.
const systemsIn = (section) => Object.fromEntries(all("select.system", section).map(({ name }) => [name, choices(name)]));

form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("input", ({ target }) => {
  if (!target.name) return;
  const values = new FormData(form).getAll(target.name);
  const isUsual = JSON.stringify(values) === JSON.stringify(usual.getAll(target.name)) && !target.matches(".system");
  const changes = target.matches(".system") ? systemsIn(target.closest("section")) : {};
  for (const key of target.dataset.resets?.split(" ") ?? []) changes[key] = [];
  changes[target.name] = isUsual ? [] : values.length ? values : "";
  change(changes, { gradual: ["search", "range"].includes(target.type) });
});

const toggled = (values, value) => (values.includes(value) ? values.filter((x) => x !== value) : [...values, value]);

document.addEventListener("click", (event) => {
  const details = event.target.closest("main details[id] > summary")?.parentNode;
  if (!details || event.target.closest("a")) return;
  event.preventDefault();
  change({ toggled: toggled(choices("toggled"), details.id) });
});

addEventListener("popstate", () => {
  pending = run = clearTimeout(pending);
  address = new URL(location);
  show();
});

// The reader's place: a landmark in the fragment, and in `down` the share of it that has been scrolled past.

const readingLine = () => parseFloat(getComputedStyle(one("main")).scrollMarginTop);

function keepPlace() {
  const passed = (landmark) => readingLine() - landmark.getBoundingClientRect().top;
  const landmarks = all("main :is(section, figure, article)[id]").filter((x) => x.offsetHeight && passed(x) > -2);
  const linked = one("article:target");
  const isRead = linked && passed(linked) < 2 && passed(linked) > -innerHeight;
  const landmark = isRead ? linked : landmarks.at(-1);
  const down = landmark ? passed(landmark) / landmark.offsetHeight : 0;
  address.search = queryWith({ down: down > 0.005 ? down.toFixed(3) : [], ...(landmark && systemsIn(landmark.closest("section") ?? landmark)) });
  address.hash = landmark ? encodeURIComponent(landmark.id) : "";
  write();
}

function goToPlace() {
  const { target } = anchor();
  const down = Number(choice("down")) || 0;
  if (target) scrollBy(0, target.getBoundingClientRect().top - readingLine() + down * target.offsetHeight);
}

function start() {
  show();
  goToPlace();
  addEventListener("load", () => requestAnimationFrame(goToPlace)); // after the browser's own jump to the fragment
  let resting;
  addEventListener("scroll", () => {
    clearTimeout(resting);
    resting = setTimeout(keepPlace, PAUSE);
  });
}
