// The side panels: naming a mark, the scene's objects, and its settings.
"use strict";

const NEXT_STEP = {
  objects:
    "Mark at least one object and give it a distance. Each change is written to the scene file at once.",
  zones: "Choose the objects for the near line, the far line or both, below.",
};
const NO_DISTANCE_HINT = "No distance: an anchor for zones, or a thing that should not be labelled";
const ZONE_ROLES = { near_line: "Near line", far_line: "Far line", slope: "Slope", display: "Display" };

const objectPanels = new Map(); // by name
let shownLabels;
const changeObject = (name, change) => edit("PATCH", "scene/objects", { name, ...change });

function distanceButtons(choose) {
  return [...sceneLabels, null].map((distance) => {
    const label = distance ?? "none";
    const title = distance ? view.scene.labels[distance].meaning : NO_DISTANCE_HINT;
    return element("button", { label, title, onclick: () => choose(distance) }, labelChip(label));
  });
}

/** The scene file's labels may be edited while the page is open. */
function renderLabels() {
  const { labels } = view.scene;
  if (JSON.stringify(labels) === shownLabels) return;
  shownLabels = JSON.stringify(labels);
  sceneLabels = Object.keys(labels);
  const teachNew = (distance) => teachAs(byId("new-name").value.trim() || unusedName(), distance);
  byId("new-distance").replaceChildren(...distanceButtons(teachNew));
  const explained = sceneLabels.filter((label) => labels[label].meaning);
  const line = (label) => element("li", {}, labelChip(label), ` ${labels[label].meaning}`);
  byId("meanings").replaceChildren(...explained.map(line));
  byId("meanings").hidden = !explained.length;
  byId("objects").replaceChildren();
  objectPanels.clear();
}

function unusedName() {
  let number = 1;
  while (objectNamed(`object ${number}`)) number++;
  return `object ${number}`;
}

function askAbout(mark) {
  byId("asking").hidden = !mark;
  byId("new-name").placeholder = unusedName();
  if (!mark) return;
  byId("asking").scrollIntoView({ block: "nearest" });
  byId("new-name").focus();
}

/** Save the pending mark as an example of `name`, or as a counter-example. A new object takes `distance`. */
async function teachAs(name, distance) {
  const mark = stage.pending();
  if (!mark) return;
  const known = objectNamed(name);
  if (distance !== undefined && known && known.distance !== distance) {
    return showAlert(
      `There is already an object \u201c${name}\u201d, at another distance. Give another name.`,
    );
  }
  stage.propose(null); // at once, so that a double click adds one example
  byId("new-name").value = "";
  const exists = distance === undefined || (await changeObject(name, { distance }));
  if (!exists || !(await edit("POST", "scene/examples", { name, mark }))) stage.propose(mark);
}

function exampleChip(name, example) {
  const mark = markOf(example);
  const visit = { title: example.recording, disabled: !mark.recording, onclick: () => stage.visit(mark) };
  const remove = {
    ariaLabel: "Remove example",
    onclick: () => edit("DELETE", "scene/examples", { name, example }),
  };
  return element(
    "span",
    { className: "example" },
    element("button", { className: "slight", ...visit }, `frame ${example.frame}`),
    element("button", { className: "slight", ...remove }, "\u00d7"),
  );
}

function addObjectPanel(name) {
  const row = (className, ...children) => element("div", { className: `row ${className}` }, ...children);
  const remove = () => {
    if (confirm(`Remove \u201c${name}\u201d and its examples?`))
      edit("DELETE", "scene/objects", undefined, { name });
  };
  const phrases = element("input", {
    className: "grow",
    placeholder: "Phrases, with commas",
    ariaLabel: "Phrases",
  });
  phrases.onchange = () => {
    const typed = phrases.value
      .split(",")
      .map((phrase) => phrase.trim())
      .filter(Boolean);
    changeObject(name, { phrases: typed.length ? typed : null });
  };
  const size = element("input", { className: "size", type: "number", step: "any", placeholder: "Size, cm" });
  size.title = "Longest side in cm, for an estimate in metres";
  size.onchange = () => changeObject(name, { size_cm: size.value ? size.valueAsNumber : null });
  const distances = distanceButtons((distance) => changeObject(name, { distance }));
  const examples = row("wrap");
  const panel = element(
    "section",
    { className: "panel", ariaLabel: name },
    row(
      "",
      element("strong", { className: "grow" }, name),
      element("button", { className: "slight", onclick: remove }, "Remove"),
    ),
    row("distances wrap", ...distances),
    row("", phrases, size),
    examples,
  );
  byId("objects").append(panel);

  function show(thing) {
    for (const button of distances) button.ariaPressed = button.dataset.label === (thing.distance ?? "none");
    if (document.activeElement !== phrases) phrases.value = thing.phrases.join(", ");
    if (document.activeElement !== size) size.value = thing.size_cm ?? "";
    examples.replaceChildren(...thing.examples.map((example) => exampleChip(name, example)));
  }
  return { panel, show };
}

function roleFields([role, title]) {
  const onchange = ({ target }) => edit("PATCH", "scene/zones", { [role]: target.value || null });
  const options = Object.keys(view.scene.objects).map((name) => new Option(name, name));
  const select = element("select", { id: role, onchange }, new Option("(none)", ""), ...options);
  select.value = view.scene.zones[role] ?? "";
  return [element("label", { htmlFor: role }, title), select];
}

function renderPanels() {
  renderLabels();
  const { objects, counter_examples, rule, detector } = view.scene;
  const known = ([name, { distance }]) =>
    element("button", { onclick: () => teachAs(name) }, labelChip(distance ?? "none", name));
  byId("known").replaceChildren(...Object.entries(objects).map(known));
  byId("new-name").placeholder = unusedName();

  // Panels are kept while their object lasts, so that a save never disturbs a field being typed in.
  for (const [name, { panel }] of objectPanels) {
    if (objectNamed(name)) continue;
    panel.remove();
    objectPanels.delete(name);
  }
  for (const [name, thing] of Object.entries(objects)) {
    if (!objectPanels.has(name)) objectPanels.set(name, addObjectPanel(name));
    objectPanels.get(name).show(thing);
  }

  byId("counter-examples").hidden = !counter_examples.length;
  byId("counter-examples").lastChild.replaceChildren(
    ...counter_examples.map((example) => exampleChip(null, example)),
  );
  byId("lacks").textContent = view.lacks && NEXT_STEP[rule];
  byId("rule").value = rule;
  byId("detector").replaceChildren(
    ...[...new Set([detector, ...job.detectors])].map((name) => new Option(name, name)),
  );
  byId("roles").replaceChildren(...(rule === "zones" ? Object.entries(ZONE_ROLES).flatMap(roleFields) : []));
}

function wirePanels() {
  byId("counter").onclick = () => teachAs(null);
  byId("cancel").onclick = () => stage.propose(null);
  for (const key of ["rule", "detector"]) {
    byId(key).onchange = ({ target }) => edit("PATCH", "scene", { [key]: target.value });
  }
  byId("by-words").onsubmit = async (event) => {
    event.preventDefault();
    const name = byId("new-phrase").value.trim();
    const phrases = [...new Set([...(objectNamed(name)?.phrases ?? []), name])];
    if (await changeObject(name, { phrases })) event.target.reset();
  };
}
