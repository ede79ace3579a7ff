// The cuts at which the target is guaranteed, as guarantees.py put them into the anchor.

import { button, html, setAttributes, setText, show } from "../dom.js";
import { decoded, ruleOfLabel, sameRule } from "../state/rule.js";

/**
 * The line under the axis of class `k`. For a target of one label among many, `own` has that
 * label's `rule()` and `setRule(rule)`.
 */
export function guaranteeLine(session, k, own = null) {
  const words = html("span");
  function isThere() {
    const { best, isOfOneLabel } = session.anchor.guarantee;
    if (isOfOneLabel) return sameRule(own.rule(), ruleOfLabel(decoded(best.rule), k));
    return sameRule(session.rule, decoded(best.rule)) && session.anchor.json === best.json;
  }
  function go() {
    const { guarantee } = session.anchor;
    const rule = decoded(guarantee.best.rule);
    if (guarantee.isOfOneLabel) own.setRule(ruleOfLabel(rule, k));
    else session.setRule(rule, { anchor: { ...guarantee.best, guarantee }, view: { kept: null } });
  }
  const best = button(".plain", { onclick: go });
  const el = html("p.guarantee", { hidden: "" }, words, best);
  return {
    el,
    /** Gives the ranges to shade in each lane, if the guarantee is about this `kind` of rule. */
    update(kind) {
      const { guarantee } = session.anchor;
      // It is about all items, at their own prevalence.
      const applies = session.slice === null && !session.view.prevalence;
      const fits = guarantee?.kind === kind || session.rule.kind === "abstain";
      const line = applies && fits && guarantee?.lines[k];
      show(el, line);
      if (!line) return null;
      setText(words, line.text);
      setAttributes(el, { "data-shaded": line.ranges[0].length > 0 && "" });
      const canGo = line.isReached && guarantee.best;
      show(best, canGo);
      const isForAll = session.data.kind === "multilabel" && !guarantee.isOfOneLabel;
      setText(best, isForAll ? "Go to the best for every label" : "Go to the best");
      setAttributes(best, { "aria-disabled": Boolean(canGo) && isThere() && "true" });
      return line.ranges;
    },
  };
}
