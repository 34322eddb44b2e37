const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const data = JSON.parse(one("#data").textContent);
const percent = (share) => `${Math.round(100 * share)}%`;

// Names come from strangers' files, so they enter the page as text nodes only.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Draws once at the start too, since a browser may restore the controls on reload.
function follow(controls, draw) {
  for (const control of controls) control.addEventListener("input", draw);
  draw();
}
