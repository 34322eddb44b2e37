// Sorting, and finding one's way in a table that scrolls.

// A cell's unrounded figure, where it has one.
const exact = (cell) => Number(cell.dataset.value ?? (cell.style.getPropertyValue("--v") || cell.textContent));
const collator = new Intl.Collator("en", { numeric: true });

// Puts these rows into the table, in the order that the address asks for.
function fillSorted(table, rows) {
  const [, order, key] = (choice(table.id) || table.dataset.order || "").match(/^(ascending|descending) (.*)/s) ?? [];
  const heading = all("thead th", table).find((x) => x.dataset.key === key);
  one("[aria-sort]", table)?.removeAttribute("aria-sort");
  if (heading) {
    heading.setAttribute("aria-sort", order);
    const text = heading.classList.contains("text");
    const sign = order === "ascending" ? 1 : -1;
    const sortKey = text ? (cell) => cell.textContent : exact;
    const keyed = rows.map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
    rows = keyed.sort(([a], [b]) => sign * (text ? collator.compare(a, b) : a - b)).map(([, row]) => row);
  }
  const body = table.tBodies[0];
  if (rows.length !== body.rows.length || rows.some((row, at) => row !== body.rows[at])) body.replaceChildren(...rows);
}

for (const table of all(".sortable")) {
  for (const heading of all("thead th", table)) {
    heading.append(element("button", ...heading.childNodes));
    heading.addEventListener("click", () => {
      const now = heading.getAttribute("aria-sort");
      const order = (now ? now === "descending" : heading.classList.contains("text")) ? "ascending" : "descending";
      change({ [table.id]: `${order} ${heading.dataset.key}` });
    });
  }
  const rows = [...table.tBodies[0].rows];
  if (rows.length) follow([table.id], () => fillSorted(table, rows));
}

for (const box of all(".scroll")) {
  const table = one("table", box);
  // The browser scrolls what has the focus clear of this padding, and so of the sticky cells.
  const resized = new ResizeObserver(() => {
    const sides = [table.tHead.offsetHeight, 0, table.tFoot?.offsetHeight ?? 0, one("th", table)?.offsetWidth ?? 0];
    box.style.scrollPadding = sides.map((side) => `${side}px`).join(" ");
    box.previousElementSibling.hidden = box.scrollWidth - box.clientWidth < 2;
  });
  for (const watched of [box, table]) resized.observe(watched);
  box.addEventListener("focusin", ({ target }) => {
    const cell = target.closest("th");
    if (cell?.cellIndex && target.matches(":focus-visible")) cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

// A heading sticks to the top of its box, which may itself have scrolled off the screen.
addEventListener("scroll", () => {
  const top = Math.max(0, form.getBoundingClientRect().bottom);
  const hidden = all(".scroll").map((box) => [box, top - box.getBoundingClientRect().top]);
  for (const [box, pixels] of hidden) one("thead", box).style.top = `${clamp(pixels, 0, box.clientHeight)}px`;
});
