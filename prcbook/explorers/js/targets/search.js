// Finding the stops that meet a goal best, by the rules of Python's choosers.

import { atStop, countsOfClass, np } from "../counts/formulas.js";
import { picked } from "../counts/tally.js";
import { amount, money, percent } from "../wording.js";
import { GoalError, OutOfReach } from "./goals.js";

const TOLERANCE = 1e-12;
const exceeds = (a, b) => a > b + (Number.isFinite(b) ? TOLERANCE * (Math.abs(b) + 1e-3) : 0);

/** The best of the candidates offered so far. Ties go to fewer errors, then to the first. */
class BestCandidate {
  best = null;

  /** `total` is the number of all items, of which a budget may be a share. */
  constructor({ bounds, aim }, total) {
    this.aim = aim;
    this.bounds = bounds.map((bound) => {
      const isShareOfAll = bound.subject.of && bound.isShare;
      return { ...bound, scale: isShareOfAll ? total : 1, closest: -Infinity };
    });
  }

  /** Offer `length` candidates. `cost()` and `counts` hold a value for each, named by `name(i)`. */
  offer(length, counts, cost, name) {
    const figure = ({ subject }) => {
      if (subject.of) return subject.of(counts);
      return subject.key === "cost" ? cost() : subject.value(counts);
    };
    let open = Array.from({ length }, (_, i) => i);
    for (const bound of this.bounds) {
      const values = figure(bound);
      open = open.filter((i) => {
        const value = (bound.sign * atStop(values, i)) / bound.scale;
        if (value > bound.closest) bound.closest = value;
        return value >= bound.sign * bound.level - TOLERANCE;
      });
      if (!open.length) return;
    }
    const [objectives, errors] = [figure(this.aim), np.sum(counts.fp)];
    for (const i of open) {
      const value = this.aim.sign * atStop(objectives, i);
      const [objective, wrong] = [Number.isNaN(value) ? -Infinity : value, atStop(errors, i)];
      const { best } = this;
      if (
        !best ||
        exceeds(objective, best.objective) ||
        (!exceeds(best.objective, objective) && exceeds(best.wrong, wrong))
      ) {
        this.best = { objective, wrong, name: name(i) };
      }
    }
  }

  get winner() {
    if (this.best) return this.best.name;
    const missed = this.bounds.findIndex((one) => one.closest < one.sign * one.level - TOLERANCE);
    const { subject, sign, closest, isShare } = this.bounds[missed];
    const format = subject.format ?? (subject.key === "cost" ? money : isShare ? percent : amount);
    const given = missed ? ", given what comes before it," : "";
    const nearest = closest === -Infinity ? "is undefined" : `gets to ${format(sign * closest)}`;
    throw new OutOfReach(`Out of reach: ${subject.title}${given} ${nearest} at best.`);
  }
}

const aiming = (goal, subject) => ({ ...goal, aim: goal.aim ?? { subject, sign: 1 } });
const limitsReviewOnly = ({ bounds }) =>
  bounds.every(({ subject }) =>
    ["review", "flagged", "coverage", "class_coverage"].includes(subject.key),
  );

export function findThreshold(tally, goal, { formulas, prevalence, cost }) {
  const asksForRecall = ({ subject }) =>
    ["recall", "recall_overall", "fnr", "npv"].includes(subject.key);
  const aim = goal.bounds.every(asksForRecall) ? formulas.precision : formulas.recall;
  const candidates = new BestCandidate(aiming(goal, aim), tally.positives + tally.negatives);
  const places = tally.scores;
  const upper = picked(tally.reaching, places);
  const { table, counts } = tally.outcome({ upper, lower: upper }, prevalence);
  candidates.offer(
    places.length,
    counts,
    () => cost(table),
    (i) => tally.stops[places[i]],
  );
  if (!goal.bounds.length) {
    const none = tally.outcome(tally.ends({ upper: Infinity }), prevalence);
    if (goal.aim.subject.key === "cost")
      candidates.offer(
        1,
        none.counts,
        () => cost(none.table),
        () => Infinity,
      );
  }
  return { kind: "threshold", upper: candidates.winner };
}

