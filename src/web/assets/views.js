// The explorer's views. Each gives its title and its parts, from the keys of the address.

/** @typedef {(keys: Record<string, string | undefined>) => {title: string, parts: Child[]}} ViewMaker */

/** @type {Record<string, (level: string) => Keys>} */
const TOP_BY = {
  inlinks: (level) => ({ command: "links", to: level }),
  outlinks: (level) => ({ command: "links", from: level }),
  pages: (level) => ({ command: "urls", level, count: undefined }),
  ...Object.fromEntries(["pagerank", "harmonic", "authority", "hub"].map((measure) => [measure, (/** @type {string} */ level) => ({ command: "nodes", level, measure, sort: measure })])),
};

function levelControl(value = "site", key = "level") {
  return control(key, key === "level" ? "Level" : key[0].toUpperCase() + key.slice(1), { choices: LEVELS, value });
}

/** @type {ViewMaker} */
function overview({ by = "inlinks", level = "site", count }) {
  const [figures, leftOut, title] = [html("dl"), html("div"), `Top by ${by}`];
  /** @param {TableAnswer} answer */
  const onAnswer = ({ account, length }) => {
    const { pages, rows, links, kept } = account.read;
    const numbers = Object.entries({ [stored.crawls.length === 1 ? "crawl" : "crawls"]: stored.crawls.length, pages, rows, links, kept, [`${level === "domain" ? "host" : level}s listed`]: length });
    figures.replaceChildren(...numbers.filter(([, number]) => number > 0).map(([name, number]) => html("div", {}, html("dt", {}, name), html("dd", {}, written(number)))));
    const columns = [{ name: "what", isNumber: false }, { name: "amount", isNumber: true }];
    const lines = account.leftOut.map(([words, number]) => [[words], [written(number)]]);
    leftOut.replaceChildren(lines.length > 0 ? table("Left out", columns, lines) : "Nothing was left out.");
  };
  /** @type {(answer: TableAnswer, width: number) => Element} */
  const chart = ({ rows }, width) => barChart(rows.map((row) => ({ name: String(row[0]), value: Number(row.at(-1)) })), width, title);
  const columns = ["crawl", "pages", "rows", "damaged", "last date"].map((name, at) => ({ name, isNumber: at > 0 }));
  const crawls = stored.crawls.map(({ name, is_counted, pages, rows, damaged_records, last_date }) => [
    [is_counted ? html("a", { href: changed({ crawl: name }) }, name) : `${name} (outside the window)`],
    ...[pages, rows, damaged_records].map((number) => [written(number)]),
    [last_date ?? "none"],
  ]);
  const question = { count, ...(Object.hasOwn(TOP_BY, by) ? TOP_BY[by] : TOP_BY.inlinks)(level) };
  return {
    title: "Overview",
    parts: [
      html("h1", {}, "Overview"),
      figures,
      controls(control("by", "Measure", { choices: Object.keys(TOP_BY), value: "inlinks" }), levelControl(), by !== "pages" && countingControl()),
      tablePanel(title, question, { limit: 20, chart, onAnswer }),
      html("div", { class: "columns" },
        html("section", { class: "panel" }, heading("What was read"), table("Crawls", columns, crawls)),
        html("section", { class: "panel" }, heading("What was left out"), leftOut)),
    ],
  };
}

/**
 * The sum of the counts in each crawl or period, on an axis of time.
 * @param {string} name
 * @param {string} per
 * @returns {(answer: TableAnswer, width: number) => Element}
 */
function trendChart(name, per) {
  return ({ rows }, width) => {
    const counted = stored.crawls.filter((crawl) => crawl.is_counted && (!here().keys.crawl || rows.some((row) => row[0] === crawl.name)));
    const dates = per === "crawl" ? counted.map((crawl) => [crawl.name, crawl.last_date]) : [...new Set(rows.map((row) => row[0]))].map((period) => [period, period]);
    const steps = dates.map(([step, date]) => ({ label: String(step), time: Date.parse(String(date)) })).sort((a, b) => a.time - b.time || 0);
    const values = steps.map((step) => rows.filter((row) => row[0] === step.label).reduce((sum, row) => sum + Number(row.at(-1)), 0));
    return lineChart({ unit: "inlinks", steps, series: [{ label: name, values }] }, width, `Inlinks of ${name} over time`);
  };
}

/** @type {Record<string, (segment: Segment, keys: Record<string, string | undefined>) => Child[]>} */
const TABS = {
  Backlinks: ({ name }, { from, count }) => [
    controls(levelControl("site", "from"), countingControl()),
    tablePanel(`Who links to ${name}`, { command: "backlinks", "of.one": name, from, count }),
  ],
  Outlinks: ({ name }, { to, count }) => [
    controls(levelControl("site", "to"), countingControl()),
    tablePanel(`Whom ${name} links to`, { command: "outlinks", "of.one": name, to, count }),
  ],
  Anchors: ({ name }, { count, "fold-case": foldsCase }) => [
    controls(countingControl(), control("fold-case", "Ignore letter case", { type: "checkbox" })),
    tablePanel(`What links to ${name} say`, { command: "anchors", "target-in.one": name, count, "fold-case": foldsCase }),
  ],
  Similar: ({ name, level }, { direction, connector, "min-count": least }) => [
    controls(control("direction", "Shared links", { choices: ["in", "out"], value: "in" }), levelControl("site", "connector"), control("min-count", "Least count", { type: "number", value: "2" })),
    tablePanel(`What is like ${name}`, { command: "similar", of: name, level, direction, connector, "min-count": least }),
  ],
  Trend: ({ name, level }, { per = stored.crawls.length > 1 ? "crawl" : "month", count }) => [
    controls(control("per", "Per", { choices: ["crawl", "year", "month", "day"], value: stored.crawls.length > 1 ? "crawl" : "month" }), countingControl()),
    tablePanel(`Inlinks of ${name} over time`, { command: "links", to: level, "target-in.one": name, per, count }, { limit: 1000, chart: trendChart(name, per) }),
  ],
  Inside: ({ name, level }, keys) => {
    const below = LEVELS[Math.min(LEVELS.indexOf(level) + (level === "tld" ? 2 : 1), LEVELS.length - 1)];
    return [
      controls(levelControl(below, "to"), countingControl()),
      tablePanel(`The most linked parts of ${name}`, { command: "links", to: keys.to ?? below, "target-in.one": name, count: keys.count }),
    ];
  },
};

