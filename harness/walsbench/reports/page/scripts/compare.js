const signed = (x) => (x < 0 ? "−" : "+") + Math.abs(x).toFixed(3);

function testOf(metric, a, b) {
  const forward = data.tests[metric][`${a} ${b}`];
  const [difference, low, high, p] = forward ?? data.tests[metric][`${b} ${a}`];
  return forward ? { difference, low, high, p } : { difference: -difference, low: -high, high: -low, p };
}

function showTests(a, b) {
  const rows = all("#duel [data-metric]");
  const tests = rows.map((row) => testOf(row.dataset.metric, a, b));
  const reach = 1.1 * Math.max(0.01, ...tests.flatMap(({ low, high }) => [-low, high]));
  rows.forEach((row, at) => {
    const { difference, low, high, p } = tests[at];
    one(".score", row).textContent = signed(difference);
    one(".interval", row).textContent = `${signed(low)} to ${signed(high)}`;
    one(".ranks", row).textContent = p < 0.001 ? "<0.001" : p.toFixed(3);
    for (const [name, x] of Object.entries({ at: difference, low, high })) {
      one(".range", row).style.setProperty(`--${name}`, `${50 + (50 * x) / reach}%`);
    }
  });
  const { difference, p } = tests[0];
  const [ahead, behind] = (difference < 0 ? [b, a] : [a, b]).map((at) => element("b", data.systems[at]));
  const finding = p < one("#outcome").dataset.alpha ? "The lead is significant." : "The test cannot tell them apart.";
  const gap = difference ? [" leads ", behind, ` by ${Math.abs(difference).toFixed(3)}`] : [" ties with ", behind];
  one("#verdict").replaceChildren(ahead, ...gap, ` in macro accuracy. ${finding}`);
}

// Each side's parts, from the most cells gained to the fewest.
function showWins(panel, pair) {
  const parts = data[panel.dataset.by].filter((part) => part.accuracy.length);
  const [first, second] = [pair, [...pair].reverse()].map(([own, other], side) => {
    const gain = (part) => (part.accuracy[own] - part.accuracy[other]) * part.cells;
    const won = parts.filter((part) => gain(part) > 0).sort((x, y) => gain(y) - gain(x));
    const items = won.map((part) => {
      const figures = `${percent(part.accuracy[own])} vs ${percent(part.accuracy[other])} of ${part.cells}`;
      const item = element("li", element("span", part.name), element("small", figures));
      item.classList.toggle("thin", part.thin);
      return item;
    });
    all("h4", panel)[side].textContent = `${data.systems[own]} wins ${won.length}`;
    all("ol", panel)[side].replaceChildren(...items);
    return won.length;
  });
  const counts = [first, parts.length - first - second, second];
  all(".tally i", panel).forEach((piece, at) => (piece.style.flexGrow = counts[at]));
  one("h3 small", panel).textContent = `${counts[1]} of ${parts.length} tied`;
}

follow(all("#first, #second"), () => {
  const pair = all("#first, #second").map((select) => Number(select.value));
  one("#duel").hidden = pair[0] === pair[1];
  if (one("#duel").hidden) return one("#verdict").replaceChildren("Choose two different systems.");
  showTests(...pair);
  for (const panel of all("#duel [data-by]")) showWins(panel, pair);
});
