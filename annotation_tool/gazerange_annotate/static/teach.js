// The teaching page's shared state. The scene file is the only record: each change is written, then read back.
"use strict";

let job; // what the server offers
let view; // the scene, as last read
let nextStep = {}; // what `label` would make of it

const route = (path, query = {}) => `${path}?${new URLSearchParams(query)}`;
const pictureRoute = ({ recording, frame }, small) => route("picture", { recording, frame, small });
const objectNamed = (name) => new Map(Object.entries(view.scene.objects)).get(name);
const labelOf = (name) => (objectNamed(name) ? view.object_labels[name] : name); // codes name labels too
const quote = (name) => `\u201c${name}\u201d`;
const markOf = (example) => ({ ...example, recording: view.recording_names[example.recording] });

/** Run work that the user asked for, and show why if it fails. Returns whether it succeeded. */
async function attempt(work) {
  try {
    await work();
    return true;
  } catch (error) {
    showAlert(error.message);
    return false;
  }
}

async function readScene() {
  const fresh = await requestJson(route("scene"));
  attempt(readNextStep);
  if (JSON.stringify(fresh) === JSON.stringify(view)) return;
  view = fresh;
  renderPanels();
  stage.sceneChanged();
  preview.sceneChanged();
}

let nextStepReads = 0;

/** Apart from the scene, since it may have to open every recording that was taught on. */
async function readNextStep() {
  const read = ++nextStepReads;
  const fresh = await requestJson(route("scene/next-step"));
  if (read !== nextStepReads) return;
  nextStep = fresh;
  renderNextStep();
  stage.draw();
}

let lastEdit = Promise.resolve();

/**
 * Changes go one at a time, so that they reach the file in the order they were made. A `body` that depends on
 * the changes before it is given as a function.
 */
function edit(method, path, body, { onSaved } = {}) {
  lastEdit = lastEdit.then(async () => {
    showAlert("");
    byId("status").textContent = "Saving";
    const saved = await attempt(async () => {
      await request(route(path), method, typeof body === "function" ? await body() : body);
      onSaved?.();
      await readScene();
    });
    byId("status").textContent = saved ? "Saved" : "Not saved";
    if (!saved) {
      renderPanels();
      readScene().catch(() => {}); // the file may have changed meanwhile; the first fault stays on show
    }
    return saved;
  });
  return lastEdit;
}

function undo() {
  stage.propose(null);
  edit("POST", "scene/undo");
}

function onKey(event) {
  if (event.key === "Escape") stage.propose(null);
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
  if (isUndo && !event.repeat && view.undoable && !event.target.matches("input:not(#slider)")) undo();
}

function showView(name) {
  for (const other of ["frames", "preview"]) {
    byId(`${other}-view`).hidden = other !== name;
    byId(`show-${other}`).ariaPressed = other === name;
  }
}

async function start() {
  job = await requestJson("job");
  byId("file").textContent = job.scene_file;
  byId("recording").append(...Object.keys(job.frame_counts).map((name) => new Option(name, name)));
  wirePanels();
  await readScene();
  stage.wire();
  ignoreSecondClicks();
  addEventListener("keydown", onKey);
  byId("undo").onclick = undo;
  byId("preview-cancel").onclick = () => preview.cancel();
  byId("recording").onchange = () => {
    stage.offerFrames();
    if (!byId("preview-view").hidden) preview.run();
  };
  byId("show-frames").onclick = () => showView("frames");
  byId("show-preview").onclick = () => preview.open();
  byId("preview-again").onclick = byId("preview-count").onchange = () => preview.run();
  addEventListener("focus", () => attempt(readScene)); // the file may have been edited meanwhile
  await stage.offerFrames();
}

attempt(start);
