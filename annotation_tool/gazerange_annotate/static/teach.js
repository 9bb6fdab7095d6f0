// The teaching page's shared state. The scene file is the only record: each change is written, then read back.
"use strict";

let job; // what the server offers
let view; // the scene, as last read

const route = (path, query = {}) => `${path}?${new URLSearchParams(query)}`;
const pictureRoute = ({ recording, frame }, small) => route("picture", { recording, frame, small });
const objectNamed = (name) => new Map(Object.entries(view.scene.objects)).get(name);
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
  if (JSON.stringify(fresh) === JSON.stringify(view)) return;
  view = fresh;
  renderPanels();
  stage.sceneChanged();
  preview.sceneChanged();
}

let lastEdit = Promise.resolve();

/** Changes go one at a time, so that they reach the file in the order they were made. */
function edit(method, path, body, query) {
  lastEdit = lastEdit.then(async () => {
    showAlert("");
    byId("status").textContent = "Saving";
    const saved = await attempt(() => request(route(path, query), method, body).then(readScene));
    byId("status").textContent = saved ? "Saved" : "Not saved";
    if (!saved) renderPanels();
    return saved;
  });
  return lastEdit;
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
