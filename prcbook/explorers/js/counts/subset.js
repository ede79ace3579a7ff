// The counts of all items or of one slice, and the samples that intervals.js takes from them.

import { minimums } from "../state/rule.js";
import { Columns } from "./columns.js";
import { countsOfClass, np } from "./formulas.js";
import { matchingZ } from "./intervals.js";
import { Tally } from "./tally.js";

// In a band, most figures depend on both ends. These depend on one.
const END_OF = { precision: ["upper"], recall_overall: ["upper"], npv: ["lower"] };

/** Python's intervals at some cuts. `sampleAt(cut)` has the counts there and the number `passed`. */
class Table {
  #zs = new Map();

  constructor({ cuts, ends }, sampleAt) {
    Object.assign(this, { cuts, ends, samples: cuts.map(sampleAt) });
  }

  at(key, cut) {
    return this.ends[key]?.[this.cuts.indexOf(cut)];
  }

  /** Between those of the nearest cuts, going by the number of items that pass. */
  z(key, passed) {
    if (!this.#zs.has(key)) {
      const points = (this.ends[key] ?? []).map((ends, i) => {
        const sample = this.samples[i];
        return [sample.passed, matchingZ(sample.formulas[key], sample, ends.map(Number))];
      });
      this.#zs.set(
        key,
        points.filter(([, z]) => !Number.isNaN(z)),
      );
    }
    const points = this.#zs.get(key);
    const next = points.findIndex(([own]) => own >= passed);
    if (next < 1) return points.at(next)?.[1] ?? NaN;
    const [[x0, z0], [x1, z1]] = [points[next - 1], points[next]];
    return z0 + ((z1 - z0) * (passed - x0)) / (x1 - x0);
  }
}

const byLabel = (outcomes) => {
  const each = outcomes.map((counts) => countsOfClass(counts, 1));
  return Object.fromEntries(
    Object.keys(each[0]).map((name) => [name, each.map((own) => own[name])]),
  );
};

export class Subset {
  #tallies = new Map();
  #tables = new Map();

  /** `place` is 0 for all items. A slice has the stops and the names of the `whole`. */
  constructor(session, data, place, whole = null) {
    Object.assign(this, { session, data, place, whole });
    if (!data.top) return;
    this.top = new Tally({ ...whole?.data.top, ...data.top });
    this.columns = new Columns(data.columns, this.top.stops);
    this.squaredColumns = data.squaredColumns && new Columns(data.squaredColumns, this.top.stops);
  }

  /** One class against the rest. With weights, its `squared` has the sums of their squares. */
  tally(k) {
    if (!this.#tallies.has(k)) {
      const own = { ...this.whole?.data.ladders[k], ...this.data.ladders[k] };
      const squared = own.squares && new Tally({ stops: own.stops, ...own.squares });
      this.#tallies.set(k, new Tally({ ...own, squared, whole: this.whole?.tally(k) }));
    }
    return this.#tallies.get(k);
  }

  /** Keep the counts at the cuts of an anchor. */
  pin({ pins, squared }) {
    for (const pin of pins) (this.columns ?? this.tally(pin.ladder)).pin(pin);
    for (const pin of squared?.pins ?? []) {
      (this.squaredColumns ?? this.tally(pin.ladder).squared).pin(pin);
    }
  }

  #sample(formulas, counts, squares) {
    const { ofOneClass, data } = this.session;
    const { hasIntervals, independentRows: isIndependent } = data;
    return { formulas, counts, squares, ofOneClass, hasIntervals, isIndependent };
  }

  #table(name, described, sampleAt) {
    if (!this.#tables.has(name))
      this.#tables.set(name, described && new Table(described, sampleAt));
    return this.#tables.get(name);
  }

  #ofClass(k, rule, prevalence = null) {
    const tally = this.tally(k);
    const [factors, ends] = [tally.factors(prevalence), tally.ends(rule)];
    // A prevalence weighs the classes, so it has squares even where the items have no weights.
    const twin = tally.squared ?? (factors && tally);
    const squaring = factors?.map((factor) => factor ** 2);
    const squares = twin?.weighed(twin.ends(rule), squaring).counts;
    const { counts } = tally.weighed(ends, factors);
    const passed = ends.upper.tp + ends.upper.fp;
    return { ...this.#sample(this.session.ofOneClass, counts, squares), ends, passed };
  }

  /** Of one class against the rest. `isOnShow` says that the kernel's figures are of that class. */
  ofClass(k, rule, prevalence = null, isOnShow = true) {
    const sample = this.#ofClass(k, rule, prevalence);
    const sampleAt = (upper) => this.#ofClass(k, { upper });
    const table = this.#table(k, this.tally(k).intervals, sampleAt);
    const isPlain = rule.kind === "threshold" && prevalence === null;
    return {
      ...sample,
      known: (key) =>
        (isOnShow && this.#fromKernel("one", key)) || (isPlain && table?.at(key, rule.upper)),
      z(key) {
        const ends = (END_OF[key] ?? ["upper", "lower"]).map((end) => sample.ends[end]);
        const own = key === "coverage" ? "selection_rate" : key;
        return table ? Math.max(...ends.map(({ tp, fp }) => table.z(own, tp + fp))) : NaN;
      },
    };
  }

  #ofClasses(cuts, { counts } = this.columns.outcome(cuts)) {
    const squares = this.squaredColumns?.outcome(cuts).counts;
    const passed = np.sum(counts.tp) + np.sum(counts.fp);
    return { ...this.#sample(this.session.ofAllClasses, counts, squares), passed };
  }

  /** Of many classes under their minimum scores. `outcome` saves counting it twice. */
  ofClasses(rule, outcome = undefined) {
    const { size } = this.columns;
    const sample = this.#ofClasses(minimums(rule, size), outcome);
    const sampleAt = (upper) => this.#ofClasses(minimums({ upper }, size));
    const table = this.#table("top", this.top.intervals, sampleAt);
    return {
      ...sample,
      known: (key) => this.#fromKernel("all", key) || table?.at(key, rule.upper),
      z: (key) => table?.z(key, sample.passed) ?? NaN,
    };
  }

  /** Of many labels, each with its own rule. */
  ofLabels(rules) {
    const labels = rules.map((rule, k) => this.ofClass(k, rule, null, false));
    const [counts, squares] = ["counts", "squares"].map(
      (name) => labels[0][name] && byLabel(labels.map((own) => own[name])),
    );
    return {
      ...this.#sample(this.session.ofAllClasses, counts, squares),
      known: (key) => this.#fromKernel("all", key),
      z(key) {
        const zs = labels
          .map((own) => own.z(key.replace(/_m[ai]cro$/, "")))
          .filter(Number.isFinite);
        return np.sum([0, ...zs]) / zs.length;
      },
    };
  }

  #fromKernel(scope, key) {
    return this.session.computed(scope)?.intervals?.[this.place][scope]?.[key];
  }
}
