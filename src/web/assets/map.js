// A map that is moved, zoomed and searched by mouse, touch or keyboard.

/**
 * What is said of a chosen node. `mention` makes a button of a name that is on the map, and plain text of any other.
 * @typedef {(node: number, mention: (name: string) => Child) => Child[]} Describe
 */

const MOST_ZOOM = 40;
const LISTED_MATCHES = 10;
/** A larger map takes too long to paint in every frame, so its last picture is moved until it has rested this many ms. */
const [MOST_PAINTED_IN_MOTION, REST] = [300, 120];

/**
 * The nodes that a text may mean: the exact name, or that which holds a pasted address, and then looser matches.
 * @param {MapNode[]} nodes
 * @param {string} text
 */
function matchingNodes(nodes, text) {
  const wanted = text.trim().toLowerCase();
  const address = URL.parse(wanted.includes("://") ? wanted : `http://${wanted}`);
  const [host, rest] = [`.${address?.hostname}`, `${address?.pathname}${address?.search}/`];
  /** @param {string} name */
  const rank = (name) => {
    const slash = `${name}/`.indexOf("/");
    if (name === wanted) return 0;
    if (/[./]/.test(wanted) && host.endsWith(`.${name.slice(0, slash)}`) && rest.startsWith(`${name.slice(slash)}/`.replace("//", "/"))) return 1 + 1 / name.length;
    return 3 + [name.startsWith(wanted), name.includes(`.${wanted}`), name.includes(wanted), true].indexOf(true);
  };
  const ranks = nodes.map((node) => rank(node.name.toLowerCase()));
  return [...nodes.keys()].filter((node) => ranks[node] < 6).sort((a, b) => ranks[a] - ranks[b]);
}

/**
 * One finger or the mouse drags, two fingers pinch, and a short touch or a click chooses.
 * @param {HTMLCanvasElement} canvas
 * @param {{move: (from: number[], to: number[], factor: number) => void, choose: (point: number[]) => void}} actions
 */
function followPointers(canvas, { move, choose }) {
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  let travelled = 0;
  /** @param {MouseEvent} event */
  const pointOf = (event) => [event.clientX - canvas.getBoundingClientRect().left, event.clientY - canvas.getBoundingClientRect().top];
  const grip = () => {
    const [one, other = one] = [...pointers.values()];
    return { middle: [(one[0] + other[0]) / 2, (one[1] + other[1]) / 2], span: Math.hypot(one[0] - other[0], one[1] - other[1]) || 1 };
  };
  canvas.addEventListener("pointerdown", (event) => {
    travelled = pointers.size > 0 ? Infinity : 0;
    pointers.set(event.pointerId, pointOf(event));
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, pointOf(event));
    const after = grip();
    travelled += Math.hypot(after.middle[0] - before.middle[0], after.middle[1] - before.middle[1]);
    move(before.middle, after.middle, after.span / before.span);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled < 6) choose(pointOf(event));
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("dblclick", (event) => move(pointOf(event), pointOf(event), 2));
  canvas.addEventListener("wheel", (event) => {
    // A plain wheel scrolls the page, until the map has been clicked.
    if (!event.ctrlKey && document.activeElement !== canvas) return;
    event.preventDefault();
    move(pointOf(event), pointOf(event), Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 200));
  }, { passive: false });
}

/**
 * Returns the function that gives the view as it is seen, as SVG.
 * @param {Element} host
 * @param {MapData} map
 * @param {string} title
 * @param {Describe} describe
 */
