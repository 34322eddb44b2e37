// A feature's values along the tree.

function sharesOf(cells) {
  const filled = cells.filter(({ kind }) => kind).sort((a, b) => a.value - b.value || kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  const pieces = [...Map.groupBy(filled, ({ value, kind }) => `${value} ${kind.name}`).values()].map((own) => {
    const piece = barPiece(lookOf(own[0]).colour, own[0].kind, own.length / cells.length);
    return Object.assign(piece, { title: `${valueName(own[0])}: ${figure(own.length)} ${own[0].kind.name}` });
  });
  return element("span.bar", ...pieces);
}

const summaryOf = (name, cells) => [element("span", text(name), " ", element("small", figure(cells.length))), sharesOf(cells)];

// A language that is alone in its branch stands for it, and names it.
function leafOf(cell, depth) {
  const { ancestors, names } = cell.language;
  const branch = ancestors[depth]?.name;
  const name = element("span", languageLink(cell.language), branch && !names.includes(branch) ? element("small", " ", text(branch)) : "");
  return element("div.leaf", name, element("span", ...valueAndBasis(cell)));
}

// The branches at this depth, the largest first, and then the single languages.
// A branch starts open if its parent has few languages, or it has most of them.
function branchesOf(cells, depth) {
  const groups = [...Map.groupBy(cells, ({ language }) => language.ancestors[depth] ?? language).values()];
  const nameOf = ([{ language }]) => language.name;
  groups.sort((a, b) => b.length - a.length || collator.compare(nameOf(a), nameOf(b)));
  const branches = groups.filter((own) => own.length > 1).map((own) => {
    // A chain of nodes without a fork is one line.
    const { ancestors } = own[0].language;
    const fork = ancestors.findIndex((node, at) => at > depth && own.some(({ language }) => language.ancestors[at] !== node));
    const chain = ancestors.slice(depth, fork < 0 ? undefined : fork);
    const name = [...new Set([chain[0], chain.at(-1)])].map((node) => node.name).join(" › ");
    const open = 2 * own.length > cells.length || cells.length <= FEW;
    return disclosure(`node-${chain[0].id}`, summaryOf(name, own), () => branchesOf(own, depth + chain.length), open);
  });
  const singles = groups.filter((own) => own.length === 1).flat();
  const leaves = () => singles.map((cell) => leafOf(cell, depth));
  if (depth || singles.length <= FEW) return [...branches, ...leaves()];
  return [...branches, disclosure("singles", summaryOf("Without a relative here", singles), leaves)];
}

function familyView() {
  const onMap = featureView();
  const feature = chosenFeature("feature");
  const cells = choices("only").length ? onMap.cells : onMap.frame.map((language) => cellOf(language, feature));
  const tree = data.glottolog ? "The tree is Glottolog’s, whose families may differ from the source’s." : "The tree has the source’s families and genera.";
  const key = note(`${tree} A bar shows the shares of the values in a branch, and is pale for guesses.`);
  return { ...onMap, below: [key, element("div.tree", ...branchesOf(cells, 0))], cells };
}
