// The three questions under every view: a target, costs and a prevalence.

import { np } from "../counts/formulas.js";
import { button, clamp, html, setAttributes, setText, show } from "../dom.js";
import { GoalError } from "../targets/goals.js";
import { percent } from "../wording.js";

const tool = (name, title, status, ...children) =>
  html(
    `div.tool.${name}`,
    { role: "group", "aria-label": title },
    html("div.heading", {}, html("b", {}, title), status),
    ...children,
  );

/** `seek(text, everywhere)` moves the rule and returns what to say, or throws a GoalError. */
export function targetBox({ session, seek, everywhere }) {
  const input = html("input", { type: "text", "aria-label": "Target", spellcheck: "false" });
  const status = html("p.status", { role: "status" });
  const chips = html("div.chips");
  let [examples, saidAt] = ["", null];

  function go(all = false) {
    input.value = input.value.trim() || input.placeholder;
    try {
      const said = seek(input.value, all);
      setText(status, said);
      setAttributes(status, { "data-failed": null });
    } catch (error) {
      if (!(error instanceof GoalError)) throw error;
      setText(status, error.message);
      setAttributes(status, { "data-failed": "" });
    }
    saidAt = session.revision;
  }
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.shiftKey && go());
  // Clinics have their own titles for these two.
  const inOwnTerms = (text) =>
    text.replace(/precision|recall/g, (key) =>
      session.ofOneClass[key].title.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase()),
    );
  const chip = (text) => {
    const onclick = () => {
      input.value = text;
      go();
    };
    return button(".chip", { onclick }, text);
  };
  const buttons = [
    button(".primary", { onclick: () => go() }, "Go"),
    everywhere && button(".plain", { onclick: () => go(true) }, everywhere),
  ];
  return {
    el: tool("target", "Target", status, html("div.line-of", {}, input, buttons), chips),
    update(suggested) {
      // What was said is true only of the policy, costs and prevalence that it was said of.
      if (session.revision !== saidAt) setText(status, "");
      if (suggested.join() === examples) return;
      examples = suggested.join();
      const [first, ...others] = suggested.map(inOwnTerms);
      input.placeholder = first;
      chips.replaceChildren(...others.map(chip));
    },
  };
}

/** What to say of a goal that is met, given whether every cut was tried. */
export function reached(isExact) {
  return isExact
    ? "Found on this data; new data may do worse."
    : "The best of this page’s stops, on this data.";
}

const PRICES = {
  binary: {
    fp: "False positive",
    fn: "False negative",
    review: "Review",
    tp: "True positive",
    tn: "True negative",
  },
  many: { fp: "Wrong answer", review: "Review", tp: "Right answer" },
};

/**
 * A field for a number. `read(number)` gives the value to use, or undefined to refuse it. What was
 * typed on the way to a refused number is taken back, and the field then shows what is used.
 */
function numberField(attributes, read, change) {
  const el = html("input", { type: "number", step: "any", ...attributes });
  let [used, text, before, typed] = [null, "", null, undefined];
  function restate() {
    if (el.value !== text || el.validity.badInput) el.value = text;
    setAttributes(el, { "aria-invalid": null });
    before = used;
  }
  el.addEventListener("focus", restate);
  el.addEventListener("blur", restate);
  el.addEventListener("keydown", (event) => event.key === "Enter" && restate());
  el.addEventListener("input", () => {
    const value = el.value === "" && !el.validity.badInput ? null : read(el.valueAsNumber);
    setAttributes(el, { "aria-invalid": value === undefined && "true" });
    typed = value === undefined ? before : value;
    change(typed);
  });
  return {
    el,
    update(value, spelled) {
      const isTyping = el === document.activeElement && value === typed;
      [used, text] = [value, spelled];
      if (!isTyping) restate();
    },
  };
}

