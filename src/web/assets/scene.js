// What a map looks like from one viewpoint. The same scene is painted on a canvas, and saved as SVG.

/** @typedef {{name: string, place: [number, number], size: number, cluster: number, hasOneConnector: boolean}} MapNode */
/** @typedef {[from: number, to: number, likeness: number, count: number]} MapTie */
/** @typedef {{isDirected: boolean, nodes: MapNode[], ties: MapTie[], leftOut: number}} MapData */
/**
 * `centre` is in the map's own units, and `unit` is how many pixels one of those takes when the whole map is shown.
 * @typedef {{width: number, height: number, unit: number, zoom: number, centre: number[], picked: number, lit: Set<number> | null}} View
 */
/** @typedef {{node: number, x: number, y: number, radius: number, isDim: boolean}} Dot */
/** @typedef {{from: Dot, to: Dot, width: number, isDim: boolean, isLit: boolean}} Stroke */
/** @typedef {{dot: Dot, text: string, x: number, y: number, half: number, hasLeader: boolean}} Name */
/** @typedef {{dots: Dot[], strokes: Stroke[], names: Name[]}} Scene */

const DRAWN_TIES = 3;
/** The largest nodes in view are named even where no place beside them is clear. */
const ALWAYS_NAMED = 15;
const MOST_NAMES_TRIED = 400;
const NAME_HEIGHT = 14;
const KEYED_CLUSTERS = 12;

/**
 * The ties that are among the strongest few of either end.
 * @param {MapData} map
 */
function strongestTies(map) {
  const seen = map.nodes.map(() => 0);
  return map.ties.filter(([from, to]) => Math.min(++seen[from], ++seen[to]) <= DRAWN_TIES);
}

/**
 * How far a point is from a name's box.
 * @param {{x: number, y: number, half: number}} name
 * @param {{x: number, y: number}} point
 */
function distanceTo(name, point) {
  return Math.hypot(Math.max(0, Math.abs(point.x - name.x) - name.half), Math.max(0, Math.abs(point.y - name.y) - NAME_HEIGHT / 2));
}

/**
 * A name stands beside its node only if every other node is clearly further from it. Failing that, an important one is
 * joined to its node by a line, and another may lie on its node if it keeps off the others' centres.
 * @param {Dot[]} dots Those in view, the most important first.
 * @param {View} view
 * @param {{text: string, width: number}[]} texts
 */
function placeNames(dots, view, texts) {
  /** @type {Name[]} */
  const names = [];
  dots.filter((dot) => !dot.isDim).slice(0, MOST_NAMES_TRIED).forEach((dot, rank) => {
    const [text, half] = [texts[dot.node].text, texts[dot.node].width / 2];
    /** @type {(across: number, down: number, gap: number) => Name} */
    const towards = (across, down, gap) => {
      const reach = (dot.radius + gap) / Math.hypot(across, down);
      return { dot, text, half, x: dot.x + across * (reach + half), y: dot.y + down * (reach + NAME_HEIGHT / 2), hasLeader: gap > 2 };
    };
    /** @param {Name} name */
    const isFree = (name) =>
      name.x > half && name.x < view.width - half && name.y > NAME_HEIGHT / 2 && name.y < view.height - NAME_HEIGHT / 2 &&
      names.every((other) => Math.abs(other.x - name.x) > other.half + half + 4 || Math.abs(other.y - name.y) > NAME_HEIGHT);
    const near = dots.filter((other) => other !== dot && !other.isDim && Math.abs(other.y - dot.y) < 110 && Math.abs(other.x - dot.x) < 2 * half + 110);
    /** @param {Name} name */
    const isClear = (name) => near.every((other) => distanceTo(name, other) > other.radius + (name.hasLeader ? 0 : 5));
    const ways = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]];
    /** @param {number[]} gaps */
    const freeAt = (gaps) => gaps.flatMap((gap) => ways.map(([across, down]) => towards(across, down, gap))).filter(isFree);
    const led = rank < ALWAYS_NAMED ? freeAt([12, 24, 40, 60]) : [];
    const onTop = dot.radius > NAME_HEIGHT * 0.65 ? [towards(0, 1, -dot.radius - NAME_HEIGHT / 2)].filter(isFree) : [];
    /** @param {Name} name */
    const isApart = (name) => near.every((other) => distanceTo(name, other) > other.radius / 2);
    const found = freeAt([2]).find(isClear) ?? led.find(isClear) ?? onTop.find(isApart) ?? led[0];
    if (found) names.push(found);
  });
  return names;
}

