// Reading a typed target, such as "precision at least 95% and recall at least 60%".

import { np } from "../counts/formulas.js";
import { score } from "../wording.js";

export class GoalError extends Error {}
export class OutOfReach extends GoalError {}

const BOUNDS = [
  [/^(?:of )?(?:at least|no less than|minimum|min|above|over|>=|≥|>)/, 1],
  [/^(?:of )?(?:at most|no more than|maximum|max|below|under|<=|≤|<)/, -1],
  [/^(?:of|is|at|=|:|)/, 0],
];
const BEST =
  /^(?:the )?(best|max(?:imi[sz]e|imum)?|highest|most|min(?:imi[sz]e|imum)?|lowest|least|fewest) (.+)$/;
const NUMBER = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?(%|percent|items?)?$/;
// A budget caps a number of items, or their share of all.
const budget = (key, title, names, of) => ({ key, title, names, of, isBetter: -1 });
const REVIEW = budget("review", "Review", ["review queue", "review"], (c) => c.unclassified);
const FLAGGED = budget("flagged", "Flagged", ["flagged", "flag", "alerts"], (c) =>
  np.add(c.tp[1], c.fp[1]),
);
const COST = {
  key: "cost",
  title: "Total cost",
  names: ["total cost", "costs", "cost"],
  isBetter: -1,
};
const CUT = {
  key: "cut",
  title: "Threshold",
  names: ["threshold", "minimum score", "min score"],
};
const AVERAGES = ["macro", "micro", "weighted"];
// An "at" joins two clauses in "max recall at precision 80%", but not in "precision at 80%".
const JOINT =
  / (?:and|with|at(?! least| most| [-\d.,]+ ?(?:%|percent)?(?:$|[,;] | and | with ))) |[,;] (?!macro|micro|weighted)(?:and )?/;
const NUMBER_FIRST =
  /^((?:at least|at most|no less than|no more than|above|over|below|under|[<>]=?|[≤≥])? ?[-+]?[\d.,]*\d(?:e[-+]?\d+)? ?(?:%|percent|items?)?)(?: (?:(?:of|to|for|in) )?(.+))?$/;

function examples(subjects) {
  const f1 = subjects.some(({ key }) => key === "f1") ? "F1" : "macro F1";
  return `Try “precision at least 95%”, “best ${f1}” or “lowest cost”.`;
}

const plain = (text) =>
  text
    .toLowerCase()
    .replace(/[_\s]+/g, " ")
    .replace(/(?<=[a-z])-(?=[a-z])/g, " ")
    .trim();

/** The longest name that begins the text, with its subject. */
function firstNamed(text, subjects) {
  return subjects
    .flatMap((subject) => subject.names.map((name) => [plain(name), subject]))
    .filter(([name]) => text.startsWith(name) && !/^[a-z]/.test(text.slice(name.length)))
    .sort((a, b) => b[0].length - a[0].length)[0];
}

function unknown(text, subjects) {
  const averaged = AVERAGES.map((average) => firstNamed(`${average} ${text}`, subjects)?.[0]);
  const choices = averaged.filter(Boolean).map((name) => `“${name.replace("f1", "F1")}”`);
  return new GoalError(
    choices.length
      ? `Which average over the classes? Say ${choices.join(" or ")}.`
      : `“${text}” names no metric that is known here. ${examples(subjects)}`,
  );
}

/** The subject that begins the text, and the rest of the text. */
function subjectOf(text, subjects) {
  const [name, subject] = firstNamed(text, subjects) ?? [];
  if (!subject) throw unknown(text, subjects);
  if (subject.steps === null) throw new GoalError(`Only Python can search for ${subject.title}.`);
  return [subject, text.slice(name.length).trim()];
}

