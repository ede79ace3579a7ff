// Many classes, with one minimum score or one for each class.

import { Axis } from "../charts/axis.js";
import { coverageCurves } from "../charts/curves.js";
import { heatmap, mistakes } from "../charts/heatmap.js";
import { strip } from "../charts/strip.js";
import { countsOfClass, np } from "../counts/formulas.js";
import { clamp, html, isAway, markAway, setAttributes, setText, show, switcher } from "../dom.js";
import { cardOf, cards, costCard, fromKernel, queueCard } from "../panels/cards.js";
import { classTable, cutText } from "../panels/classes.js";
import { guaranteeLine } from "../panels/guarantee.js";
import { MOST_SPELLED_OUT, matrix } from "../panels/matrix.js";
import { canList, rowList } from "../panels/rows.js";
import { sliceTable } from "../panels/slices.js";
import { axisSwitch, policyBar } from "../panels/toolbar.js";
import { costBox, pricing, reached, targetBox, totalCost } from "../panels/tools.js";
import { cutField, NEVER, readCut, snapped, typingStatus } from "../panels/typing.js";
import { decoded, encoded, minimums } from "../state/rule.js";
import { asKeywords, readGoal, stopFor } from "../targets/goals.js";
import { findMinScore, findMinScores } from "../targets/search.js";
import { amount, counted, named } from "../wording.js";
import { answeredSentence } from "./binary.js";

const MOST_IN_A_TABLE = 30;
const MOST_DIGITS_ACROSS = 120;
// Larger tables cost more than the rest of a frame, and would make the handle trail the pointer.
const MOST_IN_EVERY_FRAME = 4;
const SPARK_BINS = 30;
const TONES = [
  ["unclassified", "unclassified", "right"],
  ["unclassified", "unclassified", "wrong"],
];
const EXAMPLES = {
  shared: ["precision at least 95%", "review at most 10%", "lowest cost"],
  each: ["precision at least 95%", "precision at least 99%", "lowest cost"],
};

/** One class's right and wrong answers in a few bins of the axis. */
function shapeOf({ columns }, k, axis) {
  const shape = [0, 1].map(() => new Float64Array(SPARK_BINS));
  const { stop, truth, counts } = columns.columns[k];
  counts.forEach((count, i) => {
    const bin = clamp(Math.floor((axis.places[stop[i]] ?? 0) * SPARK_BINS), 0, SPARK_BINS - 1);
    shape[Number(truth[i] !== k)][bin] += count;
  });
  return shape;
}

/** The most characters that a count in each column of the matrix can have. */
function widestCounts({ columns, data }) {
  const all = [...columns.columns.map((column) => column.split(Infinity).kept), data.support];
  return all.map((counts) => Math.max(3, amount(Math.max(...counts)).length));
}

function seek(session, text) {
  const [{ names, whole }, { top, columns }] = [session, session.whole];
  const isEach = Array.isArray(session.rule.upper);
  const formulas = isEach ? session.ofOneClass : session.ofAllClasses;
  const goal = readGoal(
    text,
    Object.values(formulas).filter((one) => !isEach || one.key !== "coverage"),
  );
  if (goal.cut !== null) {
    const upper = stopFor(goal.cut, new Axis(top.axes.at(-1), top));
    const isRefined = upper !== goal.cut && session.hasKernel;
    session.setRule({ kind: "min_score", upper }, { goal: isRefined ? { cut: goal.cut } : null });
    return upper === goal.cut || isRefined ? "" : "At the nearest stop.";
  }
  const price = () => pricing(session.view.costs, names.length, false);
  const spent = () => columns.spent(price());
  const unanswered = (k) => np.sum([...columns.columns[k].counts, 0]) * price()(names.length);
  const rule = (isEach ? findMinScores : findMinScore)(whole, goal, {
    formulas,
    spent,
    unanswered,
  });
  const keywords = session.hasKernel ? asKeywords(goal, session.data.targets.min_score) : null;
  session.setRule(rule, { goal: keywords });
  const dropped = isEach ? names.filter((_, k) => rule.upper[k] === null) : [];
  if (!dropped.length) return reached(top.complete || keywords);
  const who =
    dropped.length > 3
      ? counted(dropped.length, "class", "classes")
      : dropped.map(named).join(", ");
  return `${reached(top.complete || keywords)} Never answered: ${who}.`;
}

