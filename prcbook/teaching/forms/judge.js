// Marking an answer in the browser, as matching.py and marking.py do in Python.

const SLACK = 1e-9;
const WRITTEN = /^(-?)[$€£]?(\d*\.?\d+)\s*(?:(%)|\/\s*(\d*\.?\d+))?$/;
const THOUSANDS = /(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d)/g;

function asNumber(value) {
  if (typeof value === "number") return value;
  // A comma that does not group thousands is a decimal point.
  const text = value.trim().replace(THOUSANDS, (digits) => digits.replaceAll(",", ""));
  const written = WRITTEN.exec(text.replaceAll(",", ".").replaceAll("−", "-"));
  if (!written) return null;
  const divisor = written[3] ? 100 : Number(written[4] ?? 1);
  return divisor ? Number(written[1] + written[2]) / divisor : Number.NaN;
}

function wording(text) {
  const spaced = text.replace(/[_−-]/g, " ").toLowerCase().trim().replace(/\s+/g, " ");
  return spaced.replace(/^["']+|["']+$/g, "").replace(/\.+$/, "");
}

function matches(given, test) {
  if (test.members) {
    const values = Array.isArray(given) ? given : given.split(",").filter((one) => one.trim());
    return (
      values.every((value) => test.members.some((member) => matches(value, member))) &&
      test.members.every((member) => values.some((value) => matches(value, member)))
    );
  }
  if (test.spellings) return test.spellings.includes(wording(given));
  const value = asNumber(given);
  if (value === null) return false;
  if ("above" in test) return test.above + SLACK < value && value <= test.number + SLACK;
  return Math.abs(value - test.number) <= test.within + SLACK;
}

const isUnreadable = ({ test }, given) => "number" in test && asNumber(given) === null;

function advice(words, field, given) {
  if (isUnreadable(field, given)) return words.number;
  const isShare = field.test.number > 0 && field.test.number <= 1 && !field.test.whole;
  return isShare && matches(asNumber(given) / 100, field.test) ? words.percent : null;
}

function joined(names) {
  return names.length < 2 ? names.join("") : `${names.slice(0, -1).join(", ")} and ${names.at(-1)}`;
}

/** `message` is the whole feedback, and `named` its part about mistakes that were foreseen. */
function remark({ fields, slips, words }, given, wrong) {
  const makes = (slip, places) => places.every((i) => matches(given[i], slip.values[i]));
  const whole = slips.find((slip) => makes(slip, [...given.keys()]));
  if (whole) return { message: whole.message, named: whole.message };
  const own = (i) => fields[i].mistakes.find(([test]) => matches(given[i], test))?.[1];
  const advised = (i) => advice(words, fields[i], given[i]);
  if (fields.length === 1) {
    const named = own(0) || advised(0) || "";
    return { message: named || words.wrong, named };
  }
  const listed = (places) => joined(places.map((i) => fields[i].name));
  const remarks = wrong.filter(own).map((i) => `${listed([i])}: ${own(i)}`);
  let left = wrong.filter((i) => !own(i));
  for (const slip of slips) {
    if (!slip.places.every((i) => left.includes(i)) || !makes(slip, slip.places)) continue;
    remarks.push(`${listed(slip.places)}: ${slip.message}`);
    left = left.filter((i) => !slip.places.includes(i));
  }
  remarks.push(...left.filter(advised).map((i) => `${listed([i])}: ${advised(i)}`));
  const named = remarks.join(" ");
  const rest = left.filter((i) => !advised(i));
  if (rest.length) remarks.push(`Look again at ${listed(rest)}.`);
  const tally = `${fields.length - wrong.length} of ${fields.length} right.`;
  return { message: `${tally} ${remarks.join(" ")}`, named };
}

/** `given` has a text, or a list of ticked choices, for each field. */
export function judge(spec, given) {
  const blank = spec.fields.filter((_, i) => !String(given[i]).trim()).map(({ name }) => name);
  if (blank.length) {
    const message = given.length > 1 ? `Still to answer: ${joined(blank)}.` : "Give an answer.";
    return { status: "not tried", message, wrong: [] };
  }
  const wrong = [...given.keys()].filter((i) => !matches(given[i], spec.fields[i].test));
  if (!wrong.length) return { status: "right", message: spec.solution, wrong };
  const isTypo = spec.fields.some((field, i) => isUnreadable(field, given[i]));
  return { status: "wrong", ...remark(spec, given, wrong), wrong, isTypo };
}
