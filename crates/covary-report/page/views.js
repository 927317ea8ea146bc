// The views. Each is a function of the page's state.

const STEPS_SHOWN = 8;
const suspectsById = byId(candidates.filter((entry) => entry.rank).reverse());
const steps = data.steps.map(([rule, id, title, body]) => {
  const entries = { suspect: suspectsById, survivor: mutantsById, violation: relationsById, undetermined: relationsById };
  return { rule, title, body, entry: entries[rule]?.get(id) };
});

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

function stepCard({ rule, title, body, entry }, place) {
  if (!entry) return card(h("span", { class: "bad" }, title), () => h("pre", {}, body), Boolean(body));
  return (rule === "survivor" ? mutantCard : claimCard)(entry, place === 0);
}

function nextView(state) {
  const found = groupBy(search(steps, state), (step) => step.rule);
  const section = ([rule, , heading, meaning]) =>
    found.has(rule) && [h("h2", {}, `${heading} (${found.get(rule).length})`), note(meaning), paged(found.get(rule), stepCard, STEPS_SHOWN)];
  const warnings = (result.problems ?? []).filter((problem) => !problem.fatal);
  return [
    tiles(),
    result.simulated && note("The code ran against a headless stand-in for Unity."),
    found.size ? data.rules.map(section) : h("h2", {}, steps.length ? "Nothing matches." : "No violation, suspect or survivor."),
    warnings.length > 0 && [h("h2", {}, "Warnings"), table(["file", "warning"], warnings, (own) => [own.file, own.message], STEPS_SHOWN)],
  ];
}

function relationsView(state) {
  const [controls, kept] = filtered(relations, state, { status: (own) => own.status, kind: (own) => own.kind, file: (own) => own.file });
  const ordered = kept.toSorted((a, b) => (a.status === "held") - (b.status === "held"));
  return [controls, paged(ordered, (entry) => claimCard(entry, kept.length === 1))];
}

function mutantsView(state) {
  const verdict = (fate) => fate && (isDetected(fate) ? "detect" : ["survived", "no_coverage"].includes(fate.status) ? "miss" : "do not count");
  const [controls, kept] = filtered(mutants, state, {
    status: (own) => statuses.get(fateOf(own).status),
    tests: (own) => verdict(own.tests),
    relations: (own) => verdict(own.relations),
    operator: (own) => words(own.operator),
    file: (own) => own.file,
  });
  const unusable = result.mutation?.unusable_tests ?? [];
  return [
    controls,
    paged(kept, (mutant) => mutantCard(mutant, kept.length === 1)),
    unusable.length > 0 && [h("h2", {}, "Tests that were set aside"), table(["test", "why"], unusable, (own) => [own.test, own.reason])],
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
    table(["mutants", "target", "relation"], search(rows, state).sort((a, b) => b.number - a.number), cells),
  ];
}

function adequacyView(state) {
  const [controls, kept] = filtered(gaps, state, { criterion: (gap) => gap.criterion, cause: (gap) => gap.cause && words(gap.cause) });
  const cells = (own) => [own.criterion, own.k, own.requirements ? percent(own.score) : "-", own.requirements, own.unmet.length].map(String);
  return [table(["criterion", "k", "score", "requirements", "unmet"], adequacy, cells), gaps.length > 0 && [controls, paged(kept, (gap) => gapCard(gap))]];
}

function targetsView(state) {
  const owned = groupBy(relations, (entry) => entry.target);
  const standing = (own) => (!own.callable ? "cannot be called" : owned.has(own.id) ? "has relations" : "has no relation");
  const [controls, kept] = filtered(targets, state, { status: standing, access: (own) => (own.public ? "public" : "private") });
  const moves = (own) => own.fields?.map((field) => `${field.field}: ${field.effect}`).join(", ");
  const cells = (own) => [
    own.id,
    placeOf(own.file, own.line),
    owned.has(own.id) ? link({ view: "relations", q: own.id }, String(owned.get(own.id).length)) : "",
    own.reason ?? (own.needs && `on some inputs it needs ${own.needs}`) ?? moves(own),
  ];
  return [controls, table(["target", "place", "relations", "note"], kept, cells)];
}

function debatesView(state) {
  const [controls, kept] = filtered(result.model.debates, state, { decision: (own) => words(own.decision.toLowerCase()) });
  return [note(`The opinions of ${result.model.judge}. Only execution admits a relation.`), controls, paged(kept, debateCard)];
}

const studyView = () =>
  data.plots.map(([name, picture]) =>
    h("p", {}, h("img", { alt: `Mutants killed by adequacy: ${name.replace(".svg", "")}`, src: `data:image/svg+xml,${encodeURIComponent(picture)}` })));

function familiesView(state) {
  const harvest = (own) => own.admitted != null && `${own.admitted} admitted, ${own.rejected} rejected, ${own.duplicates} duplicates`;
  const cells = (own) => [own.name, own.expect ?? own.kind, verdicts(own.trials), harvest(own) || (own.lines?.length > 0 && `lines ${own.lines.join(", ")}`)];
  return table(["family", "expects", "trials", "details"], search(result.families, state), cells);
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
