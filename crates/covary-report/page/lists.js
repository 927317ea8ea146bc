// Cards, pages, searches and filters.

const PAGE_SIZE = 50;

/** What the reader has opened, and how far each list is shown. It is kept in the history, for Back. */
let opened = {};
/** The lists of the view so far, and the parts of the address that it could not follow. */
let [lists, misfits] = [0, []];
/** While this is set, a card is made only to be searched. */
let isSearching = false;

/** Its body is made when it is first opened. */
function card(key, summary, makeBody, isOpen) {
  const node = h("details", {}, h("summary", {}, summary));
  const fill = () => node.children.length === 1 && node.append(h("div", { class: "body" }, makeBody()));
  node.open = !isSearching && Boolean(opened[key] ?? isOpen);
  if (node.open || isSearching) fill();
  node.ontoggle = () => {
    fill();
    if (node.isConnected) remember(key, node.open);
  };
  return node;
}

/** Puts a page of the entries in `holder`, and gives it with a button for more. */
function paged(entries, show, size = PAGE_SIZE, holder = h("div")) {
  const [key, more] = [`list ${lists++}`, h("button", { type: "button" })];
  let shown = 0;
  const add = (most) => {
    const nodes = entries.slice(shown, shown + most).map((entry, place) => show(entry, shown + place));
    holder.append(...nodes);
    shown += nodes.length;
    more.textContent = `Show more (${(entries.length - shown).toLocaleString("en")} left)`;
    more.hidden = shown === entries.length;
    return nodes[0];
  };
  more.onclick = () => {
    add(4 * PAGE_SIZE).querySelector("summary, a")?.focus();
    remember(key, shown);
  };
  add(opened[key] ?? size);
  return entries.length ? [h("div", { class: "list" }, holder), more] : note("Nothing matches.");
}

const rowOf = (cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)));

function table(headings, entries, cellsOf, size) {
  const holder = h("table", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text))));
  return paged(entries, (entry) => rowOf(cellsOf(entry)), size, holder);
}

/** By the function that shows an entry, and then by the entry: all the text that it shows, open. */
const haystacks = new WeakMap();

function shownText(entry, show) {
  const known = haystacks.get(show) ?? haystacks.set(show, new WeakMap()).get(show);
  if (!known.has(entry)) {
    isSearching = true;
    const texts = document.createTreeWalker(h("div", {}, show(entry)), NodeFilter.SHOW_TEXT);
    isSearching = false;
    let all = "";
    while (texts.nextNode()) all += `${texts.currentNode.data}\n`;
    known.set(entry, all.toLowerCase());
  }
  return known.get(entry);
}

/** The entries that, as `show` has them, hold every word of the search. */
function search(entries, state, show) {
  const wanted = (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return entries.filter((entry) => wanted.every((word) => shownText(entry, show).includes(word)));
}

function chooser(key, state, options) {
  const option = ([value, text]) => h("option", { value, selected: value === state[key] ? "" : null }, text);
  const onchange = (event) => go({ ...state, line: "", [key]: event.target.value }, key);
  return h("label", {}, faint(key, " "), h("select", { id: `choose-${key}`, onchange }, options.map(option)));
}

/** Gives the controls, and the entries that pass them and the search. `facets` has a function for each name. */
function filtered(entries, asked, facets, show) {
  const state = { ...asked };
  for (const [key, valueOf] of Object.entries(facets)) {
    if (state[key] && !entries.some((entry) => valueOf(entry) === state[key])) {
      misfits.push(`${key} "${state[key]}"`);
      delete state[key];
    }
  }
  const found = search(entries, state, show);
  const passing = (but) =>
    found.filter((entry) => Object.entries(facets).every(([key, valueOf]) => key === but || !state[key] || valueOf(entry) === state[key]));
  const controls = Object.entries(facets).map(([key, valueOf]) => {
    const groups = groupBy(passing(key), valueOf);
    const values = [...new Set([...groups.keys(), state[key]])].filter(Boolean).sort();
    const options = values.map((value) => [value, `${value} (${groups.get(value)?.length ?? 0})`]);
    return options.length > 0 && chooser(key, state, [["", "all"], ...options]);
  });
  const kept = passing();
  const tally = h("span", { class: "faint", role: "status" }, `${kept.length} of ${entries.length}`);
  return [h("div", { class: "filters" }, controls, tally), kept];
}
