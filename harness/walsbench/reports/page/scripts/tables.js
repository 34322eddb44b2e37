function sortBy(heading) {
  const table = heading.closest("table");
  const text = heading.classList.contains("text");
  const rising = heading.hasAttribute("aria-sort") ? heading.getAttribute("aria-sort") === "descending" : text;
  for (const other of all("[aria-sort]", table)) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
  const compare = text ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  const body = table.tBodies[0];
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  rows.sort(([a], [b]) => (rising ? compare(a, b) : compare(b, a)));
  body.replaceChildren(...rows.map(([, row]) => row));
}

for (const heading of all(".sortable thead th")) {
  heading.append(element("button", ...heading.childNodes));
  heading.addEventListener("click", () => sortBy(heading));
}

const featureRows = all("#by-feature tbody tr");
const plain = (text) => text.toLowerCase().replaceAll("_", " ");

follow(all("#search, #area, #solid"), () => {
  const words = plain(one("#search").value).split(" ");
  const area = one("#area").value;
  const solid = one("#solid").checked;
  featureRows.forEach((row, at) => {
    const feature = data.feature[at];
    const found = words.every((word) => plain(feature.name).includes(word));
    row.hidden = !found || (area !== "" && feature.about !== area) || (solid && feature.thin);
  });
  const shown = featureRows.filter((row) => !row.hidden).length;
  one("#shown").value = `${shown} of ${featureRows.length} features`;
  one("#by-feature tfoot").hidden = shown < featureRows.length; // its counts are over all of them
});
