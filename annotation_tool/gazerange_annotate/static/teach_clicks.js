// What the pointer means: a point or a box on the frame, or the second half of a double click.
"use strict";

const LEAST_DRAG_PX = 8; // on the screen; anything less is a click

let isSecondClick = false; // of the latest press

/** A click on a button often moves what lies under the pointer, so a second one would land on something else. */
function ignoreSecondClicks() {
  let first = null; // the latest press, if it was on a button
  const buttonOf = (event) => event.target.closest("button");
  const isInPlace = (event) =>
    first && Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < LEAST_DRAG_PX;

  function judge(event) {
    if (event.type === "mousedown") {
      const isSoon = first && event.timeStamp - first.timeStamp < DOUBLE_CLICK_MS;
      const hasMoved = first && buttonOf(event) !== buttonOf(first);
      isSecondClick = isInPlace(event) && (event.detail === 2 || (isSoon && hasMoved));
      if (!isSecondClick) first = buttonOf(event) && event;
    }
    if (!isSecondClick || !event.detail) return; // a click made with a key has no count
    event.preventDefault();
    event.stopPropagation();
  }
  for (const type of ["mousedown", "click"]) addEventListener(type, judge, { capture: true });
}

/** The frame's pixel under the pointer, which may lie outside it: the canvas is fitted inside its box. */
function pixelAt(canvas, { width, height }, { clientX, clientY }) {
  const box = canvas.getBoundingClientRect();
  const scale = fittedScale(canvas, [width, height]);
  const x = (clientX - box.left - box.width / 2) / scale + width / 2;
  const y = (clientY - box.top - box.height / 2) / scale + height / 2;
  const within = (value, size) => Math.min(Math.max(Math.round(value), 0), size - 1);
  return { point: [within(x, width), within(y, height)], inside: x >= 0 && y >= 0 && x < width && y < height };
}

/** Calls `onDrag` and at last `onMark` with the point or box on the frame that `shown()` gives. */
function watchMarking(canvas, shown, onDrag, onMark) {
  let press = null;

  function markUpTo(now) {
    const { recording, frame, picture } = shown();
    const [from, to] = [press, now].map((event) => pixelAt(canvas, picture, event));
    const span = Math.min(Math.abs(now.clientX - press.clientX), Math.abs(now.clientY - press.clientY));
    if (span < LEAST_DRAG_PX) return from.inside ? { recording, frame, point: from.point } : null;
    const corner = (pick) => [0, 1].map((axis) => pick(from.point[axis], to.point[axis]));
    return { recording, frame, box: [...corner(Math.min), ...corner(Math.max)] };
  }

  canvas.onpointerdown = (event) => {
    if (!shown() || event.button) return;
    press = event;
    isSecondClick = false; // until `mousedown` says otherwise, which a finger's drag never sends
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (press && !isSecondClick) onDrag(markUpTo(event));
  };
  canvas.onpointerup = (event) => {
    if (press && !isSecondClick) onMark(markUpTo(event));
    press = null;
  };
}