/**
 * Returns the function that gives the scene of each view.
 * @param {MapData} map
 * @returns {(view: View) => Scene}
 */
function scenesOf(map) {
  const strongest = strongestTies(map);
  const texts = map.nodes.map((node) => shortened(node.name, 190)).map((text) => ({ text, width: textWidth(text) }));
  return (view) => {
    const scale = view.unit * view.zoom;
    const roominess = Math.min(1.1, Math.max(0.4, Math.sqrt((view.width * view.height * view.zoom) / map.nodes.length / 3500)));
    const all = map.nodes.map(({ place, size }, node) => ({
      node,
      x: view.width / 2 + (place[0] - view.centre[0]) * scale,
      y: view.height / 2 + (place[1] - view.centre[1]) * scale,
      radius: Math.max(roominess, 0.6) * (3.5 + 10 * Math.sqrt(size / map.nodes[0].size)),
      isDim: view.lit !== null && !view.lit.has(node),
    }));
    /** @param {MapTie} tie */
    const isLit = ([from, to]) => from === view.picked || to === view.picked;
    const strokes = [...strongest.filter((tie) => !isLit(tie)), ...map.ties.filter(isLit)].map((tie) => ({
      from: all[tie[0]], to: all[tie[1]], width: Math.min(roominess, 1) * (0.5 + 1.6 * tie[2] ** 2), isDim: view.lit !== null && !isLit(tie), isLit: isLit(tie),
    }));
    const dots = all.filter(({ x, y, radius }) => x > -radius && y > -radius && x < view.width + radius && y < view.height + radius);
    dots.sort((a, b) => Number(b.node === view.picked) - Number(a.node === view.picked));
    return { dots, strokes, names: placeNames(dots, view, texts) };
  };
}

/**
 * The corners of the arrowhead on a tie.
 * @param {Stroke} stroke
 */
function arrowhead({ from, to }) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const [along, across] = [(to.x - from.x) / length, (to.y - from.y) / length];
  const [x, y] = [to.x - along * (to.radius + 1), to.y - across * (to.radius + 1)];
  return [[x, y], [x - 7 * along + 3 * across, y - 7 * across - 3 * along], [x - 7 * along - 3 * across, y - 7 * across + 3 * along]];
}

/**
 * The line from a node's rim to the nearest point of its name.
 * @param {Name} name
 */
function leader({ dot, x, y, half }) {
  const end = [Math.min(Math.max(dot.x, x - half), x + half), Math.min(Math.max(dot.y, y - NAME_HEIGHT / 2), y + NAME_HEIGHT / 2)];
  const share = dot.radius / Math.hypot(end[0] - dot.x, end[1] - dot.y);
  return [dot.x + (end[0] - dot.x) * share, dot.y + (end[1] - dot.y) * share, ...end];
}

