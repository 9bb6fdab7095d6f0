// The frame being taught on: its picture, the masks of its examples, and the mark not yet named.
"use strict";

const stage = (() => {
  const MARK_COLOUR = "#ff5c93";
  const LEAST_DRAG_PX = 8; // on the screen; anything less is a click
  const SETTLE_MS = 250; // frames that are only passed through are not worth the model's seconds
  const masks = new Map(); // by mark: polygons, or null where the model found nothing
  let shown = null; // { recording, frame, picture, ready }
  let requested = null;
  let pending = null; // the mark that the side panel asks about
  let dragged = null;
  let working = false;

  const idOf = ({ recording, frame, point, box }) => JSON.stringify([recording, frame, point ?? box]);
  const isHere = (mark) => mark?.recording === shown.recording && mark.frame === shown.frame;

  function examplesHere() {
    const taught = Object.entries(view.scene.objects).map(([name, { examples }]) => [name, examples]);
    return [...taught, [null, view.scene.counter_examples]]
      .flatMap(([name, examples]) => examples.map((example) => ({ name, mark: markOf(example) })))
      .filter(({ mark }) => isHere(mark));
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
      const unmasked = examplesHere().find(({ mark }) => !masks.has(idOf(mark)));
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
      draw();
    }
    working = false;
  }

  function note() {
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
    const marks = examplesHere().map(({ name, mark }) => ({
      mark,
      text: name ?? "counter-example",
      colour: colourOf(name),
    }));
    if (dragged ?? pending) marks.push({ mark: dragged ?? pending, text: "", colour: MARK_COLOUR });
    for (const { mark, colour } of marks) drawShape(context, masks.get(idOf(mark)) ?? [], unit, colour);
    for (const { mark, text, colour } of marks) {
      const [left, top, right, bottom] = mark.box ?? [...mark.point, ...mark.point];
      Object.assign(context, {
        fillStyle: colour,
        strokeStyle: mark.box ? colour : "#000",
        lineWidth: 3 * unit,
      });
      context.beginPath();
      if (mark.box) context.rect(left, top, right - left, bottom - top);
      else context.arc(left, top, 7 * unit, 0, 2 * Math.PI);
      if (!mark.box) context.fill();
      context.stroke();
      drawCaption(context, text, [(left + right) / 2, Math.max(top - 14 * unit, 24 * unit)], unit);
    }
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

  /** The frame's pixel under the pointer, which may lie outside it: the canvas is fitted inside its box. */
  function pixelAt({ clientX, clientY }) {
    const box = byId("frame").getBoundingClientRect();
    const { width, height } = shown.picture;
    const scale = fittedScale(byId("frame"), [width, height]);
    const x = (clientX - box.left - box.width / 2) / scale + width / 2;
    const y = (clientY - box.top - box.height / 2) / scale + height / 2;
    const within = (value, size) => Math.min(Math.max(Math.round(value), 0), size - 1);
    return {
      point: [within(x, width), within(y, height)],
      inside: x >= 0 && y >= 0 && x < width && y < height,
    };
  }

  function markBetween(press, now) {
    const { recording, frame } = shown;
    const [from, to] = [pixelAt(press), pixelAt(now)];
    const span = Math.min(Math.abs(now.clientX - press.clientX), Math.abs(now.clientY - press.clientY));
    if (span < LEAST_DRAG_PX) return from.inside ? { recording, frame, point: from.point } : null;
    const corner = (pick) => [0, 1].map((axis) => pick(from.point[axis], to.point[axis]));
    return { recording, frame, box: [...corner(Math.min), ...corner(Math.max)] };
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

  /** Offer the chosen recording's varied frames, and open `place` or else the first of them. */
  async function offerFrames(place) {
    const recording = byId("recording").value;
    byId("slider").max = job.frame_counts[recording] - 1;
    byId("strip").replaceChildren();
    byId("note").textContent = "Choosing frames\u2026";
    await attempt(async () => {
      const frames = await requestJson(route("frames", { recording }));
      if (recording !== byId("recording").value) return;
      await open(place ?? { recording, frame: frames[0] ?? 0 });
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
    const canvas = byId("frame");
    let press = null;
    canvas.onpointerdown = (event) => {
      if (!shown || event.button) return;
      press = event;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!press) return;
      dragged = markBetween(press, event);
      draw();
    };
    canvas.onpointerup = (event) => {
      if (!press) return;
      const mark = markBetween(press, event);
      press = dragged = null;
      propose(mark);
    };
    byId("slider").oninput = ({ target }) => (byId("frame-number").value = target.value);
    byId("slider").onchange = ({ target }) =>
      open({ recording: byId("recording").value, frame: target.valueAsNumber });
    addEventListener("keydown", ({ key }) => key === "Escape" && propose(null));
  }

  return {
    wire,
    offerFrames,
    propose,
    pending: () => pending,

    /** Go to a frame of any recording, and ask about `mark` there if one is given. */
    visit(place, mark) {
      showView("frames");
      if (place.recording === byId("recording").value) return open(place, mark);
      byId("recording").value = place.recording;
      return offerFrames(place);
    },

    sceneChanged() {
      draw();
      workAhead();
    },
  };
})();
