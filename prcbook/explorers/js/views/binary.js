// One class against the rest, with a threshold or a band.

import { Axis } from "../charts/axis.js";
import { binaryCurves } from "../charts/curves.js";
import { strip } from "../charts/strip.js";
import { html, setText, switcher } from "../dom.js";
import { cardOf, cards, costCard, fromKernel, queueCard } from "../panels/cards.js";
import { guaranteeLine } from "../panels/guarantee.js";
import { matrix } from "../panels/matrix.js";
import { canList, rowList } from "../panels/rows.js";
import { sliceTable } from "../panels/slices.js";
import { axisSwitch } from "../panels/toolbar.js";
import { costBox, prevalenceBox, pricing, reached, targetBox, totalCost } from "../panels/tools.js";
import { cutFields, OPPOSITE, readCut, snapped, typingStatus } from "../panels/typing.js";
import { encoded } from "../state/rule.js";
import { asKeywords, GoalError, readGoal, stopFor } from "../targets/goals.js";
import { findBand, findBandByF1, findThreshold } from "../targets/search.js";
import { amount, counted, named, score, shortNames } from "../wording.js";

const TONES = [
  ["wrong", "unclassified", "right"],
  ["right", "unclassified", "wrong"],
];
const FIRST_REVIEW = 0.1;
const EXAMPLES = {
  threshold: ["precision at least 95%", "recall at least 90%", "best F1", "lowest cost"],
  band: ["precision at least 95% and NPV at least 95%", "review at most 10%", "lowest cost"],
};

export function answeredSentence(right, wrong, left) {
  const answered = `${amount(right + wrong)} of ${counted(right + wrong + left, "item")}`;
  const review = `${left ? amount(left) : "none"} ${left === 1 ? "goes" : "go"} to review`;
  return `Answers ${answered}, ${wrong ? amount(wrong) : "none"} of them wrongly; ${review}.`;
}

function sentence([[tn, fn], [fp, tp], left], isBand, name) {
  if (isBand) return answeredSentence(tp + tn, fp + fn, left[0] + left[1]);
  const found = `${amount(tp)} of the ${amount(tp + fn)} ${named(name)} ${tp + fn === 1 ? "item" : "items"}`;
  return `Finds ${found}, and raises ${fp ? counted(fp, "false alarm") : "no false alarm"}.`;
}

/** The lower end of a new band. It holds some items, but no more than a team might review. */
function firstLower(upper, centre, { places, tally }) {
  const { stops, round, reaching } = tally;
  const flagged = tally.passing(upper);
  const held = (i) => reaching.tp[i] + reaching.fp[i] - flagged.tp - flagged.fp;
  const near = [...stops.keys()].filter((i) => stops[i] < upper && places[i] > centre - 0.201);
  const fewest = near.map(held).find((count) => count > 0) ?? 0;
  const most = Math.max(fewest, FIRST_REVIEW * (tally.positives + tally.negatives));
  const modest = near.filter((i) => held(i) <= most);
  return stops[modest.findLast((i) => round[i] && held(i) >= fewest) ?? modest.at(-1)] ?? upper;
}

/** A threshold as a band around it that is wide enough to see, or a band as its upper end. */
export function switched(rule, kind, tally) {
  if (kind === rule.kind) return rule;
  const axis = new Axis(tally.axes[0], tally);
  const centre = Number.isFinite(rule.upper) ? axis.place(rule.upper) : 0.5;
  if (kind === "threshold")
    return { kind, upper: Number.isFinite(rule.upper) ? rule.upper : axis.nearest(centre, 1) };
  return { kind, lower: firstLower(rule.upper, centre, axis), upper: rule.upper, closed: false };
}

/** The best rule of a kind for a typed goal, and the goal as keywords for the kernel. */
export function seekOn(tally, text, kind, { formulas, prevalence, costs, targets }) {
  const goal = readGoal(
    text,
    Object.values(formulas).filter((one) => one.key !== "class_coverage"),
  );
  if (goal.cut !== null) {
    const cut = tally.asGiven(goal.cut);
    const upper = stopFor(cut, new Axis(tally.axes.at(-1), tally));
    const isExact = upper === cut;
    return {
      rule: { kind: "threshold", upper },
      keywords: isExact ? null : { cut },
      isExact,
      isCut: true,
    };
  }
  const isBudget = ({ subject }) => ["review", "coverage"].includes(subject.key);
  const needsBand = goal.bounds.some(isBudget);
  const [used, find] = needsBand || kind === "band" ? ["band", findBand] : [kind, findThreshold];
  const cost = (table) => totalCost(table, pricing(costs, 2, true));
  const rule = find(tally, goal, { formulas, prevalence, cost });
  // With a rare class, the most accurate use of a budget is to review all that might be flagged.
  if (
    !goal.aim &&
    goal.bounds.every(isBudget) &&
    tally.positives &&
    !tally.passing(rule.upper).tp
  ) {
    const useful = findBandByF1(tally, goal, { formulas, prevalence, cost });
    return { rule: useful, keywords: null, isExact: tally.complete, isByF1: true };
  }
  // Data that the first release saved names no targets, and has no kernel to take them.
  const keywords = prevalence === null && targets ? asKeywords(goal, targets[used]) : null;
  return { rule, keywords, isExact: tally.complete };
}