/** @param {Stroke} stroke */
function opacityOf(stroke) {
  return stroke.isLit ? 0.85 : stroke.isDim ? 0.06 : 0.33;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {MapData} map
 * @param {Scene} scene
 * @param {{ink: string, paper: string, picked: number}} look
 */
function paintScene(pen, map, { dots, strokes, names }, { ink, paper, picked }) {
  /** @param {number[][]} points */
  const trace = (points) => {
    pen.beginPath();
    points.forEach(([x, y]) => pen.lineTo(x, y));
  };
  for (const stroke of strokes) {
    pen.strokeStyle = pen.fillStyle = colour(map.nodes[stroke.from.node].cluster);
    [pen.globalAlpha, pen.lineWidth] = [opacityOf(stroke), stroke.width];
    trace([[stroke.from.x, stroke.from.y], [stroke.to.x, stroke.to.y]]);
    pen.stroke();
    if (map.isDirected && (stroke.isLit || dots.length <= 300)) {
      trace(arrowhead(stroke));
      pen.fill();
    }
  }
  for (const { node, x, y, radius, isDim } of dots) {
    const { cluster, hasOneConnector } = map.nodes[node];
    [pen.fillStyle, pen.strokeStyle] = hasOneConnector ? [paper, colour(cluster)] : [colour(cluster), paper];
    [pen.globalAlpha, pen.lineWidth] = [isDim ? 0.15 : 1, hasOneConnector ? 1.5 : 0.8];
    if (node === picked) [pen.strokeStyle, pen.lineWidth] = [ink, 2.5];
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }
  Object.assign(pen, { globalAlpha: 1, font: `${FONT_SIZE}px ${FONT_FAMILY}`, textAlign: "center", lineJoin: "round", fillStyle: ink });
  for (const name of names) {
    if (name.hasLeader) {
      const [x1, y1, x2, y2] = leader(name);
      [pen.strokeStyle, pen.lineWidth] = [ink, 0.8];
      trace([[x1, y1], [x2, y2]]);
      pen.stroke();
    }
    [pen.strokeStyle, pen.lineWidth] = [paper, 3];
    pen.strokeText(name.text, name.x, name.y + FONT_SIZE / 3);
    pen.fillText(name.text, name.x, name.y + FONT_SIZE / 3);
  }
}

/**
 * The colours of the largest clusters, each named after its largest node, and a sentence on the rest.
 * @param {MapData} map
 */
function keyOf({ nodes, isDirected }) {
  const count = Math.max(...nodes.map((node) => node.cluster)) + 1;
  const clusters = Array.from({ length: Math.min(count, KEYED_CLUSTERS) }, (_, cluster) => {
    const members = nodes.filter((node) => node.cluster === cluster);
    return { cluster, text: shortened(members[0].name, 160) + (members.length > 1 ? ` and ${written(members.length - 1)} more` : "") };
  });
  const sentences = [
    `Colours are ${amount(count, "Leiden cluster")} of this map${count > KEYED_CLUSTERS ? `, of which the key has the ${KEYED_CLUSTERS} largest` : ""}.`,
    `A node's area grows with its ${isDirected ? "links" : "colinks"} here, up to ${written(nodes[0].size)}.`,
    `Lines are each node's ${DRAWN_TIES} strongest ties${isDirected ? ", and point to the target" : ""}.`,
    nodes.some((node) => node.hasOneConnector) ? "Only single connectors hold a hollow node." : "",
  ];
  return { clusters, text: sentences.join(" ").trim() };
}

/**
 * The scene on white paper, with the key below it.
 * @param {MapData} map
 * @param {Scene} scene
 * @param {View} view
 */
function sceneAsSvg(map, { dots, strokes, names }, { width, height }) {
  const lines = strokes.map((stroke) => {
    const [{ from, to }, paint] = [stroke, colour(map.nodes[stroke.from.node].cluster)];
    return svg("g", { opacity: opacityOf(stroke) },
      svg("path", { d: `M${[from.x, from.y, to.x, to.y].map((at) => at.toFixed(1))}`, stroke: paint, "stroke-width": stroke.width.toFixed(2) }),
      map.isDirected && svg("polygon", { points: arrowhead(stroke).flat().map((at) => at.toFixed(1)).join(" "), fill: paint }));
  });
  const circles = dots.map(({ node, x, y, radius, isDim }) => {
    const { name, cluster, hasOneConnector } = map.nodes[node];
    const paint = hasOneConnector ? { fill: "#fff", stroke: colour(cluster), "stroke-width": 1.5 } : { fill: colour(cluster), stroke: "#fff" };
    const place = { cx: x.toFixed(1), cy: y.toFixed(1), r: radius.toFixed(1) };
    return svg("circle", { id: `node${node}`, ...place, opacity: isDim ? 0.15 : null, ...paint }, svg("title", {}, name));
  });
  // Not every program knows `paint-order`, so the white rim of a name is a text of its own.
  const texts = names.map((name) => svg("g", { id: `name${name.dot.node}`, "text-anchor": "middle" },
    name.hasLeader && svg("path", { d: `M${leader(name).map((at) => at.toFixed(1))}`, stroke: "currentColor", "stroke-width": 0.8 }),
    label(name.x, name.y, name.text, { stroke: "#fff", "stroke-width": 3, "stroke-linejoin": "round" }),
    label(name.x, name.y, name.text)));
  const [key, columns] = [keyOf(map), Math.max(1, Math.floor(width / 250))];
  const entries = key.clusters.flatMap(({ cluster, text }, at) => {
    const [x, y] = [((at % columns) * width) / columns, height + 16 + Math.floor(at / columns) * 18];
    return [svg("circle", { cx: x + 6, cy: y, r: 5, fill: colour(cluster) }), label(x + 16, y, text)];
  });
  const below = height + 18 + Math.ceil(key.clusters.length / columns) * 18;
  const sentences = wrapped(key.text, width).map((line, at) => label(0, below + at * 16, line));
  return picture(width, below + sentences.length * 16 - 6, "Map", [svg("svg", { width, height }, ...lines, ...circles, ...texts), ...entries, ...sentences]);
}
