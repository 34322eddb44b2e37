// Finding a language or a feature as one types.
const MOST_FOUND = 30;
const loose = (words) => words.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[\s_(),-]+/g, " ").trim();

// An item's own name or code comes first, then its others, then names that start with the text or have its words.
function matching(items, typed, namesOf) {
  const wanted = loose(typed);
  const words = wanted.split(" ");
  const rankOf = (item) => {
    const names = (item.loose ??= namesOf(item).map(loose));
    const hasWords = (name) => words.every((word) => name.includes(word));
    const tests = [names.slice(0, 2).includes(wanted), names.includes(wanted), names[0].startsWith(wanted), hasWords(names[0]), names.some(hasWords)];
    return tests.indexOf(true);
  };
  const ranked = items.map((item) => ({ item, rank: rankOf(item) })).filter(({ rank }) => rank >= 0);
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

// `namesOf` starts with an item's own name and code, and `linkTo` gives the link that chooses it.
function finder(input, items, namesOf, linkTo) {
  const list = input.nextElementSibling;
  input.addEventListener("input", () => {
    const found = matching(items, input.value, namesOf);
    const rest = found.length > MOST_FOUND ? `and ${figure(found.length - MOST_FOUND)} more` : found.length ? "" : "Nothing has this name or code.";
    list.replaceChildren(...found.slice(0, MOST_FOUND).map(linkTo), element("small", rest));
    list.hidden = !input.value.trim();
  });
  list.addEventListener("click", ({ target }) => target.closest("a") && ([input.value, list.hidden] = ["", true]));
  input.parentNode.addEventListener("keydown", (event) => {
    const stops = [input, ...(list.hidden ? [] : all("a", list))];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === input) stops[1]?.click();
    else if (event.key === "Escape") list.hidden = true;
    else return;
    event.preventDefault();
  });
  document.addEventListener("click", ({ target }) => input.parentNode.contains(target) || (list.hidden = true));
}

finder(one("#find-feature"), features, ({ title, id, topic }) => [title, id, `${topic} ${title}`], (feature) =>
  link({ feature: feature.id, only: [] }, text(feature.title)),
);

finder(one("#find-language"), languages, ({ name, code, names, codes, wider }) => [name, code, ...names, ...codes, ...wider], (language) => {
  const changes = choice("view") === "compare" ? { languages: [...new Set([...choices("languages"), language.code])] } : { language: language.code };
  const about = [language.family, ...language.codes].filter(Boolean).join(" · ");
  return link({ ...ELSEWHERE, ...changes }, text(language.name), " ", element("small", text(about)));
});
