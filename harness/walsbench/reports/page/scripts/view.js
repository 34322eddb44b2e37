// The reader's choices. They are kept in the address, so that a reload or a link shows the same view.
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Names come from strangers' files, so they enter the page as text nodes only.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const form = one("#view");
const usual = new FormData(form);
const address = new URLSearchParams(location.search);
const metric = () => form.elements.metric.value || "macro";

function remember(key, ...values) {
  address.delete(key);
  for (const value of values) address.append(key, value);
  const url = new URL(location);
  url.search = address;
  try {
    history.replaceState(null, "", url);
  } catch {
    // A page in a sandboxed frame has no address of its own.
  }
}

// Draws now, and again whenever a control with one of these names changes.
function follow(names, draw) {
  document.addEventListener("input", ({ target }) => names.includes(target.name) && draw());
  draw();
}

for (const control of form.elements) {
  if (!address.has(control.name)) continue;
  const values = address.getAll(control.name);
  if (["radio", "checkbox"].includes(control.type)) control.checked = values.includes(control.value);
  else if (!control.options || [...control.options].some((x) => x.value === values[0])) control.value = values[0];
}

form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("input", ({ target: { name } }) => {
  if (!name) return;
  const values = new FormData(form).getAll(name);
  const changed = JSON.stringify(values) !== JSON.stringify(usual.getAll(name));
  remember(name, ...(!changed ? [] : values.length ? values : [""]));
});
