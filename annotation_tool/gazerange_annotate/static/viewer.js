// Shows a fixation's pictures. They are fetched and decoded ahead, so a key press only has to draw.
"use strict";

class Viewer {
  static KEPT_BEHIND = 3;
  static RETRY_MS = 1000;
  static LOOP_STEP_MS = 130;
  static LOOP_HOLD_MS = 500;
  static MAGNIFICATION = 5; // the frame's width over the crop's

  position = null;
  isShowing = false; // the current fixation's own frame is on the screen
  failure = "";
  #shownAt = null; // when this fixation's frame, or the reason that it has none, appeared
  #loaded = new Map(); // position -> { still, before, after }
  #wanted = [];
  #loading = false;
  #loop = null;

  constructor(items, onChange) {
    this.items = items;
    this.onChange = onChange;
    addEventListener("resize", () => this.#draw());
  }

  get isLooping() {
    return this.#loop !== null;
  }

  get showsGaze() {
    const { width, height } = this.#loaded.get(this.position).still;
    const [x, y] = this.items[this.position].gaze ?? [];
    return x >= 0 && x < width && y >= 0 && y < height;
  }

  /** False for a held key, and for the second half of a double press or click. */
  wasSeenBefore(event) {
    return this.#shownAt !== null && cameAfterSeeing(event, this.#shownAt);
  }

  /** Show one fixation (none if `position` is past the end), and get ready for those `upcoming` and `behind`. */
  show(position, upcoming, behind = Array.from({ length: Viewer.KEPT_BEHIND }, (_, n) => position - n - 1)) {
    this.position = position;
    this.failure = "";
    this.#shownAt = null;
    this.#loop = null;
    this.#wanted = [position, ...upcoming, ...behind].filter((wanted) => wanted in this.items);
    for (const [kept, pictures] of this.#loaded) {
      if (this.#wanted.includes(kept)) continue;
      Object.values(pictures).forEach((picture) => picture?.close());
      this.#loaded.delete(kept);
    }
    this.#draw();
    this.#keepLoading();
  }

  async toggleLoop() {
    if (!this.isShowing) return;
    const loop = (this.#loop = this.isLooping ? null : {});
    this.#draw();
    if (!loop) return;
    const item = this.items[this.position];
    const { still } = this.#loaded.get(this.position);
    const load = async ([frame, gaze]) => ({ frame, gaze, picture: await this.#small(this.position, frame) });
    const around = (await Promise.all(item.context.map(load))).filter(({ picture }) => picture);
    const middle = { frame: item.frame, gaze: item.gaze, picture: still };
    const steps = [...around.filter(({ frame }) => frame !== item.frame), middle];
    steps.sort((first, second) => first.frame - second.frame);
    for (let count = 0; this.#loop === loop; count++) {
      const step = steps[count % steps.length];
      this.#drawFrame(step.picture, [still.width, still.height], step.gaze);
      await sleep(step === middle ? Viewer.LOOP_HOLD_MS : Viewer.LOOP_STEP_MS);
    }
    around.forEach(({ picture }) => picture.close());
  }

  /** One fixation at a time, in the order of need, so that saves never queue behind pictures. */
  async #keepLoading() {
    if (this.#loading) return;
    this.#loading = true;
    const failed = new Set();
    for (let missing; (missing = this.#wanted.filter((wanted) => !this.#loaded.has(wanted))).length;) {
      const position = missing.find((wanted) => !failed.has(wanted));
      if (position === undefined) {
        failed.clear();
        await sleep(Viewer.RETRY_MS);
        continue;
      }
      let failure = "";
      try {
        this.#loaded.set(position, await this.#load(position));
      } catch (error) {
        failed.add(position);
        failure = error.message;
      }
      if (position === this.position) {
        this.failure = failure;
        this.#draw();
      }
    }
    this.#loading = false;
  }

  async #load(position) {
    const item = this.items[position];
    const [still, before, after] = await Promise.all([
      store.picture(position, item, item.frame, false),
      ...this.#ends(item).map((end) => end && this.#small(position, end[0])),
    ]);
    return { still, before, after };
  }

  /** A fixation can be labelled without its context, so a failure here leaves a blank. */
  #small(position, frame) {
    return store.picture(position, this.items[position], frame, true).catch(() => undefined);
  }

  #ends({ context, frame }) {
    return [context.find(([other]) => other < frame), context.findLast(([other]) => other > frame)];
  }

  #draw() {
    const pictures = this.#loaded.get(this.position);
    if (pictures && !this.isShowing) this.#shownAt = performance.now();
    if (pictures || this.failure) this.#shownAt ??= performance.now();
    this.isShowing = Boolean(pictures);
    for (const id of ["frame", "crop", "before", "after"]) byId(id).getContext("2d").reset();
    if (pictures) {
      const item = this.items[this.position];
      const size = [pictures.still.width, pictures.still.height];
      this.#drawFrame(pictures.still, size, item.gaze);
      const [before, after] = this.#ends(item);
      for (const [id, end] of Object.entries({ before, after })) {
        if (!pictures[id]) continue;
        markGaze(paint(byId(id), shownWidth(byId(id), size), pictures[id], size), end[1], size[0] / 24);
      }
    }
    this.onChange();
  }

  #drawFrame(picture, size, gaze) {
    markGaze(paint(byId("frame"), shownWidth(byId("frame"), size), picture, size), gaze, size[0] / 64);
    if (!gaze) return byId("crop").getContext("2d").reset();
    const width = size[0] / Viewer.MAGNIFICATION;
    const view = [gaze[0] - width / 2, gaze[1] - width / 2, width, width];
    markGaze(paint(byId("crop"), 480, picture, size, view), gaze, width / 22);
  }
}
