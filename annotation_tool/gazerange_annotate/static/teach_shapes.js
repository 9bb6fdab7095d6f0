// Drawing masks. `unit` is the frame's pixels to one pixel of line or type.
"use strict";

function drawShape(context, polygons, unit, colour) {
  const path = new Path2D();
  for (const points of polygons) {
    points.forEach(([x, y], index) => (index ? path.lineTo(x, y) : path.moveTo(x, y)));
    path.closePath();
  }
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

function colourOf(name) {
  const label = (objectNamed(name) ? objectNamed(name).distance : name) || "none"; // coded areas are named by label
  const button = [...byId("new-distance").children].find(({ dataset }) => dataset.label === label);
  return getComputedStyle(button ?? byId("new-distance").lastChild).getPropertyValue("--label");
}
