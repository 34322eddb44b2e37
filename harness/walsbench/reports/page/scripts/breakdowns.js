// Which systems and features the tables show, and in what order.
const boxes = all("[name=show]");
const metric = () => choice("metric") || "macro";
// Only the two accuracies are tested and broken down. The other metrics come with macro.
const accuracy = () => (metric() === "micro" ? "micro" : "macro");
const picked = () => data.orders[metric()].filter((system) => boxes[system]?.checked ?? true);

// The parts of each breakdown in the board's order, read before any sorting.
const parts = {};
for (const table of all("table[id^=by-]")) {
  parts[table.id.slice("by-".length)] = [...table.tBodies[0].rows].map((row) => ({
    row,
    name: row.cells[0].textContent,
    cells: exact(one(".cells", row)),
    thin: row.classList.contains("thin"),
    figures: all("[data-system]", row),
  }));
}

function showSystems(within, systems) {
  const shown = new Set(systems);
  for (const x of all("[data-system]", within)) x.hidden = !shown.has(Number(x.dataset.system));
}

let columnOrder = "macro";
follow(["metric"], () => {
  if (metric() === columnOrder) return;
  columnOrder = metric();
  const order = data.orders[metric()];
  for (const row of all("[id^=by-] tr")) {
    const cells = new Map(all("[data-system]", row).map((cell) => [Number(cell.dataset.system), cell]));
    row.append(...order.map((system) => cells.get(system)));
  }
});

if (boxes.length) {
  follow(["show"], () => {
    showSystems(one("main"), picked());
    one("#picked").value = `${picked().length} of ${boxes.length}`;
  });
  for (const button of all("[data-all]")) {
    button.addEventListener("click", () => change({ show: button.dataset.all ? [] : "" }));
  }
  const picker = one("#picker");
  const leave = ({ target, key }) => (key === "Escape" || !picker.contains(target)) && (picker.open = false);
  for (const event of ["click", "focusin", "keydown"]) document.addEventListener(event, leave);
}

const plain = (text) => text.toLowerCase().replaceAll("_", " ");

// 81 finds 81A and 81B, and 1A does not.
function matches({ row, name }, word) {
  const id = plain(one(".id", row)?.textContent ?? "");
  return plain(name).includes(word) || word === id || word === id.replace(/[a-z]$/, "");
}

function filterFeatures() {
  const words = plain(choice("search")).split(" ");
  const area = choice("area");
  for (const feature of parts.feature) {
    const found = words.every((word) => matches(feature, word));
    const elsewhere = area !== "" && one(".about", feature.row).textContent !== area;
    feature.row.hidden = !found || elsewhere || (one("#solid").checked && feature.thin);
  }
  const shown = parts.feature.filter(({ row }) => !row.hidden).length;
  one("#shown").value = `${shown} of ${parts.feature.length} features`;
  one("#by-feature tfoot").hidden = shown < parts.feature.length; // its counts are over all of them
}

if (parts.feature) follow(["search", "area", "solid"], filterFeatures);

function chosen(name) {
  const option = form.elements[name].selectedOptions[0];
  return { index: Number(option.dataset.index), name: option.textContent };
}
