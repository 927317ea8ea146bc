// The views. Each is a function of the page's state.

const STEPS_SHOWN = 8;
const suspectsById = byId(candidates.filter((entry) => entry.rank).reverse());
const entriesByRule = {
  suspect: suspectsById, violation: relationsById, undetermined: relationsById, difference: byId(result.differences ?? []),
};
const steps = [
  ...data.steps.filter(([rule]) => rule !== "survivor").map(([rule, id, title, body]) => ({ rule, id, title, body, entry: entriesByRule[rule]?.get(id) })),
  // In the terminal's order, and then those that only a relation detects.
  ...[...new Set([...data.steps.filter(([rule]) => rule === "survivor").map(([, id]) => mutantsById.get(id)), ...mutants.filter(isMissed)])]
    .filter(isMissed)
    .map((entry) => ({ rule: fateOf(entry).status === "survived" ? "survivor" : "unreached", entry })),
];
const SECTIONS = [...data.rules, ["unreached", "", "Not reached", "Nothing runs this code, so no change to it would be noticed."]];

function tiles() {
  const tile = (view, value, text, tone) => link({ view }, h("b", { class: tone }, value), text);
  const { tests, relations: byRelations } = result.mutation?.scores ?? {};
  const [held, first] = [relations.filter((entry) => entry.status === "held").length, adequacy[0]];
  const isViolated = relations.some((entry) => entry.status === "violated");
  const related = new Set(relations.map((entry) => entry.target));
  const shown = targets.filter((target) => target.public || result.simulated);
  const sample = result.mutation?.sampled_from ? " in a sample" : "";
  return h("div", { class: "tiles" },
    relations.length > 0 && tile("relations", `${held} of ${relations.length}`, "relations held", isViolated ? "bad" : null),
    shown.length > 0 && result.relations &&
      tile("targets", `${shown.filter((target) => related.has(target.id)).length} of ${shown.length}`, "targets have a relation"),
    tests && tile("mutants", percent(tests.score), `of mutants${sample} detected by tests`),
    byRelations && tile("mutants", percent(byRelations.score), "of held-out mutants detected by relations"),
    result.comparison && tile("next", String(result.differences.length),
      `differences from ${result.comparison.base}, in ${count(result.comparison.calls, "call")}`, result.differences.length ? "bad" : null),
    result.pending && tile("targets", "unfinished", "the budget ended first; run it again to go on", "doubt"),
    first?.requirements > 0 && tile("adequacy", percent(first.score), `${first.criterion} adequacy at k = ${first.k}`));
}

function stepCard({ rule, id, title, body, entry }, place) {
  if (!entry) return card(`${rule} ${id}`, h("span", { class: "bad" }, title), () => h("pre", {}, body), Boolean(body));
  return ({ survivor: mutantCard, unreached: mutantCard, difference: differenceCard }[rule] ?? claimCard)(entry, place === 0 && rule !== "unreached");
}

const warningCells = (own) => [own.file, own.message];

function nextView(state) {
  const found = groupBy(search(steps, state, stepCard), (step) => step.rule);
  const section = ([rule, , heading, meaning]) =>
    found.has(rule) && [h("h2", {}, `${heading} (${found.get(rule).length})`), note(meaning), paged(found.get(rule), stepCard, STEPS_SHOWN)];
  const warnings = search((result.problems ?? []).filter((problem) => !problem.fatal), state, warningCells);
  return [
    tiles(),
    result.simulated && note("The code ran against a headless stand-in for Unity."),
    found.size ? SECTIONS.map(section) : h("h2", {}, steps.length ? "Nothing matches." : "No violation, suspect or survivor."),
    warnings.length > 0 && [h("h2", {}, "Warnings"), table(["file", "warning"], warnings, warningCells, STEPS_SHOWN)],
  ];
}

function relationsView(state) {
  const [controls, kept] = filtered(relations, state, { status: (own) => own.status, kind: (own) => own.kind, file: (own) => own.file }, claimCard);
  const ordered = kept.toSorted((a, b) => (a.status === "held") - (b.status === "held"));
  return [controls, paged(ordered, (entry) => claimCard(entry, kept.length === 1))];
}

const testCells = (own) => [own.test, own.reason];

/** How many each file and each of its functions has. */
function missedTable(missed, state) {
  const most = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);
  const rows = most(groupBy(missed, (own) => own.file)).flatMap(([file, all]) => [
    { name: h("b", {}, file), place: { file }, all },
    ...most(groupBy(all, homeOf)).map(([name, own]) => ({ name, place: { file, function: name }, all: own })),
  ]);
  const cells = ({ name, place, all }) => [
    link({ ...state, ...place }, name),
    ...["survived", "no_coverage"].map((status) => String(all.filter((own) => fateOf(own).status === status).length)),
    String(all.filter((own) => own.distinguishing_input).length),
  ];
  return rows.length > 0 && table(["missed in", "survived", "not reached", "with an assertion"], rows, cells, STEPS_SHOWN);
}

