// Finding the stops that meet a goal best, by the rules of Python's choosers.

import { atStop, countsOfClass, np } from "./formulas.js";
import { GoalError, OutOfReach } from "./goals.js";
import { picked } from "./ladder.js";
import { amount, money, percent } from "./wording.js";

const DUST = 1e-12;
const exceeds = (a, b) => a > b + (Number.isFinite(b) ? DUST * (Math.abs(b) + 1e-3) : 0);

/** The best of the candidates offered so far. Ties go to fewer errors, then to the first. */
class Contest {
  best = null;

  /** `total` is the number of all items, of which a review budget may be a share. */
  constructor({ bounds, aim }, total) {
    this.aim = aim;
    this.bounds = bounds.map((bound) => {
      const isShareOfAll = bound.subject.key === "review" && bound.isShare;
      return { ...bound, scale: isShareOfAll ? total : 1, closest: -Infinity };
    });
  }

  /** Offer `length` candidates. `cost()` and `counts` hold a value for each, named by `name(i)`. */
  offer(length, counts, cost, name) {
    const figure = ({ subject }) => {
      if (subject.key === "review") return counts.unclassified;
      return subject.key === "cost" ? cost() : subject.value(counts);
    };
    let open = Array.from({ length }, (_, i) => i);
    for (const bound of this.bounds) {
      const values = figure(bound);
      open = open.filter((i) => {
        const value = (bound.sign * atStop(values, i)) / bound.scale;
        if (value > bound.closest) bound.closest = value;
        return value >= bound.sign * bound.level - DUST;
      });
      if (!open.length) return;
    }
    const [merits, errors] = [figure(this.aim), np.sum(counts.fp)];
    for (const i of open) {
      const value = this.aim.sign * atStop(merits, i);
      const [merit, wrong] = [Number.isNaN(value) ? -Infinity : value, atStop(errors, i)];
      const { best } = this;
      if (
        !best ||
        exceeds(merit, best.merit) ||
        (!exceeds(best.merit, merit) && exceeds(best.wrong, wrong))
      ) {
        this.best = { merit, wrong, name: name(i) };
      }
    }
  }

  get winner() {
    if (this.best) return this.best.name;
    const missed = this.bounds.findIndex((one) => one.closest < one.sign * one.level - DUST);
    const { subject, sign, closest, isShare } = this.bounds[missed];
    const format = subject.format ?? (subject.key === "cost" ? money : isShare ? percent : amount);
    const given = missed ? ", given what comes before it," : "";
    const nearest = closest === -Infinity ? "is undefined" : `gets to ${format(sign * closest)}`;
    throw new OutOfReach(`Out of reach: ${subject.title}${given} ${nearest} at best.`);
  }
}

const aiming = (goal, subject) => ({ ...goal, aim: goal.aim ?? { subject, sign: 1 } });
const limitsReviewOnly = ({ bounds }) =>
  bounds.every(({ subject }) => ["review", "coverage", "class_coverage"].includes(subject.key));

export function findThreshold(ladder, goal, { formulas, prevalence, cost }) {
  const asksForRecall = ({ subject }) =>
    ["recall", "recall_overall", "fnr", "npv"].includes(subject.key);
  const aim = goal.bounds.every(asksForRecall) ? formulas.precision : formulas.recall;
  const contest = new Contest(aiming(goal, aim), ladder.positives + ladder.negatives);
  const places = ladder.scores;
  const upper = picked(ladder.reaching, places);
  const { table, counts } = ladder.outcome({ upper, lower: upper }, prevalence);
  contest.offer(
    places.length,
    counts,
    () => cost(table),
    (i) => ladder.stops[places[i]],
  );
  if (!goal.bounds.length) {
    const none = ladder.outcome(ladder.ends({ upper: Infinity }), prevalence);
    if (goal.aim.subject.key === "cost")
      contest.offer(
        1,
        none.counts,
        () => cost(none.table),
        () => Infinity,
      );
  }
  return { kind: "threshold", upper: contest.winner };
}

export function findBand(ladder, goal, { formulas, prevalence, cost }) {
  const aim = limitsReviewOnly(goal) ? formulas.accuracy : formulas.coverage;
  const contest = new Contest(aiming(goal, aim), ladder.positives + ladder.negatives);
  const closed = Boolean(ladder.exceeding);
  const places = ladder.scores;
  const lowers = [...places.map((i) => ladder.stops[i]), -Infinity];
  const passed = picked(closed ? ladder.exceeding : ladder.reaching, places);
  const [tp, fp] = ["tp", "fp"].map((name) =>
    Float64Array.of(...passed[name], ladder.everything[name]),
  );
  [Infinity, ...lowers.slice(0, -1)].forEach((upper, place) => {
    const first = closed ? place : Math.max(0, place - 1);
    const lower = { tp: tp.subarray(first), fp: fp.subarray(first), given: NaN };
    const { table, counts } = ladder.outcome({ upper: ladder.passing(upper), lower }, prevalence);
    const name = (i) => ({ kind: "band", upper, lower: lowers[first + i], closed });
    contest.offer(lower.tp.length, counts, () => cost(table), name);
  });
  return contest.winner;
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
  const aim = limitsReviewOnly(goal) ? formulas.accuracy : formulas.coverage;
  const contest = new Contest(aiming(goal, aim), top.positives + top.negatives);
  const places = top.scores;
  const cost = () => at(np.sum(spent()), places);
  contest.offer(
    places.length,
    countsAt(columns.everyStop, places),
    cost,
    (i) => top.stops[places[i]],
  );
  return { kind: "min_score", upper: contest.winner };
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
    const contest = new Contest(aiming(goal, aim), 1);
    const counts = countsAt(countsOfClass(columns.everyStop, k), places);
    contest.offer(
      places.length,
      counts,
      () => at(costs[k], places),
      (i) => top.stops[places[i]],
    );
    const isBetterUnanswered =
      !goal.bounds.length && costs && !exceeds(unanswered(k), -contest.best.merit);
    return contest.best && !isBetterUnanswered ? contest.best.name : null;
  });
  if (goal.bounds.length && upper.every((cut) => cut === null)) {
    throw new OutOfReach("Out of reach in every class.");
  }
  return { kind: "min_score", upper };
}
