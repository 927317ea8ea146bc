// A file, with its suspects, its mutants and its gaps beside the lines.

const CHUNK_LINES = 200;
const mutantsByFile = groupBy(mutants, (mutant) => mutant.file);
/** What has no line of its own is marked where its target starts. */
const located = (entry) => ({ file: targetsById.get(entry.target)?.file, line: targetsById.get(entry.target)?.line, entry });
const gapsByFile = groupBy(gaps.map((gap) => (gap.file ? { file: gap.file, line: gap.line, entry: gap } : located(gap))), (own) => own.file);
const suspectsByFile = groupBy(candidates.filter((entry) => entry.rank).map(located), (own) => own.file);

function sourceRow(text, line, [own, unmet, suspects], isWanted) {
  const [missed, detected] = [own.filter(isMissed).length, own.filter((mutant) => isDetected(fateOf(mutant))).length];
  const tone = missed || suspects.length ? "bad" : unmet.length ? "doubt" : detected ? "good" : "";
  const counts = { suspect: suspects.length, missed, detected, "not counted": own.length - missed - detected, unmet: unmet.length };
  const label = Object.entries(counts).filter(([, number]) => number).map(([word, number]) => `${number} ${word}`).join(", ");
  const [key, notes] = [`line ${line}`, h("div", { class: "notes" })];
  const show = (isOpen) => {
    const cards = () => [
      suspects.map(({ entry }) => claimCard(entry, true)),
      own.map((mutant) => mutantCard(mutant, isMissed(mutant))),
      unmet.map(({ entry }) => gapCard(entry, !missed && !suspects.length)),
    ];
    fillIn(notes, {}, isOpen && !notes.hasChildNodes() ? cards() : []).hidden = !isOpen;
    button.setAttribute("aria-expanded", isOpen);
  };
  const onclick = () => {
    show(notes.hidden);
    remember(key, !notes.hidden);
  };
  const button = label && h("button", { type: "button", onclick }, label);
  if (label) show(Boolean(opened[key]));
  return [h("div", { class: `row ${tone}${isWanted ? " wanted" : ""}` }, faint(String(line)), code(text), button), label && notes];
}

const lineText = ({ text }) => text;

function sourceView(state) {
  const missedIn = (name) => (mutantsByFile.get(name) ?? []).filter(isMissed).length;
  const files = [...sources.keys()].map((name) => [name, missedIn(name)]).sort((a, b) => b[1] - a[1]);
  const lacking = data.lacking.length > 0 && note(`Not found, or changed since this result: ${data.lacking.join(", ")}`);
  if (!files.length) return lacking;
  const file = sources.has(state.file) ? state.file : files[0][0];
  const marks = [mutantsByFile, gapsByFile, suspectsByFile].map((all) => groupBy(all.get(file) ?? [], (entry) => entry.line));
  const all = sources.get(file).replace(/\n$/, "").split("\n").map((text, place) => ({ text, line: place + 1 }));
  if (state.file && state.file !== file) misfits.push(`file "${state.file}"`);
  else if (state.line && !all[state.line - 1]) misfits.push(`line ${state.line} in ${file}`);
  const lines = search(all, state, lineText);
  const chunks = Array.from({ length: Math.ceil(lines.length / CHUNK_LINES) }, (_, place) => {
    const part = lines.slice(place * CHUNK_LINES, (place + 1) * CHUNK_LINES);
    const row = ({ text, line }) => sourceRow(text, line, marks.map((own) => own.get(line) ?? []), file === state.file && line === Number(state.line));
    return h("div", { class: "chunk", style: `contain-intrinsic-height: auto ${20 * part.length}px` }, part.map(row));
  });
  const options = files.map(([name, missed]) => [name, missed ? `${name} (${missed} missed)` : name]);
  return [h("div", { class: "filters" }, chooser("file", { ...state, file }, options)), lacking, h("div", { class: "listing" }, chunks)];
}
