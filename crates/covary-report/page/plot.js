// A relation's source against its follow-up. On the diagonal they are equal.

const PLOT = { size: 150, left: 58, top: 12 };

const svg = (tag, attributes, ...children) =>
  fillIn(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function plot(claim) {
  const broken = [claim.counterexample?.source, claim.counterexample?.follow_up];
  const reach = (point) => Math.max(...point.map(Math.abs));
  const sample = (claim.points ?? []).toSorted((a, b) => reach(a) - reach(b));
  // The largest tenth are often extremes, which no scale could show beside the rest.
  const points = sample.slice(0, Math.ceil(0.9 * sample.length)).map((point) => [...point, "good"]);
  if (!points.length) return null;
  if (broken.every((value) => typeof value === "number")) points.push([...broken, "bad"]);
  const values = points.flatMap(([x, y]) => [x, y]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const sizes = values.map(Math.abs).filter(Boolean).sort((a, b) => a - b);
  const usual = sizes[sizes.length >> 2] ?? 1;
  // A few large values would otherwise press all the others into a corner.
  const isWide = sizes.at(-1) > 100 * usual;
  const bent = (value) => (isWide ? Math.asinh(value / usual) : value);
  const { size, left, top } = PLOT;
  const along = (value) => 5 + (size - 10) * (high > low ? (bent(value) - bent(low)) / (bent(high) - bent(low)) : 0.5);
  const short = (value) => String(Number(value.toPrecision(3)));
  const dot = ([x, y, tone]) =>
    svg("circle", { class: tone, r: tone === "bad" ? 5 : 3, cx: left + along(x), cy: top + size - along(y) },
      svg("title", {}, `source ${x}, follow-up ${y}`));
  const label = (x, y, anchor, text, transform) => svg("text", { x, y, "text-anchor": anchor, transform }, text);
  return svg("svg", { width: left + size + 4, height: top + size + 46, role: "img", "aria-label": "Source against follow-up" },
    svg("path", { d: `M${left} ${top}h${size}v${size}h-${size}zm0 ${size}l${size} -${size}` }),
    points.map(dot),
    label(left, top + size + 12, "start", short(low)),
    label(left + size, top + size + 12, "end", short(high)),
    label(left + size / 2, top + size + 24, "middle", isWide ? "source (log scale)" : "source"),
    label(-top - size / 2, 12, "middle", "follow-up", "rotate(-90)"),
    label(left - 4, top + size, "end", short(low)),
    label(left - 4, top + 8, "end", short(high)),
    svg("g", { class: "legend", transform: `translate(4 ${top + size + 40})` },
      svg("circle", { class: "good", r: 3, cx: 4, cy: -3 }), label(11, 0, "start", "held"),
      svg("circle", { class: "bad", r: 5, cx: 52, cy: -3 }), label(61, 0, "start", "violated"),
      svg("path", { d: "M116 0l10 -8" }), label(130, 0, "start", "equal results")));
}

/** For each way to group the trials, a bar for each group's share of violations. */
function affectedPlots(claim) {
  const bar = (group) => {
    const share = group.violations / group.trials;
    return [code(group.value), h("meter", { value: share, "aria-label": group.value }), faint(`${percent(share)} of ${group.trials}`)];
  };
  return [...groupBy(claim.affected ?? [], (group) => group.by)].map(([by, groups]) =>
    h("figure", { class: "bars" }, h("figcaption", {}, "Violations by ", code(by), faint(", from 0 to 100%")), groups.map(bar)));
}
