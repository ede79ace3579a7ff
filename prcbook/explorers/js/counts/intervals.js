// 95% intervals from counts. Those with a closed form are Python's, and tests compare the two.

import { clamp } from "../dom.js";
import { countsOfClass, np } from "./formulas.js";

const Z = 1.9599639845400536;
// At so few standard errors, Wilson's interval is the normal one.
const NARROW = 1e-4;
const UNKNOWN = { value: NaN, low: NaN, high: NaN };

function wilson(part, whole, z) {
  if (!(whole > 0)) return UNKNOWN;
  const centre = part + (z * z) / 2;
  const half = z * Math.sqrt(Math.max(part * (whole - part), 0) / whole + (z * z) / 4);
  return {
    value: part / whole,
    low: part > 0 ? (centre - half) / (whole + z * z) : 0,
    high: part < whole ? (centre + half) / (whole + z * z) : 1,
  };
}

const through = ({ value, low, high }, rising) => ({
  value: rising(value),
  low: rising(low),
  high: rising(high),
});

/** The weight in a share's numerator, and the rest of its denominator. */
function sides(formula, counts) {
  const [part, whole] = formula.terms(counts);
  return [part, whole - part];
}

/** What an item would weigh on each side, going by its true class. */
function likelyWeights(formula, { counts, squares }) {
  const [powers, sums] = [squares, counts].map((own) => {
    const [tp, fp] = [np.add(own.tp, own.fn), np.add(own.fp, own.tn)];
    return sides(formula, { ...own, tp, fp, fn: tp, tn: fp, unclassified: 0, withheld: 0 });
  });
  return sums.map((sum, i) => (sum ? powers[i] / sum : NaN));
}

/** Wilson's interval, at the effective number of items on each side. */
function share(formula, sample, z) {
  if (!sample.squares) return wilson(...formula.terms(sample.counts), z);
  const [sums, powers] = [sides(formula, sample.counts), sides(formula, sample.squares)];
  const filled = sums.map((sum, i) => sum > 1e-12 * (sums[0] + sums[1]) && powers[i] > 0);
  if (!filled.includes(true)) return UNKNOWN;
  const mayBorrow = formula.interval.isOfClass && filled.includes(false);
  const likely = mayBorrow ? likelyWeights(formula, sample) : [];
  const weights = sums.map((sum, i) => (filled[i] ? powers[i] / sum : likely[i]));
  const [inside, outside] = weights.map((one) => (one > 0 ? one : weights[filled.indexOf(true)]));
  const [part, rest] = [(sums[0] * filled[0]) / inside, (sums[1] * filled[1]) / outside];
  return through(
    wilson(part, part + rest, z),
    (level) => (level * inside) / (level * inside + (1 - level) * outside),
  );
}

function lowestRatio({ value: p, low }, { value: q, high }) {
  const [a, b] = [low * (2 * p - low), p * q];
  return a && a / (b + Math.sqrt(Math.max(b * b - a * high * (2 * q - high), 0)));
}

// How an interval follows from those of one or two shares.
const OF_SHARES = {
  wilson: (own) => own,
  jaccard: (overlap) => through(overlap, (level) => (2 * level) / (1 + level)),
  "-": (a, b) => ({
    value: a.value - b.value,
    low: a.value - b.value - Math.hypot(a.value - a.low, b.high - b.value),
    high: a.value - b.value + Math.hypot(a.high - a.value, b.value - b.low),
  }),
  "/": (a, b) => ({
    value: a.value / b.value,
    low: lowestRatio(a, b),
    high: 1 / lowestRatio(b, a),
  }),
};

/** The classes' own errors add as squares. Those that count as 0 for lack of items add in full. */
function macro(formula, { counts, squares, ofOneClass: formulas }, z) {
  const member = formulas[formula.interval.of[0]];
  const involved = (own) =>
    own.tp + own.fp + own.fn + own.unclassified_positives + (own.withheld || 0);
  let [size, below, above, normal, unknown] = [0, 0, 0, 0, 0];
  counts.tp.forEach((_, k) => {
    const own = {
      formulas,
      counts: countsOfClass(counts, k),
      squares: squares && countsOfClass(squares, k),
    };
    const { value, low, high } = estimate(member, own, z);
    const isDefined = Number.isFinite(value);
    if (!(isDefined || formula.zeroed) || !involved(own.counts)) return;
    size += 1;
    if (!isDefined) {
      const weight = involved(own.squares ?? own.counts) / involved(own.counts);
      unknown += Math.min((z * z * weight) / involved(own.counts), 1);
      return;
    }
    const narrow = estimate(member, own, NARROW);
    normal = Math.hypot(normal, (z * (narrow.high - narrow.low)) / (2 * NARROW));
    [below, above] = [Math.hypot(below, value - low), Math.hypot(above, high - value)];
  });
  // Python resamples, which gives at least the normal error on the short side too.
  const [value, down, up] = [
    formula.value(counts),
    Math.max(below, normal),
    Math.max(above, normal),
  ];
  return { low: value - down / size, high: value + (up + unknown) / size };
}

/** The ends at `z` standard errors. A figure without a method takes `z` for its whole error. */
function estimate(formula, sample, z) {
  const { method, of } = formula.interval;
  if (method === "macro") return macro(formula, sample, z);
  if (!method) return through({ low: -z, high: z }, (gap) => formula.value(sample.counts) + gap);
  const shares = of.length ? of.map((key) => sample.formulas[key]) : [formula];
  return OF_SHARES[method](...shares.map((one) => share(one, sample, z)));
}

/** The `z` at which a sample's interval is as wide as the one that Python gave for it. */
export function matchingZ(formula, sample, [low, high]) {
  if (Number.isNaN(low + high)) return NaN;
  if (!formula.interval.method) return (high - low) / 2;
  const width = (ends) => (high < Infinity ? ends.high - ends.low : -ends.low);
  let [short, enough] = [0, 100];
  for (let i = 0; i < 20; i++) {
    const z = (short + enough) / 2;
    if (width(estimate(formula, sample, z)) < width({ low, high })) short = z;
    else enough = z;
  }
  return enough;
}

/**
 * A figure's interval as {ends, isExact}, or undefined if only Python can work it out.
 * subset.js makes the sample: its `counts`, with weights their `squares`, and what Python's own
 * intervals say of it, which is `known(key)` for this very policy and otherwise `z(key)`.
 */
export function intervalOf(formula, sample) {
  if (!formula.interval) return undefined;
  const known = sample.known(formula.key);
  if (known) return { ends: known.map(Number), isExact: true };
  if (!(sample.hasIntervals && formula.steps)) return undefined;
  const { method, exact, range } = formula.interval;
  const isPlain = Boolean(method) && sample.isIndependent;
  const z = (isPlain && exact ? Z : sample.z(formula.key)) || (isPlain ? Z : NaN);
  if (Number.isNaN(z)) return undefined;
  const [{ low, high }, value] = [estimate(formula, sample, z), formula.value(sample.counts)];
  const ends = [Math.min(low, value), Math.max(high, value)];
  return { ends: ends.map((end) => clamp(end, ...range.map(Number))), isExact: isPlain && exact };
}

export function intervalText(formula, sample) {
  const { ends, isExact } = intervalOf(formula, sample) ?? {};
  if (!ends || ends.some(Number.isNaN)) return "";
  return `${isExact ? "" : "≈ "}${ends.map((end) => formula.format(end)).join(" to ")}`;
}
