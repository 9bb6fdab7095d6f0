// The frame being taught on: its picture, the masks of its examples, and the mark not yet named.
"use strict";

const stage = (() => {
  const MARK_COLOUR = "#ff5c93";
  const SETTLE_MS = 250; // frames that are only passed through are not worth the model's seconds
  const masks = new Map(); // by mark: polygons, or null where the model found nothing
  let shown = null; // { recording, frame, picture, ready }
  let requested = null;
  let pending = null; // the mark that the side panel asks about
  let dragged = null;
  let working = false;

  const idOf = ({ recording, frame, point, box }) => JSON.stringify([recording, frame, point ?? box]);
  const isHere = (mark) => mark?.recording === shown.recording && mark.frame === shown.frame;

  function examplesOn({ recording, frame }) {
    const taught = Object.entries(view.scene.objects).map(([name, { examples }]) => [name, examples]);
    return [...taught, [null, view.scene.counter_examples]]
      .flatMap(([name, examples]) =>
        examples.map((example, index) => ({ name, example, number: index + 1, mark: markOf(example) })),
      )
      .filter(({ mark }) => mark.recording === recording && mark.frame === frame);
  }

  /** Of `examples`, those that outline the same thing as `mark`, as far as their masks are known. */
  const rivalsOf = (mark, examples) =>
    examples.filter(
      (one) => idOf(one.mark) === idOf(mark) || isSameThing(masks.get(idOf(one.mark)), masks.get(idOf(mark))),
    );

  /** The examples that `mark` would replace. It waits for any mask that is still to come. */
  async function replacedBy(mark) {
    const examples = examplesOn(mark);
    for (const one of examples.length ? [mark, ...examples.map((example) => example.mark)] : []) {
      // Saving an example does not depend on the model, whose failure the page has shown already.
      if (!masks.has(idOf(one))) await fetchMask(one).catch(() => {});
    }
    return rivalsOf(mark, examples);
  }

  async function fetchMask(mark) {
    const shape = await requestJson(route("outline"), "POST", mark);
    masks.set(idOf(mark), shape?.polygons ?? null);
  }

  /** Give the model one thing at a time, and only for the frame on show, so that a click never queues. */
  async function workAhead() {
    if (working) return;
    working = true;
    for (let settled = null; shown && !shown.failed;) {
      const place = shown;
      const unmasked = examplesOn(shown).find(({ mark }) => !masks.has(idOf(mark)));
      if (place.ready && !unmasked) break;
      if (settled !== place) {
        settled = place;
        await sleep(SETTLE_MS);
        continue;
      }
      const { recording, frame } = place;
      const work = () =>
        place.ready ? fetchMask(unmasked.mark) : request(route("prepare"), "POST", { recording, frame });
      place.failed = !(await attempt(work));
      place.ready = true;
      if (nextStep.segmenter_download) attempt(readNextStep);
      draw();
    }
    working = false;
  }

  function note() {
    const download = nextStep.segmenter_download;
    if (download && !shown.ready) return `Downloading ${download}, which outlines objects. It is needed once.`;
    if (pending && !masks.has(idOf(pending))) return "Finding its outline\u2026";
    if (pending && !masks.get(idOf(pending))) return "No outline here. Click elsewhere on it, or drag a box.";
    if (pending) return "Name it on the right. If the outline is wrong, click again or drag a box.";
    return shown.ready
      ? "Click an object, or drag a box round it."
      : "The model is reading this frame. You can click already.";
  }

  function draw() {
    if (!shown) return;
    const size = [shown.picture.width, shown.picture.height];
    const context = paint(byId("frame"), Math.max(size[0], 1200), shown.picture, size);
    const unit = size[0] / 1200;
    const chosen = dragged ?? pending;
    const rivals = pending ? rivalsOf(pending, examplesOn(shown)) : [];
    const marks = examplesOn(shown).map(({ name, number, mark }) => ({
      mark,
      text: `${name ?? "counter-example"} #${number}`,
      colour: colourOf(name),
    }));
    if (chosen) marks.push({ mark: chosen, text: "", colour: MARK_COLOUR });
    const shapes = marks.map(({ mark, colour }) => ({ polygons: masks.get(idOf(mark)) ?? [], colour }));
    drawSmallestInFront(context, shapes, unit);
    for (const { mark, text, colour } of marks) drawMark(context, mark, text, colour, unit);
    showRivals(rivals);
    byId("note").textContent = note();
  }

  async function propose(mark) {
    pending = mark;
    askAbout(mark);
    draw();
    if (!mark || masks.has(idOf(mark))) return;
    showAlert("");
    const found = await attempt(() => fetchMask(mark));
    if (!found && pending === mark) return propose(null);
    draw();
  }

  async function open(place, mark = null) {
    requested = place;
    showAlert("");
    await attempt(async () => {
      const picture = await requestPicture(pictureRoute(place, false));
      if (requested !== place) return;
      shown?.picture.close();
      shown = { recording: place.recording, frame: place.frame, picture, ready: false };
      byId("slider").value = byId("frame-number").value = place.frame;
      highlightFrame();
      propose(mark);
      workAhead();
    });
  }

  function highlightFrame() {
    for (const button of byId("strip").children) button.ariaPressed = Number(button.value) === shown?.frame;
  }

  /** Offer the chosen recording's varied frames, and open the first unless one of its frames is open. */
  async function offerFrames() {
    const recording = byId("recording").value;
    byId("slider").max = job.frame_counts[recording] - 1;
    byId("strip").replaceChildren();
    byId("note").textContent = "Choosing frames\u2026";
    await attempt(async () => {
      const frames = await requestJson(route("frames", { recording }));
      if (recording !== byId("recording").value) return;
      if (requested?.recording !== recording) await open({ recording, frame: frames[0] ?? 0 });
      if (recording !== byId("recording").value) return;
      draw();
      const button = (frame) => {
        const image = element("img", {
          src: pictureRoute({ recording, frame }, true),
          alt: `Frame ${frame}`,
        });
        return element("button", { value: frame, onclick: () => open({ recording, frame }) }, image);
      };
      byId("strip").replaceChildren(...frames.map(button));
      highlightFrame();
    });
  }

  function wire() {
    const onDrag = (mark) => {
      dragged = mark;
      draw();
    };
    const onMark = (mark) => {
      dragged = null;
      propose(mark);
    };
    watchMarking(byId("frame"), () => shown, onDrag, onMark);
    byId("slider").oninput = ({ target }) => (byId("frame-number").value = target.value);
    byId("slider").onchange = ({ target }) =>
      open({ recording: byId("recording").value, frame: target.valueAsNumber });
  }

  return {
    wire,
    offerFrames,
    propose,
    draw,
    replacedBy,
    isHere,
    pending: () => pending,

    /** Go to a frame of any recording, and ask about `mark` there if one is given. */
    visit(place, mark) {
      showView("frames");
      open(place, mark);
      if (place.recording === byId("recording").value) return;
      byId("recording").value = place.recording;
      offerFrames();
    },

    sceneChanged() {
      draw();
      workAhead();
    },
  };
})();
