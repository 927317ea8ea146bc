// One relation, suspect, mutant, gap or debate.

/** By relation's id, the mutants that it detects and the tests miss. */
const rescues = groupBy(
  mutants.filter((mutant) => mutant.tests && !isDetected(mutant.tests) && isDetected(mutant.relations)),
  (mutant) => mutant.relations.by,
);

const fateOf = (mutant) =>
  [mutant.tests, mutant.relations].find(isDetected) ??
  [mutant.tests, mutant.relations].find((fate) => fate?.status === "survived") ??
  mutant.tests ?? mutant.relations ?? { status: "error" };

function verdicts(trials) {
  const counts = Object.entries(trials).filter(([, number]) => number);
  return counts.map(([verdict, number]) => `${number} ${words(verdict)}`).join(", ") || "none";
}

const interval = (rate) => `${percent(rate.observed)} (${percent(rate.low)} to ${percent(rate.high)})`;
const spoken = (value) => value?.expr ?? JSON.stringify(value);

function claimCard(claim, isOpen) {
  const [example, target, saved] = [claim.counterexample, targetsById.get(claim.target), rescues.get(claim.id) ?? []];
  const inputs = Object.entries(example?.inputs ?? {}).map(([name, value]) => `${name} = ${spoken(value)}`).join(", ");
  const name = claim.status === "suspect" ? `${claim.name}, except here` : claim.name;
  const body = () => [
    fields([
      ["law", code(claim.law || "(none)")],
      ...Object.entries(claim.let ?? {}).map(([name, text]) => ["where", code(`${name} = ${text}`)]),
      ["when", claim.when && code(claim.when)],
      ["input", inputs && code(inputs)],
      ...(example?.lines ?? []).map((line) => [line.label, code(line.text)]),
      ["trials", [verdicts(claim.trials), claim.discarded > 0 && faint(`; ${claim.discarded} discarded`)]],
      ["rate", claim.rate && `${interval(claim.rate)} fail${claim.max_rate ? `, where ${percent(claim.max_rate)} may` : ""}`],
      ["noise", claim.noise && `${interval(claim.noise)} on equal calls`],
      ["note", claim.reason],
      ["note", claim.by_clock && "The clock had a say in this result."],
      ["rationale", claim.rationale],
      ["paste", example?.paste && code(example.paste)],
      ["replay", claim.replay && code(claim.replay)],
      ["catches", saved.length && link({ view: "mutants", tests: "miss", q: claim.id }, `${count(saved.length, "mutant")} that the tests miss`)],
      ["target", target && placeOf(target.file, target.line)],
      ["saved in", claim.file && `${claim.file}:${claim.line}`],
      ["id", code(claim.id)],
    ]),
    plot(claim),
    affectedPlots(claim),
  ];
  return card([badge(claim.status), h("b", {}, claim.target), h("span", {}, name)], body, isOpen);
}

function diffOf(mutant) {
  const lines = mutant.diff.trimEnd().split("\n");
  const depths = lines.filter((line) => line.slice(1).trim()).map((line) => line.slice(1).search(/\S/));
  const indent = Math.min(...depths);
  return lines.map((line) => h("pre", { class: line[0] === "-" ? "bad" : "good" }, `${line[0]} ${line.slice(1 + indent)}`));
}

function fateText(fate) {
  const relation = relationsById.get(fate.by);
  const by = relation ? link({ view: "relations", q: fate.by }, relation.name) : fate.by;
  const flags = [fate.brittle && `brittle: ${words(fate.brittle)}`, fate.by_clock && "by the clock"].filter(Boolean);
  return [badge(fate.status), by && [" by ", by], fate.reason && faint(` ${fate.reason}`), flags.length > 0 && ` (${flags.join(", ")})`];
}

function mutantCard(mutant, isOpen) {
  const input = mutant.distinguishing_input;
  const changed = mutant.diff.split("\n").find((line) => line[0] === "+")?.slice(1).trim() || "(removed)";
  const body = () =>
    fields([
      ["change", diffOf(mutant)],
      ["why", diagnoses.get(mutant.diagnosis)],
      ["add", input && code(input.assertion)],
      ["mutant", input && code(input.mutant)],
      ["tests", mutant.tests && fateText(mutant.tests)],
      ["relations", mutant.relations && fateText(mutant.relations)],
      ["place", placeOf(mutant.file, mutant.line)],
      ["id", [code(mutant.id), faint(` ${words(mutant.operator)}`)]],
    ]);
  return card([badge(fateOf(mutant).status), h("b", {}, mutant.target ?? mutant.module), code(changed.slice(0, 140))], body, isOpen);
}

const gaps = adequacy.flatMap((entry) => entry.unmet.map((gap) => ({ ...gap, criterion: entry.criterion, k: entry.k })));

function gapCard(gap, isOpen) {
  const body = () =>
    fields([
      ["has", `${gap.relations} of the ${count(gap.k, "relation")} that it needs`],
      ["on", gap.source_input && code(gap.source_input)],
      ["advice", gap.advice],
      ["place", gap.file && placeOf(gap.file, gap.line)],
    ]);
  return card([badge("unmet"), faint(gap.criterion), h("b", {}, gap.target), code(gap.requirement)], body, isOpen);
}

function debateCard(debate) {
  const proposed = candidates.filter((entry) => entry.lineage?.proposed_for === debate.target);
  const body = () =>
    fields([
      ...debate.assessments.map((one) => [one.source.toUpperCase(), one.assessment]),
      ...debate.contradictions.map((text) => ["contradiction", text]),
      ...debate.redundancies.map((text) => ["redundancy", text]),
      ["rationale", debate.rationale],
      ["kept", debate.kept.join(", ")],
      ["proposals", proposed.map((entry) => claimCard(entry))],
    ]);
  const winner = debate.source && faint(`won by ${debate.source.toUpperCase()}`);
  return card([badge(debate.decision.toLowerCase()), h("b", {}, debate.target), winner], body);
}
