// Several models on shared curves, each with its own handle. The rule has a cut for each model.

import { Axis, thumb } from "../charts/axis.js";
import { chart, shareAxis } from "../charts/chart.js";
import { atStop } from "../counts/formulas.js";
import { button, html, onDrag, scrolling, setText, show, switcher } from "../dom.js";
import { figureCell } from "../panels/slices.js";
import { copyButton, download, undoButtons } from "../panels/toolbar.js";
import { cutField, readCut, snapped, typingStatus } from "../panels/typing.js";
import { decoded, encoded, toJson, toPython } from "../state/rule.js";
import { named, percent, score } from "../wording.js";
import { disagreements } from "./disagreements.js";
import { isAbout, matchingStop, readLevel } from "./holding.js";

const listed = (names, type) => new Intl.ListFormat("en", { type }).format(names.map(named));

function slider(name, axis, move) {
  let [cut, grip] = [null, 0];
  const handle = thumb("div.knob", (event) => {
    const next = axis.stepped(cut, event);
    if (typeof next === "number") move(next);
    return next !== undefined;
  });
  const el = html("div.track", {}, handle.el);
  onDrag(el, (x, _, first) => {
    const width = el.clientWidth;
    if (first) {
      handle.el.focus({ preventScroll: true });
      // Taking hold of the handle must not move it.
      const offset = x - axis.place(cut) * width;
      const isOn = Math.abs(offset) <= handle.el.offsetWidth / 2;
      grip = isOn ? offset : 0;
      if (isOn) return;
    }
    const next = axis.nearest((x - grip) / width, 1 / width);
    if (next !== cut) move(next);
  });
  return {
    el,
    update(next) {
      cut = next;
      handle.el.style.left = `${100 * axis.place(cut)}%`;
      handle.describe(name, cut, axis);
    },
  };
}

