// What each cell of a table opens: a segment's page, or the links that make a count.

const LEVELS = ["tld", "stld", "site", "domain", "directory", "page", "url"];

/** These choose rows or add columns, and do not change the count of a row. */
const OF_THE_TABLE = ["nodes", "around", "among", "with", "measure", "node-measure", "sort", "top", "min-count", "per", "offset", "limit", "contains"];

/**
 * The level of the segments in a column, if it holds any.
 * @param {Keys} question
 * @param {string} column
 * @param {Account} account
 */
function levelOf(question, column, account) {
  const [from, to] = account.counting.includes("-") ? account.counting.split("-") : ["url", "url"];
  /** @type {Keys} */
  const levels = question.row?.length
    ? { source: from, target: to, connector: question.connector ?? "site", url: account.counting === "all" ? "url" : account.counting }
    : { source: question.from ?? "site", target: question.to ?? "site" };
  const level = ["node", "segment", "a", "b"].includes(column) ? (question.level ?? "site") : levels[column];
  return LEVELS.find((known) => known === level);
}

/**
 * The question whose rows add up to a number, if there is one.
 * @param {Keys} question
 * @param {Record<string, Cell>} cells The number's row, by column.
 * @param {string} column
 * @param {Account} account
 * @returns {Keys | undefined}
 */
function partsOf(question, cells, column, account) {
  const { command, of, "of.one": one, before, after, common, colinks, "fold-case": foldsCase, ...rest } = question;
  /** @type {Keys} */
  const same = { ...Object.fromEntries(Object.entries(rest).filter(([key]) => !OF_THE_TABLE.includes(key))), count: account.counting };
  /** @param {...string} names */
  const row = (...names) => names.filter((name) => name in cells).map((name) => String(cells[name]));
  /** @param {string} name */
  const narrow = (name) => Object.assign(same, name.split(",").every((crawl) => stored.crawls.some((known) => known.name === crawl)) ? { crawl: name } : { since: name, until: name });
  row("crawl", "period").forEach(narrow);
  const [level, segment] = [question.level ?? "site", row("node")[0]];
  const pair = { ...same, command: "colinks", row: row("a", "b") };
  const link = { ...same, command: "links", ...(same.from || same.to ? {} : { from: "site", to: "site" }), row: row("source", "target") };
  if (question.row?.length) return undefined;
  switch (`${command} ${column}`) {
    case "links count":
      return link;
    case "colinks count":
    case "colinks connectors":
      return pair;
    case "urls count":
      return { ...same, command, level, row: row("segment") };
    case "backlinks count":
      return { ...link, from: question.from ?? "site", to: undefined, "target-in.one": one };
    case "outlinks count":
      return { ...link, from: undefined, to: question.to ?? "site", "source-in.one": one };
    case "similar count":
    case "similar connectors":
      return { ...pair, row: [String(of), ...row("segment")] };
    case "nodes in":
    case "nodes out":
      return { ...same, command: "links", level: undefined, from: level, to: level, [column === "in" ? "target-in.one" : "source-in.one"]: segment };
    case "anchors count": {
      const [from, to] = account.counting === "all" ? ["url", "url"] : account.counting.split("-");
      const text = String(cells.anchor).replace(/[\\.+*?()|[\]{}^$]/g, "\\$&");
      return { ...same, command: "links", from, to, "anchor-matches": `${foldsCase === "true" ? "(?i)" : ""}^${text}$` };
    }
    case "diff before":
    case "diff after":
      narrow(String(column === "before" ? before : after));
      // No other command can keep to the pages that both sides have.
      return common === "true" ? undefined : { ...(colinks === "true" ? pair : link), crawl: same.crawl, since: same.since, until: same.until };
    default:
      return undefined;
  }
}

/**
 * A link to the page itself. A segment has no scheme, so it can only become an http address.
 * @param {string} segment
 */
function linkOut(segment) {
  const address = URL.parse(`http://${segment}`);
  const isAddress = address?.hostname.includes(".") && !address.username && segment.startsWith(address.hostname);
  return isAddress && html("a", { class: "outside", href: address?.href, target: "_blank", rel: "noopener noreferrer", "aria-label": `Visit ${segment}` }, "↗");
}

/**
 * @param {Keys} question
 * @param {TableAnswer} answer
 * @param {Cell[]} row
 * @param {number} at
 * @returns {Child[]}
 */
function opened(question, { columns, account }, row, at) {
  const [cell, { name }] = [row[at], columns[at]];
  if (typeof cell === "number") {
    const parts = cell > 0 && partsOf(question, Object.fromEntries(columns.map((column, place) => [column.name, row[place]])), name, account);
    return [parts ? html("a", { href: `#/links?${encoded(parts)}`, title: "Show what makes this number" }, written(cell)) : written(cell)];
  }
  const isExample = /^(example|[ab]_)/.test(name);
  const level = isExample ? "url" : levelOf(question, name, account);
  if (!cell || !level) return [cell];
  return [html("a", { href: addressOf("segment", { name: cell, at: level }), title: cell }, shortened(cell, 300)), isExample && linkOut(cell)];
}
