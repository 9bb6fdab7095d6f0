// The side panels for the scene as a whole: objects in words, the rule, and the next step.
"use strict";

const ZONE_ROLES = {
  near_line: ["Near line", "A line runs through this object's centre, such as a plate. Gaze below it is near."],
  far_line: [
    "Far line",
    "A line runs over this object, such as a partner. Gaze above it is far. " +
      "Between the lines, and within this object's width, it is middle.",
  ],
  slope: ["Slope", "Optional. Both lines tilt with this object's far edge, such as a table's."],
  display: ["Display", "Optional. A screen: a near-line object that is only pictured on it is ignored."],
};

let shownLabels;

/** The scene file's labels may be edited while the page is open. */
function renderLabels() {
  if (JSON.stringify(view.scene.labels) === shownLabels) return;
  shownLabels = JSON.stringify(view.scene.labels);
  sceneLabels = Object.keys(view.scene.labels);
  const options = [...sceneLabels, "none"].map((label) => new Option(label, label));
  byId("phrase-distance").replaceChildren(new Option("Choose its label", ""), ...options);
  byId("objects").replaceChildren();
  objectPanels.clear();
}

function roleFields([role, [title, meaning]]) {
  const onchange = ({ target }) => edit("PATCH", "scene/zones", { [role]: target.value || null });
  const options = Object.keys(view.scene.objects).map((name) => new Option(name, name));
  const select = element("select", { id: role, onchange }, new Option("(none)", ""), ...options);
  select.value = view.scene.zones[role] ?? "";
  return [element("label", { htmlFor: role }, title), select, element("p", { className: "quiet" }, meaning)];
}

function renderPanels() {
  renderLabels();
  renderNaming();
  renderObjects();
  const { counter_examples, rule, detector } = view.scene;
  byId("counter-examples").hidden = !counter_examples.length;
  byId("counter-examples").lastChild.replaceChildren(...exampleChips(null, counter_examples));
  byId("phrase-distance").hidden = byId("phrase-distance").disabled = rule === "zones"; // anchors need none
  byId("rule").value = rule;
  byId("detector").replaceChildren(
    ...[...new Set([detector, ...job.detectors])].map((name) => new Option(name, name)),
  );
  byId("roles").replaceChildren(...(rule === "zones" ? Object.entries(ZONE_ROLES).flatMap(roleFields) : []));
  byId("undo").disabled = !view.undoable;
  byId("undo").title = view.undoable ? `Undo ${view.undoable} (Ctrl-Z)` : "";
}

/** The first steps are put in the page's own terms, and any other fault in those of `label`. */
function whatIsLacking() {
  const { rule, zones, codes, objects } = view.scene;
  if (rule === "zones" && !zones.near_line && !zones.far_line) {
    return "Choose the objects for the near line, the far line or both, below.";
  }
  if (rule === "objects" && !codes.length && Object.keys(objects).every((name) => labelOf(name) === "none")) {
    return "Mark an object and give it a label, or code by keys.";
  }
  return nextStep.refusal;
}

function renderNextStep() {
  const { command, refusal, downloads } = nextStep;
  byId("lacks").textContent = refusal && `This scene cannot label yet. ${whatIsLacking()}`;
  byId("command").textContent = command;
  byId("copy").textContent = "Copy";
  byId("downloads").textContent = downloads.length
    ? `The first preview or run will download ${downloads.join(" and ")}.`
    : "";
}

async function addByWords(event) {
  event.preventDefault();
  const typed = phrasesIn(byId("new-phrase").value);
  if (!typed.length) return showAlert("Type a word or phrase for the object.");
  const [name] = typed;
  const { disabled, value } = byId("phrase-distance");
  const distance = disabled || value === "none" ? null : value;
  const known = objectNamed(name);
  if (!disabled && refuseTakenName(name, distance)) return;
  const phrases = [...new Set([...(known?.phrases ?? []), ...typed])];
  if (await edit("PATCH", "scene/objects", { name, phrases, ...(known ? {} : { distance }) })) event.target.reset();
}

function wirePanels() {
  byId("counter").onclick = () => teachAs(null);
  byId("cancel").onclick = () => stage.propose(null);
  for (const key of ["rule", "detector"]) {
    byId(key).onchange = ({ target }) => edit("PATCH", "scene", { [key]: target.value });
  }
  byId("by-words").onsubmit = addByWords;
  byId("copy").onclick = async () => {
    const isCopied = await attempt(() => navigator.clipboard.writeText(nextStep.command));
    if (isCopied) byId("copy").textContent = "Copied";
  };
}
