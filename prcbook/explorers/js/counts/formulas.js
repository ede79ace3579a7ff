// Replaying the steps that tracing.py recorded from Python's metrics. No metric is written here.
//
// A value is a number, a Float64Array with a number for each stop, or an Array with a value for
// each class. They broadcast as in NumPy.

import { fraction, STYLES } from "../wording.js";

function elementwise(operation) {
  return function apply(a, b = 0, c = 0) {
    const inputs = [a, b, c];
    const classes = inputs.find(Array.isArray);
    if (classes) return classes.map((_, k) => apply(ofClass(a, k), ofClass(b, k), ofClass(c, k)));
    const stops = inputs.find((input) => typeof input === "object");
    if (!stops) return Number(operation(a, b, c));
    const [manyA, manyB, manyC] = inputs.map((input) => typeof input === "object");
    const result = new Float64Array(stops.length);
    for (let i = 0; i < result.length; i++) {
      result[i] = operation(manyA ? a[i] : a, manyB ? b[i] : b, manyC ? c[i] : c);
    }
    return result;
  };
}

const ofClass = (value, k) => (Array.isArray(value) ? value[k] : value);
const overClasses = (join) => (value) =>
  Array.isArray(value) ? value.reduce((a, b) => join(a, b)) : value;

const ELEMENTWISE = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  power: (a, b) => a ** b,
  negative: (a) => -a,
  absolute: Math.abs,
  minimum: (a, b) => Math.min(a, b),
  maximum: (a, b) => Math.max(a, b),
  sqrt: Math.sqrt,
  log: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  log1p: Math.log1p,
  exp: Math.exp,
  isnan: Number.isNaN,
  isfinite: Number.isFinite,
  equal: (a, b) => a === b,
  not_equal: (a, b) => a !== b,
  less: (a, b) => a < b,
  less_equal: (a, b) => a <= b,
  greater: (a, b) => a > b,
  greater_equal: (a, b) => a >= b,
  logical_and: (a, b) => a !== 0 && b !== 0,
  logical_or: (a, b) => a !== 0 || b !== 0,
  logical_not: (a) => a === 0,
  where: (condition, yes, no) => (condition !== 0 ? yes : no),
};

export const np = Object.fromEntries(
  Object.entries(ELEMENTWISE).map(([name, operation]) => [name, elementwise(operation)]),
);
np.sum = overClasses(np.add);
np.max = overClasses(np.maximum);
np.class = ofClass;

/** One stop's number, from a value that may be the same at all of them. */
export const atStop = (value, i) => (typeof value === "object" ? value[i] : value);

/** The counts of one class, which a formula about the positive class takes as they are. */
export function countsOfClass(counts, k) {
  const own = {};
  for (const name in counts) own[name] = ofClass(counts[name], k);
  return own;
}

function replay(steps, counts) {
  const results = [];
  for (const [name, a, b, c] of steps) {
    if (name === "count") results.push(counts[a]);
    else if (name === "number") results.push(Number(a));
    else results.push(np[name](results[a], results[b], results[c]));
  }
  return results.at(-1);
}

/** A metric as formulas.py describes it. Without `steps`, only Python can compute it. */
export class Formula {
  constructor(key, described) {
    Object.assign(this, described, { key, format: STYLES[described.style] });
  }

  value(counts) {
    return replay(this.steps, counts);
  }

  /** How many undefined classes an average counts as 0. */
  undefinedMembers(counts) {
    return this.zeroed ? replay(this.zeroed, counts) : 0;
  }

  /** The numerator and the denominator of a share. */
  terms(counts) {
    return [replay(this.part, counts), replay(this.whole, counts)];
  }

  /** The counts behind a share, such as "3/4"; empty for any other figure. */
  fraction(counts) {
    return this.part ? fraction(...this.terms(counts)) : "";
  }
}

export function formulasFrom(described) {
  return Object.fromEntries(
    Object.entries(described).map(([key, one]) => [key, new Formula(key, one)]),
  );
}
