// The labels that the scene gives on a few fixations, each of which can become a new example.
"use strict";

const preview = (() => {
  let shownFor = null; // the scene, recording and count that the cards stand for
  let running = false;

  const question = () => JSON.stringify([view.scene, byId("recording").value, byId("preview-count").value]);
  const say = (text) => (byId("preview-note").textContent = text);

  async function drawCard(canvas, place, { gaze, shapes }) {
    const picture = await requestPicture(pictureRoute(place, false));
    const size = [picture.width, picture.height];
    const context = paint(canvas, 640, picture, size);
    picture.close();
    for (const { name, polygons } of shapes) drawShape(context, polygons, size[0] / 640, colourOf(name));
    markGaze(context, gaze, size[0] / 28);
  }

  function card(recording, fixation) {
    const { frame, gaze, label, object, fixation_id } = fixation;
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
    return element("div", { className: "card" }, canvas, caption);
  }

  async function run() {
    if (running) return;
    await lastEdit;
    if (view.lacks) return say(NEXT_STEP[view.scene.rule]);
    const asked = question();
    const query = { recording: byId("recording").value, count: byId("preview-count").value };
    running = byId("preview-again").disabled = true;
    byId("cards").classList.add("stale");
    showAlert("");
    const started = Date.now();
    const tick = () => say(`Labelling fixations\u2026 ${Math.round((Date.now() - started) / 1000)} s`);
    const clock = setInterval(tick, 1000);
    tick();
    const done = await attempt(async () => {
      const fixations = await requestJson(route("preview", query), "POST");
      byId("cards").replaceChildren(...fixations.map((fixation) => card(query.recording, fixation)));
      shownFor = asked;
    });
    clearInterval(clock);
    running = byId("preview-again").disabled = false;
    if (done) sceneChanged();
    else say("The preview failed.");
  }

  function sceneChanged() {
    if (running || !shownFor) return;
    const isStale = shownFor !== question();
    const count = byId("cards").children.length;
    byId("cards").classList.toggle("stale", isStale);
    say(
      isStale
        ? "Out of date: preview again."
        : `The scene's labels on ${count} fixations. Taught objects are outlined only near the gaze.`,
    );
  }

  function open() {
    stage.propose(null);
    showView("preview");
    if (shownFor !== question()) run();
  }

  return { open, run, sceneChanged };
})();
