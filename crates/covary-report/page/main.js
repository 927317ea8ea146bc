// The state lives in the address, so that any view can be linked to.

const [main, box, root] = [document.querySelector("main"), document.getElementById("search"), document.documentElement];
const currentState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const tabs = views.map(([view, name]) => link({ view }, name));

function render(state) {
  const place = views.findIndex(([view]) => view === (state.view ?? "next"));
  [lists, misfits] = [0, place < 0 ? [`view "${state.view}"`] : []];
  tabs.forEach((tab, own) => (own === Math.max(0, place) ? tab.setAttribute("aria-current", "page") : tab.removeAttribute("aria-current")));
  const view = views[Math.max(0, place)][2](state);
  const warning = `This address no longer fits: the report has no ${misfits.join(" and no ")}.`;
  main.replaceChildren(h("div", {}, misfits.length > 0 && h("p", { class: "doubt", role: "alert" }, warning), view));
  box.value = state.q ?? "";
}

function remember(key, value) {
  opened[key] = value;
  history.replaceState(opened, "");
}

/** `control` is the key of the chooser that keeps the focus. */
function go(state, control) {
  opened = {};
  history.replaceState(opened, "", `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`);
  render(state);
  document.getElementById(`choose-${control}`)?.focus();
}

function arrive() {
  opened = history.state ?? {};
  render(currentState());
  const row = main.querySelector(".wanted");
  if (opened.scroll != null || !row) return scrollTo(0, opened.scroll ?? 0);
  row.scrollIntoView({ block: "center" });
  row.querySelector("button")?.focus();
}

/** A browser may keep no storage for a file. */
function storedTheme(theme) {
  try {
    if (theme) localStorage.setItem("covary-theme", theme);
    return localStorage.getItem("covary-theme") ?? "";
  } catch {
    return theme ?? "";
  }
}

history.scrollRestoration = "manual";
onscrollend = () => remember("scroll", scrollY);
document.addEventListener("click", (event) => event.target.closest("a") && remember("scroll", scrollY));
root.dataset.theme = storedTheme();
document.title = `Covary: ${data.title}`;
document.getElementById("project").textContent = data.title;
document.querySelector("nav").append(...tabs);
document.getElementById("theme").onclick = () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = storedTheme(isDark ? "light" : "dark");
};
box.oninput = () => go({ ...currentState(), q: box.value });
document.onkeydown = (event) => {
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
  }
};
onhashchange = arrive;
arrive();