export function models(session) {
  const { names, data, signal, ofOneClass: formulas } = session;
  const kind = data.policyKind;
  const tallies = names.map((_, k) => session.tally(k));
  const axes = tallies.map((tally) => new Axis(tally.axes.at(-1), tally));
  const sampleOf = (k, upper) =>
    session.whole.ofClass(k, { kind: "threshold", upper }, null, false);
  const everyStop = (key) =>
    tallies.map((tally) => {
      const values = formulas[key].value(tally.everyThreshold().counts);
      return tally.stops.map((_, i) => atStop(values, i));
    });
  const traced = new Set([
    ...Object.keys(data.holds),
    ...data.curves.flatMap(({ x, y }) => [x, y]),
  ]);
  const atEveryStop = Object.fromEntries([...traced].map((key) => [key, everyStop(key)]));
  const inSentence = (key) =>
    formulas[key].title.replace(/^[A-Z](?=[a-z])/, (x) => x.toLowerCase());

  /** The cuts with every model but `leader` held at a level, and the view that says so. */
  function heldAt(cuts, hold, level, leader = null) {
    const held = (k) => tallies[k].stops[matchingStop(hold, atEveryStop[hold][k], level)];
    const upper = cuts.map((cut, k) => (k === leader ? cut : (held(k) ?? cut)));
    return { upper, view: { hold, level: Number.isNaN(level) ? null : level } };
  }
  /** The same, once one model has moved to a cut. */
  function ledBy(k, cut, hold = session.view.hold) {
    const upper = session.rule.upper.with(k, cut);
    if (!hold) return { upper, view: { hold, level: null } };
    return heldAt(upper, hold, formulas[hold].value(sampleOf(k, cut).counts), k);
  }
  const set = ({ upper, view }, options) => session.setRule({ kind, upper }, { view, ...options });
  let lastMoved = 0;
  function move(k, cut) {
    lastMoved = k;
    set(ledBy(k, cut), { moving: true });
  }
  function type(k, text) {
    const typed = readCut(text, axes[k]);
    const [next, isRefined] = [ledBy(k, typed.stop), session.hasKernel && typed.cut !== typed.stop];
    lastMoved = k;
    set(
      next,
      isRefined && { goal: { typed: encoded({ kind, upper: next.upper.with(k, typed.cut) }) } },
    );
    return snapped(typed, isRefined);
  }

  const ruleOf = (k) => ({ kind, upper: session.rule.upper[k] });
  const inPython = () => {
    const entry = (model, k) => `${model.python}: ${toPython(ruleOf(k), [], model.carried)}`;
    return `{${data.labels.map(entry).join(", ")}}`;
  };
  function save(k) {
    const { anchor } = session;
    const isAnchored = decoded(anchor.rule).upper[k] === session.rule.upper[k];
    const text = isAnchored ? anchor.each[k] : toJson(ruleOf(k), [], data.labels[k].carried);
    download(text, `policy ${names[k]}.json`);
  }

  const status = typingStatus(session);
  const keyOf = (k) => html(`b.key.series-${k}`, {}, html("bdi", {}, names[k]));
  const rows = names.map((name, k) => {
    const subject = `${data.cutTitle.toLowerCase()} of ${named(name)}`;
    const track = slider(`The ${subject}`, axes[k], (cut) => move(k, cut));
    const field = cutField(`Type the ${subject}`, (text) => status.attempt(() => type(k, text)));
    const saver = { onclick: () => save(k), "aria-label": `Download the policy of ${named(name)}` };
    const parts = [keyOf(k), track.el, field.el, button(".plain", saver, "Download")];
    const cells = data.shown.map((key) => figureCell(formulas[key]));
    const head = html("th", { scope: "row" }, keyOf(k));
    return {
      el: html(`div.model.series-${k}`, { "data-model": k }, parts),
      line: html("tr", {}, head, ...cells.map((cell) => cell.el)),
      track,
      field,
      cells,
    };
  });
  const titles = ["Model", ...data.shown.map((key) => formulas[key].title)];
  const table = html(
    "table.figures",
    {},
    html("thead", {}, html("tr", {}, ...titles.map((text) => html("th", { scope: "col" }, text)))),
    html("tbody", {}, ...rows.map((row) => row.line)),
  );

  const charts = data.curves.map(({ title, x, y }) => {
    const [xs, ys] = [atEveryStop[x], atEveryStop[y]];
    const least = kind === "min_score" ? Math.min(...ys.flat().filter(Number.isFinite)) : 0;
    const plan = {
      x: shareAxis(formulas[x].title),
      y: shareAxis(formulas[y].title, least),
      lines: names.map((_, k) => ({ xs: xs[k], ys: ys[k] })),
      isOverlay: true,
      isOpen: true,
      start: y === "precision" ? "level" : "origin",
      steps: y === "precision" && tallies.every((tally) => tally.complete) ? "before" : null,
      describe: (i, k) =>
        `${names[k]} at ${score(tallies[k].asGiven(tallies[k].stops[i]))}: ${percent(ys[k][i])}, ${percent(xs[k][i])}`,
    };
    const pick = (stop, _, k) => move(k, tallies[k].stops[stop]);
    return { x, y, plan, ...chart({ title, signal, pick, tallest: 260 }) };
  });

  const equal = (key) => [key, `Equal ${inSentence(key)}`];
  const choices = { free: "Free", ...Object.fromEntries(Object.keys(data.holds).map(equal)) };
  const holding = switcher("Hold the models at", choices, (choice) =>
    set(ledBy(lastMoved, session.rule.upper[lastMoved], choice === "free" ? null : choice)),
  );
  const level = cutField("Type the level to hold", (text) =>
    status.attempt(() => {
      set(heldAt(session.rule.upper, session.view.hold, readLevel(text)));
      return "";
    }),
  );
  const levelBox = html("label.line-of", {}, "at", level.el);

  /** Who is ahead at the level that is held, or who cannot be held there. */
  function verdict(value) {
    const { hold, level: wanted } = session.view;
    if (!hold) return "";
    if (wanted === null) return `There is no ${inSentence(hold)} to match until an item passes.`;
    const at = `${percent(wanted)} ${inSentence(hold)}`;
    const off = names.filter((_, k) => !isAbout(value(hold, k), wanted));
    if (off.length) return `${listed(off, "conjunction")} cannot be held at quite ${at}.`;
    const other = data.holds[hold];
    // The model that was moved may stand below its own best at this level.
    const values = names.map((_, k) => {
      const matched = atEveryStop[other][k][matchingStop(hold, atEveryStop[hold][k], wanted)];
      return Math.max(value(other, k), matched);
    });
    const best = Math.max(...values);
    const ahead = names.filter((_, k) => values[k] === best);
    if (!ahead.length) return "";
    const verb = ahead.length > 1 ? "reach" : "reaches";
    return `At about ${at}, ${listed(ahead, "conjunction")} ${verb} the highest ${inSentence(other)}, ${percent(best)}.`;
  }

  const [code, said, undoing] = [html("code.python"), html("p.verdict"), undoButtons(session)];
  const differing = disagreements(session);
  function update() {
    const [{ hold, level: wanted }, { upper }] = [session.view, session.rule];
    const samples = upper.map((cut, k) => sampleOf(k, cut));
    const value = (key, k) => formulas[key].value(samples[k].counts);
    holding.update(hold ?? "free");
    show(levelBox, Boolean(hold));
    level.update(wanted === null ? "" : percent(wanted));
    setText(code, inPython());
    setText(said, verdict(value));
    for (const part of [status, differing, ...undoing]) part?.update();
    rows.forEach(({ track, field, cells }, k) => {
      track.update(upper[k]);
      field.update(score(tallies[k].asGiven(upper[k])));
      for (const cell of cells) cell.update(samples[k]);
    });
    for (const { x, y, plan, update: redraw } of charts) {
      const marks = names.map((_, k) => ({ x: value(x, k), ys: [value(y, k)], line: k }));
      redraw(plan, marks);
    }
  }

  const actions = html("div.actions", {}, copyButton(code), ...undoing.map((one) => one.el));
  const isStretched = axes.some((axis) => axis.kind === "logit");
  const subject = data.subject + (isStretched ? ", on a scale stretched near 0 and 1" : "");
  const caption = html("div.heading", {}, html("b", {}, data.cutTitle), subject);
  const el = html(
    "div.view.comparison",
    {},
    html("div.toolbar", {}, holding.el, levelBox, html("div.policy", {}, code, actions)),
    html("div.charts", {}, ...charts.map((one) => one.el)),
    html("div.models", {}, caption, ...rows.map((row) => row.el), status.el),
    scrolling("div.scrolls.listing", {}, table),
    said,
    differing?.el,
  );
  // models/widget.py has the same line.
  return { el, update, restoringLine: (_, name) => `${name}.policies = ${inPython()}` };
}
