// Curves over the stops, with marks that follow the rule. Clicking or dragging moves it.

import { atStop } from "../counts/formulas.js";
import { clamp, html, onDrag, onWidth, setAttributes, setText, svg } from "../dom.js";

const [TOP, RIGHT, BOTTOM] = [8, 14, 34];

/** An axis up to 100%, from 0 or from a round share that is no more than `least`. */
export function shareAxis(title, least = 0) {
  const span = [4, 20, 40].find((points) => least > 1 - points / 100) ?? 100;
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((place) => ({
    place,
    text: `${100 - span * (1 - place)}%`,
  }));
  return {
    title,
    place: (value) => Math.max(0, 1 - (100 * (1 - value)) / span),
    ticksFor: (length) => (length > 200 ? ticks : ticks.filter((_, i) => i % 2 === 0)),
  };
}

export function scoreAxis(title, axis) {
  return { title, place: (cut) => axis.place(cut), ticksFor: (length) => axis.ticksFor(length) };
}

/** An axis from round numbers that hold zero and the valley of some totals. */
export function amountAxis(title, values) {
  const [bottom, rim] = [Math.min(...values), Math.min(values[0], values.at(-1))];
  // One end is often so costly that it would flatten the rest.
  const cap = rim > bottom ? rim + Math.max(rim - bottom, Math.abs(rim)) : Infinity;
  const [least, most] = [Math.min(0, bottom), Math.max(0, Math.min(cap, Math.max(...values)))];
  const power = 10 ** Math.floor(Math.log10((most - least || 1) / 4));
  const step = power * [1, 2, 5, 10].find((size) => (most - least) / (size * power) <= 4);
  const [first, last] = [Math.floor(least / step), Math.ceil(most / step) || 1];
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  const place = (value) => (value / step - first) / (last - first);
  const ticks = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
  return {
    title,
    place,
    ticksFor: () => ticks.map((tick) => ({ place: place(tick), text: short.format(tick) })),
  };
}

/** "before" steps to each new height and then along, "after" goes along first. */
function path(points, steps) {
  let [d, last] = ["", null];
  points.forEach(([x, y], i) => {
    if (y < TOP - 1) last = null;
    if (Number.isNaN(x + y) || y < TOP - 1) return;
    if (last && Math.abs(x - last[0]) + Math.abs(y - last[1]) < 0.6 && i < points.length - 1)
      return;
    const [across, up] = [x.toFixed(1), y.toFixed(1)];
    const moves = { before: `V${up}H${across}`, after: `H${across}V${up}` };
    d += last ? (moves[steps] ?? `L${across} ${up}`) : `M${across} ${up}`;
    last = [x, y];
  });
  return d;
}

/**
 * `plan` has the axes `x` and `y`, the values `xs` at each stop, and `lines` of `ys`.
 * In a plan that `isOverlay`, each line has `xs` of its own, and any of them can be dragged.
 * `pick(stop, first, line)` gets the position of the stop under the pointer.
 */