function showMap(host, map, title, describe) {
  const { nodes } = map;
  const bounds = [0, 1].map((axis) => [Math.min, Math.max].map((end) => end(...nodes.map((node) => node.place[axis]))));
  const middle = bounds.map(([low, high]) => (low + high) / 2);
  /** @type {View} */
  const view = { width: 1, height: 1, unit: 1, zoom: 1, centre: middle, picked: -1, lit: null };
  const [sceneOf, indexes, key] = [scenesOf(map), new Map(nodes.map((node, at) => [node.name, at])), keyOf(map)];
  const help = "Arrow keys step through the nodes, plus and minus zoom, and Escape shows all.";
  const canvas = html("canvas", { tabindex: 0, role: "application", "aria-label": `${title}, ${amount(nodes.length, "node")}. ${help}`, keydown: press });
  const search = html("input", { type: "search", placeholder: "Find a name, or paste a URL", "aria-label": `Find in: ${title}`, input: find, keydown: accept });
  const [frame, panel] = [html("div", { class: "canvas" }, canvas), html("div", { class: "near", "aria-live": "polite" })];
  const painted = { picture: html("canvas", {}), zoom: 1, centre: middle };
  let [isDue, resting] = [false, 0];

  function draw() {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      const [pen, style] = [/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")), getComputedStyle(canvas)];
      pen.setTransform(canvas.width / view.width, 0, 0, canvas.height / view.height, 0, 0);
      pen.clearRect(0, 0, view.width, view.height);
      paintScene(pen, map, sceneOf(view), { ink: style.color, paper: style.backgroundColor, picked: view.picked });
      if (nodes.length > MOST_PAINTED_IN_MOTION) {
        Object.assign(painted.picture, { width: canvas.width, height: canvas.height }).getContext("2d")?.drawImage(canvas, 0, 0);
        [painted.zoom, painted.centre] = [view.zoom, view.centre];
      }
      canvas.dataset.zoom = view.zoom.toFixed(2);
      canvas.classList.toggle("zoomed", view.zoom > 1);
    });
  }

  function movePicture() {
    const [pen, factor] = [/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")), view.zoom / painted.zoom];
    const [x, y] = [view.width, view.height].map((size, axis) => (size * (1 - factor)) / 2 + (painted.centre[axis] - view.centre[axis]) * view.unit * view.zoom);
    pen.clearRect(0, 0, view.width, view.height);
    pen.drawImage(painted.picture, x, y, view.width * factor, view.height * factor);
    clearTimeout(resting);
    resting = setTimeout(draw, REST);
  }

  /** @type {(from: number[], to: number[], factor: number) => void} */
  function move(from, to, factor) {
    const [half, before] = [[view.width / 2, view.height / 2], view.unit * view.zoom];
    view.zoom = Math.min(Math.max(view.zoom * factor, 1), MOST_ZOOM);
    view.centre = view.centre.map((at, axis) => {
      const wanted = at + (from[axis] - half[axis]) / before - (to[axis] - half[axis]) / (view.unit * view.zoom);
      return Math.min(Math.max(wanted, bounds[axis][0]), bounds[axis][1]);
    });
    if (nodes.length > MOST_PAINTED_IN_MOTION) movePicture();
    else draw();
  }

  /** @param {number} factor */
  function zoomBy(factor) {
    view.centre = nodes[view.picked]?.place ?? view.centre;
    move([view.width / 2, view.height / 2], [view.width / 2, view.height / 2], factor);
  }

  /** @param {number} node None if it is negative. */
  function pick(node) {
    const ends = map.ties.filter(([from, to]) => from === node || to === node).flatMap(([from, to]) => [from, to]);
    [view.picked, view.lit] = [node, node < 0 ? null : new Set([node, ...ends])];
    panel.replaceChildren();
    if (node >= 0) filled(panel, {}, [html("h4", {}, swatch(nodes[node].cluster), nodes[node].name), ...describe(node, mention)]);
    draw();
  }

  /** @param {number} node */
  function goTo(node) {
    [view.centre, view.zoom] = [nodes[node].place, Math.max(view.zoom, Math.sqrt(nodes.length / 100), 1)];
    pick(node);
    canvas.focus({ preventScroll: true });
    frame.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} name */
  function mention(name) {
    const node = indexes.get(name);
    return node === undefined ? html("span", {}, name) : html("button", { class: "plain", click: () => goTo(node) }, name);
  }

  function find() {
    pick(-1);
    if (!search.value.trim()) return;
    const found = matchingNodes(nodes, search.value);
    view.lit = new Set(found);
    const items = found.slice(0, LISTED_MATCHES).map((node) => html("li", {}, mention(nodes[node].name)));
    panel.replaceChildren(html("h4", {}, `${written(found.length)} of ${amount(nodes.length, "node")} match`), html("ol", {}, ...items));
  }

  /** @param {KeyboardEvent} event */
  function accept(event) {
    const [first] = event.key === "Enter" && search.value.trim() ? matchingNodes(nodes, search.value) : [];
    if (first !== undefined) goTo(first);
  }

  function reset() {
    [view.zoom, view.centre, search.value] = [1, middle, ""];
    pick(-1);
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (step) goTo((Math.max(view.picked, step < 0 ? 0 : -1) + step + nodes.length) % nodes.length);
    else if (factor) zoomBy(factor);
    else if (event.key === "Escape") reset();
    else return;
    event.preventDefault();
  }

  /** @param {number[]} point */
  function choose([x, y]) {
    const gaps = sceneOf(view).dots.map((dot) => ({ node: dot.node, gap: Math.hypot(dot.x - x, dot.y - y) - dot.radius }));
    pick(gaps.filter(({ gap }) => gap < 10).sort((a, b) => a.gap - b.gap)[0]?.node ?? -1);
  }

  /** @param {number} cluster */
  function light(cluster) {
    pick(-1);
    view.lit = new Set([...nodes.keys()].filter((node) => nodes[node].cluster === cluster));
  }

  /** @param {number} cluster */
  function swatch(cluster) {
    return svg("svg", { viewBox: "0 0 10 10", class: "swatch", "aria-hidden": "true" }, svg("circle", { cx: 5, cy: 5, r: 5, fill: colour(cluster) }));
  }

  const tools = html("div", { class: "tools" }, search,
    html("button", { "aria-label": "Zoom in", click: () => zoomBy(1.5) }, "+"),
    html("button", { "aria-label": "Zoom out", click: () => zoomBy(1 / 1.5) }, "−"),
    html("button", { click: reset }, "Show all"));
  const entries = key.clusters.map(({ cluster, text }) => html("li", {}, html("button", { class: "plain", click: () => light(cluster) }, swatch(cluster), text)));
  host.replaceChildren(tools, html("div", { class: "map" }, frame, panel), html("ul", { class: "key", "aria-label": "Clusters" }, ...entries), html("p", { class: "hint" }, key.text));
  followPointers(canvas, { move, choose });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  whenSized(frame, (width) => {
    const height = Math.round(Math.min(Math.max(width * 0.68, 400), 300 + 12 * nodes.length, 760));
    const fits = [width - 70, height - 50].map((room, axis) => room / (bounds[axis][1] - bounds[axis][0] || 1));
    Object.assign(view, { width, height, unit: Math.min(...fits, 3) });
    Object.assign(canvas, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
    draw();
  });
  return () => sceneAsSvg(map, sceneOf(view), view);
}
