// Looking up the matrix of many classes at any minimum scores.

import { np } from "./formulas.js";

const total = (column) => column.reduce((sum, count) => sum + count, 0);

/** The items given one class, as entries (stop, true class, count) in order of stop. */
class Column {
  constructor({ gaps, counts }, classes) {
    this.classes = classes;
    this.counts = Float64Array.from(counts);
    this.isWhole = counts.every(Number.isInteger) && Number.isSafeInteger(total(counts));
    this.stop = new Int32Array(gaps.length);
    this.truth = new Int32Array(gaps.length);
    let place = 0;
    gaps.forEach((gap, i) => {
      place += gap;
      this.stop[i] = Math.floor(place / classes);
      this.truth[i] = place % classes;
    });
  }

  /** By true class, the items kept down to a stop and the items below it. */
  split(stop) {
    // Whole counts can move from the last split to this one. Weights would gather rounding errors.
    if (this.last?.stop !== stop) {
      this.last = this.last && this.isWhole ? this.#moved(this.last, stop) : this.#summed(stop);
    }
    return this.last;
  }

  #summed(stop) {
    // Plain arrays, which are far cheaper to copy in every frame than typed ones.
    const [kept, left] = [0, 1].map(() => new Array(this.classes).fill(0));
    let end = 0;
    for (let i = 0; i < this.counts.length; i++) {
      if (this.stop[i] <= stop) end++;
      (i < end ? kept : left)[this.truth[i]] += this.counts[i];
    }
    return { stop, end, kept, left };
  }

  #moved(last, stop) {
    const [kept, left] = [last.kept.slice(), last.left.slice()];
    const { counts, truth, stop: stops } = this;
    let { end } = last;
    while (end < stops.length && stops[end] <= stop) end++;
    while (end > 0 && stops[end - 1] > stop) end--;
    const [from, to, sign] = end > last.end ? [last.end, end, 1] : [end, last.end, -1];
    for (let i = from; i < to; i++) {
      kept[truth[i]] += sign * counts[i];
      left[truth[i]] -= sign * counts[i];
    }
    return { stop, end, kept, left };
  }
}

export class Columns {
  constructor(described, stops) {
    this.size = described.length;
    this.stops = stops;
    this.place = new Map(stops.map((stop, i) => [stop, i]));
    this.place.set(Infinity, -1).set(-Infinity, Infinity);
    this.columns = described.map((column) => new Column(column, this.size));
    this.pins = new Map();
  }

  /** Keep one class's column at a cut that Python set between two stops. */
  pin({ given, cut, truths, counts }) {
    const kept = new Float64Array(this.size);
    truths.forEach((truth, i) => {
      kept[truth] = counts[i];
    });
    const all = this.columns[given].split(Infinity).kept;
    // Sums of weights leave a rounding error where nothing is left.
    const left = all.map((count, k) => (count - kept[k] > 1e-11 * count ? count - kept[k] : 0));
    this.pins.set(`${given} ${cut}`, { kept, left });
  }

  /** The matrix as `table[given][truth]`, and each class's counts, at a cut for each class. */
  outcome(cuts) {
    const parts = cuts.map(
      (cut, k) => this.pins.get(`${k} ${cut}`) ?? this.columns[k].split(this.place.get(cut)),
    );
    const [tp, fp, fn, left] = [0, 1, 2, 3].map(() => new Float64Array(this.size));
    parts.forEach(({ kept, left: below }, given) => {
      for (let truth = 0; truth < this.size; truth++) {
        left[truth] += below[truth];
        if (truth === given) continue;
        fp[given] += kept[truth];
        fn[truth] += kept[truth];
      }
      tp[given] = kept[given];
    });
    const withheld = parts.map((part) => total(part.left));
    return {
      table: [...parts.map((part) => part.kept), left],
      counts: completed([...tp], [...fp], [...fn], [...left], withheld),
    };
  }

  /** Each class's counts at every stop, with one minimum for all. */
  get everyStop() {
    if (!this.counted) {
      const byTruth = this.#sums((_, truth) => truth);
      const right = (given, truth) => Number(given === truth);
      const wrong = (given, truth) => Number(given !== truth);
      const byGiven = this.#sums((given) => given);
      const tp = byGiven(right).kept;
      const [fp, fn] = [byGiven(wrong).kept, byTruth(wrong).kept];
      this.counted = completed(tp, fp, fn, byTruth(() => 1).left, byGiven(() => 1).left);
    }
    return this.counted;
  }

  /** What each predicted class costs at every stop, from `price(given, truth)`. */
  spent(price) {
    const byGiven = this.#sums((given) => given);
    return np.add(byGiven(price).kept, byGiven((_, truth) => price(this.size, truth)).left);
  }

  /** Sums of `worth(given, truth)` over the items kept and left at every stop, in groups. */
  #sums(group) {
    const length = this.stops.length;
    return (worth) => {
      const gains = this.columns.map(() => new Float64Array(length + 1));
      this.columns.forEach(({ stop, truth, counts }, given) => {
        for (let i = 0; i < counts.length; i++) {
          gains[group(given, truth[i])][stop[i]] += counts[i] * worth(given, truth[i]);
        }
      });
      const [kept, left] = [0, 1].map(() => gains.map(() => new Float64Array(length)));
      gains.forEach((gain, k) => {
        for (let i = 0; i < length; i++) {
          const j = length - 1 - i;
          kept[k][i] = (i ? kept[k][i - 1] : 0) + gain[i];
          left[k][j] = (i ? left[k][j + 1] : 0) + gain[j + 1];
        }
      });
      return { kept, left };
    };
  }
}

function completed(tp, fp, fn, left, withheld) {
  const given = np.add(tp, fp);
  const tn = np.maximum(np.subtract(np.subtract(np.sum(given), given), fn), 0);
  return { tp, fp, fn, tn, unclassified: np.sum(left), unclassified_positives: left, withheld };
}
