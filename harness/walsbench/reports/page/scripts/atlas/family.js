// A feature's values along the tree.

function sharesOf(cells) {
  const filled = cells.filter(({ kind }) => kind).sort((a, b) => a.value - b.value || kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  const pieces = [...Map.groupBy(filled, ({ value, kind }) => `${value} ${kind.name}`).values()].map((own) => {
    const piece = barPiece(lookOf(own[0]).colour, own[0].kind, own.length / cells.length);
    return Object.assign(piece, { title: `${valueName(own[0])}: ${figure(own.length)} ${own[0].kind.name}` });
  });
  return element("span.bar", ...pieces);
}

// A language that is alone in its branch stands for it, and names it.
function leafOf(cell, depth) {
  const { ancestors, names } = cell.language;
  const branch = ancestors[depth]?.name;
  const name = element("span", languageLink(cell.language), branch && !names.includes(branch) ? element("small", " ", text(branch)) : "");
  return element("div.leaf", name, element("span", ...valueAndBasis(cell)));
}

// The branches at this depth, the largest first, and then the single languages.
// A branch starts open if it has few languages, or most of its parent's.
function branchesOf(cells, depth, unfolded) {
  const groups = [...Map.groupBy(cells, ({ language }) => language.ancestors[depth] ?? language).values()];
  const nameOf = ([{ language }]) => language.name;
  groups.sort((a, b) => b.length - a.length || collator.compare(nameOf(a), nameOf(b)));
  return groups.map((own) => {
    if (own.length === 1) return leafOf(own[0], depth);
    // A chain of nodes without a fork is one line.
    const { ancestors } = own[0].language;
    const fork = ancestors.findIndex((node, at) => at > depth && own.some(({ language }) => language.ancestors[at] !== node));
    const chain = ancestors.slice(depth, fork < 0 ? undefined : fork);
    const name = [...new Set([chain[0], chain.at(-1)])].map((node) => node.name).join(" › ");
    const summary = [element("span", text(name), " ", element("small", figure(own.length))), sharesOf(own)];
    const open = 2 * own.length > cells.length || (unfolded && own.length <= FEW);
    return disclosure(`node-${chain[0].id}`, summary, () => branchesOf(own, depth + chain.length, true), open);
  });
}

function familyView() {
  const onMap = featureView();
  const feature = chosenFeature("feature");
  const cells = choices("only").length ? onMap.cells : onMap.frame.map((language) => cellOf(language, feature));
  const tree = data.glottolog ? "The tree is Glottolog’s, whose families may differ from the source’s." : "The tree has the source’s families and genera.";
  const key = note(`${tree} A bar shows the shares of the values in a branch, and is pale for guesses.`);
  const unfolded = Boolean(choice("family")) || cells.length <= FEW;
  return { ...onMap, below: [key, element("div.tree", ...branchesOf(cells, 0, unfolded))], cells };
}
