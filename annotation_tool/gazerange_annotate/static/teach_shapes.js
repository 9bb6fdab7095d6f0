// Drawing masks. `unit` is the frame's pixels to one pixel of line or type.
"use strict";

const SAME_THING_OVERLAP = 0.5; // intersection over union
const OVERLAP_GRID_PX = 128;

function pathOf(polygons) {
  const path = new Path2D();
  for (const points of polygons) {
    points.forEach(([x, y], index) => (index ? path.lineTo(x, y) : path.moveTo(x, y)));
    path.closePath();
  }
  return path;
}

/** Of the largest polygon, as in labelling. */
function areaOf(polygons) {
  const twiceArea = (points) =>
    points.reduce((sum, [x, y], index) => sum + x * points.at(index - 1)[1] - y * points.at(index - 1)[0], 0);
  return Math.max(0, ...polygons.map((points) => Math.abs(twiceArea(points)) / 2));
}

/** [left, width] and [top, height] of the box round some points. */
function spansOf(points) {
  return [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]).sort((a, b) => a - b);
    return [values[0], values.at(-1) - values[0] + 1];
  });
}

/** Whether two masks mostly coincide. A small thing in front of a large one does not. */
function isSameThing(first, second) {
  if (!first?.length || !second?.length) return false;
  const [[left, width], [top, height]] = spansOf([...first, ...second].flat());
  const [inFirst, inSecond] = [first, second].map((polygons) => {
    const context = new OffscreenCanvas(OVERLAP_GRID_PX, OVERLAP_GRID_PX).getContext("2d");
    context.scale(OVERLAP_GRID_PX / width, OVERLAP_GRID_PX / height);
    context.translate(-left, -top);
    context.fill(pathOf(polygons), "evenodd");
    return context.getImageData(0, 0, OVERLAP_GRID_PX, OVERLAP_GRID_PX).data;
  });
  let [shared, covered] = [0, 0];
  for (let alpha = 3; alpha < inFirst.length; alpha += 4) {
    shared += Math.min(inFirst[alpha], inSecond[alpha]);
    covered += Math.max(inFirst[alpha], inSecond[alpha]);
  }
  return shared > SAME_THING_OVERLAP * covered;
}

/** Labelling gives shared pixels to the smaller thing, so they are drawn as its alone. */
function drawSmallestInFront(context, shapes, unit) {
  context.save();
  const bySize = shapes.toReversed().sort((a, b) => areaOf(a.polygons) - areaOf(b.polygons));
  for (const { polygons, colour } of bySize) {
    drawShape(context, polygons, unit, colour);
    const outside = pathOf(polygons);
    outside.rect(-1e4, -1e4, 3e4, 3e4);
    context.clip(outside, "evenodd");
  }
  context.restore();
}

function drawShape(context, polygons, unit, colour) {
  const path = pathOf(polygons);
  Object.assign(context, { fillStyle: colour, globalAlpha: 0.3, lineJoin: "round" });
  context.fill(path, "evenodd");
  context.globalAlpha = 1;
  for (const [strokeStyle, thickness] of [
    ["#000", 5],
    [colour, 3],
  ]) {
    Object.assign(context, { strokeStyle, lineWidth: unit * thickness });
    context.stroke(path);
  }
}

/** An example's point or box, with its caption. */
function drawMark(context, { point, box }, text, colour, unit) {
  const [left, top, right, bottom] = box ?? [...point, ...point];
  Object.assign(context, { fillStyle: colour, strokeStyle: box ? colour : "#000", lineWidth: 3 * unit });
  context.beginPath();
  if (box) context.rect(left, top, right - left, bottom - top);
  else context.arc(left, top, 7 * unit, 0, 2 * Math.PI);
  if (!box) context.fill();
  context.stroke();
  drawCaption(context, text, [(left + right) / 2, Math.max(top - 14 * unit, 24 * unit)], unit);
}

/** Names a shape at the middle of the box round its largest polygon. */
function captionShape(context, text, polygons, unit) {
  const [points] = polygons.toSorted((a, b) => areaOf([b]) - areaOf([a]));
  const [x, y] = spansOf(points).map(([start, length]) => start + length / 2);
  drawCaption(context, text, [x, Math.max(y, 24 * unit)], unit);
}

function drawCaption(context, text, [x, y], unit) {
  context.font = `600 ${22 * unit}px system-ui, sans-serif`;
  Object.assign(context, {
    textAlign: "center",
    fillStyle: "#fff",
    strokeStyle: "#000",
    lineWidth: 5 * unit,
  });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

const colourOf = (name) => labelColour(labelOf(name));

function labelColour(label) {
  const button = [...byId("new-distance").children].find(({ dataset }) => dataset.label === label);
  return getComputedStyle(button ?? byId("new-distance").lastChild).getPropertyValue("--label");
}
