// The parts that the explorer's views are made of: controls, and panels that each answer one question.

/**
 * A control whose value is a key of the address. With no choices it is typed, and `hint` shows how.
 * @param {string} key
 * @param {string} text
 * @param {{choices?: string[], value?: string, hint?: string, type?: string}} options `value` holds unless the address has another.
 */
function control(key, text, { choices, value = "", hint, type = "text" }) {
  const now = here().keys[key] ?? value;
  /** @param {{target: HTMLInputElement}} event */
  const change = ({ target }) => {
    const chosen = type === "checkbox" ? (target.checked ? "true" : "") : target.value.trim();
    location.hash = changed({ [key]: chosen === value ? undefined : chosen });
  };
  const common = { id: `control-${key}`, change };
  const input = choices
    ? html("select", common, ...[...new Set([...choices, now])].map((choice) => html("option", { value: choice, selected: choice === now }, choice || "default")))
    : html("input", { ...common, type, ...(type === "checkbox" ? { checked: now === "true" } : { value: now, placeholder: hint }) });
  return html("label", {}, text, input);
}

/** @param {...Child} parts */
function controls(...parts) {
  return html("div", { class: "controls" }, ...parts);
}

function countingControl() {
  return control("count", "Counting", { choices: ["", "all", "page-page", "page-site", "site-page", "site-site", "domain-domain"] });
}

/**
 * A warning, with a link for each setting that it names.
 * @param {string} text
 */
function warning(text) {
  const { keys } = here();
  const answers = [...text.matchAll(/--([a-z-]+)(?: ([a-z,-]+))?/g)].flatMap(([, key, value]) => {
    const choices = /** @type {Keys} */ ({ ...SETTINGS, kinds: ["anchor,frame"], count: ["all", "page-page"], common: undefined })[key];
    if (SWITCHES.includes(key) || key === "common") return [{ key, value: "true", words: `--${key}` }];
    return Array.isArray(choices) && choices.includes(value) ? [{ key, value, words: `--${key} ${value}` }] : [];
  });
  const links = answers.filter(({ key, value }) => keys[key] !== value).map(({ key, value, words }) => html("a", { href: changed({ [key]: value }) }, `Apply ${words}`));
  return html("p", { class: "warning" }, text[0].toUpperCase() + text.slice(1), ...links);
}

/**
 * The method, and the command that gives the same rows.
 * @param {Account} account
 */
function methodOf(account) {
  const copy = html("button", { click: () => navigator.clipboard.writeText(account.command).then(() => (copy.textContent = "Copied")) }, "Copy");
  return [
    html("p", { class: "method" }, [...account.methods, ...account.notes].join(" ")),
    html("div", { class: "command" }, html("code", {}, account.command), copy),
  ];
}

/**
 * @param {Keys} question
 * @param {string} format
 */
function download(question, format) {
  const href = `/api/download?${encoded({ ...question, contains: undefined, format })}`;
  return html("a", { href, download: true, "aria-label": `Download as ${format.toUpperCase()}` }, format.toUpperCase());
}

/**
 * @param {string} title
 * @param {...Child} actions
 */
function heading(title, ...actions) {
  return html("div", { class: "heading" }, html("h2", {}, title), html("div", { class: "actions" }, ...actions));
}

/**
 * @param {string} title
 * @param {{name: string, isNumber: boolean}[]} columns
 * @param {Child[][][]} rows
 */
function table(title, columns, rows) {
  const style = columns.map((column) => ({ class: column.isNumber && "number" }));
  return html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": title }, html("table", {},
    html("thead", {}, html("tr", {}, ...columns.map(({ name }, at) => html("th", { scope: "col", ...style[at] }, name.replaceAll("_", " "))))),
    html("tbody", {}, ...rows.map((row) => html("tr", {}, ...row.map((parts, at) => html("td", style[at], ...parts)))))));
}

/**
 * One page of a question's rows, with their method.
 * @param {string} title
 * @param {Keys} own The question, without the settings.
 * @param {{limit?: number, chart?: (answer: TableAnswer, width: number) => Element, onAnswer?: (answer: TableAnswer) => void}} options
 */
