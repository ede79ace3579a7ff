// The confusion matrix as a table whose cells can be picked.

import { button, clamp, html, scrolling, setAttributes, setText, show } from "../dom.js";
import { amount, named, shortNames, UNCLASSIFIED } from "../wording.js";

export const MOST_SPELLED_OUT = 8;
const OUTCOMES = [
  ["true negatives", "false negatives"],
  ["false positives", "true positives"],
];
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function toneOf(truth, given, size) {
  if (given === size) return "unclassified";
  return truth === given ? "right" : "wrong";
}

export function describeCell(names, truth, given) {
  const answer = given === names.length ? UNCLASSIFIED : `predicted ${named(names[given])}`;
  return `Truly ${named(names[truth])}, ${answer}`;
}

/** The cell that an arrow key leads to, or null for any other key. */
export function neighbour(event, [row, column], rows, columns) {
  if (!(event.key in ARROWS)) return null;
  event.preventDefault();
  const [down, across] = ARROWS[event.key];
  return [clamp(row + down, 0, rows - 1), clamp(column + across, 0, columns - 1)];
}

/** Each true class's total, against which its cells are shaded. */
export function rowTotals(table) {
  const totals = new Float64Array(table.length - 1);
  for (const column of table) for (let k = 0; k < totals.length; k++) totals[k] += column[k];
  return totals;
}

/**
 * `order` lists the classes as they are shown. `pick(truth, given)` is null if no rows can be
 * listed. In a binary matrix, class 1 is the positive one. `digits` sizes a dense one's columns.
 */
export function matrix({ names, order = names.map((_, k) => k), isBinary = false, digits, pick }) {
  const size = names.length;
  const isDense = size > MOST_SPELLED_OUT;
  const isTurned = size > 3 && size * Math.max(...names.map((name) => name.length)) > 36;
  const answers = [...order, size];
  const cells = order.map((truth) =>
    answers.map((given) => {
      const count = html("span.count");
      const tag = isBinary && html("span.outcome", {}, OUTCOMES[given]?.[truth] ?? "to review");
      const content = pick
        ? button(".cell", { tabindex: -1, onclick: () => pick(truth, given) }, count, tag)
        : html("div.cell", {}, count, tag);
      content.title = describeCell(names, truth, given);
      const tone = toneOf(truth, given, size);
      const el = html(`td.${tone}`, { "data-cell": `${truth} ${given}` }, content);
      return { el, content, count, truth, given, shown: null };
    }),
  );
  const heading = (name, scope, text = name) =>
    html("th", { scope, title: name }, html("bdi", {}, text));
  // The rows have the whole names, in the same order.
  const short = isTurned ? shortNames(names, 18) : names;
  const heads = answers.map((given) => heading(names[given] ?? UNCLASSIFIED, "col", short[given]));
  const predicted = html("th.axis", { scope: "colgroup" }, "Predicted class");
  const table = html(
    "table.matrix",
    {
      "aria-label": "Confusion matrix",
      "data-dense": isDense || null,
      "data-turned": isTurned || null,
    },
    html(
      "thead",
      {},
      html("tr", {}, html("td.corner"), predicted),
      html("tr.heads", {}, html("th.axis", { scope: "col" }, "True class"), heads),
    ),
    html(
      "tbody",
      {},
      cells.map((row, i) =>
        html(
          "tr",
          {},
          heading(names[order[i]], "row"),
          row.map((cell) => cell.el),
        ),
      ),
    ),
  );
  const el = scrolling("div.scrolls", {}, table);
  el.style.setProperty("--pbx-columns", size + 1);
  const longest = Math.max(...names.map((name) => name.length));
  const corner = clamp(0.55 * longest + 1, isTurned ? 9 : 6, 15);
  el.style.setProperty("--pbx-corner", `min(${corner}em, 36cqw)`);
  if (isDense) {
    const widths = digits.map((count) => 0.36 + 0.56 * count);
    table.prepend(
      html(
        "colgroup",
        {},
        html("col.corner"),
        widths.map((width) => html("col", { style: `width:${width}em` })),
      ),
    );
    el.style.setProperty(
      "--pbx-across",
      `calc(var(--pbx-corner) + ${1.5 + widths.reduce((a, b) => a + b + 0.1)}em)`,
    );
  }
  el.dataset.dense = isDense;

  let [focused, width] = [[0, 0], size];
  const focusable = () => cells[focused[0]][focused[1]].content;
  function moveTabStop(place) {
    focusable().tabIndex = -1;
    focused = place;
    focusable().tabIndex = 0;
  }
  if (pick) moveTabStop(focused);
  table.addEventListener("keydown", (event) => {
    const { truth, given } = cells.flat().find((cell) => cell.content === event.target) ?? {};
    const next = neighbour(event, [order.indexOf(truth), answers.indexOf(given)], size, width);
    if (!next) return;
    moveTabStop(next);
    focusable().focus();
  });

  return {
    el,
    update({ table: counts, abstains, picked }) {
      width = size + Number(abstains);
      if (focused[1] >= width) moveTabStop([0, 0]);
      setAttributes(predicted, { colspan: width });
      show(heads[size], abstains);
      const totals = rowTotals(counts);
      for (const cell of cells.flat()) {
        const { truth, given } = cell;
        if (given === size) show(cell.el, abstains);
        const isPicked = picked?.[0] === truth && picked[1] === given;
        if (pick && isPicked !== cell.isPicked) cell.content.ariaPressed = String(isPicked);
        cell.isPicked = isPicked;
        const count = counts[given][truth];
        if (count === cell.shown) continue;
        cell.shown = count;
        setText(cell.count, count || !isDense ? amount(count) : "");
        // The root keeps small mistakes visible beside a full diagonal.
        const strength = count && (0.1 + 0.36 * Math.sqrt(count / totals[truth])).toFixed(2);
        if (strength === cell.strength) continue;
        cell.strength = strength;
        cell.el.style.backgroundColor = strength ? `rgb(var(--pbx-tone) / ${strength})` : "";
      }
    },
  };
}
