// The explorer's frame: it shows the view that the address names, and again when the store has a new commit.

/** @type {Record<string, ViewMaker>} */
const VIEWS = { overview, segment: segmentPage, map: mapPage, compare: comparison, links: linksPage };
const COMMIT_POLL = 2000;

/** @type {StoreAnswer} */
let stored = { commit: 0, crawls: [], input: "", defaults: {} };

const sections = html("nav", { "aria-label": "Views" });
const searched = html("input", { type: "search", placeholder: "Search a name, or paste a URL", "aria-label": "Search a name, or paste a URL" });
const settingsBox = html("details", { class: "settings" });
const viewBox = html("main", { tabindex: -1 });

/** @param {Event} event */
function submitSearch(event) {
  event.preventDefault();
  if (searched.value.trim()) location.hash = addressOf("segment", { name: searched.value.trim() });
}

function showSettings() {
  /** @param {string} key */
  const given = (key) => String(stored.defaults[key] ?? "");
  const active = Object.entries({ ...stored.defaults, ...settings() }).filter(([, value]) => value !== "");
  const words = active.map(([key, value]) => (String(value) === "true" ? `--${key}` : `--${key} ${value}`));
  const filters = Object.entries(SETTINGS).map(([key, choices]) =>
    control(key, key, { value: given(key), ...(Array.isArray(choices) ? { choices: ["", ...choices] } : { hint: choices }) }));
  const cleared = Object.fromEntries(Object.keys(settings()).map((key) => [key, undefined]));
  settingsBox.replaceChildren(
    html("summary", {}, "Filters and switches", words.length > 0 && ": ", html("code", {}, words.join(" "))),
    controls(...filters),
    controls(...SWITCHES.map((key) => control(key, key, { type: "checkbox", value: given(key) })), html("a", { href: changed(cleared) }, "Reset")));
}

function showView() {
  leaveView();
  const [{ view, keys }, focused] = [here(), document.activeElement?.id];
  const { title, parts } = (Object.hasOwn(VIEWS, view) ? VIEWS[view] : overview)(keys);
  const links = Object.entries({ overview: "Overview", map: "Map", compare: "Compare" });
  sections.replaceChildren(...links.map(([name, text]) => html("a", { href: addressOf(name), "aria-current": name === view && "page" }, text)));
  showSettings();
  viewBox.replaceChildren();
  filled(viewBox, { "data-address": location.hash }, parts);
  document.title = `${title} · linkfold`;
  // A control that was just changed keeps the focus, and otherwise a screen reader starts at the new view.
  if (focused) document.getElementById(focused)?.focus();
  else viewBox.focus({ preventScroll: true });
}

async function followCommits() {
  /** @type {StoreAnswer} */
  const now = await ask("store").catch(() => stored);
  const isNew = now.commit !== stored.commit;
  stored = now;
  if (isNew) showView();
  setTimeout(followCommits, COMMIT_POLL);
}

// The cookie has taken over from the token, which is not to end up in bookmarks or in addresses that are passed on.
history.replaceState(null, "", `/${location.hash}`);
const bar = html("header", { class: "bar" }, html("span", { class: "brand" }, "linkfold"), sections, html("form", { role: "search", submit: submitSearch }, searched));
document.body.append(bar, settingsBox, viewBox);
addEventListener("hashchange", showView);
followCommits();