function mutantsView(state) {
  const verdict = (fate) => fate && (isDetected(fate) ? "detect" : ["survived", "no_coverage"].includes(fate.status) ? "miss" : "do not count");
  if (state.id && !mutantsById.has(state.id)) misfits.push(`mutant ${state.id}`);
  if (mutantsById.has(state.id)) return mutantCard(mutantsById.get(state.id), true);
  const [controls, kept] = filtered(mutants, state, {
    status: (own) => statuses.get(fateOf(own).status),
    tests: (own) => verdict(own.tests),
    relations: (own) => verdict(own.relations),
    operator: (own) => words(own.operator),
    file: (own) => own.file,
    function: homeOf,
  }, mutantCard);
  const unusable = search(result.mutation?.unusable_tests ?? [], state, testCells);
  return [
    controls,
    missedTable(kept.filter(isMissed), state),
    paged(kept, (mutant) => mutantCard(mutant, kept.length === 1)),
    unusable.length > 0 && [h("h2", {}, "Tests that were set aside"), table(["test", "why"], unusable, testCells)],
  ];
}

function rescuesView(state) {
  const rows = [...rescues].map(([id, caught]) => ({ id, relation: relationsById.get(id), number: caught.length }));
  const cells = ({ id, relation, number }) => [
    link({ view: "mutants", tests: "miss", q: id }, String(number)),
    relation?.target,
    relation ? [link({ view: "relations", q: id }, relation.name), h("br"), code(relation.law)] : code(id),
  ];
  return [
    note("Mutants that the tests miss, under the first relation that detected each."),
    table(["mutants", "target", "relation"], search(rows, state, cells).sort((a, b) => b.number - a.number), cells),
  ];
}

const CRITERIA = {
  statement: "statement",
  branch: "outcome of a test in the code",
  "i-choice": "kind of value of one input, such as zero or empty",
  "i-choice-pair": "pair of such kinds",
  "io-ctf": "combination of the kinds of all inputs and of the result",
};

function adequacyView(state) {
  const [controls, kept] = filtered(gaps, state, { criterion: (gap) => gap.criterion, cause: (gap) => gap.cause && words(gap.cause) }, gapCard);
  const cells = (own) => [own.criterion, CRITERIA[own.criterion], own.k, own.requirements ? percent(own.score) : "-", own.requirements, own.unmet.length].map(String);
  return [
    note("A requirement is met when one input that satisfies it is the source of k different relations."),
    table(["criterion", "one requirement for each", "k", "score", "requirements", "unmet"], adequacy, cells),
    gaps.length > 0 && [controls, paged(kept, (gap) => gapCard(gap))],
  ];
}

function targetsView(state) {
  const owned = groupBy(relations, (entry) => entry.target);
  const standing = (own) => (!own.callable ? "cannot be called" : owned.has(own.id) ? "has relations" : "has no relation");
  const moves = (own) => own.fields?.map((field) => `${field.field}: ${field.effect}`).join(", ");
  const cells = (own) => [
    own.id,
    placeOf(own.file, own.line),
    owned.has(own.id) ? link({ view: "relations", q: own.id }, String(owned.get(own.id).length)) : "",
    own.reason ?? (own.needs && `on some inputs it needs ${own.needs}`) ?? moves(own),
  ];
  const [controls, kept] = filtered(targets, state, { status: standing, access: (own) => (own.public ? "public" : "private") }, cells);
  return [controls, table(["target", "place", "relations", "note"], kept, cells)];
}

function debatesView(state) {
  const [controls, kept] = filtered(result.model.debates, state, { decision: (own) => words(own.decision.toLowerCase()) }, debateCard);
  return [note(`The opinions of ${result.model.judge}. Only execution admits a relation.`), controls, paged(kept, debateCard)];
}

const studyView = () =>
  data.plots.map(([name, picture]) =>
    h("p", {}, h("img", { alt: `Mutants killed by adequacy: ${name.replace(".svg", "")}`, src: `data:image/svg+xml,${encodeURIComponent(picture)}` })));

function familiesView(state) {
  const harvest = (own) => own.admitted != null && `${own.admitted} admitted, ${own.rejected} rejected, ${own.duplicates} duplicates`;
  const cells = (own) => [own.name, own.expect ?? own.kind, verdicts(own.trials), harvest(own) || (own.lines?.length > 0 && `lines ${own.lines.join(", ")}`)];
  return table(["family", "expects", "trials", "details"], search(result.families, state, cells), cells);
}

const views = [
  ["next", "What to do next", nextView, true],
  ["relations", "Relations", relationsView, relations.length],
  ["mutants", "Mutants", mutantsView, mutants.length],
  ["beyond", "Beyond the tests", rescuesView, rescues.size],
  ["source", "Source", sourceView, sources.size + data.lacking.length],
  ["adequacy", "Adequacy", adequacyView, adequacy.length],
  ["targets", "Targets", targetsView, targets.length],
  ["debates", "Debates", debatesView, result.model?.debates.length],
  ["study", "Study", studyView, data.plots.length],
  ["families", "Families", familiesView, result.families?.length],
].filter((view) => view[3]);
