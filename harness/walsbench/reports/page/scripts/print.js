// On paper nothing opens or scrolls, so every table is opened, and a wide one is cut into several.
const SYSTEMS_ACROSS = 14;
let undo = [];

addEventListener("beforeprint", () => {
  for (const closed of all("main details:not([open])")) {
    closed.open = true;
    undo.push(() => (closed.open = false));
  }
  for (const table of all("[id^=by-]")) {
    const systems = picked();
    const size = Math.ceil(systems.length / Math.ceil(systems.length / SYSTEMS_ACROSS));
    for (let start = size; start < systems.length; start += size) {
      const copy = table.cloneNode(true);
      showSystems(copy, systems.slice(start, start + size));
      table.parentNode.append(copy);
      undo.push(() => copy.remove());
    }
    showSystems(table, systems.slice(0, size));
    undo.push(() => showSystems(table, systems));
  }
});

addEventListener("afterprint", () => {
  for (const step of undo) step();
  undo = [];
});