export function multiclassView(session, open) {
  const { shown: subset, names, data, signal, ofOneClass, ofAllClasses } = session;
  const { top, columns } = subset;
  const size = names.length;
  const axes = top.axes.map((axis) => new Axis(axis, top));
  const setCut = (upper, options) => session.setRule({ kind: "min_score", upper }, options);
  const ownCuts = () => minimums(session.rule, size).map((cut) => (cut === Infinity ? null : cut));

  function setKind(kind) {
    if ((kind === "each") === Array.isArray(session.rule.upper)) return;
    const { kept } = session.view;
    if (kind === "each" && !kept) return setCut(ownCuts());
    if (kind === "each") {
      return session.setRule(decoded(kept.rule), { anchor: kept.anchor, view: { kept: null } });
    }
    const cuts = ownCuts()
      .filter((cut) => cut !== null)
      .sort((a, b) => a - b);
    if (cuts.length === size && cuts[0] === cuts.at(-1)) return setCut(cuts[0]);
    // Tuned minimums wait for the way back, with the anchor that has their exact counts.
    const view = { kept: { rule: encoded(session.rule), anchor: session.anchor } };
    setCut(axes[0].nearest(axes[0].place(cuts[cuts.length >> 1] ?? 0), 0.01), { view });
  }
  /** Type the minimum of class `k`, or with null the one that all share. */
  function type(k, text) {
    const ruleAt = (cut) => ({
      kind: "min_score",
      upper: k === null ? cut : ownCuts().with(k, cut),
    });
    const isNever = k !== null && [NEVER, "none"].includes(text.trim().toLowerCase());
    const typed = isNever ? { cut: null, stop: null } : readCut(text, axes.at(-1));
    const isRefined = session.hasKernel && typed.cut !== typed.stop;
    const goal = isRefined ? { typed: encoded(ruleAt(typed.cut)) } : null;
    session.setRule(ruleAt(typed.stop), { goal });
    return snapped(typed, isRefined);
  }
  function pick(...cell) {
    rows.reveal();
    session.setView({ cell: String(session.view.cell) === String(cell) ? null : cell });
  }

  const kinds = switcher(
    "Minimum score",
    { shared: "One minimum", each: "One for each class" },
    setKind,
  );
  const stretch = axisSwitch(session, axes);
  const policy = policyBar(session);
  const [typing, typingOwn] = [typingStatus(session), typingStatus(session)];
  const field = cutField("Type the minimum score", (text) =>
    typing.attempt(() => type(null, text)),
  );
  const guarantee = guaranteeLine(session, 0);
  const slices = sliceTable(session, ofAllClasses, signal);
  const lead = html("p.lead");
  const moveAll = (cut) => setCut(cut, { moving: true });
  const scores = strip({ tally: top, tones: TONES, signal, move: (_, cut) => moveAll(cut) });
  const figures = cards();
  const curves = coverageCurves({ session, move: moveAll });
  const classes = classTable({
    session,
    noun: "Class",
    cutTitle: "Minimum score",
    formulas: ["precision", "recall", "class_coverage"].map((key) => ofOneClass[key]),
    sliders: {
      shape: (k, axis) => shapeOf(subset, k, axis),
      type: (k, text) => typingOwn.attempt(() => type(k, text)),
      move: (k, cut) => setCut(ownCuts().with(k, cut), { moving: true }),
    },
    open: data.ladders ? open : null,
  });
  const picking = { names, pick: canList(session) ? pick : null };
  const digits = widestCounts(subset);
  const isNarrow = size <= MOST_IN_A_TABLE && np.sum(digits) <= MOST_DIGITS_ACROSS;
  const cells =
    size <= MOST_SPELLED_OUT || isNarrow ? matrix({ ...picking, digits }) : heatmap(picking);
  markAway([cells.el], signal);
  const worst = size > MOST_SPELLED_OUT ? mistakes(picking) : null;
  const rows = rowList(session, () => session.setView({ cell: null }));
  const target = targetBox({ session, seek: (text) => seek(session, text) });
  const prices = costBox("many", (costs) => session.setView({ costs }));

  function updateStrip(cut, [right, wrong], axis, shaded) {
    const lane = (name, count) => ({ name, size: counted(count, "item") });
    scores.update({
      axis,
      summary: lead.textContent,
      upper: cut,
      shaded,
      unclassifiedBelow: true,
      names: { upper: "Minimum score" },
      passed: { upper: right + wrong, lower: Infinity },
      lanes: [lane("Top class right", top.positives), lane("Top class wrong", top.negatives)],
      captions: ["", "classified →"],
      tags: [
        ["", amount(top.positives - right), `right ${amount(right)}`],
        ["", amount(top.negatives - wrong), `wrong ${amount(wrong)}`],
      ],
    });
  }

  function update() {
    const { rule, view } = session;
    const [isEach, cuts, axis] = [
      Array.isArray(rule.upper),
      minimums(rule, size),
      stretch.update(),
    ];
    const { table, counts } = columns.outcome(cuts);
    const answers = [np.sum(counts.tp), np.sum(counts.fp)];
    const price = view.costs && pricing(view.costs, size, false);
    const cost = price && totalCost(table, price);
    const cell = picking.pick ? view.cell : null;
    kinds.update(isEach ? "each" : "shared");
    policy.update();
    setText(lead, answeredSentence(...answers, counts.unclassified));
    setAttributes(el, { "data-each": isEach && "" });
    show(scores.el, !isEach);
    show(field.el, !isEach);
    field.update(cutText(cuts[0]));
    for (const status of [typing, typingOwn]) status.update();
    const shaded = guarantee.update(isEach ? "each" : "min_score");
    if (!isEach) updateStrip(cuts[0], answers, axis, shaded);
    const sample = subset.ofClasses(rule, { counts });
    const shown = data.cards.multiclass.map((key) =>
      cardOf(ofAllClasses[key], sample, fromKernel(session, "all", key)),
    );
    figures.update([
      ...shown.toSpliced(2, 0, queueCard(counts.unclassified)),
      ...(price ? [costCard(cost)] : []),
    ]);
    const atEveryStop = () => np.sum(columns.spent(price));
    curves.update({
      cut: isEach ? NaN : cuts[0],
      counts,
      axis,
      costs: view.costs,
      cost,
      atEveryStop,
    });
    const byClass = {
      cuts,
      axis,
      cutTexts: (k) => cutText(cuts[k]),
      countsOf: (k) => countsOfClass(counts, k),
    };
    const mayWait = session.moving && size > MOST_IN_EVERY_FRAME;
    const isDue = !mayWait || session.isOnBeat;
    if (isDue || isEach) classes.update(byClass);
    if (isDue) {
      if (!(mayWait && isAway(cells.el))) cells.update({ table, abstains: true, picked: cell });
      worst?.update({ table });
    }
    slices?.update("multiclass", (own) => (own === subset ? sample : own.ofClasses(rule)));
    rows.update({ label: null, rule, cell, names });
    target.update(EXAMPLES[isEach ? "each" : "shared"]);
    prices.update(view.costs, true);
  }

  const el = html(
    "div.view.many",
    { "data-size": size > 4 ? "large" : "small" },
    html("div.toolbar", {}, kinds.el, field.el, stretch.el, policy.el),
    typing.el,
    lead,
    scores.el,
    guarantee.el,
    figures.el,
    slices?.el,
    html("div.tools", {}, target.el, prices.el),
    classes.el,
    typingOwn.el,
    html("div.confusions", {}, curves.el, cells.el),
    rows.el,
    worst?.el,
  );
  return { el, update };
}
