// The data, and the pieces that every view is made of.

const data = JSON.parse(document.getElementById("data").textContent);
const result = data.result;
const { relations = [], mutants = [], targets = [], candidates = [], adequacy = [] } = result;
const statuses = new Map(data.statuses);
const diagnoses = new Map(data.diagnoses);
const sources = new Map(Object.entries(data.sources));
const byId = (entries) => new Map(entries.map((entry) => [entry.id, entry]));
const [relationsById, mutantsById, targetsById] = [relations, mutants, targets].map(byId);

const PAGE_SIZE = 50;
const DETECTED = ["killed", "crashed", "timeout"];
const TONES = {
  good: [...DETECTED, "held", "admitted"],
  bad: ["violated", "survived", "error"],
  doubt: ["suspect", "undetermined", "no_coverage", "set_aside", "pending", "known", "unmet"],
};

/** A string among the children becomes a text node. Nothing is ever parsed as markup. */
function fillIn(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) node.append(child);
  return node;
}

const h = (tag, attributes = {}, ...children) => fillIn(document.createElement(tag), attributes, children);
const code = (text, tone) => h("code", { class: tone }, text);
const faint = (...children) => h("span", { class: "faint" }, children);
const note = (...children) => h("p", { class: "faint" }, children);
const words = (name) => name.replaceAll("_", " ");
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share == null ? "-" : `${(Math.floor(share * 1000 + 1e-9) / 10).toFixed(1)}%`);
const toneOf = (status) => Object.keys(TONES).find((tone) => TONES[tone].includes(status)) ?? "faint";
const badge = (status) => h("span", { class: `badge ${toneOf(status)}` }, statuses.get(status) ?? words(status));
const link = (place, ...children) => h("a", { href: `#${new URLSearchParams(place)}` }, children);
const isDetected = (fate) => DETECTED.includes(fate?.status);

function groupBy(entries, keyOf) {
  const groups = new Map();
  for (const entry of entries) {
    const key = keyOf(entry);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(entry);
  }
  return groups;
}

const placeOf = (file, line) =>
  sources.has(file) ? link({ view: "source", file, line }, `${file}:${line}`) : `${file}:${line}`;

/** Its body is made when it is first opened. */
function card(summary, makeBody, isOpen) {
  const node = h("details", {}, h("summary", {}, summary));
  node.ontoggle = () => node.children.length === 1 && node.append(h("div", { class: "body" }, makeBody()));
  if (isOpen) {
    node.open = true;
    node.ontoggle();
  }
  return node;
}

const fields = (rows) =>
  h("dl", {}, rows.filter(([, value]) => value).map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]));

/** Puts a page of the entries in `holder`, and gives it with a button for more. */
function paged(entries, show, size = PAGE_SIZE, holder = h("div")) {
  let shown = 0;
  const more = h("button", { type: "button" });
  const add = (most) => {
    const nodes = entries.slice(shown, shown + most).map((entry, place) => show(entry, shown + place));
    holder.append(...nodes);
    shown += nodes.length;
    more.textContent = `Show more (${(entries.length - shown).toLocaleString("en")} left)`;
    more.hidden = shown === entries.length;
    return nodes[0];
  };
  more.onclick = () => add(4 * PAGE_SIZE).querySelector("summary, a")?.focus();
  add(size);
  return entries.length ? [holder, more] : note("Nothing matches.");
}

function table(headings, entries, cellsOf, size) {
  const holder = h("table", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text))));
  return paged(entries, (entry) => h("tr", {}, cellsOf(entry).map((cell) => h("td", {}, cell))), size, holder);
}

const haystacks = new WeakMap();

function textsOf(value) {
  if (typeof value === "string") return value;
  return value && typeof value === "object" ? Object.values(value).map(textsOf).join("\n") : "";
}

/** The entries that hold every word of the search. */
function search(entries, state, subjectOf = (entry) => entry) {
  const wanted = (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (entry) => {
    if (!haystacks.has(entry)) haystacks.set(entry, textsOf(subjectOf(entry)).toLowerCase());
    return wanted.every((word) => haystacks.get(entry).includes(word));
  };
  return wanted.length ? entries.filter(matches) : entries;
}

function chooser(label, key, state, options) {
  const option = ([value, text]) => h("option", { value, selected: value === state[key] ? "" : null }, text);
  const onchange = (event) => go({ ...state, line: "", [key]: event.target.value }, key);
  return h("label", {}, faint(label, " "), h("select", { id: `choose-${key}`, onchange }, options.map(option)));
}

/** Gives the controls, and the entries that pass them and the search. `facets` has a function for each name. */
function filtered(entries, state, facets) {
  const controls = Object.entries(facets).map(([key, valueOf]) => {
    const groups = [...groupBy(entries, valueOf)].filter(([value]) => value).sort(([a], [b]) => (a < b ? -1 : 1));
    const options = groups.map(([value, members]) => [value, `${value} (${members.length})`]);
    return options.length > 0 && chooser(key, key, state, [["", "all"], ...options]);
  });
  const passes = (entry) => Object.entries(facets).every(([key, valueOf]) => !state[key] || valueOf(entry) === state[key]);
  const kept = search(entries.filter(passes), state);
  const tally = h("span", { class: "faint", role: "status" }, `${kept.length} of ${entries.length}`);
  return [h("div", { class: "filters", style: "align-items: baseline" }, controls, tally), kept];
}
