// Coding by keys: a fixation, a key, the next. Saving and refitting go on while the next is looked at.
"use strict";

const CARDS_AHEAD = 2; // more would be chosen by an older classifier
const POLL_MS = 500;

const store = {
  picture: (position, { recording, fixation_id }, frame) =>
    requestPicture(`keys/picture?${new URLSearchParams({ recording, fixation_id, frame })}`),
};
const cards = []; // those before the viewer's position have been answered
const viewer = new Viewer(cards, render);
let state;
let keys = []; // pairs of answer and digit
let saves = Promise.resolve(); // one after another, in the order of the keys
let unsaved = 0;
let failures = 0; // a failed save cancels those that were waiting behind it
let saveFault = "";
let fetchFault = "";
let isFetching = false;
let isExhausted = false;

function goTo(position) {
  viewer.show(position, [position + 1, position + 2]);
  fetchCards();
}

/** Each is chosen once the answers so far are saved, so the server has refitted to them. */
async function fetchCards() {
  if (isFetching) return;
  isFetching = true;
  try {
    while (!isExhausted && cards.length <= viewer.position + CARDS_AHEAD) {
      const from = viewer.position;
      await saves;
      const card = await requestJson("keys/next", "POST", cards.slice(Math.min(from, viewer.position)));
      fetchFault = "";
      isExhausted = !card;
      // After an undo meanwhile, the server may have chosen that fixation again.
      if (card && !cards.slice(viewer.position).some((held) => keyOf(held) === keyOf(card))) cards.push(card);
      if (viewer.position >= cards.length - 1 && !viewer.isShowing) goTo(viewer.position);
    }
  } catch (error) {
    fetchFault = error.message; // the next poll tries again
  }
  isFetching = false;
}

/** If the change fails, the page returns to `position`, so that no answer is lost unseen. */
function save(position, change) {
  const failuresBefore = failures;
  unsaved++;
  saves = saves.then(async () => {
    try {
      if (failures === failuresBefore) {
        await change();
        saveFault = "";
      }
    } catch (error) {
      failures++;
      saveFault = `Not saved. ${error.message}`;
      goTo(position);
    }
    unsaved--;
    showAlert(saveFault);
    render();
  });
}

function answer(label, event) {
  const { position } = viewer;
  // A picture that nobody has seen gets no label, but one that cannot be shown may be skipped.
  if (!viewer.wasSeenBefore(event) || !(viewer.isShowing || label === "skip")) return;
  const card = cards[position];
  save(position, async () => {
    renderLast(card, label, await requestJson("keys/answer", "PUT", { ...card, label }));
  });
  goTo(position + 1);
}

function undo() {
  const { position } = viewer;
  if (!position) return;
  save(position, async () => {
    await request("keys/answer", "DELETE", cards[position - 1]);
    byId("last").textContent = "Undone. Answer this one again.";
  });
  goTo(position - 1);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("labels-dialog").open) return;
  const actions = { " ": () => viewer.toggleLoop(), ArrowLeft: undo, Backspace: undo };
  for (const [label, key] of keys) {
    actions[key] = actions[`Digit${key}`] = () => answer(label, event); // some keyboards need Shift
  }
  const action = actions[event.key] ?? actions[event.code];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
}

function render() {
  const card = cards[viewer.position];
  const isFinished = !card && isExhausted;
  setText("where", card ? `${card.recording} \u00b7 fixation ${card.fixation_id} \u00b7 frame ${card.frame}` : "");
  const waiting = isFinished ? "" : viewer.failure || "Loading\u2026";
  const playing = viewer.isLooping ? "Playing. Space stops." : "";
  setText("note", viewer.isShowing ? playing : waiting);
  setText("status", unsaved ? "Saving\u2026" : saveFault ? "Not saved" : "Saved");
  const ending = state?.fixations ? "No fixation is left to code" : "No fixation has gaze and video within the task";
  setText("why-finished", ending);
  byId("finished").hidden = !isFinished;
  byId("undo").disabled = !viewer.position;
}

function renderKeys() {
  sceneLabels = state.labels.map(({ name }) => name);
  keys = [...[...sceneLabels, "none"].map((label, index) => [label, String(index + 1)]), ["skip", "0"]];
  byId("keys").style.setProperty("--wide-columns", sceneLabels.length > 5 ? 3 : sceneLabels.length);
  byId("keys").replaceChildren(...keys.map(([label, key]) => keyButton(label, key, state.hints[label], answer)));
}

async function refresh() {
  const before = state;
  state = await requestJson("keys/state");
  const hasChanged = (part) => !before || JSON.stringify(part(state)) !== JSON.stringify(part(before));
  if (hasChanged(({ hints }) => hints)) renderKeys();
  renderState(state);
  if (hasChanged(({ hints, counts }) => [hints, Object.keys(counts)])) showRefusal();
}

/** Not awaited, since the first check of a scene opens its recordings. */
function showRefusal() {
  const show = (cause) => setText("refusal", cause && `It would refuse the scene as it is: ${cause}`);
  requestJson("keys/refusal").then(show, () => {});
}

async function poll() {
  const isFromTerminal = !document.referrer;
  const rule = await requestJson("keys/rule").catch(() => "objects"); // the loop reports a failure
  if (isFromTerminal && rule !== "objects") return location.replace("objects");
  for (; ; await sleep(POLL_MS)) {
    if (document.hidden && state) continue;
    try {
      await refresh();
      showAlert(saveFault || fetchFault);
      if (viewer.position === null) goTo(0);
      else fetchCards();
    } catch (error) {
      showAlert(saveFault || error.message);
    }
  }
}

async function saveLabels(labels) {
  await saves;
  await request("keys/labels", "PUT", labels);
  await refresh();
}

byId("edit-labels").onclick = () => state && editLabels(state.labels, saveLabels);
byId("labels-dialog").onclose = () => byId("edit-labels").blur();
byId("undo").onclick = (event) => {
  event.currentTarget.blur(); // or Space would press it again
  if (event.detail < 2) undo();
};
byId("context").onclick = byId("play").onclick = () => viewer.toggleLoop();
addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
poll();
