// The keys, and the way through the fixations, for `annotate`, its packs and `review`.
"use strict";

const LOOK_AHEAD = 16;

let job, viewer, positionOf;
let keys; // pairs of answer and digit
const labels = new Map(); // by position, the latest last

function remember(key, label) {
  if (!positionOf.has(key)) return; // labelled, but outside the sample
  labels.delete(positionOf.get(key));
  labels.set(positionOf.get(key), label);
}

/** The first unlabelled position from `start` on, going round; past the end if there is none. */
function unlabelledFrom(start) {
  const total = job.items.length;
  for (let step = 0; step < total && labels.size < total; step++) {
    if (!labels.has((start + step) % total)) return (start + step) % total;
  }
  return total;
}

/** Someone who went back to mend a label moves on by one; otherwise labelled fixations are passed over. */
function positionAfter(position, wasLabelled) {
  return wasLabelled && position + 1 < job.items.length ? position + 1 : unlabelledFrom(position + 1);
}

function goTo(position) {
  const upcoming = [];
  for (let at = position; upcoming.length < LOOK_AHEAD && at < job.items.length; upcoming.push(at)) {
    at = positionAfter(at, labels.has(at));
  }
  viewer.show(position, upcoming);
}

function choose(label, event) {
  const { position } = viewer;
  // A picture that nobody has seen gets no label, but one that cannot be shown may be skipped.
  if (!viewer.wasSeenBefore(event) || !(viewer.isShowing || label === "skip")) return;
  const wasLabelled = labels.has(position);
  try {
    store.save(position, job.items[position], label);
  } catch (error) {
    return showAlert(`Not saved: this browser's storage is full or turned off. ${error.message}`);
  }
  remember(keyOf(job.items[position]), label);
  goTo(positionAfter(position, wasLabelled));
}

/** Take in labels made in another tab or browser, and move on if they include this fixation. */
function catchUp(pairs) {
  const wasLabelled = labels.has(viewer.position);
  for (const [key, label] of pairs) if (labels.get(positionOf.get(key)) !== label) remember(key, label);
  if (!wasLabelled && labels.has(viewer.position)) goTo(unlabelledFrom(viewer.position));
  else render();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { position } = viewer;
  const automatic = job.items[position]?.automatic;
  const moves = {
    ArrowLeft: () => goTo(Math.max(position - 1, 0)),
    ArrowRight: () => goTo(positionAfter(position, true)),
    End: () => goTo(unlabelledFrom(0)),
  };
  const actions = { " ": () => viewer.toggleLoop() };
  if (automatic) actions.Enter = () => choose(automatic.label || "none", event);
  for (const [label, key] of keys) {
    actions[key] = actions[`Digit${key}`] = () => choose(label, event); // some keyboards need Shift for a digit
  }
  const action = moves[event.key] ?? actions[event.key] ?? actions[event.code];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key in moves) action(); // a held key must not label a run of pictures
}

function noteOn(item) {
  if (!item) return "";
  if (!viewer.isShowing) return viewer.failure || "Loading\u2026";
  if (viewer.isLooping) return "Playing. Space stops.";
  return viewer.showsGaze ? "" : "No gaze within this frame: play the loop.";
}

function render() {
  const item = job.items[viewer.position];
  byId("where").textContent = item
    ? `${item.recording} \u00b7 fixation ${item.fixation_id} \u00b7 frame ${item.frame}`
    : "";
  byId("count").textContent = `${labels.size.toLocaleString()} of ${job.items.length.toLocaleString()}`;
  byId("progress").value = labels.size / job.items.length;
  byId("note").textContent = noteOn(item);
  byId("finished").hidden = Boolean(item);
  for (const button of byId("keys").children) {
    button.ariaPressed = button.dataset.label === labels.get(viewer.position);
  }
  const row = ([position, label]) =>
    element(
      "li",
      {},
      labelChip(label),
      element("span", { className: "quiet" }, `fixation ${job.items[position].fixation_id}`),
    );
  byId("recent").replaceChildren(...[...labels].slice(-5).reverse().map(row));
  byId("automatic").hidden = !item?.automatic;
  if (item?.automatic) renderAutomatic(item.automatic);
}

function renderAutomatic({ label, object, share, score, vergence_label }) {
  const show = (id, word, absent) => {
    byId(id).textContent = word || absent;
    markLabel(byId(id), word);
  };
  show("auto-label", label, "unassigned");
  show("eyes-label", vergence_label, "no opinion");
  byId("auto-object").textContent = object;
  byId("eyes-verdict").textContent = label && vergence_label && label !== vergence_label ? "disagree" : "";
  const evidence = [
    share !== null && `${Math.round(share * 100)}% of frames`,
    score !== null && `score ${score.toFixed(2)}`,
  ];
  byId("auto-evidence").textContent = evidence.filter(Boolean).join(", ");
}

function keyButton([label, key]) {
  const onclick = (event) => {
    event.currentTarget.blur();
    choose(label, event);
  };
  const name = element("span", {}, element("kbd", {}, key), labelChip(label));
  return element(
    "button",
    { label, onclick },
    name,
    element("span", { className: "quiet" }, job.hints[label]),
  );
}

async function start() {
  job = await store.open((key, label) => viewer && catchUp([[key, label]]));
  positionOf = new Map(job.items.map((item, position) => [keyOf(item), position]));
  for (const pair of await store.labels()) remember(...pair);
  document.title = byId("title").textContent =
    job.mode === "review" ? "Review" : `Annotate \u00b7 ${job.annotator}`;
  byId("help-accept").hidden = job.mode !== "review";
  byId("what-next").textContent = store.whatNext;
  const answers = Object.keys(job.hints);
  sceneLabels = answers.slice(0, -2); // then come none and skip
  keys = answers.map((label, index) => [label, label === "skip" ? "0" : String(index + 1)]);
  const needsTwoRows = sceneLabels.length > 5;
  byId("keys").style.setProperty("--wide-columns", needsTwoRows ? 3 : sceneLabels.length);
  byId("keys").append(...keys.map(keyButton));
  viewer = new Viewer(job.items, render);
  goTo(unlabelledFrom(0));
  byId("context").onclick = () => viewer.toggleLoop();
  addEventListener("keydown", onKey);
  // If this fails, the next save says why.
  addEventListener("focus", () => Promise.resolve(store.labels()).then(catchUp, () => {}));
}

start().catch((error) => showAlert(`${error.message} Then reload this page.`));
