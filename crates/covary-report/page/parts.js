// The data, and the pieces that every view is made of.

const data = JSON.parse(document.getElementById("data").textContent);
const result = data.result;
const { relations = [], mutants = [], targets = [], candidates = [], adequacy = [] } = result;
const statuses = new Map(data.statuses);
const diagnoses = new Map(data.diagnoses);
const sources = new Map(Object.entries(data.sources));
const byId = (entries) => new Map(entries.map((entry) => [entry.id, entry]));
const [relationsById, mutantsById, targetsById] = [relations, mutants, targets].map(byId);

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

/** Text with a button that copies it, or else the part `copied`. The button has no text, so no search finds it. */
function copyable(text, copied = text) {
  const onclick = async ({ target }) => {
    await navigator.clipboard.writeText(copied);
    target.classList.add("done");
    setTimeout(() => target.classList.remove("done"), 1500);
  };
  return [code(text), h("button", { type: "button", class: "copy", "aria-label": "Copy", onclick })];
}

const dismissal = (id) => copyable(`covary ignore ${id} --why '...'`);

const fields = (rows) =>
  h("dl", {}, rows.filter(([, value]) => value).map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]));
