// What keys and buttons do in `annotate`, its packs and `review`. coding_view.js draws the page.
"use strict";

const LOOK_AHEAD = 16;
const LEARNING_POLL_MS = 500;

let job, viewer, walk, positionOf;
let keys; // pairs of answer and digit
const labels = new Map(); // choices by position, the latest last
let latestTime = 0;
let undoneAt = -Infinity;

/** Choices come oldest first. One without a label is an undo. */
function remember(choices) {
  for (const choice of choices) {
    const position = positionOf.get(keyOf(choice));
    if (position === undefined) continue; // labelled, but outside the sample
    latestTime = Math.max(latestTime, choice.time);
    labels.delete(position);
    if (choice.label) labels.set(position, choice);
  }
}

function show() {
  viewer.show(walk.position, walk.ahead(LOOK_AHEAD), walk.behind(Viewer.KEPT_BEHIND));
}

/** Whether the browser has taken it. */
function save(position, answer) {
  const { recording, fixation_id, span } = job.items[position];
  // It is later than every label that the page knows of, even if their clock was ahead of this one.
  const choice = { recording, fixation_id, span, ...answer, time: Math.max(Date.now(), latestTime + 1) };
  try {
    store.save(position, choice);
  } catch (error) {
    showAlert(`Not saved: this browser's storage is full or turned off. ${error.message}`);
    return false;
  }
  remember([choice]);
  return true;
}

function choose(answer, event) {
  // A picture that nobody has seen gets no label, but one that cannot be shown may be skipped.
  if (!viewer.wasSeenBefore(event) || !(viewer.isShowing || answer.label === "skip")) return;
  if (!save(walk.position, answer)) return;
  walk.forward();
  show();
}

function automaticLabel() {
  return job.items[walk.position]?.automatic.label || "none";
}

/** Says that the label is right, or was already corrected, and that the object is none of the scene's. */
function chooseNoObject(event) {
  const decided = labels.get(walk.position)?.label;
  const isCorrected = decided && decided !== "skip";
  choose({ label: isCorrected ? decided : automaticLabel(), object: "none", accepts: !isCorrected }, event);
}

/** Takes back the decision on the screen, or else the latest one, and shows its fixation. */
function undo(event) {
  if (!labels.size || !cameAfterSeeing(event, undoneAt)) return;
  undoneAt = event.timeStamp;
  const position = labels.has(walk.position) ? walk.position : [...labels.keys()].at(-1);
  if (!save(position, { label: "" })) return;
  walk.revisit([position]);
  show();
}

const skippedPositions = () =>
  [...labels].filter(([, { label }]) => label === "skip").map(([position]) => position);

/** Take in labels made in another tab or browser, and move on if they include this fixation. */
function catchUp(choices) {
  const wasLabelled = labels.has(walk.position);
  remember(choices);
  if (!wasLabelled && labels.has(walk.position)) walk.forward();
  else if (walk.position === job.items.length) walk.toFirstOpen();
  if (walk.position === viewer.position) render();
  else show();
}

async function learn() {
  try {
    await store.allSaved();
    let status = await requestJson("learning", "POST");
    for (; status.running; status = await requestJson("learning")) {
      renderLearning(status.message);
      await sleep(LEARNING_POLL_MS);
    }
    if (status.failed) throw new Error(status.message);
    store.reload(status.message);
  } catch (error) {
    showNotice(`Not relabelled. ${error.message}`);
    renderLearning("");
  }
}

const move = (step) => () => (step(), show());

/** By the id of each one's button. A held key repeats only what has `repeats`. */
const ACTIONS = {
  back: { key: "ArrowLeft", repeats: true, run: move(() => walk.back()) },
  forward: { key: "ArrowRight", repeats: true, run: move(() => walk.forward()) },
  "first-open": { key: "End", run: move(() => walk.toFirstOpen()) },
  loop: { key: " ", run: () => viewer.toggleLoop() },
  accept: { key: "Enter", run: (event) => choose({ label: automaticLabel(), accepts: true }, event) },
  undo: { key: "Backspace", run: undo },
  "revisit-skipped": { run: move(() => walk.revisit(skippedPositions())) },
  learn: { run: learn },
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const pressesControl = [" ", "Enter"].includes(event.key) && event.target.matches("button, summary");
  if (pressesControl) return;
  // Some keyboards need Shift for a digit.
  const [label] = keys.find(([, digit]) => event.key === digit || event.code === `Digit${digit}`) ?? [];
  const named = Object.entries(ACTIONS).find(([id, { key }]) => key === event.key && !byId(id).hidden);
  const action = named?.[1] ?? (label && { run: () => choose({ label }, event) });
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || action.repeats) action.run(event);
}

async function start() {
  byId("page").hidden = false;
  job = await store.open({ onChoices: (choices) => walk && catchUp(choices), onStatus: () => walk && render() });
  positionOf = new Map(job.items.map((item, position) => [keyOf(item), position]));
  remember(await store.labels());
  const answers = Object.keys(job.hints);
  sceneLabels = answers.slice(0, -2); // then come none and skip
  keys = answers.map((label, index) => [label, label === "skip" ? "0" : String(index + 1)]);
  buildPage();
  viewer = new Viewer(job.items, render);
  walk = new Walk(job.items.length, (position) => !labels.has(position), [...labels.keys()]);
  show();
  for (const [id, { run }] of Object.entries(ACTIONS)) byId(id).onclick = run;
  byId("context").onclick = () => viewer.toggleLoop();
  addEventListener("keydown", onKey);
  // A clicked button would keep Space and Enter for itself.
  addEventListener("click", (event) => event.detail && document.activeElement.blur());
  // If this fails, the next save says why.
  addEventListener("focus", () => Promise.resolve(store.labels()).then(catchUp, () => {}));
}

start().catch((error) => showAlert(`${error.message} Then reload this page.`));
