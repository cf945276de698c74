"use strict";
// Crawled text reaches this script only through the DOM, and leaves it only as textContent.
const all = (root, selector) => [...root.querySelectorAll(selector)];
const element = (name, ...children) => {
  const made = document.createElement(name);
  made.append(...children);
  return made;
};

// A figure is saved as it was drawn, whatever has been zoomed or picked since.
for (const button of all(document, ".save")) {
  const figure = button.closest("figure");
  const svg = figure.querySelector("svg").cloneNode(true);
  button.addEventListener("click", () => {
    const [, , width, height] = svg.getAttribute("viewBox").split(" ");
    svg.setAttribute("width", width);
    svg.setAttribute("height", height);
    all(svg, "[visibility=hidden]").forEach((label) => label.remove());
    const link = element("a");
    link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }));
    link.download = figure.querySelector("h3").textContent.toLowerCase().replaceAll(" ", "-") + ".svg";
    link.click();
  });
}

for (const header of all(document, "th")) {
  header.addEventListener("click", () => {
    const [body, isNumber] = [header.closest("table").tBodies[0], header.matches(".number")];
    const rises = header.ariaSort ? header.ariaSort === "descending" : !isNumber;
    const text = (row) => row.cells[header.cellIndex].textContent;
    const number = (row) => Number(text(row).replaceAll(",", "") || -Number.MAX_VALUE);
    const compare = (a, b) => (isNumber ? number(a) - number(b) : text(a).localeCompare(text(b)));
    body.append(...[...body.rows].sort((a, b) => (rises ? compare(a, b) : compare(b, a))));
    all(header.parentNode, "th").forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = rises ? "ascending" : "descending";
  });
}

for (const network of all(document, ".network")) {
  const [svg, search, panel] = ["svg", "input", ".near"].map((selector) => network.querySelector(selector));
  const [nodes, ties, zooms] = [all(svg, ".node"), all(svg, ".tie"), JSON.parse(network.dataset.zooms)];
  const numbers = (text) => text.split(" ").map(Number);
  const places = nodes.map((node) => numbers(node.dataset.place));
  const size = numbers(svg.getAttribute("viewBox")).slice(2);
  const name = (index) => nodes[index].getAttribute("aria-label");
  let [zoom, centre, lit, picked, drag] = [0, size.map((length) => length / 2), null, -1, null];

  function draw() {
    const scale = zooms[zoom];
    centre = centre.map((at, axis) => Math.min(Math.max(at, size[axis] / 2 / scale), size[axis] * (1 - 0.5 / scale)));
    const shown = places.map((place) => place.map((at, axis) => (at - centre[axis]) * scale + size[axis] / 2));
    network.classList.toggle("zoomed", zoom > 0);
    nodes.forEach((node, index) => {
      const isLit = lit?.includes(index) ?? false;
      const hasLabel = Number(node.dataset.zoom) <= zoom || index === picked || (isLit && lit.length === 1);
      node.setAttribute("transform", `translate(${shown[index]})`);
      node.querySelector("text").setAttribute("visibility", hasLabel ? "visible" : "hidden");
      node.classList.toggle("dim", lit !== null && !isLit);
      node.classList.toggle("picked", index === picked);
    });
    for (const tie of ties) {
      const ends = numbers(tie.dataset.ends);
      const [from, to] = ends.map((end) => shown[end]);
      tie.setAttribute("points", [from, from.map((at, axis) => at + (to[axis] - at) * 0.62), to].join(" "));
      tie.classList.toggle("dim", lit !== null && !ends.includes(picked));
    }
  }

  function list(heading, entries) {
    const item = ([index, remark]) => {
      const button = element("button", name(index));
      button.addEventListener("click", () => (pick(index), focus(index)));
      return element("li", button, remark);
    };
    panel.replaceChildren(element("strong", heading), element("ol", ...entries.map(item)));
  }

  function pick(index) {
    const near = index < 0 ? [] : JSON.parse(nodes[index].dataset.near);
    [picked, lit] = [index, index < 0 ? null : [index, ...near.map(([other]) => other)]];
    if (index < 0) panel.replaceChildren();
    else list(`Nearest to ${name(index)} (cluster ${nodes[index].dataset.cluster})`, near);
    draw();
  }

  // One tab stop for the whole figure, which the arrow keys move.
  function focus(index) {
    nodes.forEach((node, other) => (node.tabIndex = other === index ? 0 : -1));
    centre = places[index];
    draw();
    nodes[index].focus({ preventScroll: true });
  }

  function zoomBy(steps, towards = places[picked] ?? centre) {
    [zoom, centre] = [Math.min(Math.max(zoom + steps, 0), zooms.length - 1), towards];
    draw();
  }

  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    pick(-1);
    if (!wanted) return;
    lit = [...nodes.keys()].filter((index) => name(index).toLowerCase().includes(wanted));
    list(`${lit.length} of ${nodes.length} sites match`, lit.slice(0, 10).map((index) => [index, ""]));
    draw();
  });
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !lit?.length) return;
    centre = places[lit[0]];
    pick(lit[0]);
  });
  network.querySelector(".zoom-in").addEventListener("click", () => zoomBy(1));
  network.querySelector(".zoom-out").addEventListener("click", () => zoomBy(-1));
  network.querySelector(".reset").addEventListener("click", () => (([zoom, search.value] = [0, ""]), pick(-1)));

  const inFigure = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const under = (event) => [inFigure(event).x, inFigure(event).y].map((at, axis) => (at - size[axis] / 2) / zooms[zoom] + centre[axis]);
  svg.addEventListener("dblclick", (event) => zoomBy(1, under(event)));
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomBy(-Math.sign(event.deltaY), event.deltaY < 0 ? under(event) : centre);
  });
  svg.addEventListener("pointerdown", (event) => (drag = { held: under(event), start: [event.clientX, event.clientY] }));
  svg.addEventListener("pointermove", (event) => {
    if (!drag || !event.buttons) return;
    const now = under(event);
    centre = centre.map((at, axis) => at + drag.held[axis] - now[axis]);
    draw();
  });
  svg.addEventListener("click", (event) => {
    const moved = drag && Math.hypot(event.clientX - drag.start[0], event.clientY - drag.start[1]) > 4;
    if (!moved) pick(nodes.indexOf(event.target.closest(".node")));
    drag = null;
  });
  svg.addEventListener("keydown", (event) => {
    const index = nodes.indexOf(event.target);
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    const steps = { "+": 1, "=": 1, "-": -1 }[event.key];
    if (index < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    if (step) focus((index + step + nodes.length) % nodes.length);
    else if (steps) zoomBy(steps, places[index]);
    else if (["Enter", " ", "Escape"].includes(event.key)) pick(event.key === "Escape" ? -1 : index);
    else return;
    event.preventDefault();
  });
  nodes.forEach((node, index) => (node.tabIndex = index === 0 ? 0 : -1));
}