/** @type {ViewMaker} */
function segmentPage({ name = "", at, tab = "Backlinks", ...keys }) {
  const page = load(html("div"), "segment", { ...settings(), name, at }, (/** @type {Segment[]} */ levels) => {
    const segment = levels.pop();
    if (!segment) return [html("h1", {}, `Sites with “${name}” in their name`), tablePanel("Matches", { command: "nodes", contains: name })];
    const own = { name: segment.name, at: segment.level };
    const above = levels.flatMap((one) => [html("a", { href: addressOf("segment", { name: one.name, at: one.level }) }, one.name), "›"]);
    const tabs = Object.keys(TABS).map((text) => html("a", { href: addressOf("segment", { ...own, tab: text }), "aria-current": text === tab && "page" }, text));
    return [
      above.length > 0 && html("nav", { class: "levels", "aria-label": "Levels above" }, ...above),
      html("h1", {}, segment.name, LEVELS.indexOf(segment.level) > 1 && linkOut(segment.name), html("span", { class: "tag" }, segment.level === "domain" ? "host" : segment.level)),
      html("nav", { class: "tabs", "aria-label": "About this segment" }, ...tabs, html("a", { href: addressOf("map", { around: segment.name, level: segment.level }) }, "Map")),
      ...(Object.hasOwn(TABS, tab) ? TABS[tab] : TABS.Backlinks)(segment, keys),
    ];
  });
  return { title: name, parts: [page] };
}

/** @type {ViewMaker} */
function mapPage({ command = "colinks", level = "site", nodes = "150", around, among, count, connector, direction, "min-count": least }) {
  const own = command === "links" ? { command, from: level, to: level } : { command: "colinks", level, connector, direction, measure: "cosine" };
  const title = `${command === "links" ? "Links" : "Colinks"} ${around ? `around ${around}` : among ? "among a list" : "of the top nodes"}`;
  return {
    title,
    parts: [
      html("h1", {}, "Map"),
      controls(control("command", "Of", { choices: ["colinks", "links"], value: "colinks" }), levelControl(),
        command !== "links" && levelControl("site", "connector"), countingControl(),
        control("nodes", "Nodes, up to 2,000", { type: "number", value: "150" }), control("min-count", "Least count", { type: "number", value: "1" }),
        control("around", "Around", { hint: "one segment" }), control("among", "Among", { hint: "a.org,b.org" })),
      mapPanel(title, { ...settings(), ...own, nodes, around, among, count, "min-count": least }, level),
    ],
  };
}

/** @type {ViewMaker} */
function comparison(keys) {
  const crawls = stored.crawls.filter((crawl) => crawl.is_counted).sort((a, b) => (a.last_date ?? "").localeCompare(b.last_date ?? "")).map((crawl) => crawl.name);
  const [first, last] = crawls.length > 1 ? crawls.slice(-2) : ["", ""];
  const { before = first, after = last, rows = "targets", level = "site", count, common, order = "largest" } = keys;
  /** @type {Record<string, Keys>} */
  const shapes = { targets: { to: level }, sources: { from: level }, links: { from: level, to: level }, colinks: { colinks: "true", level, nodes: "500" } };
  const sort = /** @type {Keys} */ ({ risers: "change", fallers: "change:asc" })[order];
  const sides = [control("before", "Before", { value: first, hint: "crawls, or 2024" }), control("after", "After", { value: last, hint: "crawls, or 2025-03" })];
  sides.forEach((side) => side.lastElementChild?.setAttribute("list", "crawls"));
  return {
    title: "Comparison",
    parts: [
      html("h1", {}, "What changed"),
      controls(...sides, html("datalist", { id: "crawls" }, ...crawls.map((value) => html("option", { value }))),
        control("rows", "Rows", { choices: Object.keys(shapes), value: "targets" }), levelControl(), countingControl(),
        control("order", "First", { choices: ["largest", "risers", "fallers"], value: "largest" }),
        control("common", "Only pages that both have", { type: "checkbox" })),
      before && after
        ? tablePanel(`From ${before} to ${after}`, { command: "diff", before, after, ...shapes[rows], count, common, sort })
        : html("p", {}, "Name two crawls, or two periods such as 2024 and 2025-03."),
    ],
  };
}

/** @type {ViewMaker} */
function linksPage(keys) {
  const { row } = here();
  const title = row.length > 0 ? `What makes the count of ${row.join(" and ")}` : "The rows";
  return { title, parts: [html("h1", {}, title), tablePanel(keys.command === "colinks" && row.length > 0 ? "Connectors" : "Links", { ...keys, offset: undefined, row })] };
}
