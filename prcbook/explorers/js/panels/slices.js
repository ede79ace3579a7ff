// Picking a slice of the items, and the figures of every slice at the one policy.

import { intervalText } from "../counts/intervals.js";
import { button, html, isAway, markAway, scrolling, setAttributes, setText } from "../dom.js";
import { amount } from "../wording.js";

const choose = (session, slice) => session.setView({ slice, cell: null });

/** A table cell with a figure and its interval. */
export function figureCell(formula) {
  const [value, range] = [html("span"), html("small")];
  return {
    el: html("td", { "data-figure": formula.key }, value, range),
    update(sample) {
      setText(value, formula.format(formula.value(sample.counts)));
      setText(range, intervalText(formula, sample));
    },
  };
}

/** The view that `make()` gives for the slice that is picked, under a picker. */
export function bySlice(session, make) {
  const { slices, sliceTitle } = session.data;
  if (!slices) return make();
  const options = [session.data, ...slices].map(({ name }) => html("option", {}, name));
  const picker = html("select", { "aria-label": sliceTitle }, options);
  picker.addEventListener("change", () =>
    choose(session, picker.selectedIndex ? picker.selectedIndex - 1 : null),
  );
  const [remark, holder, views] = [html("span.status"), html("div"), new Map()];
  const bar = html("div.toolbar.picker", {}, html("b", {}, html("bdi", {}, sliceTitle)), picker);
  bar.append(remark);
  return {
    el: html("div.view", {}, bar, holder),
    update() {
      const { slice } = session;
      if (!views.has(slice)) views.set(slice, make());
      const view = views.get(slice);
      if (holder.firstChild !== view.el) {
        const hadFocus = holder.contains(document.activeElement);
        holder.replaceChildren(view.el);
        picker.selectedIndex = (slice ?? -1) + 1;
        setText(remark, slice === null ? "" : "Targets and prevalence are for all items.");
        if (hadFocus) picker.focus({ preventScroll: true });
      }
      view.update();
    },
  };
}

/** A row for all items and one for each slice, or null without slices. */
export function sliceTable(session, formulas, signal) {
  const { slices, sliceTitle } = session.data;
  if (!slices) return null;
  const table = html("table.figures");
  const el = scrolling("div.scrolls.listing.slices", {}, table);
  markAway([el], signal);
  let [built, rows] = ["", []];

  function build(keys) {
    rows = [session.whole, ...session.slices].map((subset, i) => {
      const slice = i ? i - 1 : null;
      const name = html("bdi", {}, subset.data.name);
      const link = button(".link", { onclick: () => choose(session, slice) }, name);
      const cells = keys.map((key) => figureCell(formulas[key]));
      const row = html(
        "tr",
        {},
        html("th", { scope: "row" }, link),
        html("td", {}, amount(subset.data.size)),
        cells.map((cell) => cell.el),
      );
      setAttributes(row, { "aria-current": slice === session.slice && "true" });
      return { subset, cells, el: row };
    });
    const titles = [sliceTitle, "Items", ...keys.map((key) => formulas[key].title)];
    const heads = titles.map((title) => html("th", { scope: "col" }, title));
    const body = rows.map((row) => row.el);
    table.replaceChildren(html("thead", {}, html("tr", {}, heads)), html("tbody", {}, body));
  }

  return {
    el,
    /** `sampleOf(subset)` counts one slice, and `layout` says which figures to show. */
    update(layout, sampleOf) {
      if (session.moving && (!session.isOnBeat || isAway(el))) return;
      if (layout !== built) build(session.data.bySlice[layout]);
      built = layout;
      for (const { subset, cells } of rows) {
        const sample = sampleOf(subset);
        for (const cell of cells) cell.update(sample);
      }
    },
  };
}
