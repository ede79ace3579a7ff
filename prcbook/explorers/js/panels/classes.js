// A sortable table with a row for each class: its cut, which may be a slider, and its figures.

import { thumb } from "../charts/axis.js";
import { button, html, isAway, markAway, onDrag, setAttributes, setText, svg } from "../dom.js";
import { amount, named, score } from "../wording.js";
import { cutField, NEVER } from "./typing.js";

// The share of a slider's track that holds scores. Beyond it the class is never answered.
const SCORED = 0.9;

/** Right answers above a line and wrong ones below it, by score, on one scale. */
function sparkline([above, below]) {
  const tallest = Math.max(...above, ...below) || 1;
  const step = (100 * SCORED) / above.length;
  const bars = (counts, direction) =>
    counts
      .map((count, i) => {
        const height = count && direction * Math.max(1, 10 * Math.sqrt(count / tallest));
        return `M${i * step} 11v${height}h${step * 0.8}V11z`;
      })
      .join("");
  return svg(
    "svg",
    { viewBox: "0 0 100 22", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path.bars.right", { d: bars([...above], -1) }),
    svg("path.bars.plain-wrong", { d: bars([...below], 1) }),
  );
}

function slider(name, shape, move) {
  let [cut, axis, drawn] = [null, null, null];
  const handle = thumb("div.knob", (event) => {
    const next = axis.stepped(cut, event);
    if (next === undefined) return false;
    const isRising = ["ArrowRight", "ArrowUp", "PageUp"].includes(event.key);
    if (event.key === "End" || (next === null && isRising)) move(null);
    else if (next !== null) move(next);
    return true;
  });
  const [picture, veil] = [html("div.spark"), html("div.veil")];
  const el = html("div.track", {}, picture, veil, handle.el);
  onDrag(el, (x, _, first) => {
    if (first) handle.el.focus({ preventScroll: true });
    const place = x / el.clientWidth / SCORED;
    move(place > 1.05 ? null : axis.nearest(place, 1 / el.clientWidth));
  });
  return {
    el,
    knob: handle.el,
    update(nextCut, nextAxis) {
      if (nextCut === cut && nextAxis === axis) return;
      [cut, axis] = [nextCut, nextAxis];
      if (drawn !== axis) picture.replaceChildren(sparkline(shape(axis)));
      drawn = axis;
      const place = `${100 * (cut === Infinity ? 1 : SCORED * axis.place(cut))}%`;
      handle.el.style.left = place;
      veil.style.width = place;
      handle.describe(`Minimum score of ${named(name)}`, cut, axis, cutText(cut));
    },
  };
}

export const cutText = (cut) => (cut === Infinity ? NEVER : score(cut));

/** Tab stops in one row only, and the arrow keys on a name lead to the other rows. */
function walkByArrows(body, rows) {
  const rowOf = (element) => rows[element?.closest("tr").dataset.class];
  function stopAt(chosen) {
    for (const row of rows) {
      const tabindex = row === chosen ? 0 : -1;
      for (const one of [row.link, row.track?.knob, row.field?.el])
        if (one) setAttributes(one, { tabindex });
    }
  }
  stopAt(rows[0]);
  body.addEventListener("focusin", (event) => stopAt(rowOf(event.target)));
  body.addEventListener("keydown", (event) => {
    const { el, link } = rowOf(event.target);
    const next = {
      ArrowUp: el.previousElementSibling,
      ArrowDown: el.nextElementSibling,
      Home: body.firstElementChild,
      End: body.lastElementChild,
    }[event.key];
    if (event.target !== link || next === undefined) return;
    event.preventDefault();
    rowOf(next)?.link.focus();
  });
}

/**
 * `formulas` are the columns after the cut. With `sliders`, {shape(k, axis), move(k, cut),
 * type(k, text)}, each cut can be dragged and typed. `open(k)` picks a class, and is null if there
 * is nothing to open.
 */
export function classTable({ session, noun, cutTitle, formulas, sliders, open }) {
  const [{ names }, { data }] = [session, session.shown];
  const rows = names.map((name, k) => {
    const title = html("bdi", {}, name);
    const link = open ? button(".link", { onclick: () => open(k) }, title) : title;
    const field =
      sliders &&
      cutField(`Type the minimum score of ${named(name)}`, (text) => sliders.type(k, text));
    const cut = field?.el ?? html("span.cut-text");
    const track =
      sliders &&
      slider(
        name,
        (axis) => sliders.shape(k, axis),
        (to) => sliders.move(k, to),
      );
    const cells = formulas.map((formula) => {
      const [value, detail] = [html("span"), html("small")];
      return { value, detail, el: html("td", { "data-figure": formula.key }, value, detail) };
    });
    const el = html(
      "tr",
      { "data-class": k },
      html("th", { scope: "row", title: name }, link),
      html("td", {}, amount(data.support[k])),
      html("td", {}, html("div.cutting", {}, track?.el, cut)),
      cells.map((cell) => cell.el),
    );
    return { k, el, cut, field, track, cells, link };
  });

  let [frame, sorted] = [null, "null"];
  const collator = new Intl.Collator("en", { numeric: true });
  const sortKeys = [
    (k) => names[k],
    (k) => data.support[k],
    (k) => frame.cuts[k],
    ...formulas.map((formula) => (k) => formula.value(frame.countsOf(k))),
  ];
  const titles = [noun, "Items", cutTitle, ...formulas.map((formula) => formula.title)];
  const heads = titles.map((title, column) => {
    const onclick = () => {
      const [by, direction] = session.view.sort ?? [];
      session.setView({ sort: [column, by === column ? -direction : 1] });
    };
    const hint = formulas[column - 3]?.hint;
    return html("th", { scope: "col", title: hint }, button("", { onclick }, title));
  });
  const body = html(
    "tbody",
    {},
    rows.map((row) => row.el),
  );

  // Rows are sorted when a heading is clicked and not in a drag, which would move them away.
  function sort([column, direction]) {
    const keys = rows.map((row) => sortKeys[column](row.k));
    const compare = column ? (a, b) => (a === b ? 0 : a - b) : collator.compare;
    const order = (a, b) =>
      Number.isNaN(keys[a.k]) - Number.isNaN(keys[b.k]) ||
      direction * compare(keys[a.k], keys[b.k]) ||
      0;
    body.append(...rows.toSorted(order).map((row) => row.el));
    heads.forEach((head, i) => {
      setAttributes(head, {
        "aria-sort": i === column && (direction > 0 ? "ascending" : "descending"),
      });
    });
  }

  function fill({ k, el: row, cut, field, track, cells }) {
    const counts = frame.countsOf(k);
    if (field) field.update(frame.cutTexts(k));
    else setText(cut, frame.cutTexts(k));
    track?.update(frame.cuts[k], frame.axis);
    setAttributes(row, { "aria-current": frame.current === k && "true" });
    cells.forEach(({ value, detail }, i) => {
      const figure = formulas[i].value(counts);
      setText(value, formulas[i].format(figure));
      setText(detail, formulas[i].fraction(counts));
    });
  }

  const table = html(
    "table.classes",
    { "data-sliders": sliders ? "" : null },
    html("thead", {}, html("tr", {}, heads)),
    body,
  );
  const el = html("div.scrolls.listing.of-classes", {}, table);
  const longest = Math.max(...names.map((name) => name.length));
  el.style.setProperty("--pbx-name", `clamp(6em, ${2 + 0.58 * longest}em, 30%)`);
  if (open) walkByArrows(body, rows);
  markAway(body.children, session.signal);

  return {
    el,
    update(next) {
      frame = next;
      const { moving } = session;
      setAttributes(table, { "data-moving": moving && "" });
      for (const row of rows) if (!(moving && isAway(row.el))) fill(row);
      const wanted = JSON.stringify(session.view.sort ?? null);
      if (wanted !== sorted && session.view.sort) sort(session.view.sort);
      sorted = wanted;
    },
  };
}
