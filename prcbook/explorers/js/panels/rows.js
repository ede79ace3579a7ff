// The rows behind a picked cell: from the kernel, or from those embedded in the page.

import { button, html, scrolling, setAttributes, setText, show } from "../dom.js";
import { encoded, minimums } from "../state/rule.js";
import { amount, counted, score } from "../wording.js";
import { describeCell } from "./matrix.js";

const PAGE = 25;

/** Whether rows can be listed for the whole task, or for one class against the rest. */
export function canList(session, label = null) {
  const { hasRows, rows } = session.data;
  if (session.connection) return hasRows;
  return Boolean(rows && (label === null ? rows.top : rows.scores));
}

/** A cut in the scores' own float type, which is how Python compares them. */
function inTypeOf(type, cut) {
  if (type === "float64" || !Number.isFinite(cut) || cut === 0) return cut;
  if (type === "float32") return Math.fround(cut);
  const step = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(cut))), -14) - 10);
  const steps = Math.round(cut / step);
  return (steps - Number(steps - cut / step === 0.5 && steps % 2 !== 0)) * step;
}

/** Each embedded row's true class, answer, score and how sure the answer is. */
function judged({ data, names }, { label, rule }) {
  const { rows } = data;
  const exactly = (value) => inTypeOf(label === null ? rows.topType : rows.scoreType, value);
  if (label === null) {
    const cuts = minimums(rule, names.length);
    return rows.top.map((top, i) => {
      const isKept = exactly(top) >= exactly(cuts[rows.decided[i]]);
      return [rows.truth[i], isKept ? rows.decided[i] : names.length, top, top];
    });
  }
  const [upper, lower] = [rule.upper, rule.lower ?? rule.upper].map(exactly);
  return rows.scores[label].map((value, i) => {
    const own = exactly(value);
    const given = own >= upper ? 1 : own < lower || (rule.closed && own === lower) ? 0 : 2;
    return [rows.member[label][i], given, value, given ? value : -value];
  });
}

const isReversed = (session) => Boolean(session.data.ladders?.[0].lowerIsPositive);

function embedded(session, question) {
  const { rows } = session.data;
  const shown = (value) => score(isReversed(session) ? 0 - value : value);
  const found = judged(session, question)
    .map(([truth, given, value, sureness], i) => ({ truth, given, value, sureness, i }))
    .filter(({ truth, given }) => truth === question.cell[0] && given === question.cell[1])
    .filter(({ i }) => session.slice === null || rows.slice[i] === session.slice)
    .sort((a, b) => b.sureness - a.sureness);
  return {
    columns: rows.columns,
    total: found.length,
    sampled: rows.sampled && rows.cells.length,
    rows: found.slice(0, question.most).map(({ i, value }) => [shown(value), ...rows.cells[i]]),
  };
}

export function rowList(session, close) {
  const [title, status] = [html("b"), html("span.aside", { "aria-live": "polite" })];
  const table = html("table.rows");
  let [asked, question, most] = ["", null, PAGE];
  let isWanted = false;
  const more = button(".plain", { onclick: () => list(most + 4 * PAGE) }, "Show more");
  const dismiss = button(".plain", { onclick: close }, "Close");
  const scroller = scrolling(
    "div.scrolls.listing",
    { tabindex: 0, role: "region", "aria-label": "Rows" },
    table,
    more,
  );
  const el = html(
    "section.rowlist",
    { hidden: "" },
    html("div.heading", {}, title, status, dismiss),
    scroller,
  );

  function bringIntoView() {
    if (isWanted) el.scrollIntoView({ block: "nearest" });
  }

  function fill(reply) {
    write(reply);
    bringIntoView();
    isWanted = false;
  }

  function write({ columns, rows, total, sampled, error }) {
    setAttributes(el, { "aria-busy": null });
    show(more, rows?.length < total);
    if (error) {
      table.replaceChildren();
      return setText(status, error);
    }
    const isUnanswered = question.cell[1] === (question.label === null ? session.names.length : 2);
    const byScore = isReversed(session) ? "lowest score" : "highest score";
    const order = total > 1 ? `, ${isUnanswered ? byScore : "most confident"} first` : "";
    const among = sampled ? ` of the ${amount(sampled)} in this page` : "";
    setText(status, `${counted(total, "row")}${among}${order}`);
    const heads = [question.label === null ? "Top score" : "Score", ...columns];
    const line = (tag, cells) =>
      html(
        "tr",
        {},
        cells.map((text) => html(tag, {}, html("bdi", {}, text))),
      );
    const parts = [
      html("thead", {}, line("th", heads)),
      html(
        "tbody",
        {},
        rows.map((row) => line("td", row)),
      ),
    ];
    table.replaceChildren(...(total ? parts : []));
  }

  async function list(size) {
    most = size;
    const [mine, full] = [asked, { ...question, most }];
    if (!session.connection) return fill(embedded(session, full));
    if (session.isLost) return fill({ error: "Disconnected from Python, which has the rows." });
    setText(status, "Waiting for the kernel…");
    bringIntoView();
    const reply = await session.ask({
      label: full.label,
      slice: session.slice,
      cell: full.cell,
      most,
      rule: encoded(full.rule),
    });
    if (mine === asked) fill(reply);
  }

  return {
    el,
    /** Scroll to the next listing, which the user has just asked for. */
    reveal() {
      isWanted = true;
    },
    /** `label` is the class that stands against the rest, or null. `cell` is [truth, given]. */
    update({ label, rule, cell, names }) {
      show(el, Boolean(cell));
      isWanted &&= Boolean(cell);
      const wanted = cell ? JSON.stringify([label, encoded(rule), cell, session.isLost]) : "";
      if (wanted === asked) return;
      if (cell) setAttributes(el, { "aria-busy": "true" });
      asked = session.moving ? "" : wanted;
      if (!asked) return;
      question = { label, rule, cell };
      setText(title, describeCell(names, ...cell));
      scroller.scrollTop = 0;
      list(PAGE);
    },
  };
}