function bound(subject, text) {
  const [pattern, stated] = BOUNDS.find(([one]) => one.test(text));
  const spelled = text
    .replace(pattern, "")
    .trim()
    .replace(/(\d),(?=\d{3}(?!\d))/g, "$1");
  const [, digits, unit] = NUMBER.exec(spelled.replace(/(\d),(\d{1,2})(?!\d)/, "$1.$2")) ?? [];
  if (!digits)
    throw new GoalError(`${subject.title} needs a number. Try “precision at least 95%”.`);
  const inPercent = unit === "%" || unit === "percent";
  const level = inPercent ? Number((digits / 100).toPrecision(15)) : Number(digits);
  if (subject.isRate && (level < 0 || level > 1)) {
    const fix = !inPercent && level > 1 && level <= 100 ? ` For ${digits}%, add the % sign.` : "";
    throw new GoalError(`${subject.title} lies between 0 and 100%.${fix}`);
  }
  const isShare = inPercent || (!unit && level > 0 && level < 1);
  return { subject, sign: stated || subject.isBetter, level, isShare };
}

/** "90% precision" as "precision 90%". A number alone could be meant of anything. */
function subjectFirst(clause) {
  const [, level, subject] = NUMBER_FIRST.exec(clause) ?? [];
  if (!level) return clause.replace(/^cheapest$/, "cost");
  if (subject) return `${subject} ${level}`;
  throw new GoalError(
    `${level} of what? Try “precision at least 95%”, “recall at least 95%” or “threshold 0.35”.`,
  );
}

/** {bounds, aim, cut}: what must hold, what to make best, or a score to go to. */
export function readGoal(text, formulas) {
  const subjects = [...formulas, REVIEW, FLAGGED, COST, CUT];
  const goal = { bounds: [], aim: null, cut: null };
  const clauses = plain(text).split(JOINT).map(subjectFirst);
  for (const clause of clauses) {
    const [, word, rest] = (!/^min(imum)? score/.test(clause) && BEST.exec(clause)) || [];
    const [subject, remainder] = subjectOf(word ? subjectFirst(rest) : clause, subjects);
    if (subject === CUT) {
      if (clauses.length > 1) {
        throw new GoalError("A fixed cut leaves nothing to search for. Which of the two is meant?");
      }
      goal.cut = bound(subject, remainder).level;
    } else if (remainder) {
      goal.bounds.push(bound(subject, word ? `${word} ${remainder}` : remainder));
    } else if (goal.aim) {
      const titles = `${goal.aim.subject.title} or ${subject.title}`;
      throw new GoalError(`Only one can be made best: ${titles}? Give the other a number.`);
    } else if (!word || word === "best") goal.aim = { subject, sign: subject.isBetter };
    else goal.aim = { subject, sign: /^(max|highest|most)/.test(word) ? 1 : -1 };
  }
  return goal;
}

/** The stop for a typed cut, which must lie among the scores. */
export function stopFor(cut, axis) {
  const { stops, place } = axis.tally;
  const [linear] = axis.tally.axes;
  const [low, high] = [
    Math.min(linear.range[0], stops.at(-1)),
    Math.max(linear.range[1], stops[0]),
  ];
  if (cut < low || cut > high) {
    const [typed, ...ends] = [cut, low, high].map((value) => axis.tally.asGiven(value));
    const [least, most] = ends.sort((a, b) => a - b);
    const isPercent = typed > 1 && typed / 100 <= most;
    const meant = isPercent ? ` Is ${Number((typed / 100).toPrecision(15))} meant?` : "";
    throw new OutOfReach(`The scores lie between ${score(least)} and ${score(most)}.${meant}`);
  }
  return place.has(cut) ? cut : axis.nearest(axis.place(cut));
}

/** The same goal as keywords of Python's choosers, or null if they have none for it. */
export function asKeywords({ bounds, aim }, allowed) {
  const keywords = {};
  for (const { subject, sign, level, isShare } of bounds) {
    const name = subject.keyword ?? subject.key;
    if (!allowed.includes(name) || sign !== subject.isBetter || name in keywords) return null;
    keywords[name] = subject.of ? { level, isShare } : level;
  }
  if (aim && aim.sign !== aim.subject.isBetter) return null;
  return aim ? { ...keywords, aim: aim.subject.key } : keywords;
}
