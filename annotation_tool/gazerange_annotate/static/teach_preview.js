// The labels that the scene gives on a few fixations, each of which can become a new example.
"use strict";

const preview = (() => {
  const PROGRESS_EVERY_MS = 400;
  let shownFor = null; // the scene, recording and count that the cards stand for
  let running = null; // stands for the latest request, until it is answered or cancelled
  let lastCancel = Promise.resolve();

  const question = () =>
    JSON.stringify([view.scene, view.codes_changed_s, byId("recording").value, byId("preview-count").value]);

  function say(text, isFault = false) {
    byId("preview-note").textContent = text;
    byId("preview-note").classList.toggle("warning", isFault);
  }

  async function drawCard(canvas, place, { gaze, shapes, zones }) {
    const picture = await requestPicture(pictureRoute(place, false));
    const size = [picture.width, picture.height];
    const context = paint(canvas, 640, picture, size);
    picture.close();
    const unit = size[0] / 640;
    for (const { name, polygons } of zones) drawShape(context, polygons, unit, labelColour(name));
    for (const { name, polygons } of shapes) drawShape(context, polygons, unit, colourOf(name));
    for (const { name, polygons } of zones) captionShape(context, name, polygons, 1.3 * unit);
    markGaze(context, gaze, size[0] / 28);
  }

  function card(recording, fixation) {
    const { frame, gaze, label, object, why, fixation_id } = fixation;
    const place = { recording, frame };
    const canvas = element("canvas", { title: `Fixation ${fixation_id}, frame ${frame}` });
    attempt(() => drawCard(canvas, place, fixation));
    const onclick = () => stage.visit(place, { ...place, point: gaze.map(Math.round) });
    const caption = element(
      "div",
      { className: "row" },
      labelChip(label, label || "unassigned"),
      element("span", { className: "quiet grow" }, object),
      element("button", { onclick }, "Wrong? Teach"),
    );
    return element("div", { className: "card" }, canvas, caption, element("p", { className: "quiet" }, why));
  }

  function setRunning(work) {
    running = work;
    byId("preview-again").hidden = Boolean(work);
    byId("preview-cancel").hidden = byId("preview-progress").hidden = !work;
  }

  async function showProgress(work) {
    const started = Date.now();
    let state = { activity: "Starting", total: 0 };
    while (running === work) {
      const { activity, done, total } = state;
      const count = total ? `: ${done} of ${total}` : "";
      say(`${activity}${count}\u2026 ${Math.round((Date.now() - started) / 1000)} s`);
      if (total) byId("preview-progress").value = done / total;
      else byId("preview-progress").removeAttribute("value");
      await sleep(PROGRESS_EVERY_MS);
      // The preview's own request reports a server that has gone.
      state = await requestJson(route("preview/progress")).catch(() => state);
    }
  }

  /** It takes the place of any preview that is under way. */
  async function run() {
    const work = {};
    setRunning(work);
    showProgress(work);
    byId("cards").classList.add("stale");
    await Promise.all([lastEdit, lastCancel]);
    if (running !== work) return;
    work.asked = question();
    const query = { recording: byId("recording").value, count: byId("preview-count").value };
    const reply = await requestJson(route("preview", query), "POST").catch((error) => error);
    if (running !== work) return;
    setRunning(null);
    attempt(readNextStep); // a model may have been downloaded
    if (reply instanceof Error) return say(`No preview. ${reply.message}`, true);
    byId("cards").replaceChildren(...reply.map((fixation) => card(query.recording, fixation)));
    shownFor = work.asked;
    sceneChanged();
  }

  function cancel() {
    setRunning(null);
    say("The preview was cancelled.");
    lastCancel = attempt(() => request(route("preview"), "DELETE"));
  }

  function sceneChanged() {
    if (running || !shownFor) return;
    const isStale = shownFor !== question();
    const count = byId("cards").children.length;
    byId("cards").classList.toggle("stale", isStale);
    if (isStale) say("Out of date: preview again.");
    else if (count) say(`The scene's labels on ${count} fixations, as a run gives them.`);
    else say("This recording has no fixation to label.");
  }

  function open() {
    stage.propose(null);
    showView("preview");
    if ((running ? running.asked : shownFor) !== question()) run();
    else sceneChanged();
  }

  return { open, run, cancel, sceneChanged };
})();
