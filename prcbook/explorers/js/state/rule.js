// A policy as the page holds it: {kind, upper, lower, closed}. rules.py has the other side.
//
// An end is a number, or a list with a number or null for each class.

const mapEnd = (end, change) => (Array.isArray(end) ? end.map(change) : change(end));

function withEnds(rule, change) {
  const changed = { kind: rule.kind };
  if ("upper" in rule) changed.upper = mapEnd(rule.upper, change);
  if (rule.kind !== "band") return changed;
  return { ...changed, lower: mapEnd(rule.lower, change), closed: rule.closed };
}

export const decoded = (rule) => withEnds(rule, (cut) => (cut === null ? null : Number(cut)));
export const encoded = (rule) =>
  withEnds(rule, (cut) => (cut === null || Number.isFinite(cut) ? cut : String(cut)));
export const sameRule = (a, b) => JSON.stringify(encoded(a)) === JSON.stringify(encoded(b));

const NO_ANSWER = { kind: "band", upper: Infinity, lower: -Infinity, closed: false };
const own = (end, k) => (Array.isArray(end) ? end[k] : end);

/** The threshold or band of one label, with numbers at its ends. */
export function ruleOfLabel(rule, k) {
  const upper = own(rule.upper, k);
  if (rule.kind === "band") {
    return { ...rule, upper: upper ?? Infinity, lower: own(rule.lower, k) ?? -Infinity };
  }
  return upper === null || rule.kind === "abstain" ? NO_ANSWER : { kind: rule.kind, upper };
}

/** One rule for many labels. It is a band if any of theirs is. */
export function joinedRule(rules) {
  const upper = rules.map((rule) => rule.upper);
  const bands = rules.filter((rule) => rule.kind === "band" && rule !== NO_ANSWER);
  if (!bands.length)
    return {
      kind: "threshold",
      upper: upper.map((cut, k) => (rules[k] === NO_ANSWER ? null : cut)),
    };
  const lower = rules.map((rule) => rule.lower ?? rule.upper);
  return { kind: "band", upper, lower, closed: bands.some((rule) => rule.closed) };
}

/** The minimum score of each class; Infinity for one that is never answered. */
export function minimums(rule, size) {
  return Array.from({ length: size }, (_, k) => own(rule.upper, k) ?? Infinity);
}

/** A policy file with the costs that were entered, which take format 2. */
export function withCosts(text, costs, isByOutcome) {
  if (!costs) return text;
  const prices = JSON.stringify(Object.fromEntries(pricesOf(costs, isByOutcome)));
  const inputs = /^ {2}"inputs":/m.test(text) ? "" : ',\n  "inputs": null';
  return text
    .replace('"format": 1,', '"format": 2,')
    .replace(/\n}\n$/, `${inputs},\n  "costs": ${prices}\n}\n`);
}

/** The keywords of `pb.Costs`. Unless `isByOutcome`, any wrong answer has the price `fp`. */
export function pricesOf(costs, isByOutcome) {
  const priced = isByOutcome || costs.matrix ? costs : { ...costs, fn: costs.fp, tn: costs.tp };
  return Object.entries(priced).filter(([, price]) => price);
}

function pythonNumber(cut) {
  if (cut === null) return "None";
  if (!Number.isFinite(cut)) return cut > 0 ? 'float("inf")' : 'float("-inf")';
  return /^-?\d+$/.test(String(cut)) ? `${cut}.0` : String(cut);
}

/** Where lower is positive, the page cuts negated scores, and a policy has the user's own. */
function asGiven(rule, carried) {
  if (!carried.json.lower_is_positive) return rule;
  const { lower, upper } = withEnds(rule, (cut) => 0 - cut);
  return rule.kind === "band" ? { ...rule, lower: upper, upper: lower } : { ...rule, upper };
}

/** The line of Python that makes a rule. `carried` names the classes, as payload.py spells them. */
export function toPython(held, labels, carried) {
  const rule = asGiven(held, carried);
  const spelled = (end) =>
    Array.isArray(end)
      ? `{${end.map((cut, k) => `${labels[k].python}: ${pythonNumber(cut)}`).join(", ")}}`
      : pythonNumber(end);
  const call = (name, ...given) =>
    `pb.${name}(${[...given, carried.python].filter(Boolean).join(", ")})`;
  if (rule.kind === "abstain") return call("Abstain");
  if (rule.kind === "threshold") return call("Threshold", spelled(rule.upper));
  if (rule.kind === "min_score") return call("MinScore", spelled(rule.upper));
  const ends = [`lower=${spelled(rule.lower)}`, `upper=${spelled(rule.upper)}`];
  return call("Band", ...ends, rule.closed && "include_lower=True");
}

/** A file for `pb.load_policy`. It is joined as text, since a label may not fit a JS number. */
export function toJson(held, labels, carried) {
  const rule = asGiven(held, carried);
  const number = (cut) =>
    cut === null || Number.isFinite(cut) ? String(cut) : cut > 0 ? '"inf"' : '"-inf"';
  const entry = (cut, k) => `    {"label": ${labels[k].json}, "score": ${number(cut)}}`;
  const spelled = (end) =>
    Array.isArray(end) ? `[\n${end.map(entry).join(",\n")}\n  ]` : number(end);
  const fields = { kind: `"${rule.kind}"` };
  if (rule.kind === "band") {
    fields.lower = spelled(rule.lower);
    fields.upper = spelled(rule.upper);
    fields.include_lower = String(rule.closed);
  } else if (rule.kind !== "abstain") {
    fields[rule.kind] = spelled(rule.upper);
  }
  const { format, ...classes } = carried.json;
  const lines = Object.entries({ format, ...fields, ...classes });
  return `{\n${lines.map(([name, text]) => `  "${name}": ${text}`).join(",\n")}\n}\n`;
}
