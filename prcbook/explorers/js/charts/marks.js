// What the strip draws for the scores: bars for many items, and a dot each for few.

import { clamp, svg } from "../dom.js";
import { score } from "../wording.js";

const LANE = 58;
/** The height of one row, with room for a line of text beyond its marks. */
export const MIDDLE = LANE + 19;

export function bars(percents, width, direction) {
  const step = width / percents.length;
  const gap = step > 9 ? 2 : 1;
  const bar = (share, i) => {
    const height = direction * Math.max(1.5, (LANE * share) / 100);
    return `M${i * step + gap / 2} ${MIDDLE + direction}v${height}h${step - gap}v${-height}z`;
  };
  return percents.map((share, i) => (share ? bar(share, i) : "")).join("");
}

/** One mark for each item of a lane, stacked away from the axis where they would overlap. */
export function dots(items, lane, axis, width) {
  const direction = lane ? 1 : -1;
  const size = items.reduce((sum, item) => sum + item[1] + item[2], 0);
  const radius = clamp(width / Math.sqrt(size) / 14, 3.5, 9);
  const placed = [];
  let reached = 0;
  for (const [value, ...counts] of items) {
    reached += counts[0] + counts[1];
    const x = axis.place(value) * width;
    for (let copy = 0; copy < counts[lane]; copy++) {
      let level = 0;
      while (placed.some((dot) => dot.level === level && dot.x - x < 2 * radius + 1)) level += 1;
      placed.push({ x, level, reached, value });
    }
  }
  const levels = Math.max(1, ...placed.map((dot) => dot.level));
  const rise = Math.min(2 * radius + 1, (LANE - 2 * radius - 5) / levels);
  const arm = radius * 0.42;
  return placed.map(({ x, level, reached, value }) => ({
    reached,
    el: svg(
      "g.item",
      { transform: `translate(${x} ${MIDDLE + direction * (radius + 5 + level * rise)})` },
      svg("title", {}, score(axis.tally.asGiven(value))),
      svg("circle", { r: radius - 0.75 }),
      svg("path", { d: `M${-arm} ${-arm}L${arm} ${arm}M${arm} ${-arm}L${-arm} ${arm}` }),
    ),
  }));
}

export function hatching(id) {
  const pattern = { id, width: 5, height: 5, patternUnits: "userSpaceOnUse" };
  return svg(
    "pattern.hatching",
    { ...pattern, patternTransform: "rotate(45)" },
    svg("rect", { width: 5, height: 5 }),
    svg("path", { d: "M1 0v5" }),
  );
}