/**
 * `state` holds the rule and the costs, which belong to the widget or to one of its classes:
 * {rule(), setRule(rule, options), setKind(kind), costs(), setCosts(costs), seekAll(text)}. If it
 * `refines`, the rule is part of the widget's policy, all of which `asPolicy(rule)` gives.
 */
export function binaryView(session, label, state, { heading, policy, signal }) {
  const { data, ofOneClass: formulas } = session;
  const [subset, whole] = [session.shown, session.tally(label)];
  const tally = subset.tally(label);
  const { names } = tally;
  const short = shortNames(names, 24).map(named);
  const axes = tally.axes.map((axis) => new Axis(axis, tally));
  const prevalence = () => (data.kind === "binary" ? (session.view.prevalence ?? null) : null);

  function moved(end, cut) {
    const before = state.rule();
    const rule = { ...before, [end]: cut };
    // A lower end that is moved by hand is the plain kind, unless other labels share its kind.
    const isLoosened = end === "lower" || before.lower === before.upper;
    if (isLoosened && data.kind !== "multilabel") rule.closed = false;
    return rule;
  }
  const move = (end, cut) => state.setRule(moved(end, cut), { moving: true });
  function type(end, text) {
    const [{ kind, lower, upper }, typed] = [state.rule(), readCut(text, axes.at(-1))];
    const [low, high] = kind !== "band" ? [] : end === "upper" ? [lower] : [-Infinity, upper];
    if (typed.cut < low || typed.cut > high) {
      const own = tally.lowerIsPositive ? OPPOSITE[end] : end;
      const limit = score(tally.asGiven(end === "upper" ? low : high));
      const other = own === "upper" ? "below the lower" : "above the upper";
      throw new GoalError(`The ${own} end cannot lie ${other}, ${limit}.`);
    }
    if (typed.stop < low) typed.stop = low;
    if (typed.stop > high) typed.stop = high;
    const isRefined = state.refines && session.hasKernel && typed.cut !== typed.stop;
    const goal = isRefined ? { typed: encoded(state.asPolicy(moved(end, typed.cut))) } : null;
    state.setRule(moved(end, typed.stop), { goal });
    return snapped(typed, isRefined);
  }
  let held = "upper";
  function moveNearest(cut, first) {
    const { kind, lower, upper } = state.rule();
    const axis = stretch.update();
    if (first)
      held =
        kind === "band" && 2 * axis.place(cut) < axis.place(lower) + axis.place(upper)
          ? "lower"
          : "upper";
    if (kind !== "band" || (held === "upper" ? cut >= lower : cut <= upper)) move(held, cut);
  }
  function seek(text, everywhere) {
    if (everywhere) return state.seekAll(text);
    const [costs, { targets }] = [state.costs(), data];
    const context = { formulas, prevalence: prevalence(), costs, targets };
    const { rule, keywords, isExact, isCut, isByF1 } = seekOn(
      whole,
      text,
      state.rule().kind,
      context,
    );
    const isRefined = state.refines && session.hasKernel && keywords;
    state.setRule(rule, { goal: isRefined ? keywords : null });
    if (isCut) return isExact || isRefined ? "" : "At the nearest stop.";
    const why = isByF1 ? " It has the best F1, since the most accurate band flags nothing." : "";
    return reached(isExact || isRefined) + why;
  }
  function pick(...cell) {
    rows.reveal();
    session.setView({ cell: String(session.view.cell) === String(cell) ? null : cell });
  }

  const kinds = switcher("Policy", { threshold: "Threshold", band: "Band" }, state.setKind);
  const stretch = axisSwitch(session, axes);
  const typing = typingStatus(session);
  const fields = cutFields(typing, "Type the threshold", type, tally);
  const guarantee = state.refines && guaranteeLine(session, label, state);
  // A multilabel task has a table of its own, for all labels.
  const slices = data.kind !== "multilabel" && sliceTable(session, formulas, signal);
  const lead = html("p.lead");
  const scores = strip({ tally, tones: TONES, signal, move });
  const isListed = canList(session, label);
  const cells = matrix({
    names,
    order: tally.order,
    isBinary: true,
    pick: isListed ? pick : null,
  });
  const figures = cards();
  const rows = rowList(session, () => session.setView({ cell: null }));
  const curves = binaryCurves({ tally, formulas, signal, move: moveNearest });
  const target = targetBox({ session, seek, everywhere: state.seekAll && "All labels" });
  const prices = costBox("binary", state.setCosts);
  const shares =
    data.kind === "binary" &&
    whole.positives * whole.negatives > 0 &&
    prevalenceBox(whole.positives / (whole.positives + whole.negatives), (share, moving) =>
      session.setView({ prevalence: share }, { moving }),
    );

  function updateStrip(rule, passed, [[tn, fn], [fp, tp], left], axis) {
    const isBand = rule.kind === "band";
    const endNames = ["Lower end of the band", "Upper end of the band"];
    if (tally.lowerIsPositive) endNames.reverse();
    const lane = (k, size) => ({ name: `Truly ${short[k]}`, size: counted(size, "item") });
    scores.update({
      axis,
      summary: lead.textContent,
      remark: prevalence() !== null && "Drawn at the data’s own prevalence",
      upper: rule.upper,
      lower: rule.lower,
      shaded: guarantee?.update(rule.kind),
      names: isBand ? { lower: endNames[0], upper: endNames[1] } : { upper: "Threshold" },
      passed: {
        upper: passed.upper.tp + passed.upper.fp,
        lower: passed.lower.tp + passed.lower.fp,
      },
      lanes: [lane(1, tp + fn + left[1]), lane(0, tn + fp + left[0])],
      captions: [`← predicted ${short[0]}`, `predicted ${short[1]} →`],
      tags: [
        [`FN ${amount(fn)}`, isBand ? amount(left[1]) : "", `TP ${amount(tp)}`],
        [`TN ${amount(tn)}`, isBand ? amount(left[0]) : "", `FP ${amount(fp)}`],
      ],
    });
  }

  /** A metric that only Python can compute is tabulated at each single threshold. */
  function fromPython(key, rule) {
    const isTabulated = rule.kind === "threshold" && prevalence() === null;
    const tabulated = isTabulated ? tally.tables[key]?.[tally.place.get(rule.upper)] : undefined;
    return tabulated === undefined ? fromKernel(session, "one", key) : Number(tabulated);
  }

  function update() {
    const [rule, costs, share, axis] = [
      state.rule(),
      state.costs(),
      prevalence(),
      stretch.update(),
    ];
    const isBand = rule.kind === "band";
    const passed = tally.ends(rule);
    const { table, counts } = tally.outcome(passed, share);
    const costOf = (cellCounts) => totalCost(cellCounts, pricing(costs, 2, true));
    const { cell: chosen } = session.view;
    const cell = isListed && chosen && (isBand || chosen[1] < 2) ? chosen : null;
    const sample = subset.ofClass(label, rule, share);
    kinds.update(rule.kind);
    fields.update(rule);
    typing.update();
    setText(lead, sentence(table, isBand, names[1]));
    updateStrip(rule, passed, table, axis);
    cells.update({ table, abstains: isBand, picked: cell });
    const card = (key) =>
      cardOf(formulas[key], sample, formulas[key].steps ?? fromPython(key, rule));
    const shown = data.cards[rule.kind].map(card);
    if (isBand) shown.splice(5, 0, queueCard(counts.unclassified));
    figures.update(costs ? [...shown, costCard(costOf(table))] : shown);
    rows.update({ label, rule, cell, names });
    if (slices) slices.update(rule.kind, (own) => own.ofClass(label, rule, share));
    curves.update({ rule, axis, prevalence: share, costs, costOf });
    target.update(EXAMPLES[rule.kind]);
    prices.update(costs, isBand);
    if (shares) shares.update(share);
  }

  const el = html(
    "div.view",
    {},
    html("div.toolbar", {}, heading, kinds.el, fields.el, stretch.el, policy),
    typing.el,
    lead,
    scores.el,
    guarantee?.el,
    html("div.pair", {}, cells.el, figures.el),
    rows.el,
    slices?.el,
    curves.el,
    html("div.tools", {}, target.el, prices.el, shares?.el),
  );
  return { el, update };
}
