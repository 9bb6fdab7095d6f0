// The way through the fixations. Back retraces the order of labelling, which is not the list's once a
// sample has been extended or a review has been sorted anew.
"use strict";

class Walk {
  #visited;
  #step; // a place in #visited; one past its end stands for the last screen

  /** `isOpen` says whether a position still needs an answer, and `done` lists the others, the latest last. */
  constructor(total, isOpen, done) {
    Object.assign(this, { total, isOpen });
    this.#visited = [...done];
    this.#step = done.length;
    this.toFirstOpen();
  }

  /** `total` on the last screen. */
  get position() {
    return this.#visited[this.#step] ?? this.total;
  }

  get canGoBack() {
    return this.#step > 0;
  }

  back() {
    if (this.canGoBack) this.#step--;
  }

  forward() {
    if (this.#step + 1 < this.#visited.length) this.#step++;
    else this.jumpTo(this.#openFrom(this.position + 1));
  }

  toFirstOpen() {
    this.jumpTo(this.#openFrom(0));
  }

  jumpTo(position) {
    if (position < this.total && this.#visited.at(-1) !== position) this.#visited.push(position);
    this.#step = this.#visited.length - (position < this.total ? 1 : 0);
  }

  /** Go through these positions next. */
  revisit(positions) {
    const again = new Set(positions);
    const others = this.#visited.filter((position) => !again.has(position));
    this.#visited = [...others, ...positions];
    this.#step = others.length;
  }

  behind(count) {
    return this.#visited.slice(Math.max(0, this.#step - count), this.#step).reverse();
  }

  ahead(count) {
    const ahead = this.#visited.slice(this.#step + 1, this.#step + 1 + count);
    for (let at = (ahead.at(-1) ?? this.position) + 1; ahead.length < count && at < this.total; at++) {
      if (this.isOpen(at)) ahead.push(at);
    }
    return ahead;
  }

  /** The first open position from `start` on, going round; `total` if there is none. */
  #openFrom(start) {
    for (let step = 0; step < this.total; step++) {
      if (this.isOpen((start + step) % this.total)) return (start + step) % this.total;
    }
    return this.total;
  }
}