export function chart({ title, signal, pick, tallest = 175 }) {
  const canvas = svg("svg", { role: "img" });
  const aside = html("span.aside");
  const marks = svg("g.marks");
  const ghost = svg("circle.ghost", { r: 4 });
  let [plan, frame, points, box, readout] = [null, null, [], null, ""];
  const toPixels = (x, y) => [
    box.left + box.width * plan.x.place(x),
    TOP + box.height * (1 - plan.y.place(y)),
  ];

  /** The nearest stop of some lines, and its line. */
  function nearest(x, y, lines = plan.isOverlay ? points.keys() : [0]) {
    let [best, least] = [[-1, 0], Infinity];
    for (const line of lines) {
      points[line].forEach(([px, py], i) => {
        const distance = plan.alongX ? Math.abs(px - x) : Math.hypot(px - x, py - y);
        // Of several stops at one point, the first has the highest threshold.
        if (distance < least) [best, least] = [[i, line], distance];
      });
    }
    return best;
  }

  let held = 0;
  onDrag(canvas, (x, y, first) => {
    const [stop, line] = nearest(x, y, first ? undefined : [held]);
    held = line;
    if (stop >= 0) pick(stop, first, line);
  });
  const hover = (stop, line = 0) => {
    const [x, y] = points[line]?.[stop] ?? [NaN, NaN];
    readout = stop < 0 ? "" : plan.describe(stop, line);
    setAttributes(ghost, Number.isNaN(x + y) || y < TOP - 1 ? { r: 0 } : { r: 4, cx: x, cy: y });
    setText(aside, readout || plan.aside || "");
  };
  canvas.addEventListener("pointermove", (event) => {
    if (event.buttons) return hover(-1);
    const { left, top } = canvas.getBoundingClientRect();
    hover(...nearest(event.clientX - left, event.clientY - top));
  });
  canvas.addEventListener("pointerleave", () => hover(-1));

  function axes() {
    const { left, width, height } = box;
    const [xTicks, yTicks] = [plan.x.ticksFor(width), plan.y.ticksFor(2 * height)];
    const across = (tick) => left + width * tick.place;
    const up = (tick) => TOP + height * (1 - tick.place);
    const grid = [
      ...xTicks.map((tick) => `M${across(tick)} ${TOP}v${height}`),
      ...yTicks.map((tick) => `M${left} ${up(tick)}h${width}`),
    ];
    const turned = `translate(10 ${TOP + height / 2}) rotate(-90)`;
    return [
      svg("path.grid", { d: grid.join("") }),
      xTicks.map((tick) => svg("text.tick", { x: across(tick), y: TOP + height + 15 }, tick.text)),
      yTicks.map((tick) => svg("text.tick.beside", { x: left - 6, y: up(tick) + 4 }, tick.text)),
      svg("text.tick", { x: left + width / 2, y: TOP + height + 30 }, plan.x.title),
      svg("text.tick", { transform: turned }, plan.y.title),
    ].flat();
  }

  /** The words for a level dotted line: under it, or over it where the axis leaves no room. */
  function nameOfLevel([, level]) {
    if (Number.isNaN(level)) return [];
    const y = level + 14 < TOP + box.height ? level + 12 : level - 4;
    return [svg("text.tick", { x: box.left + box.width / 2, y }, plan.chanceName)];
  }

  function draw() {
    box.left = plan.y.title ? 52 : 38;
    box.width = box.outer - box.left - RIGHT;
    points = plan.lines.map(({ xs = plan.xs, ys }) =>
      Array.from(xs, (x, i) => toPixels(x, atStop(ys, i))),
    );
    const lines = points.map((line) => {
      const known = line.find(([x, y]) => !Number.isNaN(x + y));
      const starts = { origin: TOP + box.height, level: known?.[1] };
      return path([[box.left, starts[plan.start] ?? NaN], ...line], plan.steps);
    });
    const floor = `V${TOP + box.height}H${box.left}z`;
    const chance = plan.chance?.map(([x, y]) => toPixels(x, y));
    const dotted = plan.chanceName ?? "By chance";
    canvas.replaceChildren(
      ...axes(),
      svg("path.area", { d: plan.start && !plan.isOpen && lines[0] ? lines[0] + floor : null }),
      svg("path.chance", { d: chance && path(chance) }, svg("title", {}, dotted)),
      ...lines.map((d, i) => svg(`path.line.series-${i}`, { d })),
      ...(plan.chanceName ? nameOfLevel(chance[0]) : []),
      ghost,
      marks,
    );
    setAttributes(canvas, { height: TOP + box.height + BOTTOM, "aria-label": `${title} curve` });
    setAttributes(ghost, { r: 0 });
    const key = ({ name }, i) => html(`span.key.series-${i}`, {}, name);
    const isKeyed = plan.lines.length > 1 && !plan.isOverlay;
    legend.replaceChildren(...(isKeyed ? plan.lines.map(key) : [title]));
    setText(aside, plan.aside ?? "");
  }

  let marked = "";
  function drawMarks() {
    const bottom = TOP + box.height;
    const shapes = frame.flatMap(({ x, ys, end, line = 0 }) => {
      const spots = ys.map((y) => toPixels(x, y)).map(([px, py]) => [px, py < TOP - 1 ? NaN : py]);
      const [px, py] = spots[0];
      const guide = plan.alongX ? `M${px} ${TOP}V${bottom}` : `M${box.left} ${py}H${px}V${bottom}`;
      return [
        !plan.isOverlay &&
          !guide.includes("NaN") && [plan.alongX ? "path.cut" : "path.guide", { d: guide }],
        ...spots.map(
          ([cx, cy], i) =>
            !Number.isNaN(cx + cy) && [
              `circle.mark.series-${line + i}`,
              { cx, cy, r: 5, "data-end": end ?? null },
            ],
        ),
      ];
    });
    const shown = shapes.filter(Boolean);
    // Moving the same elements spares the browser from matching its style sheets to new ones.
    const kinds = shown.map(([selector]) => selector).join();
    if (kinds !== marked) marks.replaceChildren(...shown.map(([selector]) => svg(selector)));
    marked = kinds;
    for (const [i, [, attributes]] of shown.entries()) setAttributes(marks.children[i], attributes);
  }

  const legend = html("b.legend");
  const caption = html("figcaption", {}, legend, aside);
  const el = html("figure.chart", { "data-chart": title }, caption, canvas);
  onWidth(el, signal, (outer) => {
    box = { outer, height: Math.round(clamp(outer * 0.52, 120, tallest)) };
    if (!plan) return;
    draw();
    drawMarks();
  });
  return {
    el,
    /** `next` has a mark {x, ys, end} for each end of the rule, or for each `line`. A plan is drawn once. */
    update(nextPlan, next) {
      const isNew = nextPlan !== plan;
      [plan, frame] = [nextPlan, next];
      if (!box) return;
      if (isNew) draw();
      drawMarks();
    },
  };
}

/** A function that is computed again only when an argument changes. */
export function remembered(compute) {
  let [given, result] = [null, null];
  return (...now) => {
    if (!given || now.some((one, i) => one !== given[i])) [given, result] = [now, compute(...now)];
    return result;
  };
}
