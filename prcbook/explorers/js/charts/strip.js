// The scores of two groups, above and below one axis, with the handles that cut them.

import { clamp, html, onDrag, onWidth, setAttributes, setText, show, svg } from "../dom.js";
import { score, UNCLASSIFIED } from "../wording.js";
import { thumb } from "./axis.js";
import { bars, dots, hatching, MIDDLE } from "./marks.js";

const FLOOR = 2 * MIDDLE;
const HEIGHT = FLOOR + 27;
const ZONES = [0, 1, 2];

/**
 * `tones[lane][zone]` says what an item is in the zones left of, between and right of the handles.
 * `move(end, cut)` is called as the "upper" or "lower" handle moves.
 */
export function strip({ tally, tones, signal, move }) {
  const pattern = `pbx-hatching-${Math.random().toString(36).slice(2)}`;
  const canvas = svg("svg", { height: HEIGHT, "aria-hidden": "true" });
  const captions = ZONES.map(() => html("span"));
  const lanes = [0, 1].map(() => ({ name: html("b"), size: html("span") }));
  const tags = tones.map(() => ZONES.map(() => svg("text.tag")));
  const zone = svg("rect.zone", { y: 0, height: FLOOR });
  const shade = svg("path.guaranteed");
  const scale = html("span.scale");
  let [frame, width, drawn, held] = [null, 0, null, "upper"];
  let [windows, items, ticks] = [[], [], []];

  const shown = (cut) => score(tally.asGiven(cut));
  const limits = (end) => {
    if (frame.lower === undefined) return undefined;
    return end === "upper" ? [frame.lower, Infinity] : [-Infinity, frame.upper];
  };
  const handles = Object.fromEntries(
    ["lower", "upper"].map((end) => {
      const handle = thumb("div.handle", (event) => {
        const cut = frame.axis.stepped(frame[end], event, limits(end));
        if (typeof cut === "number") move(end, cut);
        return cut !== undefined;
      });
      handle.el.dataset.end = end;
      return [end, { ...handle, line: svg("path.cut"), box: [0, 0] }];
    }),
  );
  const plot = html("div.plot", {}, canvas, handles.lower.el, handles.upper.el);

  let grip = 0;
  onDrag(plot, (x, y, first) => {
    if (first) {
      const ends = frame.lower === undefined ? ["upper"] : ["lower", "upper"];
      const at = (end) => frame.axis.place(frame[end]) * width;
      const isOn = (end) => y > FLOOR && x >= handles[end].box[0] && x <= handles[end].box[1];
      const grabbed = ends.find(isOn);
      held = grabbed ?? (x < (at(ends[0]) + at("upper")) / 2 ? ends[0] : "upper");
      grip = grabbed ? x - at(held) : 0;
      handles[held].el.focus({ preventScroll: true });
      if (grabbed) return;
    }
    const cut = frame.axis.nearest((x - grip) / width, 1 / width, limits(held));
    if (cut !== null && cut !== frame[held]) move(held, cut);
  });

  function draw() {
    const { axis } = frame;
    drawn = axis;
    const shapes = tally.items
      ? []
      : axis.heights.map((row, lane) => bars(row, width, lane ? 1 : -1));

    // An inner <svg> clips its contents, so each zone shows its own part of the bars.
    windows = ZONES.map((z) =>
      svg(
        "svg",
        { height: FLOOR },
        shapes.map((d, lane) => {
          const tone = tones[lane][z];
          return svg(`path.bars.${tone}`, {
            d,
            fill: tone === "wrong" ? `url(#${pattern})` : null,
          });
        }),
      ),
    );
    items = tally.items ? [0, 1].map((lane) => dots(tally.items, lane, axis, width)) : [];
    ticks = axis.ticksFor(width).map(({ place, text }) => ({
      x: place * width,
      room: 3 + 3.2 * text.length,
      el: svg("text.tick", { x: place * width, y: FLOOR + 18 }, text),
    }));
    canvas.replaceChildren(
      hatching(pattern),
      zone,
      shade,
      svg("path.grid", { d: ticks.map(({ x }) => `M${x} 0V${FLOOR}`).join("") }),
      svg("path.baseline", { d: `M0 ${MIDDLE}H${width}` }),
      ...ticks.map((tick) => tick.el),
      ...windows,
      handles.lower.line,
      handles.upper.line,
      ...items.flat().map((item) => item.el),
      ...tags.flat(),
    );
  }

  function placeHandles(xs, isBand) {
    const sizes = [frame.lower ?? 0, frame.upper].map((cut) => 28 + 7.4 * shown(cut).length);
    const lefts = xs.map((x, i) => clamp(x - sizes[i] / 2, -14, width + 14 - sizes[i]));
    const overlap = isBand ? lefts[0] + sizes[0] + 2 - lefts[1] : 0;
    if (overlap > 0) {
      lefts[0] = clamp(lefts[0] - overlap / 2, -14, width + 12 - sizes[0] - sizes[1]);
      lefts[1] = lefts[0] + sizes[0] + 2;
    }
    ["lower", "upper"].forEach((end, i) => {
      const handle = handles[end];
      const used = isBand || end === "upper";
      show(handle.el, used);
      setAttributes(handle.line, { d: used ? `M${xs[i]} 0V${FLOOR + 3}` : null });
      handle.box = used ? [lefts[i], lefts[i] + sizes[i]] : [NaN, NaN];
      if (!used) return;
      handle.el.style.cssText = `top:${FLOOR + 2}px;width:${sizes[i]}px;translate:${lefts[i]}px`;
      setText(handle.el, shown(frame[end]));
      handle.describe(
        frame.names[end],
        frame[end],
        frame.axis,
        `${shown(frame[end])}. ${frame.summary}`,
      );
    });
  }

  /** `frame.shaded` has ranges of scores for each lane. Even a single score is wide enough to see. */
  function placeShade() {
    const boxes = (frame.shaded ?? []).flatMap((ranges, lane) =>
      ranges.map((range) => {
        const [left, right] = range.map((cut) => frame.axis.place(cut) * width);
        return `M${left} ${lane * MIDDLE}H${Math.max(right, left + 1)}v${MIDDLE}H${left}z`;
      }),
    );
    setAttributes(shade, { d: boxes.join("") || null });
  }

  function placeTags(edges) {
    tags.forEach((row, lane) => {
      row.forEach((tag, z) => {
        const text = frame.tags[lane][z] ?? "";
        const fits = edges[z + 1] - edges[z] > 12 + 6.5 * text.length;
        const x = [edges[1] - 8, (edges[1] + edges[2]) / 2, edges[2] + 8][z];
        setText(tag, fits ? text : "");
        setAttributes(tag, {
          x,
          y: lane ? FLOOR - 4 : 12,
          "text-anchor": ["end", "middle", "start"][z],
          "data-tone": tones[lane][z],
        });
      });
    });
  }

  function update(next = frame) {
    frame = next;
    if (!frame) return;
    lanes.forEach(({ name, size }, lane) => {
      setText(name, frame.lanes[lane].name);
      setText(size, frame.lanes[lane].size);
      setAttributes(name, { title: frame.lanes[lane].name });
    });
    setText(scale, frame.remark || (tally.items ? "" : frame.axis.scale));
    if (!width) return;
    if (drawn !== frame.axis) draw();
    const isBand = frame.lower !== undefined;
    const xs = [frame.lower ?? frame.upper, frame.upper].map(
      (cut) => frame.axis.place(cut) * width,
    );
    const edges = [0, frame.unclassifiedBelow ? 0 : xs[0], xs[1], width];
    placeHandles(xs, isBand);
    placeTags(edges);
    placeShade();
    for (const { x, room, el } of ticks) {
      const covers = ({ box }) => x + room > box[0] && x - room < box[1];
      setAttributes(el, { opacity: Object.values(handles).some(covers) && 0 });
    }
    setAttributes(zone, { x: edges[1], width: edges[2] - edges[1] });
    const titles = [frame.captions[0], UNCLASSIFIED, frame.captions[1]];
    for (const z of ZONES) {
      const size = edges[z + 1] - edges[z];
      setAttributes(windows[z], {
        x: edges[z],
        width: size,
        viewBox: `${edges[z]} 0 ${size} ${FLOOR}`,
      });
      captions[z].style.width = `${size}px`;
      setText(captions[z], size > 60 ? titles[z] : "");
    }
    items.forEach((row, lane) => {
      for (const { el, reached } of row) {
        const z = reached <= frame.passed.upper ? 2 : Number(reached <= frame.passed.lower);
        setAttributes(el, { "data-tone": tones[lane][z] });
      }
    });
  }

  onWidth(plot, signal, (measured) => {
    [width, drawn] = [measured, null];
    update();
  });
  const [above, below] = lanes.map(({ name, size }) => html("div.lane", {}, name, size));
  return {
    el: html("div.strip", {}, above, html("div.zones", {}, captions), plot, below, scale),
    update,
  };
}
