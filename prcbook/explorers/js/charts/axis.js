// The score axis, and moving a handle along its stops by pointer and keyboard.

import { clamp, html, setAttributes } from "../dom.js";
import { score } from "../wording.js";

const logit = (value) => Math.log(value / (1 - value));

export class Axis {
  constructor(described, tally) {
    Object.assign(this, described, { tally });
    this.warp = this.kind === "logit" ? logit : (value) => value;
    [this.start, this.end] = this.range.map(this.warp);
    this.places = tally.stops.map((stop) => this.place(stop));
  }

  /** From 0 at the left end to 1 at the right. */
  place(value) {
    return (this.warp(clamp(value, ...this.range)) - this.start) / (this.end - this.start);
  }

  /** As many ticks as fit, each with its place and its text. */
  ticksFor(width) {
    const texts = this.ticks.map((tick) => String(this.tally.asGiven(tick)));
    const room = 14 + 7 * Math.max(...texts.map((text) => text.length));
    const last = texts.length - 1;
    const every = [1, 2, 5, last].find((step) => (step * width) / last >= room) ?? last;
    return this.ticks
      .map((tick, i) => ({ place: this.place(tick), text: texts[i] }))
      .filter((_, i) => i % every === 0);
  }

  /** The stop nearest to a place, or a round one that is within `slack` of being so. */
  nearest(place, slack = 0, [low, high] = [-Infinity, Infinity]) {
    const { stops, round } = this.tally;
    let [best, least] = [null, Infinity];
    for (let i = 0; i < stops.length; i++) {
      if (stops[i] < low || stops[i] > high) continue;
      const distance = Math.abs(this.places[i] - place) - (round[i] ? slack : 0);
      if (distance < least) [best, least] = [stops[i], distance];
    }
    return best;
  }

  /** Where a key takes a handle: undefined for other keys, and null if it can go no further. */
  stepped(cut, event, [low, high] = [-Infinity, Infinity]) {
    const [direction, stride] = STRIDES[event.key] ?? [];
    if (!direction || event.ctrlKey || event.metaKey || event.altKey) return undefined;
    const { stops, round, items } = this.tally;
    const ahead = stops
      .map((stop, i) => ({ stop, i }))
      .filter(({ stop }) => (stop - cut) * direction > 0 && stop >= low && stop <= high);
    if (direction > 0) ahead.reverse();
    const marked = this.place(cut) / stride;
    const next = direction > 0 ? Math.floor(marked + 1e-6) + 1 : Math.ceil(marked - 1e-6) - 1;
    const isFarEnough = ({ stop, i }) => {
      if (event.shiftKey) return true;
      if (items && stride === ARROW) return items.some(([own]) => own === stop);
      return stride < Infinity && round[i] && (this.places[i] - next * stride) * direction >= -1e-9;
    };
    return (ahead.find(isFarEnough) ?? ahead.at(-1))?.stop ?? null;
  }
}

const ARROW = 0.01;
const STRIDES = {
  ArrowRight: [1, ARROW],
  ArrowUp: [1, ARROW],
  ArrowLeft: [-1, ARROW],
  ArrowDown: [-1, ARROW],
  PageUp: [1, 0.1],
  PageDown: [-1, 0.1],
  End: [1, Infinity],
  Home: [-1, Infinity],
};

/** A slider's thumb. `step(event)` handles a key, and says whether it was one of the slider's. */
export function thumb(selector, step) {
  const el = html(selector, { role: "slider", tabindex: 0, "aria-orientation": "horizontal" });
  el.addEventListener("keydown", (event) => step(event) && event.preventDefault());
  return {
    el,
    describe(name, cut, axis, text = score(axis.tally.asGiven(cut))) {
      const [low, high] = axis.range.map((end) => axis.tally.asGiven(end)).sort((a, b) => a - b);
      setAttributes(el, {
        "aria-label": name,
        "aria-valuemin": low,
        "aria-valuemax": high,
        "aria-valuenow": clamp(axis.tally.asGiven(cut), low, high),
        "aria-valuetext": text,
      });
    },
  };
}
