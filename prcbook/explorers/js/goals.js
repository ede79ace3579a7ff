// Reading a typed target, such as "precision at least 95% and recall at least 60%".

import { np } from "./formulas.js";

export class GoalError extends Error {}
export class OutOfReach extends GoalError {}

const BOUNDS = [
  [/^(?:of )?(?:at least|no less than|minimum|min|above|over|>=|≥|>)/, 1],
  [/^(?:of )?(?:at most|no more than|maximum|max|below|under|<=|≤|<)/, -1],
  [/^(?:of|is|=|:|)/, 0],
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
  names: ["threshold", "minimum score", "min score", ""],
};
const EXAMPLES = "Try “precision at least 95%”, “best F1” or “lowest cost”.";

const plain = (text) =>
  text
    .toLowerCase()
    .replace(/[_\s]+/g, " ")
    .replace(/(?<=[a-z])-(?=[a-z])/g, " ")
    .trim();

/** The subject whose longest name begins the text, and the rest of the text. */
function subjectOf(text, subjects) {
  const named = subjects.flatMap((subject) => subject.names.map((name) => [plain(name), subject]));
  const [name, subject] =
    named
      .filter(([name]) => text.startsWith(name) && !/^[a-z]/.test(text.slice(name.length)))
      .sort((a, b) => b[0].length - a[0].length)[0] ?? [];
  if (!subject) throw new GoalError(`“${text}” names no metric that is known here. ${EXAMPLES}`);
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
  if (!digits) throw new GoalError(`${subject.title} needs a number. ${EXAMPLES}`);
  const inPercent = unit === "%" || unit === "percent";
  const level = inPercent ? Number((digits / 100).toPrecision(15)) : Number(digits);
  if (subject.isRate && (level < 0 || level > 1)) {
    const fix = !inPercent && level > 1 && level <= 100 ? ` For ${digits}%, add the % sign.` : "";
    throw new GoalError(`${subject.title} lies between 0 and 100%.${fix}`);
  }
  const isShare = inPercent || (!unit && level > 0 && level < 1);
  return { subject, sign: stated || subject.isBetter, level, isShare };
}

/** {bounds, aim, cut}: what must hold, what to make best, or a score to go to. */
export function readGoal(text, formulas) {
  const subjects = [...formulas, REVIEW, FLAGGED, COST, CUT];
  const goal = { bounds: [], aim: null, cut: null };
  const clauses = plain(text).split(
    / (?:and|with|at(?! least| most)) |[,;] (?!macro|micro|weighted)(?:and )?/,
  );
  for (const clause of clauses) {
    const [, word, rest] = (!/^min(imum)? score/.test(clause) && BEST.exec(clause)) || [];
    const [subject, remainder] = subjectOf(
      word ? rest : clause.replace(/^cheapest$/, "cost"),
      subjects,
    );
    if (subject === CUT) goal.cut = bound(subject, remainder).level;
    else if (remainder) goal.bounds.push(bound(subject, word ? `${word} ${remainder}` : remainder));
    else if (!word || word === "best") goal.aim = { subject, sign: subject.isBetter };
    else goal.aim = { subject, sign: /^(max|highest|most)/.test(word) ? 1 : -1 };
  }
  return goal;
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
