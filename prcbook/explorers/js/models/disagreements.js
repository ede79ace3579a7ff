// The items on which compared models answer differently, which only the kernel can list.

import { button, html, scrolling, setAttributes, setText, show } from "../dom.js";
import { encoded } from "../state/rule.js";
import { amount, counted, named } from "../wording.js";

const PAGE = 25;
const ALL = "all";

const line = (tag, cells) =>
  html("tr", {}, ...cells.map((text) => html(tag, {}, html("bdi", {}, text))));

/** The view's `cell` is null while the list is closed, and else ALL or the model that is right. */
export function disagreements(session) {
  if (!session.connection || !session.data.isPaired) return null;
  const status = html("span.status", { "aria-live": "polite" });
  const table = html("table.rows");
  let [asked, most] = ["", PAGE];
  const choose = (cell) => session.setView({ cell });
  const toggle = button(".plain", { onclick: () => choose(asked ? null : ALL) });
  const filters = [ALL, ...session.names.keys()].map((cell) => ({
    cell,
    el: button(".plain.filter", { onclick: () => choose(cell), hidden: "" }),
  }));
  const more = button(".plain", { onclick: () => list(most + 4 * PAGE) }, "Show more");
  const region = { tabindex: 0, role: "region", "aria-label": "Disagreements" };
  const scroller = scrolling("div.scrolls.listing", region, table, more);
  const bar = html("div.toolbar", {}, toggle, ...filters.map((one) => one.el), status);
  const el = html("section.rowlist", {}, bar, scroller);

  async function list(size) {
    most = size;
    if (session.isLost) return setText(status, "Disconnected from Python, which has the rows.");
    setText(status, "Waiting for the kernel…");
    const [mine, { cell }] = [asked, session.view];
    const question = { rule: encoded(session.rule), right: cell === ALL ? null : cell, most };
    const { columns, rows, total, differing, right } = await session.ask(question);
    if (mine !== asked) return;
    const body = html("tbody", {}, ...rows.map((row) => line("td", row)));
    table.replaceChildren(...(total ? [html("thead", {}, line("th", columns)), body] : []));
    setText(status, differing ? "" : "The models give the same answers.");
    for (const { cell: own, el: filter } of filters) {
      const isAll = own === ALL;
      const hits = isAll || `${named(session.names[own])} is right on ${amount(right[own])}`;
      setText(filter, isAll ? `They differ on ${counted(differing, "row")}` : hits);
      setAttributes(filter, { "aria-pressed": String(own === cell), hidden: !differing && "" });
    }
    show(more, rows.length < total);
    setAttributes(el, { "aria-busy": null });
  }

  return {
    el,
    update() {
      const { cell } = session.view;
      const isOpen = cell !== null;
      setText(toggle, isOpen ? "Hide disagreements" : "List disagreements");
      for (const one of [status, scroller]) show(one, isOpen);
      if (!isOpen) for (const filter of filters) show(filter.el, false);
      const wanted = isOpen ? JSON.stringify([encoded(session.rule), cell, session.isLost]) : "";
      if (wanted === asked) return;
      setAttributes(el, { "aria-busy": isOpen && "true" });
      asked = isOpen && session.moving ? "moving" : wanted;
      if (isOpen && !session.moving) list(PAGE);
    },
  };
}
