// Sorting, and finding one's way in a table that scrolls.

// A cell's unrounded figure, where it has one.
const exact = (cell) => Number(cell.dataset.value ?? (cell.style.getPropertyValue("--v") || cell.textContent));
const collator = new Intl.Collator("en", { numeric: true });

function sortRows(table) {
  const heading = one("[aria-sort]", table);
  const text = heading.classList.contains("text");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? 1 : -1;
  const keyOf = text ? (cell) => cell.textContent : exact;
  const rows = [...table.tBodies[0].rows].map((row) => [keyOf(row.cells[heading.cellIndex]), row]);
  rows.sort(([a], [b]) => sign * (text ? collator.compare(a, b) : a - b));
  table.tBodies[0].replaceChildren(...rows.map(([, row]) => row));
}

function sortBy(heading, order) {
  const table = heading.closest("table");
  one("[aria-sort]", table)?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  sortRows(table);
}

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

all(".sortable").forEach((table, at) => {
  const key = table.id || `table-${at}`;
  for (const heading of all("thead th", table)) {
    const name = heading.dataset.key ?? heading.cellIndex;
    heading.append(element("button", ...heading.childNodes));
    heading.addEventListener("click", () => {
      const now = heading.getAttribute("aria-sort");
      const order = (now ? now === "descending" : heading.classList.contains("text")) ? "ascending" : "descending";
      sortBy(heading, order);
      remember(key, `${order} ${name}`);
    });
    for (const order of ["ascending", "descending"]) if (address.get(key) === `${order} ${name}`) sortBy(heading, order);
  }
});

for (const box of all(".scroll")) {
  const table = one("table", box);
  // The browser scrolls what has the focus clear of this padding, and so of the sticky cells.
  const resized = new ResizeObserver(() => {
    const sides = [table.tHead.offsetHeight, 0, table.tFoot?.offsetHeight ?? 0, one("th", table).offsetWidth];
    box.style.scrollPadding = sides.map((side) => `${side}px`).join(" ");
    box.previousElementSibling.hidden = box.scrollWidth - box.clientWidth < 2;
  });
  for (const watched of [box, table]) resized.observe(watched);
  box.addEventListener("focusin", ({ target }) => {
    const cell = target.closest("th");
    if (cell?.cellIndex && target.matches(":focus-visible")) cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}
