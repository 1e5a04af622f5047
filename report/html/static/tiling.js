// From parts to a tree, and from a tree to rectangles.

const MOST_TILES = 120; // In one folder. The rest stand together, and open like a folder.
const LEAST_AREA = 150; // In square pixels, on average, for the parts inside a tile to be drawn.

/** Each node has a `name`, an `amount` and `children`, the largest first. */
function treeOf(parts, texts) {
  const root = { name: "All", amount: 0, below: new Map() };
  for (const [file, detail, amount, note] of parts) {
    const steps = [...texts[file].split("/"), texts[detail]].filter(Boolean);
    let node = root;
    root.amount += amount;
    for (const name of steps) {
      if (!node.below.has(name)) node.below.set(name, { name, amount: 0, below: new Map() });
      node = node.below.get(name);
      node.amount += amount;
    }
    Object.assign(node, { note: texts[note], isDetail: Boolean(texts[detail]), isGrey: !texts[file] });
    node.path = [texts[file], texts[detail]].filter(Boolean).join(": ");
  }
  // If all the files are in one folder, that is the root.
  const children = childrenOf(root);
  const [only, ...others] = children.filter((node) => !node.isGrey);
  if (others.length || !only?.children.length) return { ...root, children };
  return { ...root, name: only.name, children: [...only.children, ...children.filter((node) => node.isGrey)] };
}

function childrenOf(node) {
  return grouped([...node.below.values()].map(shortened).sort((a, b) => b.amount - a.amount));
}

/** A folder that holds only one thing gives way to it. */
function shortened(node) {
  if (node.below.size !== 1) return { ...node, children: childrenOf(node) };
  const [only] = node.below.values();
  const inner = shortened(only);
  if (only.isDetail) return { ...inner, name: node.name, note: [inner.name, inner.note].filter(Boolean).join(" · ") };
  return { ...inner, name: `${node.name}/${inner.name}` };
}

function grouped(nodes) {
  if (nodes.length <= MOST_TILES + 1) return nodes;
  const rest = nodes.slice(MOST_TILES);
  const amount = rest.reduce((sum, node) => sum + node.amount, 0);
  const name = `${digits.format(rest.length)} more`;
  return [...nodes.slice(0, MOST_TILES), { name, amount, isGrey: true, children: grouped(rest) }];
}

/** Squarified (Bruls, Huizing and van Wijk, 2000): a row takes nodes while that brings its tiles nearer to square. */
function* tiled(nodes, { x, y, width, height }) {
  const queue = [...nodes].sort((a, b) => b.amount - a.amount);
  const scale = (width * height) / queue.reduce((sum, node) => sum + node.amount, 0);
  while (queue.length) {
    const isWide = width >= height;
    const side = isWide ? height : width;
    const stretch = (sum, last) => {
      const square = (sum * sum * scale) / (side * side);
      return Math.max(queue[0].amount / square, square / last.amount);
    };
    let [count, sum] = [1, queue[0].amount];
    while (queue[count] && stretch(sum + queue[count].amount, queue[count]) <= stretch(sum, queue[count - 1])) {
      sum += queue[count++].amount;
    }
    const depth = (sum * scale) / side;
    let along = 0;
    for (const node of queue.splice(0, count)) {
      const length = (side * node.amount) / sum;
      yield isWide
        ? [node, { x, y: y + along, width: depth, height: length }]
        : [node, { x: x + along, y, width: length, height: depth }];
      along += length;
    }
    if (isWide) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
}

/** The parts inside a node, as far down as they are large enough to see. */
function* leavesOf(node, box) {
  const isCrowded = box.width * box.height < LEAST_AREA * node.children.length;
  if (!node.children.length || node.isGrey || isCrowded) yield [node, box];
  else for (const [child, inner] of tiled(node.children, box)) yield* leavesOf(child, inner);
}
