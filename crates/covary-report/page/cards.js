// One relation, suspect, mutant, gap or debate.

/** By relation's id, the mutants that it detects and the tests miss. */
const rescues = groupBy(
  mutants.filter((mutant) => mutant.tests && !isDetected(mutant.tests) && isDetected(mutant.relations)),
  (mutant) => mutant.relations.by,
);

/** Every view goes by the tests, or by the relations where no test was run. */
const fateOf = (mutant) => mutant.tests ?? mutant.relations ?? { status: "error" };
const isMissed = (mutant) => ["survived", "no_coverage"].includes(fateOf(mutant).status);
const homeOf = (mutant) => mutant.target ?? mutant.module;
const CALL_LABELS = ["source", "follow-up", "and", "whereas"];

/** The call at the start of a line such as `f(1) = 2`. */
function callIn(text) {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[([{]|[)\]}]| = | raised /g)) {
    depth += "([{".includes(token) ? 1 : ")]}".includes(token) ? -1 : 0;
    if (depth === 0 && token[0] === " ") return text.slice(0, index);
  }
  return text;
}

function verdicts(trials) {
  const counts = Object.entries(trials).filter(([, number]) => number);
  return counts.map(([verdict, number]) => `${number} ${words(verdict)}`).join(", ") || "none";
}

const interval = (rate) => `${percent(rate.observed)} (${percent(rate.low)} to ${percent(rate.high)})`;
const spoken = (value) => value?.expr ?? JSON.stringify(value);

function claimCard(claim, isOpen) {
  const [example, target, saved] = [claim.counterexample, targetsById.get(claim.target), rescues.get(claim.id) ?? []];
  const inputs = Object.entries(example?.inputs ?? {}).map(([name, value]) => `${name} = ${spoken(value)}`).join(", ");
  const name = (claim.status === "suspect" && data.titles[claim.id]) || claim.name;
  const body = () => [
    fields([
      ["law", claim.law ? copyable(claim.law) : "(none)"],
      ...Object.entries(claim.let ?? {}).map(([name, text]) => ["where", code(`${name} = ${text}`)]),
      ["when", claim.when && code(claim.when)],
      ["input", inputs && code(inputs)],
      ...(example?.lines ?? []).map((line) => [line.label, CALL_LABELS.includes(line.label) ? copyable(line.text, callIn(line.text)) : code(line.text)]),
      ["trials", [verdicts(claim.trials), claim.discarded > 0 && faint(`; ${claim.discarded} discarded`)]],
      ["rate", claim.rate && `${interval(claim.rate)} fail${claim.max_rate ? `, where ${percent(claim.max_rate)} may` : ""}`],
      ["noise", claim.noise && `${interval(claim.noise)} on equal calls`],
      ["note", claim.reason],
      ["note", claim.by_clock && "The clock had a say in this result."],
      ["rationale", claim.rationale],
      ["paste", example?.paste && copyable(example.paste)],
      ["replay", claim.replay && copyable(claim.replay)],
      ["dismiss", ["suspect", "violated"].includes(claim.status) && dismissal(claim.id)],
      ["catches", saved.length && link({ view: "mutants", tests: "miss", q: claim.id }, `${count(saved.length, "mutant")} that the tests miss`)],
      ["target", target && placeOf(target.file, target.line)],
      ["saved in", claim.file && `${claim.file}:${claim.line}`],
      ["id", code(claim.id)],
    ]),
    plot(claim),
    affectedPlots(claim),
  ];
  return card(claim.id, [badge(claim.status), h("b", {}, claim.target), h("span", {}, name)], body, isOpen);
}

function diffOf(mutant) {
  const lines = mutant.diff.trimEnd().split("\n");
  const depths = lines.filter((line) => line.slice(1).trim()).map((line) => line.slice(1).search(/\S/));
  const indent = Math.min(...depths);
  return lines.map((line) => h("pre", { class: line[0] === "-" ? "bad" : "good" }, `${line[0]} ${line.slice(1 + indent)}`));
}

function fateText(fate) {
  const relation = relationsById.get(fate.by);
  const by = relation ? link({ view: "relations", q: fate.by }, `${relation.name} (${fate.by})`) : fate.by;
  const flags = [fate.brittle && `brittle: ${words(fate.brittle)}`, fate.by_clock && "by the clock"].filter(Boolean);
  return [badge(fate.status), by && [" by ", by], fate.reason && faint(` ${fate.reason}`), flags.length > 0 && ` (${flags.join(", ")})`];
}

const KIN_SHOWN = 12;
const byAssertion = groupBy(mutants.filter((own) => own.distinguishing_input), (own) => own.distinguishing_input.assertion);

function mutantCard(mutant, isOpen) {
  const input = mutant.distinguishing_input;
  const kin = (byAssertion.get(input?.assertion) ?? []).slice(0, KIN_SHOWN).filter((other) => other !== mutant);
  const changed = mutant.diff.split("\n").find((line) => line[0] === "+")?.slice(1).trim() || "(removed)";
  const body = () =>
    fields([
      ["change", diffOf(mutant)],
      ["why", diagnoses.get(mutant.diagnosis)],
      ["add", input && copyable(input.assertion)],
      ["mutant", input && code(input.mutant)],
      ["kills too", kin.length > 0 && kin.map((other) => [link({ view: "mutants", id: other.id }, `line ${other.line}`), " "])],
      ["no assertion", data.advice[mutant.id]],
      ["rerun", isMissed(mutant) && copyable(`covary mutate --mutant ${mutant.id}`)],
      ["dismiss", isMissed(mutant) && !input && !mutant.suspect && !isDetected(mutant.relations) && dismissal(mutant.id)],
      ["tests", mutant.tests && fateText(mutant.tests)],
      ["relations", mutant.relations && fateText(mutant.relations)],
      ["place", placeOf(mutant.file, mutant.line)],
      ["id", [code(mutant.id), faint(` ${words(mutant.operator)}`)]],
    ]);
  return card(mutant.id, [badge(fateOf(mutant).status), h("b", {}, homeOf(mutant)), code(changed.slice(0, 140))], body, isOpen);
}

const gaps = adequacy.flatMap((entry) => entry.unmet.map((gap) => ({ ...gap, criterion: entry.criterion, k: entry.k })));

function gapCard(gap, isOpen) {
  const body = () =>
    fields([
      ["has", `${gap.relations} of the ${count(gap.k, "relation")} that it needs`],
      ["on", gap.source_input && copyable(gap.source_input)],
      ["advice", gap.advice],
      ["place", gap.file && placeOf(gap.file, gap.line)],
    ]);
  return card(`${gap.criterion} ${gap.target} ${gap.line} ${gap.requirement}`, [badge("unmet"), faint(gap.criterion), h("b", {}, gap.target), code(gap.requirement)], body, isOpen);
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
  return card(`debate ${debate.target}`, [badge(debate.decision.toLowerCase()), h("b", {}, debate.target), winner], body);
}

function differenceCard(difference, isOpen) {
  const body = () =>
    fields([
      ["call", copyable(difference.call)],
      ["before", code(difference.before)],
      ["after", code(difference.after)],
      ["also in", difference.also?.join(", ")],
      ["paste", copyable(difference.paste)],
      ["place", placeOf(difference.file, difference.line)],
      ["id", code(difference.id)],
    ]);
  return card(difference.id, [h("span", { class: "badge bad" }, words(difference.kind)), h("b", {}, difference.target)], body, isOpen);
}
