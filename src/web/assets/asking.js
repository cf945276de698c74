// The explorer's addresses, and its questions to the server. Both are written with the keys of a pipeline.

/** @typedef {Record<string, string | string[] | undefined>} Keys */
/** @typedef {{name: string, is_counted: boolean, pages: number, rows: number, damaged_records: number, last_date: string | null}} Crawl */
/** @typedef {{commit: number, crawls: Crawl[], input: string, defaults: Record<string, unknown>}} StoreAnswer */
/**
 * @typedef {object} Account
 * @property {string} command
 * @property {string[]} methods
 * @property {string} counting
 * @property {string[]} warnings
 * @property {string[]} notes
 * @property {{pages: number, rows: number, links: number, kept: number}} read
 * @property {[string, number][]} leftOut
 */
/** @typedef {string | number | null} Cell */
/** @typedef {{account: Account, columns: {name: string, isNumber: boolean}[], rows: Cell[][], length: number, total: number}} TableAnswer */
/** @typedef {{account: Account, map: MapData}} MapAnswer */
/** @typedef {{level: string, name: string}} Segment */

/** The filters and switches, which stay as the user goes from view to view. Each has its choices, or a hint on what to type. */
const SETTINGS = {
  internal: ["drop", "keep", "only"], nofollow: ["keep", "drop", "only"], lost: ["keep", "drop", "only"], recrawl: ["union", "latest"],
  follow: ["redirects", "canonical"], kinds: "anchor,frame,image", crawl: "crawls", since: "2024-03", until: "2025",
  "source-in": "ac.uk", "source-not-in": "segments", "target-in": "segments", "target-not-in": "segments",
};
const SWITCHES = ["as-written", "fold-www", "fold-index", "drop-query", "drop-tracking", "drop-sessions", "unwrap", "platforms", "private-suffixes"];

/** @param {Keys} keys */
function encoded(keys) {
  const pairs = Object.entries(keys).flatMap(([key, values]) => [values ?? []].flat().map((value) => [key, value]));
  return new URLSearchParams(pairs).toString();
}

/** The view that the address names, and its keys. */
function here() {
  const [view, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  /** @type {Record<string, string>} */
  const keys = Object.fromEntries(parameters);
  return { view: view || "overview", keys, row: parameters.getAll("row") };
}

/** @returns {Keys} */
function settings() {
  return Object.fromEntries(Object.entries(here().keys).filter(([key]) => Object.hasOwn(SETTINGS, key) || SWITCHES.includes(key)));
}

/**
 * The address of a view, with the settings that hold now.
 * @param {string} view
 * @param {Keys} keys
 */
function addressOf(view, keys = {}) {
  return `#/${view}?${encoded({ ...settings(), ...keys })}`.replace(/\?$/, "");
}

/**
 * The address of this view with other keys, from its first row.
 * @param {Keys} changes
 */
function changed(changes) {
  const { view, keys, row } = here();
  return `#/${view}?${encoded({ ...keys, row, offset: undefined, ...changes })}`;
}

/** Its signal ends the requests of a view when the user leaves it, and the server then drops their work. */
let visit = new AbortController();

function leaveView() {
  visit.abort();
  visit = new AbortController();
}

/**
 * @param {string} path
 * @param {Keys} keys
 * @param {string} job A name by which to ask for its progress.
 * @returns {Promise<any>}
 */
async function ask(path, keys = {}, job = "") {
  const response = await fetch(`/api/${path}?${encoded(keys)}`, { signal: visit.signal, headers: { "X-Job": job } }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The explorer does not answer. Start `linkfold serve` again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/**
 * Shows progress in `host` until the answer comes, and then what `show` makes of it, or the reason why there is none.
 * @param {HTMLElement} host
 * @param {string} path
 * @param {Keys} keys
 * @param {(answer: any) => Child[]} show
 */
function load(host, path, keys, show) {
  const [job, bar, words] = [crypto.randomUUID(), html("progress", { "aria-label": "Progress" }), html("span", {}, "Counting…")];
  const watch = setInterval(async () => {
    const progress = await ask("progress", { name: job }).catch(() => null);
    const isReading = progress && !progress.isCounting && progress.total > 0;
    words.textContent = isReading ? "Reading the store…" : progress ? "Counting…" : "Waiting for its turn…";
    if (isReading) bar.value = progress.read / progress.total;
    else bar.removeAttribute("value");
  }, 400);
  host.ariaBusy = "true";
  host.replaceChildren(html("div", { class: "waiting" }, bar, words));
  ask(path, keys, job)
    .then(show)
    .catch((error) => (error.name === "AbortError" ? [] : [html("p", { class: "warning", role: "alert" }, error.message)]))
    .then((parts) => {
      clearInterval(watch);
      host.replaceChildren();
      filled(host, { "aria-busy": "false" }, parts);
    });
  return host;
}
