// What every page uses. Text only ever enters a page as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const keyOf = (fixation) => `${fixation.recording}/${fixation.fixation_id}`;
const inOrderOfTime = (choices) => choices.sort((first, second) => first.time - second.time);

let sceneLabels = []; // in order, which gives each its colour and shape

function markLabel(node, label) {
  Object.assign(node.dataset, { label, place: sceneLabels.indexOf(label) + 1 });
}

function element(tag, { label, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  if (label) markLabel(made, label);
  made.append(...children);
  return made;
}

const labelChip = (label, text = label) => element("span", { className: "label", label }, text);

function showAlert(message) {
  byId("alert").textContent = message;
}

const MIN_VIEW_MS = 120; // less than anyone needs to see a picture and answer
const DOUBLE_CLICK_MS = 500;

/** Whether a key or click can be an answer to what appeared at `shownAt`, a `performance.now()`. */
function cameAfterSeeing(event, shownAt) {
  const isRepeatedClick = event.detail > 1;
  return !event.repeat && event.timeStamp - shownAt >= (isRepeatedClick ? DOUBLE_CLICK_MS : MIN_VIEW_MS);
}

/** Our server's whole reply as a Blob. A failure throws a sentence for the user. */
async function request(path, method = "GET", body = undefined) {
  const options = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, reply;
  try {
    response = await fetch(path, options);
    reply = await response.blob();
  } catch {
    throw new Error("The server does not answer. Start the same command again.");
  }
  if (response.ok) return reply;
  if (reply.type === "application/json") throw new Error(JSON.parse(await reply.text()).detail);
  throw new Error(`The server failed (${response.status}); see its terminal.`);
}

const requestJson = async (...parts) => JSON.parse(await (await request(...parts)).text());
const requestPicture = async (path) => createImageBitmap(await request(path));

/** Screen pixels to each of a frame's, once it is fitted into a canvas's box. */
const fittedScale = (canvas, [width, height]) =>
  Math.min(canvas.clientWidth / width, canvas.clientHeight / height);

/** Drawing more pixels than the screen shows would slow every key press. */
const shownWidth = (canvas, size) =>
  Math.max(1, Math.round(size[0] * fittedScale(canvas, size) * devicePixelRatio));

/**
 * Fill a canvas, `width` pixels wide, with the part `view` ([left, top, width, height]) of a picture of a
 * frame. The context comes back in the frame's own pixels, ready for marks.
 */
function paint(canvas, width, picture, frameSize, view = [0, 0, ...frameSize]) {
  const scale = width / view[2];
  const height = Math.round(view[3] * scale);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.setTransform(scale, 0, 0, scale, -view[0] * scale, -view[1] * scale);
  context.drawImage(picture, 0, 0, ...frameSize);
  return context;
}

/** A ring with ticks that leaves the point itself uncovered, edged to show on any background. */
function markGaze(context, gaze, radius) {
  if (!gaze) return;
  const [x, y] = gaze;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  for (const [right, down] of [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ]) {
    context.moveTo(x + right * radius * 0.45, y + down * radius * 0.45);
    context.lineTo(x + right * radius * 1.35, y + down * radius * 1.35);
  }
  for (const [strokeStyle, thickness] of [
    ["#0009", 0.42],
    ["#fff", 0.3],
    ["#f0145a", 0.18],
  ]) {
    Object.assign(context, { strokeStyle, lineWidth: radius * thickness, lineCap: "round" });
    context.stroke();
  }
}
