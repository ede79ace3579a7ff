// What the views share: the data from Python, and the state that is kept in the widget's model.

import { formulasFrom } from "../counts/formulas.js";
import { Subset } from "../counts/subset.js";
import { History } from "./history.js";
import { decoded, encoded, sameRule } from "./rule.js";

const SETTLES_AFTER = 200;
const BEAT = 250;
const STORED = "application/vnd.prcbook.explorer+json";
// What a step of Undo restores. Any setting that is kept in `_view` is undone with the rest.
const UNDONE = ["_rule", "_view", "_anchor"];
// The parts of the view that change no figure.
const LOOKS = ["cell", "sort", "stretched", "slice"];

const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);
const withoutLooks = (view) => Object.entries(view).filter(([name]) => !LOOKS.includes(name));

export class Session {
  /** False for most moves of a drag, which leave out what is slow: messages and large tables. */
  isOnBeat = true;
  /** Rises with each change that can move a figure, except the kernel's refining of a target. */
  revision = 0;
  #history;
  #draft = {};
  #isWriting = false;
  #listeners = [];
  #pinned = new WeakSet();
  #lastBeat = -Infinity;
  #settling = 0;
  #waiting = new Map();

  /** `connection` is from notebook.js, and absent in an exported page. */
  constructor(model, data, signal, connection) {
    Object.assign(this, { model, data, signal, connection });
    this.names = data.labels.map((label) => label.name);
    this.ofOneClass = formulasFrom(data.formulas.one);
    this.ofAllClasses = formulasFrom(data.formulas.all);
    this.whole = new Subset(this, data, 0);
    this.slices = (data.slices ?? []).map((own, i) => new Subset(this, own, i + 1, this.whole));
    for (const pins of data.pinned ?? []) this.#pinSlices(pins);
    this.listen("msg:custom", (reply) => {
      this.#waiting.get(reply.id)?.(reply);
      this.#waiting.delete(reply.id);
    });
    this.#history = new History(this.#state);
    for (const name of [...UNDONE, "_home", "_moving", "_computed", "_stored"]) {
      this.listen(`change:${name}`, () => this.#isWriting || this.#heard());
    }
    connection?.addEventListener("change", () => this.#announce(), { signal });
    signal.addEventListener("abort", () => clearTimeout(this.#settling));
  }

  onChange(listener) {
    this.#listeners.push(listener);
  }

  #announce() {
    for (const listener of this.#listeners) listener();
  }

  get isLost() {
    return Boolean(this.connection?.isLost);
  }

  get hasKernel() {
    return Boolean(this.connection) && !this.isLost;
  }

  /** Whether the screen shows a change that Python has not yet put into the notebook. */
  get isAhead() {
    if (!this.hasKernel) return false;
    const { _rule, _view } = this.get("_stored").data[STORED].changed;
    return !(same(_rule, this.get("_rule")) && same(_view, this.view));
  }

  get(name) {
    return this.#draft[name] ?? this.model.get(name);
  }

  listen(event, listener) {
    this.model.on(event, listener);
    this.signal.addEventListener("abort", () => this.model.off(event, listener));
  }

  /** One class against the rest, among all items. */
  tally(k) {
    return this.whole.tally(k);
  }

  /** The number of the slice that is picked, or null. */
  get slice() {
    return this.view.slice ?? null;
  }

  /** The items whose figures are on show. */
  get shown() {
    return this.slices[this.slice] ?? this.whole;
  }

  /** What the kernel worked out, if its figures of "one" class or of "all" are still current. */
  computed(scope) {
    const computed = this.model.get("_computed");
    if (!computed.rule || !sameRule(decoded(computed.rule), this.rule)) return undefined;
    const place = ({ label, prevalence, side }) => [label, prevalence, side ?? null];
    return scope === "all" || same(place(computed.view), place(this.view)) ? computed : undefined;
  }

  /** The policy that Python last gave, with the counts at those of its cuts that are no stops. */
  get anchor() {
    const anchor = this.get("_anchor");
    if (!this.#pinned.has(anchor)) {
      for (const own of [anchor, anchor.guarantee?.best].filter(Boolean)) {
        this.whole.pin(own);
        this.#pinSlices(own.slices ?? []);
      }
      this.#pinned.add(anchor);
    }
    return anchor;
  }

  #pinSlices(pins) {
    for (const [i, own] of pins.entries()) this.slices[i].pin(own);
  }

  /** The anchor and the settings that the user's code set. The first release saved only one. */
  get home() {
    return this.get("_home") ?? { anchor: this.anchor, view: {} };
  }

  get rule() {
    return decoded(this.anchor && this.get("_rule"));
  }

  get view() {
    return this.get("_view");
  }

  get moving() {
    return this.get("_moving");
  }

  /**
   * With a `goal`, the kernel repeats the search over every score, and may refine the rule.
   * `view` has settings that change with it, and `anchor` is that of a rule from earlier.
   */
  setRule(rule, { moving = false, goal = null, view = {}, anchor = this.anchor } = {}) {
    const _rule = goal ? { ...encoded(rule), goal } : encoded(rule);
    const before = this.#history.current;
    this.#change({ _rule, _anchor: anchor, _view: { ...this.view, ...view } }, moving);
    // The kernel's answer amends the last step, so there must be one even if no stop has changed.
    if (goal && this.#history.current === before) this.#history.record(this.#state, true);
  }

  setView(changes, { moving = false } = {}) {
    this.#change({ _view: { ...this.view, ...changes } }, moving);
  }

  get isAtHome() {
    const { anchor, view } = this.home;
    const isKept = ([name, value]) => same(this.view[name] ?? null, value);
    return (
      sameRule(this.rule, decoded(anchor.rule)) &&
      anchor.json === this.anchor.json &&
      Object.entries(view).every(isKept)
    );
  }

  reset() {
    const { anchor, view } = this.home;
    this.setRule(decoded(anchor.rule), { anchor, view: { ...view, kept: null } });
  }

  /** The changes between two calls, as in one drag, are one step of Undo. */
  endGesture() {
    this.#history.endGesture();
  }

  /** `direction` is -1 to undo and 1 to redo. */
  canStep(direction) {
    return this.#history.canStep(direction);
  }

  step(direction) {
    this.revision += 1;
    this.#write(this.#history.step(direction), false);
  }

  get #state() {
    const state = Object.fromEntries(UNDONE.map((name) => [name, this.get(name)]));
    return { ...state, _rule: encoded(decoded(state._rule)) };
  }

  #record(isGesture) {
    const [before, now] = [this.#history.current, this.#state];
    if (UNDONE.every((name) => same(before[name], now[name]))) return;
    if (!isGesture && now._anchor.refined && !same(before._anchor, now._anchor)) {
      return this.#history.amend(now);
    }
    const figures = ({ _rule, _view }) => [_rule, withoutLooks(_view)];
    if (!same(figures(before), figures(now))) this.revision += 1;
    this.#history.record(now, isGesture);
  }

  #heard() {
    this.#record(false);
    this.#announce();
  }

  #change(changes, moving) {
    this.#write(changes, moving);
    this.#record(true);
  }

  // Python follows a drag a few times a second, since each message makes JupyterLab redraw its
  // status. In between, moves stay out of the model, where a late echo would overwrite them.
  #write(changes, moving) {
    clearTimeout(this.#settling);
    if (moving) this.#settling = setTimeout(() => this.#write({}, false), SETTLES_AFTER);
    for (const [name, value] of Object.entries({ ...changes, _moving: moving })) {
      if (!same(value, this.get(name))) this.#draft[name] = value;
    }
    this.isOnBeat = !moving || performance.now() - this.#lastBeat >= BEAT;
    if (this.isOnBeat) {
      this.#lastBeat = moving ? performance.now() : -Infinity;
      this.#isWriting = true;
      for (const [name, value] of Object.entries(this.#draft)) this.model.set(name, value);
      [this.#draft, this.#isWriting] = [{}, false];
      this.model.save_changes();
    }
    this.#announce();
  }

  /** Ask the kernel for rows. */
  ask(question) {
    const id = Math.random();
    this.model.send({ ...question, id });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }
}
