// The report: draws the figures whose data the page holds, and sorts its tables.

/** @typedef {{title: string, rows: [string, string][], more: number, command: string}} NeighbourList */

/**
 * @param {NeighbourList[][]} lists
 * @returns {Describe}
 */
function describeByLists(lists) {
  return (node, mention) => lists[node].map(({ title, rows, more, command }) => html("div", {},
    html("h5", {}, title),
    rows.length === 0 ? html("p", { class: "hint" }, "None.") : html("ol", {}, ...rows.map(([name, remark]) => html("li", {}, mention(name), html("span", {}, remark)))),
    more > 0 && html("p", { class: "hint" }, `${written(more)} more. With this report's filters, this lists them all: `, html("code", {}, command))));
}

for (const figure of document.querySelectorAll("figure")) {
  const [title, caption] = ["h3", "figcaption"].map((part) => figure.querySelector(part)?.textContent ?? "");
  const host = figure.querySelector(".drawing");
  const [kind, data] = [host?.getAttribute("data-kind"), JSON.parse(host?.getAttribute("data-figure") ?? "null")];
  let seen = () => /** @type {Element} */ (figure.querySelector("svg"));
  if (host && kind === "map") seen = showMap(host, data.map, title, describeByLists(data.lists));
  else if (host) showChart(host, (width) => (kind === "bars" ? barChart : lineChart)(data, width, title));
  figure.querySelector(".save")?.addEventListener("click", () => saveSvg(seen(), title, caption));
}

for (const header of document.querySelectorAll("th")) {
  header.addEventListener("click", () => {
    const [body, isNumber] = [/** @type {HTMLTableElement} */ (header.closest("table")).tBodies[0], header.matches(".number")];
    const rises = header.ariaSort ? header.ariaSort === "descending" : !isNumber;
    /** @param {HTMLTableRowElement} row */
    const text = (row) => row.cells[header.cellIndex].textContent ?? "";
    /** @param {HTMLTableRowElement} row */
    const number = (row) => Number(text(row).replaceAll(",", "") || -Number.MAX_VALUE);
    body.append(...[...body.rows].sort((a, b) => (rises ? 1 : -1) * (isNumber ? number(a) - number(b) : text(a).localeCompare(text(b)))));
    header.parentElement?.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = rises ? "ascending" : "descending";
  });
}
