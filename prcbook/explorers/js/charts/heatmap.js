// A matrix too large for a table: one pixel for each cell, and a list of the largest mistakes.

import { button, clamp, html, setAttributes, setText, show } from "../dom.js";
import { describeCell, neighbour, rowTotals, toneOf } from "../panels/matrix.js";
import { amount, shortNames } from "../wording.js";

const COLORS = { right: [0, 114, 178], wrong: [213, 94, 0], unclassified: [138, 143, 152] };
const MISTAKES = 8;
const MOST_NAMED = 40;

const nameList = (side, names) =>
  html(
    `div.names.of-${side}`,
    { "aria-hidden": "true" },
    shortNames(names, 14).map((name) => html("bdi", {}, name)),
  );

export function heatmap({ names, pick }) {
  const size = names.length;
  const canvas = html("canvas", { width: size + 1, height: size });
  const context = canvas.getContext("2d");
  const image = context.createImageData(size + 1, size);
  const pixelOf = (truth, given) => 4 * (truth * (size + 1) + given);
  for (let given = 0; given <= size; given++) {
    for (let truth = 0; truth < size; truth++) {
      image.data.set(COLORS[toneOf(truth, given, size)], pixelOf(truth, given));
    }
  }
  const cursor = html("div.cursor");
  const readout = html("p.readout", { "aria-live": "polite" });
  const name = "Confusion matrix. The arrow keys move among its cells.";
  const map = html(
    "div.map",
    { tabindex: 0, role: "application", "aria-label": name },
    canvas,
    cursor,
  );
  let [counts, pointed, picked] = [null, null, null];

  function point(cell) {
    pointed = cell;
    const [truth, given] = pointed ?? picked ?? [];
    show(cursor, truth !== undefined);
    if (truth === undefined) return setText(readout, "Point at a cell to read it.");
    setText(readout, `${describeCell(names, truth, given)}: ${amount(counts[given][truth])}`);
    const [width, height] = [100 / (size + 1), 100 / size];
    cursor.style.cssText = `left:${given * width}%;top:${truth * height}%;width:${width}%;height:${height}%`;
  }
  function under(event) {
    const { left, top, width, height } = map.getBoundingClientRect();
    return [
      clamp(Math.floor(((event.clientY - top) / height) * size), 0, size - 1),
      clamp(Math.floor(((event.clientX - left) / width) * (size + 1)), 0, size),
    ];
  }
  map.addEventListener("pointermove", (event) => point(under(event)));
  map.addEventListener("pointerleave", () => point(null));
  map.addEventListener("click", (event) => pick?.(...under(event)));
  map.addEventListener("keydown", (event) => {
    const next = neighbour(event, pointed ?? picked ?? [0, 0], size, size + 1);
    if (next) point(next);
    else if (event.key === "Enter" && pointed) pick?.(...pointed);
  });

  function paint() {
    const totals = rowTotals(counts);
    const pixels = image.data;
    for (let given = 0; given <= size; given++) {
      for (let truth = 0; truth < size; truth++) {
        const count = counts[given][truth];
        pixels[pixelOf(truth, given) + 3] = count && 20 + 235 * Math.sqrt(count / totals[truth]);
      }
    }
    context.putImageData(image, 0, 0);
  }

  return {
    el: html(
      "div.heatmap",
      {},
      html("span.across", {}, "Predicted class, then unable to classify"),
      html("span.down", {}, "True class"),
      size <= MOST_NAMED && [nameList("rows", names), nameList("columns", [...names, "no answer"])],
      map,
      readout,
    ),
    update(frame) {
      [counts, picked] = [frame.table, frame.picked];
      paint();
      point(pointed);
    },
  };
}

function largestMistakes(table) {
  const found = [];
  let least = 0;
  for (let given = 0; given < table.length - 1; given++) {
    for (let truth = 0; truth < table.length - 1; truth++) {
      const count = table[given][truth];
      if (truth === given || count <= least) continue;
      found.splice(found.findLastIndex((one) => one.count >= count) + 1, 0, {
        truth,
        given,
        count,
      });
      found.length = Math.min(found.length, MISTAKES);
      least = found[MISTAKES - 1]?.count ?? 0;
    }
  }
  return found;
}

export function mistakes({ names, pick }) {
  let found = [];
  const lines = Array.from({ length: MISTAKES }, (_, i) => {
    const [truth, given, count] = [html("bdi"), html("bdi"), html("b")];
    const parts = [truth, html("span.arrow", {}, "→"), given, count];
    const onclick = () => pick(found[i].truth, found[i].given);
    const el = pick ? button(".mistake", { onclick }, parts) : html("div.mistake", {}, parts);
    return { el, truth, given, count };
  });
  const longest = Math.max(...names.map((name) => name.length));
  const none = html("p.readout", {}, "None among the classified items.");
  const title = html("div.heading", {}, html("b", {}, "Largest mistakes"), "true → predicted");
  return {
    el: html(
      "div.mistakes",
      { style: `--pbx-pair: ${clamp(longest + 4, 15, 30)}em` },
      title,
      none,
      lines.map((line) => line.el),
    ),
    update({ table }) {
      found = largestMistakes(table);
      show(none, !found.length);
      lines.forEach((line, i) => {
        line.el.style.visibility = found[i] ? "" : "hidden";
        if (!found[i]) return;
        setText(line.truth, names[found[i].truth]);
        setText(line.given, names[found[i].given]);
        setText(line.count, amount(found[i].count));
        setAttributes(line.el, { title: describeCell(names, found[i].truth, found[i].given) });
      });
    },
  };
}
