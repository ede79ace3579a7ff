// Looking up the counts that Python made at each stop of one class against the rest.

import { np } from "./formulas.js";

function runningTotal(steps) {
  let total = 0;
  return Float64Array.from(steps, (step) => {
    total += step;
    return total;
  });
}

/** Whole counts arrive as the gain at each stop, and sums of weights as they are. */
const cumulative = (column) =>
  column.gains ? runningTotal(column.gains) : Float64Array.from(column.totals);

const NOTHING = { tp: 0, fp: 0, given: 0 };

/** `tp[i]` positives and `fp[i]` negatives score `stops[i]` or more. Stops descend. */
export class Tally {
  constructor(described) {
    Object.assign(this, described);
    this.place = new Map(this.stops.map((stop, i) => [stop, i]));
    this.reaching = this.#counts(described.reaching);
    this.exceeding = described.exceeding && this.#counts(described.exceeding);
    this.pins = new Map();
  }

  /** Where lower is positive, the stops are the user's scores negated. This converts either way. */
  asGiven(value) {
    return this.lowerIsPositive ? 0 - value : value;
  }

  #counts({ tp, fp, given }) {
    return { tp: cumulative(tp), fp: cumulative(fp), given: given ? cumulative(given) : NaN };
  }

  /** Keep the counts at a cut that Python set between two stops. */
  pin({ cut, strictly, tp, fp, given }) {
    this.pins.set(`${cut} ${strictly}`, { tp, fp, given: given ?? NaN });
  }

  get everything() {
    return { tp: this.positives, fp: this.negatives, given: this.given ?? NaN };
  }

  /** The items that reach a cut, or exceed it. */
  passing(cut, strictly = false) {
    if (!Number.isFinite(cut)) return cut > 0 ? NOTHING : this.everything;
    const pinned = this.pins.get(`${cut} ${strictly}`);
    return pinned ?? picked(strictly ? this.exceeding : this.reaching, this.place.get(cut));
  }

  /** What passes each end of a rule. A score that meets both ends is positive. */
  ends(rule) {
    const upper = this.passing(rule.upper);
    if (rule.kind !== "band" || rule.lower === rule.upper) return { upper, lower: upper };
    const lower = this.passing(rule.lower, rule.closed);
    return { upper, lower: lower.tp + lower.fp < upper.tp + upper.fp ? upper : lower };
  }

  /** The stops at which some item's score lies, as far as that is known. */
  get scores() {
    const { reaching, exceeding } = this;
    const held = (i) => reaching.tp[i] !== exceeding.tp[i] || reaching.fp[i] !== exceeding.fp[i];
    return this.stops.map((_, i) => i).filter((i) => !this.complete || held(i));
  }

  /** The weights of a negative and of a positive that give all items a prevalence, or null. */
  factors(prevalence) {
    if (prevalence === null) return null;
    const { positives, negatives } = this.whole ?? this;
    const total = positives + negatives;
    return [((1 - prevalence) * total) / negatives, (prevalence * total) / positives];
  }

  /**
   * The matrix as `table[given][truth]`, negative first, and the counts of both classes.
   * The ends may hold many stops at once. With a prevalence, the counts are the expected ones.
   */
  outcome(ends, prevalence = null) {
    return this.weighed(ends, this.factors(prevalence));
  }

  weighed({ upper, lower }, factors) {
    const [negatives, positives] = [0, 1].map(
      (truth) => (count) => (factors ? np.multiply(count, factors[truth]) : count),
    );
    const [tp, fp] = [positives(upper.tp), negatives(upper.fp)];
    const fn = positives(np.subtract(this.positives, lower.tp));
    const tn = negatives(np.subtract(this.negatives, lower.fp));
    const left = [
      negatives(np.subtract(lower.fp, upper.fp)),
      positives(np.subtract(lower.tp, upper.tp)),
    ];
    const unclassified = np.add(...left);
    const withheld = np.subtract(lower.given, upper.given);
    return {
      table: [[tn, fn], [fp, tp], left],
      counts: {
        tp: [tn, tp],
        fp: [fn, fp],
        fn: [fp, fn],
        tn: [tp, tn],
        unclassified,
        unclassified_positives: left,
        withheld: [NaN, withheld],
      },
    };
  }

  /** The outcome of a single threshold at every stop. */
  everyThreshold(prevalence = null) {
    return this.outcome({ upper: this.reaching, lower: this.reaching }, prevalence);
  }
}

/** One stop, or a list of stops, out of the counts at all of them. */
export function picked(counts, where) {
  const pick = (column) => {
    if (typeof column !== "object") return column;
    return Array.isArray(where) ? Float64Array.from(where, (i) => column[i]) : column[where];
  };
  return { tp: pick(counts.tp), fp: pick(counts.fp), given: pick(counts.given) };
}
