// What each kind of task shows, and whose rule its one-against-the-rest view moves.

import { countsOfClass, np } from "../counts/formulas.js";
import { button, html } from "../dom.js";
import { models } from "../models/models.js";
import { cardOf, cards, costCard, fromKernel, queueCard } from "../panels/cards.js";
import { classTable, cutText } from "../panels/classes.js";
import { sliceTable } from "../panels/slices.js";
import { policyBar, trialBar } from "../panels/toolbar.js";
import { pricing, reached, totalCost } from "../panels/tools.js";
import { decoded, encoded, joinedRule, ruleOfLabel } from "../state/rule.js";
import { OutOfReach } from "../targets/goals.js";
import { named, score } from "../wording.js";
import { binaryView, seekOn, switched } from "./binary.js";
import { multiclassView } from "./multiclass.js";

const widgetCosts = (session) => ({
  costs: () => session.view.costs ?? null,
  setCosts: (costs) => session.setView({ costs }),
});

/** A view of one class with the bar of a policy in its toolbar. */
function withPolicy(session, label, state, { policy, heading, signal = session.signal }) {
  const view = binaryView(session, label, state, { heading, policy: policy.el, signal });
  return {
    el: view.el,
    update() {
      policy.update();
      view.update();
    },
  };
}

/** Show the view that `make(label, signal)` gives for the widget's label, anew when that changes. */
function byLabel(session, make) {
  const el = html("div");
  let [label, view, shown] = [undefined, null, null];
  session.signal.addEventListener("abort", () => shown?.abort());
  return {
    el,
    update() {
      if (session.view.label !== label) {
        const hadFocus = el.contains(document.activeElement);
        label = session.view.label;
        shown?.abort();
        shown = new AbortController();
        view = make(label, shown.signal);
        el.replaceChildren(view.el);
        if (hadFocus) el.querySelector("button").focus();
      }
      view.update();
    },
  };
}

function binary(session) {
  const state = {
    ...widgetCosts(session),
    refines: true,
    asPolicy: (rule) => rule,
    rule: () => ruleOfLabel(session.rule, 0),
    setRule: (rule, options) => session.setRule(rule, options),
    setKind: (kind) => session.setRule(switched(state.rule(), kind, session.tally(0))),
  };
  return withPolicy(session, 0, state, { policy: policyBar(session) });
}

function multiclass(session) {
  const open = (label) => session.setView({ label, side: null, cell: null });
  let whole = null;
  return byLabel(session, (label, signal) => {
    if (label === null) {
      whole ??= multiclassView(session, open);
      return whole;
    }
    const tally = session.tally(label);
    const opening = { kind: "threshold", upper: tally.opening };
    const state = {
      rule: () => decoded(session.view.side ?? opening),
      setRule: (rule, options) => session.setView({ side: encoded(rule) }, options),
      setKind: (kind) => state.setRule(switched(state.rule(), kind, tally)),
      costs: () => session.view.sideCosts ?? null,
      setCosts: (sideCosts) => session.setView({ sideCosts }),
    };
    const [policy, trial] = [policyBar(session), trialBar(session, tally.carried, state.rule)];
    const heading = html("b.subject", {}, `${named(session.names[label])} against the rest`);
    const view = withPolicy(session, label, state, { policy: trial, heading, signal });
    const back = button(".plain", { onclick: () => open(null) }, "← All classes");
    view.el.prepend(html("div.toolbar", {}, back, policy.el));
    return {
      el: view.el,
      update() {
        policy.update();
        view.update();
      },
    };
  });
}

function multilabel(session) {
  const { names, data, shown, ofOneClass, ofAllClasses } = session;
  /** Beside a label with a band, one with a threshold has an empty band. */
  function rules() {
    const { rule, view } = session;
    return names.map((_, k) => {
      const own = ruleOfLabel(rule, k);
      const isPlain = own.lower === own.upper && view.banded !== k;
      return isPlain ? { kind: "threshold", upper: own.upper } : own;
    });
  }

  const setRules = (wanted, options) => session.setRule(joinedRule(wanted), options);

  function seekAll(text) {
    const [{ costs }, { targets }] = [session.view, data];
    const context = { formulas: ofOneClass, prevalence: null, costs, targets };
    const [now, missed] = [rules(), []];
    let found = null;
    const wanted = now.map((rule, k) => {
      try {
        found = seekOn(session.tally(k), text, rule.kind, context);
        return found.rule;
      } catch (error) {
        if (!(error instanceof OutOfReach)) throw error;
        missed.push(named(names[k]));
        return rule;
      }
    });
    if (!found) throw new OutOfReach("Out of reach for every label.");
    const goal =
      session.hasKernel && found.keywords ? { ...found.keywords, everywhere: true } : null;
    setRules(wanted, { goal });
    const isExact = goal || names.every((_, k) => session.tally(k).complete);
    return `${reached(isExact)}${missed.length ? ` Out of reach, and left alone: ${missed.join(", ")}.` : ""}`;
  }

  const detail = byLabel(session, (label, signal) => {
    const state = {
      ...widgetCosts(session),
      refines: true,
      seekAll,
      asPolicy: (rule) => joinedRule(rules().with(label, rule)),
      rule: () => rules()[label],
      setRule(rule, options) {
        // A band stays one while its ends are dragged together.
        const view = { banded: rule.kind === "band" ? label : null };
        setRules(rules().with(label, rule), { ...options, view });
      },
      setKind: (kind) => state.setRule(switched(state.rule(), kind, session.tally(label))),
    };
    const heading = html("b.subject", {}, html("bdi", {}, names[label]));
    return withPolicy(session, label, state, { policy, heading, signal });
  });
  const policy = policyBar(session);
  const figures = cards();
  const slices = sliceTable(session, ofAllClasses, session.signal);
  const picker = classTable({
    session,
    noun: "Label",
    cutTitle: "Cut",
    formulas: ["precision", "recall", "f1"].map((key) => ofOneClass[key]),
    open: (label) => session.setView({ label, cell: null }),
  });

  function update() {
    const now = rules();
    const outcomes = now.map((rule, k) => shown.tally(k).outcome(shown.tally(k).ends(rule)));
    const sample = shown.ofLabels(now);
    const { counts } = sample;
    const abstains = now.some((rule) => rule.kind === "band");
    const { costs, label } = session.view;
    const card = (key) => cardOf(ofAllClasses[key], sample, fromKernel(session, "all", key));
    const spent = (outcome) => totalCost(outcome.table, pricing(costs, 2, true));
    figures.update([
      ...data.cards.multilabel.map(card),
      ...(abstains ? [card("coverage"), queueCard(np.sum(counts.unclassified), "decisions")] : []),
      ...(costs ? [costCard(np.sum(outcomes.map(spent)))] : []),
    ]);
    const cutTexts = (k) =>
      now[k].kind === "band"
        ? `${score(now[k].lower)} to ${score(now[k].upper)}`
        : cutText(now[k].upper);
    picker.update({
      cuts: now.map((rule) => rule.upper),
      cutTexts,
      countsOf: (k) => countsOfClass(counts, k),
      current: label,
    });
    slices?.update("multilabel", (own) => own.ofLabels(now));
    detail.update();
  }

  const overview = html(
    "div.overview",
    { role: "group", "aria-label": "All labels" },
    picker.el,
    figures.el,
  );
  return { el: html("div.view", {}, overview, slices?.el, detail.el), update };
}

export const TASKS = { binary, multiclass, multilabel, models };
