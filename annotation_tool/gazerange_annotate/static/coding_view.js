// Draws the page of `annotate`, its packs and `review` from the state in coding.js.
"use strict";

const ERRORS_PRIOR = 5; // how many expected errors the reviewer's own findings are weighed against

const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

function showNotice(message) {
  byId("notice").textContent = message;
}

/** What does not change while the page is open. */
function buildPage() {
  const isReview = job.mode === "review";
  document.title = byId("title").textContent = isReview ? "Review" : `Annotate \u00b7 ${job.annotator}`;
  byId("question").textContent = job.question;
  byId("instructions").textContent = job.instructions ?? "";
  byId("guide").hidden = !job.instructions && byId("pack-guide").hidden;
  if (job.left_out) showNotice(job.left_out);
  for (const id of ["accept", "undo", "review-panel"]) byId(id).hidden = !isReview;
  byId("learn").hidden = !isReview || Boolean(job.cannot_learn);
  byId("learning").textContent = job.cannot_learn ?? "";

  const needsTwoRows = sceneLabels.length > 5;
  byId("keys").style.setProperty("--wide-columns", needsTwoRows ? 3 : sceneLabels.length);
  byId("keys").append(...keys.map(keyButton));
  const objects = Object.entries(job.objects ?? {});
  byId("object-panel").hidden = !objects.length;
  byId("objects").append(
    ...objects.map(objectButton),
    element("button", { value: "none", onclick: chooseNoObject }, "something else"),
  );
}

function keyButton([label, key]) {
  return element(
    "button",
    { label, onclick: (event) => choose({ label }, event) },
    element("span", {}, element("kbd", {}, key), labelChip(label)),
    element("span", { className: "quiet" }, job.hints[label]),
  );
}

function objectButton([object, label]) {
  const onclick = (event) => choose({ label, object }, event);
  return element("button", { label, value: object, title: label, onclick }, labelChip(label, object));
}

function noteOn(item) {
  if (!item) return "";
  if (!viewer.isShowing) return viewer.failure || "Loading\u2026";
  if (viewer.isLooping) return "Playing. Space stops.";
  return viewer.showsGaze ? "" : "No gaze within this frame: play the loop.";
}

function render() {
  const item = job.items[viewer.position];
  const choice = labels.get(viewer.position);
  byId("where").textContent = item
    ? `${item.recording} \u00b7 fixation ${item.fixation_id} \u00b7 frame ${item.frame}`
    : "";
  byId("count").textContent = `${labels.size.toLocaleString()} of ${job.items.length.toLocaleString()}`;
  byId("status").textContent = store.status();
  byId("progress").value = labels.size / job.items.length;
  byId("note").textContent = noteOn(item);
  for (const button of byId("keys").children) button.ariaPressed = button.dataset.label === choice?.label;
  for (const button of byId("objects").children) button.ariaPressed = button.value === choice?.object;
  byId("back").disabled = !walk.canGoBack;
  byId("undo").disabled = !labels.size;
  for (const id of ["forward", "accept", "loop"]) byId(id).disabled = !item;
  byId("recent").replaceChildren(...[...labels.values()].slice(-5).reverse().map(recentRow));
  byId("finished").hidden = Boolean(item);
  if (!item) renderEnd();
  byId("automatic").hidden = !item?.automatic;
  if (item?.automatic) renderAutomatic(item.automatic);
  if (job.mode === "review") byId("errors-left").textContent = errorsLeft();
}

function recentRow({ label, object, fixation_id }) {
  const what = element("span", {}, labelChip(label), object && object !== "none" ? ` ${object}` : "");
  return element("li", {}, what, element("span", { className: "quiet" }, `fixation ${fixation_id}`));
}

/** "All done" only once everything has a label, and the labels have left this browser. */
function renderEnd() {
  const skipped = skippedPositions().length;
  const tally = `${(labels.size - skipped).toLocaleString()} labelled, ${skipped.toLocaleString()} skipped.`;
  const { title, nextStep } = store.unfinished() ?? {
    title: skipped ? `${counted(skipped, "fixation")} without a label` : "All done",
    nextStep: `${store.whenDone} ${job.next_step ?? ""}`,
  };
  byId("end-title").textContent = title;
  byId("end-tally").textContent = tally;
  byId("what-next").textContent = nextStep;
  byId("revisit-skipped").hidden = !skipped;
}

function renderAutomatic({ label, object, confidence, share, score, vergence_label }) {
  const showLabel = (id, word, absent) => {
    byId(id).textContent = word || absent;
    markLabel(byId(id), word);
  };
  showLabel("auto-label", label, "unassigned");
  showLabel("eyes-label", vergence_label, "no opinion");
  byId("auto-object").textContent = object;
  byId("eyes-verdict").textContent = label && vergence_label && label !== vergence_label ? "disagree" : "";
  const signs = [
    share !== null && `${Math.round(share * 100)}% of frames`,
    score !== null && `score ${score.toFixed(2)}`,
  ];
  byId("auto-evidence").textContent =
    confidence === null ? signs.filter(Boolean).join(", ") : `${Math.floor(confidence * 100)}% confidence`;
}

/** The doubt in what is not reviewed, scaled by how many errors that much doubt has meant so far. */
function errorsLeft() {
  let [open, doubtLeft, doubtSeen, found] = [0, 0, 0, 0];
  job.items.forEach(({ automatic }, position) => {
    if (automatic.confidence === null) return;
    const decided = labels.get(position)?.label ?? "skip";
    if (decided === "skip") {
      open++;
      doubtLeft += 1 - automatic.confidence;
    } else {
      doubtSeen += 1 - automatic.confidence;
      found += decided !== (automatic.label || "none");
    }
  });
  if (!job.items.some(({ automatic }) => automatic.confidence !== null)) {
    return "This run has no confidence, so the errors that remain cannot be estimated.";
  }
  if (!open) return "Every fixation that has a confidence is reviewed.";
  const errors = Math.min(open, (doubtLeft * (found + ERRORS_PRIOR)) / (doubtSeen + ERRORS_PRIOR));
  const estimate = errors < 0.5 ? "Probably no error" : `About ${counted(Math.round(errors), "error")}`;
  return `${estimate} left in ${counted(open, "unreviewed fixation")}.`;
}

function renderLearning(progress) {
  byId("learn").disabled = Boolean(progress);
  byId("learning").textContent = progress;
}