export function findBand(tally, goal, { formulas, prevalence, cost }) {
  const aim = limitsReviewOnly(goal) ? formulas.accuracy : formulas.coverage;
  const candidates = new BestCandidate(aiming(goal, aim), tally.positives + tally.negatives);
  const closed = Boolean(tally.exceeding);
  const places = tally.scores;
  const lowers = [...places.map((i) => tally.stops[i]), -Infinity];
  const passed = picked(closed ? tally.exceeding : tally.reaching, places);
  const [tp, fp] = ["tp", "fp"].map((name) =>
    Float64Array.of(...passed[name], tally.everything[name]),
  );
  [Infinity, ...lowers.slice(0, -1)].forEach((upper, place) => {
    const first = closed ? place : Math.max(0, place - 1);
    const lower = { tp: tp.subarray(first), fp: fp.subarray(first), given: NaN };
    const { table, counts } = tally.outcome({ upper: tally.passing(upper), lower }, prevalence);
    const name = (i) => ({ kind: "band", upper, lower: lowers[first + i], closed });
    candidates.offer(lower.tp.length, counts, () => cost(table), name);
  });
  return candidates.winner;
}

/** Within a goal's bounds, the band with the best F1 that sends the fewest to review. */
export function findBandByF1(tally, { bounds }, context) {
  const { f1, coverage } = context.formulas;
  const best = findBand(tally, { bounds, aim: { subject: f1, sign: 1 } }, context);
  const level = f1.value(tally.outcome(tally.ends(best), context.prevalence).counts);
  const asGood = [...bounds, { subject: f1, sign: 1, level }];
  return findBand(tally, { bounds: asGood, aim: { subject: coverage, sign: 1 } }, context);
}

/** The values at some of the stops. */
function at(value, places) {
  if (Array.isArray(value)) return value.map((one) => at(one, places));
  return Float64Array.from(places, (i) => value[i]);
}

function countsAt(counts, places) {
  return Object.fromEntries(
    Object.entries(counts).map(([name, value]) => [name, at(value, places)]),
  );
}

export function findMinScore({ top, columns }, goal, { formulas, spent }) {
  if ([...goal.bounds, goal.aim].some((one) => one?.subject.key === "flagged")) {
    throw new GoalError("Only a positive class is flagged. Open one class, or limit the review.");
  }
  const aim = limitsReviewOnly(goal) ? formulas.accuracy : formulas.coverage;
  const candidates = new BestCandidate(aiming(goal, aim), top.positives + top.negatives);
  const places = top.scores;
  const cost = () => at(np.sum(spent()), places);
  candidates.offer(
    places.length,
    countsAt(columns.everyStop, places),
    cost,
    (i) => top.stops[places[i]],
  );
  return { kind: "min_score", upper: candidates.winner };
}

/** A minimum for each class on its own. One that cannot meet the goal is never answered. */
export function findMinScores({ top, columns }, goal, { formulas, spent, unanswered }) {
  const subjects = [...goal.bounds, goal.aim].filter(Boolean).map(({ subject }) => subject.key);
  if (!subjects.every((key) => ["precision", "fdr", "class_coverage", "cost"].includes(key))) {
    throw new GoalError("A minimum for each class can aim at precision, coverage or cost.");
  }
  const aim = limitsReviewOnly(goal) ? formulas.precision : formulas.class_coverage;
  const costs = subjects.includes("cost") ? spent() : null;
  const places = top.scores;
  const upper = columns.columns.map((_, k) => {
    const candidates = new BestCandidate(aiming(goal, aim), 1);
    const counts = countsAt(countsOfClass(columns.everyStop, k), places);
    candidates.offer(
      places.length,
      counts,
      () => at(costs[k], places),
      (i) => top.stops[places[i]],
    );
    const isBetterUnanswered =
      !goal.bounds.length && costs && !exceeds(unanswered(k), -candidates.best.objective);
    return candidates.best && !isBetterUnanswered ? candidates.best.name : null;
  });
  if (goal.bounds.length && upper.every((cut) => cut === null)) {
    throw new OutOfReach("Out of reach in every class.");
  }
  return { kind: "min_score", upper };
}