function tablePanel(title, own, { limit = 50, chart, onAnswer } = {}) {
  const [question, offset] = [{ ...settings(), ...own }, Math.max(0, Number(here().keys.offset) || 0)];
  return load(html("section", { class: "panel" }), "table", { ...question, offset: String(offset), limit: String(limit) }, (/** @type {TableAnswer} */ answer) => {
    const { account, columns, rows, length } = answer;
    const figure = chart && rows.length > 0 && html("div", { class: "drawing" });
    if (figure) showChart(figure, (width) => chart(answer, width));
    onAnswer?.(answer);
    const save = () => figure && saveSvg(figure.children[0], title, account.methods.join(" "));
    const pager = html("div", { class: "actions pager" },
      `${length > rows.length ? `${written(offset + 1)} to ${written(offset + rows.length)} of ` : ""}${amount(length, "row")}` +
        (["nodes", "diff"].includes(String(question.command)) || question.contains ? "" : `, whose counts add up to ${written(answer.total)}`),
      html("span", { class: "actions" },
        offset > 0 && html("a", { href: changed({ offset: String(Math.max(0, offset - limit)) }) }, "Previous"),
        offset + limit < length && html("a", { href: changed({ offset: String(offset + limit) }) }, "Next")));
    const cells = rows.map((row) => row.map((_, at) => opened(question, answer, row, at)));
    return [
      heading(title, figure && html("button", { click: save, "aria-label": "Save as SVG" }, "SVG"), download(question, "csv")),
      ...account.warnings.map(warning),
      html("div", { class: figure && "columns" }, figure, html("div", {}, rows.length > 0 && table(title, columns, cells), pager)),
      ...methodOf(account),
    ];
  });
}

/**
 * The first rows of a question, beside a map.
 * @param {string} title
 * @param {Keys} question
 * @param {(name: string) => Child} mention
 */
function shortList(title, question, mention) {
  return load(html("div"), "table", { ...question, limit: "8" }, (/** @type {TableAnswer} */ answer) => {
    const count = answer.columns.findIndex((column) => column.name === "count");
    const items = answer.rows.map((row) => html("li", {}, mention(String(row[0])), html("span", {}, ...opened(question, answer, row, count))));
    const more = answer.length > items.length && html("a", { href: `#/links?${encoded(question)}` }, `${written(answer.length - items.length)} more`);
    return [html("h5", {}, title), html("ol", {}, ...items), html("p", { class: "hint" }, more, items.length === 0 && "None.")];
  });
}

/**
 * @param {string} title
 * @param {Keys} question
 * @param {string} level
 */
function mapPanel(title, question, level) {
  return load(html("section", { class: "panel" }), "map", question, (/** @type {MapAnswer} */ { account, map }) => {
    const [host, same] = [html("div"), { ...settings(), count: account.counting }];
    /** @type {Describe} */
    const describe = (node, mention) => {
      const { name } = map.nodes[node];
      const alike = { ...same, command: "similar", of: name, level, direction: question.direction, connector: question.connector };
      return [
        html("p", {}, html("a", { href: addressOf("segment", { name, at: level }) }, "Open its page")),
        map.isDirected && shortList("Linked from", { ...same, command: "backlinks", "of.one": name, from: level }, mention),
        map.isDirected && shortList("Links to", { ...same, command: "outlinks", "of.one": name, to: level }, mention),
        !map.isDirected && shortList("Most alike by cosine, with their counts", alike, mention),
      ];
    };
    const seen = map.nodes.length > 0 && showMap(host, map, title, describe);
    const leftOut = map.leftOut > 0 ? [`The map leaves out ${amount(map.leftOut, "node")} that only single connectors hold.`] : [];
    const save = seen && html("button", { click: () => saveSvg(seen(), title, [...account.methods, ...leftOut].join(" ")), "aria-label": "Save as SVG" }, "SVG");
    const rows = html("a", { href: `#/links?${encoded(question)}` }, "Rows");
    return [
      heading(title, rows, save, download({ ...question, "node-measure": "inlinks,pagerank,cluster" }, "gexf"), download(question, "csv")),
      ...account.warnings.map(warning),
      host,
      ...methodOf({ ...account, notes: [...account.notes, ...leftOut] }),
    ];
  });
}
