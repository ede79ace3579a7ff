// Holding compared models at one level of a figure.

import { GoalError } from "../targets/goals.js";

const TOLERANCE = 1e-12;

function nearest(values, level) {
  let [best, least] = [-1, Infinity];
  values.forEach((value, i) => {
    if (Math.abs(value - level) < least) [best, least] = [i, Math.abs(value - level)];
  });
  return best;
}

/**
 * The stop at which a figure has a level, given its value at each stop; -1 if it has no value.
 * As a chooser would, precision takes the lowest cut that reaches the level, and recall the highest.
 */
export function matchingStop(key, values, level) {
  const reaches = (value) => value >= level - TOLERANCE;
  if (key === "precision" && values.some(reaches)) return values.findLastIndex(reaches);
  if (key === "recall" && values.some(reaches)) return values.findIndex(reaches);
  return nearest(values, level);
}

/** Whether a figure is within a point of a level or, of a small level, within a twentieth. */
export const isAbout = (value, level) => Math.abs(value - level) <= Math.min(0.01, level / 20);

/** "90%", "90" and "0.9" are the same share. */
export function readLevel(text) {
  const found = /^(\d+[.,]?\d*|[.,]\d+) *(%?)$/.exec(text.trim());
  const number = Number(found?.[1].replace(",", "."));
  const level = found?.[2] || number > 1 ? Number((number / 100).toPrecision(15)) : number;
  if (!(level <= 1)) throw new GoalError(`“${text}” is not a share. Try 90%.`);
  return level;
}