export function costBox(kind, change) {
  let costs = null;
  const fields = Object.entries(PRICES[kind]).map(([key, title]) => {
    const field = numberField(
      { placeholder: "0", "data-price": key },
      (price) => (Math.abs(price) < 1e100 ? price || null : undefined),
      (price) => {
        const next = { ...costs, [key]: price ?? 0 };
        change(Object.values(next).some(Boolean) ? next : null);
      },
    );
    return { key, field, el: html("label", {}, html("span", {}, title), field.el) };
  });
  const note = html("p.status", {}, "Answers: by your matrix.");
  return {
    el: tool(
      "costs",
      "Cost of each",
      note,
      html(
        "div.line-of",
        {},
        fields.map((field) => field.el),
      ),
    ),
    update(next, abstains) {
      costs = next;
      show(note, Boolean(costs?.matrix));
      for (const { key, field, el } of fields) {
        const isUsual = key === "review" ? abstains : key[0] === "f" && !costs?.matrix;
        const isTyped = field.el === document.activeElement;
        show(el, isUsual || isTyped || (key !== "review" && Boolean(costs?.[key])));
        field.update(costs?.[key] || null, String(costs?.[key] || ""));
      }
    },
  };
}

/** `price(given, truth)` from the costs that were entered. The last answer is a review. */
export function pricing(costs, size, isBinary) {
  if (!costs) throw new GoalError("Enter some costs first.");
  const { fp = 0, fn = 0, tp = 0, tn = 0, review = 0, matrix } = costs;
  return (given, truth) => {
    if (given === size) return review;
    if (matrix) return matrix[truth][given];
    if (isBinary && given === 0) return truth ? fn : tn;
    return given === truth ? tp : fp;
  };
}

/** Each cell of `table[given][truth]` times its price. */
export function totalCost(table, price) {
  let total = 0;
  table.forEach((column, given) => {
    column.forEach((count, truth) => {
      const each = price(given, truth);
      if (typeof count === "number" && typeof total === "number") total += count * each;
      else if (each) total = np.add(total, np.multiply(count, each));
    });
  });
  return total;
}

// Round shares that are evenly spread on a log scale of the odds.
const RARE = [0.001, 0.01].flatMap((power) => [1, 1.5, 2, 3, 4, 5, 6, 7, 8].map((n) => n * power));
const LOW = [...RARE, 0.1, 0.12, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45];
const SHARES = [
  ...LOW,
  0.5,
  ...LOW.slice(9)
    .map((share) => 1 - share)
    .reverse(),
].map((share) => Number(share.toFixed(4)));

export function prevalenceBox(actual, change) {
  const name = "Prevalence";
  const slider = html("input", {
    type: "range",
    min: 0,
    max: SHARES.length - 1,
    "aria-label": name,
  });
  const typed = numberField(
    { min: 0, max: 100, "aria-label": `${name} in percent` },
    (level) => (level > 0 && level < 100 ? Number((level / 100).toPrecision(15)) : undefined),
    (share) => change(share, false),
  );
  slider.addEventListener("input", () => change(SHARES[slider.value], true));
  const back = button(
    ".chip",
    { onclick: () => change(null, false) },
    `back to ${percent(actual)}`,
  );
  const status = html("p.status");
  return {
    el: tool(
      "prevalence",
      name,
      status,
      html("div.line-of", {}, slider, typed.el, "%"),
      html("p.refusal", { role: "alert" }, "Give a share between 0 and 100%."),
      html("div.chips", {}, back),
    ),
    update(chosen) {
      const share = chosen ?? actual;
      show(back, chosen !== null);
      setText(status, chosen === null ? "as in the data" : "counts are those to expect");
      slider.value = clamp(
        SHARES.findLastIndex((one) => one <= share),
        0,
        SHARES.length,
      );
      setAttributes(slider, { "aria-valuetext": percent(share) });
      const text = String(Number((100 * share).toPrecision(chosen === null ? 3 : 12)));
      typed.update(chosen, text);
    },
  };
}
