// The states that Undo and Redo step through.

const MOST_STEPS = 200;

export class History {
  #steps;
  #place = 0;
  #isOpen = false;

  constructor(first) {
    this.#steps = [first];
  }

  get current() {
    return this.#steps[this.#place];
  }

  /** Add a step. With `joins`, it replaces the last one if that is of the same gesture. */
  record(state, joins) {
    if (!(joins && this.#isOpen)) this.#place += 1;
    this.#steps.splice(this.#place, Infinity, state);
    this.#isOpen = joins;
    if (this.#steps.length <= MOST_STEPS) return;
    this.#steps.shift();
    this.#place -= 1;
  }

  /** Correct the current step. */
  amend(state) {
    this.#steps[this.#place] = state;
  }

  endGesture() {
    this.#isOpen = false;
  }

  /** `direction` is -1 to undo and 1 to redo. */
  canStep(direction) {
    return this.#place + direction in this.#steps;
  }

  step(direction) {
    this.endGesture();
    if (this.canStep(direction)) this.#place += direction;
    return this.current;
  }
}
