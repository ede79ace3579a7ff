// The curves of each view, as plans for chart.js.

import { atStop } from "../counts/formulas.js";
import { html, show } from "../dom.js";
import { decimal, money, percent, score } from "../wording.js";
import { amountAxis, chart, remembered, scoreAxis, shareAxis } from "./chart.js";

const everywhere = (value, stops) => stops.map((_, i) => atStop(value, i));

/** One figure against another. */
function tradeOff(tally, counts, [x, y], titles, more) {
  const stops = tally.stops.map((stop) => tally.asGiven(stop));
  const [xs, ys] = [x, y].map((formula) => everywhere(formula.value(counts), stops));
  const describe = (i) => `at ${score(stops[i])}: ${percent(ys[i])}, ${percent(xs[i])}`;
  return {
    x: shareAxis(titles[0]),
    y: shareAxis(titles[1]),
    xs,
    lines: [{ ys }],
    describe,
    ...more,
  };
}

/** Some figures against the cut. */
function byScore(tally, axis, title, lines, more) {
  const steps = tally.complete ? "after" : null;
  const x = scoreAxis(title, axis);
  return {
    x,
    y: shareAxis(""),
    xs: tally.stops,
    lines,
    steps,
    alongX: true,
    describe: () => "",
    ...more,
  };
}

function costPlan(tally, axis, title, total) {
  const ys = everywhere(total, tally.stops);
  const describe = (i) => `at ${score(tally.asGiven(tally.stops[i]))}: ${money(ys[i])}`;
  return byScore(tally, axis, title, [{ ys }], { y: amountAxis("", ys), describe });
}

function charts(titles, tally, signal, move) {
  const pick = (stop, first) => move(tally.stops[stop], first);
  const made = titles.map((title) => chart({ title, signal, pick }));
  return {
    made,
    el: html(
      "div.charts",
      {},
      made.map((one) => one.el),
    ),
  };
}

/** `move(cut, first)` is called as a curve is clicked or dragged. */
export function binaryCurves({ tally, formulas, signal, move }) {
  const { precision, recall, fpr, f1 } = formulas;
  const titles = [
    `${precision.title} and ${recall.title.toLowerCase()}`,
    "ROC",
    "By threshold",
    "Total cost",
  ];
  const { made, el } = charts(titles, tally, signal, move);
  const atEveryStop = remembered((prevalence) => tally.everyThreshold(prevalence));
  const area = (name, value) => (value === null ? "" : `${name} ${decimal(value)}`);
  const prPlan = remembered((prevalence) => {
    const [negative, positive] = tally.factors(prevalence) ?? [1, 1];
    const share = 1 / (1 + (negative * tally.negatives) / (positive * tally.positives));
    return tradeOff(
      tally,
      atEveryStop(prevalence).counts,
      [recall, precision],
      [recall.title, precision.title],
      {
        steps: tally.complete ? "before" : null,
        start: "level",
        chance: [
          [0, share],
          [1, share],
        ],
        aside: prevalence === null ? area("AP", tally.averagePrecision) : "",
      },
    );
  });
  const rocPlan = tradeOff(
    tally,
    atEveryStop(null).counts,
    [fpr, recall],
    [fpr.title, recall.title],
    {
      start: "origin",
      chance: [
        [0, 0],
        [1, 1],
      ],
      aside: area("AUC", tally.rocAuc),
    },
  );
  const traced = [precision, recall, f1];
  const tracesPlan = remembered((prevalence, axis) => {
    const { counts } = atEveryStop(prevalence);
    return byScore(
      tally,
      axis,
      "Threshold",
      traced.map((one) => ({ name: one.title, ys: one.value(counts) })),
    );
  });
  const totalsPlan = remembered((prevalence, axis, _costs) =>
    costPlan(tally, axis, "Threshold", cost(atEveryStop(prevalence).table)),
  );
  let cost = null;

  return {
    el,
    update({ rule, axis, prevalence, costs, costOf }) {
      const passed = tally.ends(rule);
      // Each end of a band is marked where it would be as a threshold of its own.
      const ends = (rule.kind === "band" ? ["lower", "upper"] : ["upper"]).map((end) => ({
        end,
        ...tally.outcome({ upper: passed[end], lower: passed[end] }, prevalence),
      }));
      const marks = (x, ys) =>
        ends.map(({ end, counts }) => ({
          end,
          x: x ? x.value(counts) : rule[end],
          ys: ys.map((y) => y.value(counts)),
        }));
      made[0].update(prPlan(prevalence), marks(recall, [precision]));
      made[1].update(rocPlan, marks(fpr, [recall]));
      made[2].update(tracesPlan(prevalence, axis), marks(null, traced));
      const isPriced = Boolean(costs) && rule.kind === "threshold";
      show(made[3].el, isPriced);
      if (!isPriced) return;
      cost = costOf;
      const mark = { end: "upper", x: rule.upper, ys: [cost(ends[0].table)] };
      made[3].update(totalsPlan(prevalence, axis, JSON.stringify(costs)), [mark]);
    },
  };
}

export function coverageCurves({ session, move }) {
  const [{ top, columns }, { signal }] = [session.shown, session];
  const { accuracy, coverage } = session.ofAllClasses;
  const titles = [`${accuracy.title} and coverage`, "By minimum score", "Total cost"];
  const { made, el } = charts(titles, top, signal, move);
  const curve = tradeOff(
    top,
    columns.everyStop,
    [coverage, accuracy],
    ["Coverage", accuracy.title],
    {
      steps: top.complete ? "before" : null,
      start: "level",
      isOpen: true,
    },
  );
  curve.y = shareAxis(accuracy.title, Math.min(...curve.lines[0].ys.filter(Number.isFinite)));
  const unfiltered = curve.lines[0].ys[curve.xs.indexOf(Math.max(...curve.xs))];
  curve.chance = [0, 1].map((x) => [x, unfiltered]);
  curve.chanceName = `answering everything (${percent(unfiltered)})`;
  const lines = [
    { name: accuracy.title, ys: curve.lines[0].ys },
    { name: "Coverage", ys: curve.xs },
  ];
  const tracesPlan = remembered((axis) => byScore(top, axis, "Minimum score", lines));
  const totalsPlan = remembered((axis, _costs) => costPlan(top, axis, "Minimum score", totals()));
  let totals = null;

  return {
    el,
    /** `cut` is NaN where each class has its own, which puts the mark off the curve. */
    update({ cut, counts, axis, costs, cost, atEveryStop }) {
      const [precise, covered] = [accuracy.value(counts), coverage.value(counts)];
      made[0].update(curve, [{ x: covered, ys: [precise] }]);
      made[1].update(tracesPlan(axis), [{ x: cut, ys: [precise, covered] }]);
      show(made[2].el, Boolean(costs));
      if (!costs) return;
      totals = atEveryStop;
      made[2].update(totalsPlan(axis, JSON.stringify(costs)), [{ x: cut, ys: [cost] }]);
    },
  };
}
