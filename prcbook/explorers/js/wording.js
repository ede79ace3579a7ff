// Numbers as _utils/formatting.py words them. A test compares the two.

export const UNDEFINED = "undefined";
export const UNCLASSIFIED = "unable to classify";

/** Python's `.Nf`, which rounds an exact tie to the even digit. */
function fixed(value, digits) {
  if (Math.abs(value) >= 1e21) return `${BigInt(value)}${(0).toFixed(digits).slice(1)}`;
  if (Math.abs(value * 2 ** (digits + 1)) % 2 === 1) {
    const shortened = value.toFixed(digits + 1).replace(/\.?5$/, "");
    if (shortened.at(-1) % 2 === 0) return shortened;
  }
  return value.toFixed(digits);
}

/** Python's `.Ng`. */
function general(value, digits) {
  const [lead, power] = value.toExponential(digits - 1).split("e");
  const trimmed = (text) => (text.includes(".") ? text.replace(/\.?0+$/, "") : text);
  if (power >= -4 && power < digits) return trimmed(fixed(value, digits - 1 - power));
  return `${trimmed(lead)}e${power[0]}${power.slice(1).padStart(2, "0")}`;
}

const rounded = (value, digits) => Number(fixed(value, digits));
const grouped = (text) => text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
const endless = (value) => (value > 0 ? "inf" : "-inf");

export function percent(share) {
  if (Number.isNaN(share)) return UNDEFINED;
  const value = 100 * share;
  if (!Number.isFinite(value)) return `${endless(value)}%`;
  if (Math.abs(value - Math.round(value)) < 1e-9) return `${fixed(Math.round(value), 0)}%`;
  let digits = 1;
  while (digits < 9 && [0, 100].includes(rounded(value, digits))) digits += 1;
  return `${fixed(value, digits)}%`;
}

export function amount(value) {
  if (Number.isNaN(value)) return UNDEFINED;
  if (!Number.isFinite(value)) return endless(value);
  if (Math.abs(value - Math.round(value)) <= 1e-12 * Math.abs(value))
    return grouped(fixed(value, 0));
  return Math.abs(value) >= 100 ? grouped(fixed(value, 1)) : general(value, 3);
}

export function decimal(value) {
  if (Number.isNaN(value)) return UNDEFINED;
  if (!Number.isFinite(value)) return score(value);
  return Math.abs(value) >= 1000 ? amount(value) : fixed(rounded(value, 3), 3);
}

export const fraction = (part, whole) => `${amount(part)}/${amount(whole)}`;

export function score(value) {
  if (Number.isNaN(value)) return UNDEFINED;
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  if (value === rounded(value, 2)) return grouped(fixed(value, 2));
  const gap = Math.abs(1 - value);
  const digits = gap < 0.01 ? Math.min(17, 2 - Math.floor(Math.log10(gap))) : 4;
  const text = Math.abs(value) < 100 ? general(value, digits) : grouped(fixed(value, 2));
  return Number(text.replaceAll(",", "")) === rounded(value, 2) ? fixed(value, 2) : text;
}

/** A total cost, as choosing/costs.py words it. */
export function money(total) {
  const value = rounded(total, 9);
  return Number.isInteger(value) || Math.abs(value) < 1 ? amount(value) : grouped(fixed(value, 2));
}

export function counted(number, noun, plural = `${noun}s`) {
  return `${amount(number)} ${number === 1 ? noun : plural}`;
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u202a-\u202e\u2066-\u2069]/;

/** A class name inside a sentence, isolated if it could reorder the words around it. */
export function named(label) {
  return RIGHT_TO_LEFT.test(label) ? `“\u2068${label}\u2069”` : `“${label}”`;
}

/** Names of about `most` characters that still differ, for where a whole name has no room. */
export function shortNames(names, most) {
  const spelled = names.map((name) => [...name]);
  const sharedStart = (a, b) => {
    const place = a.findIndex((letter, i) => letter !== b[i]);
    return place < 0 ? a.length : place;
  };
  const short = spelled.map((letters, k) => {
    if (letters.length <= most) return names[k];
    const shared = Math.max(
      ...spelled.map((other, j) => (j === k ? 0 : sharedStart(letters, other))),
    );
    if (shared < most - 4) return `${letters.slice(0, most - 1).join("")}…`;
    const word = letters.slice(0, shared).findLastIndex((letter) => !/[\p{L}\d]/u.test(letter)) + 1;
    const start = Math.min(Math.max(word, shared - most + 6), letters.length - most + 1);
    const end = start + most - 1;
    return `…${letters.slice(start, end).join("")}${end < letters.length ? "…" : ""}`;
  });
  const isShared = (name) => short.indexOf(name) !== short.lastIndexOf(name);
  return short.map((name, k) => (isShared(name) ? `${k + 1}. ${name}` : name));
}

/** The ways in which `Query.format` shows a metric. */
export const STYLES = {
  percent,
  decimal,
  custom: (value) => (Number.isInteger(value) ? amount(value) : decimal(value)),
};
