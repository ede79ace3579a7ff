// What the views share: the data from Python, and the state that is kept in the widget's model.

import { Columns } from "./columns.js";
import { formulasFrom } from "./formulas.js";
import { Tally } from "./tally.js";
import { decoded, encoded } from "./rule.js";

const SETTLES_AFTER = 200;
const BEAT = 250;

export async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(text).json();
}

export class Session {
  /** False for most moves of a drag, which leave out what is slow: messages and large tables. */
  isOnBeat = true;
  #lastBeat = -Infinity;
  #settling = 0;
  #tallies = new Map();
  #waiting = new Map();

  constructor(model, data, signal) {
    Object.assign(this, { model, data, signal });
    this.names = data.labels.map((label) => label.name);
    this.hasKernel = !model.get("_offline");
    this.ofOneClass = formulasFrom(data.formulas.one);
    this.ofAllClasses = formulasFrom(data.formulas.all);
    if (data.top) {
      this.top = new Tally(data.top);
      this.columns = new Columns(data.columns, data.top.stops);
    }
    this.listen("msg:custom", (reply) => {
      this.#waiting.get(reply.id)?.(reply);
      this.#waiting.delete(reply.id);
    });
  }

  listen(event, listener) {
    this.model.on(event, listener);
    this.signal.addEventListener("abort", () => this.model.off(event, listener));
  }

  tally(k) {
    if (!this.#tallies.has(k)) this.#tallies.set(k, new Tally(this.data.ladders[k]));
    return this.#tallies.get(k);
  }

  /** The policy that Python last set, with the counts at those of its cuts that are no stops. */
  get anchor() {
    const anchor = this.model.get("_anchor");
    if (anchor !== this.pinned) {
      for (const pin of anchor.pins) (this.columns ?? this.tally(pin.ladder)).pin(pin);
      this.pinned = anchor;
    }
    return anchor;
  }

  get rule() {
    return decoded(this.anchor && this.model.get("_rule"));
  }

  get view() {
    return this.model.get("_view");
  }

  get moving() {
    return this.model.get("_moving");
  }

  /** With a `goal`, the kernel repeats the search over every score, and may refine the rule. */
  setRule(rule, { moving = false, goal = null } = {}) {
    this.#set("_rule", goal ? { ...encoded(rule), goal } : encoded(rule), moving);
  }

  setView(changes, { moving = false } = {}) {
    this.#set("_view", { ...this.view, ...changes }, moving);
  }

  // Python follows a drag a few times a second, since each message makes JupyterLab redraw its
  // status. It redraws its picture and lists rows only once things settle.
  #set(name, value, moving) {
    const { model } = this;
    clearTimeout(this.#settling);
    if (moving) {
      model.set("_moving", true);
      this.#settling = setTimeout(() => this.#set(name, model.get(name), false), SETTLES_AFTER);
    }
    this.isOnBeat = !moving || performance.now() - this.#lastBeat >= BEAT;
    model.set(name, value);
    model.set("_moving", moving);
    if (!this.isOnBeat) return;
    this.#lastBeat = moving ? performance.now() : -Infinity;
    model.save_changes();
  }

  /** Ask the kernel for rows. */
  ask(question) {
    const id = Math.random();
    this.model.send({ ...question, id });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }
}
