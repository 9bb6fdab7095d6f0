// The panel that asks what a mark is.
"use strict";

const NO_DISTANCE_HINT = "No label: an anchor for zones, or a thing that should not be labelled";

function distanceButtons(choose) {
  return [...sceneLabels, null].map((distance) => {
    const label = distance ?? "none";
    const title = distance ? view.scene.labels[distance].meaning : NO_DISTANCE_HINT;
    return element("button", { label, title, onclick: () => choose(distance) }, labelChip(label));
  });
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

/** Say which examples an answer would replace, and pick out their chips. */
function showRivals(rivals) {
  const whose = ({ name, number }) =>
    name === null ? `counter-example #${number}` : `example #${number} of ${quote(name)}`;
  byId("claimed").textContent = rivals.length
    ? `This is ${rivals.map(whose).join(" and ")}. Choose another object to move it there.`
    : "";
  for (const chip of document.querySelectorAll(".example")) {
    const isChosen = rivals.some(({ example }) => example === chip.example);
    chip.classList.toggle("chosen", isChosen);
  }
}

/** Whether `name` is taken by an object with another label, which the page then says. */
function refuseTakenName(name, distance) {
  const isTaken = objectNamed(name) && labelOf(name) !== (distance ?? "none");
  if (isTaken) showAlert(`There is already an object ${quote(name)}, with another label. Give another name.`);
  return isTaken;
}

/** Save the pending mark as an example of `name`, or as a counter-example. A new object takes `distance`. */
async function teachAs(name, distance) {
  const mark = stage.pending();
  if (!mark || (distance !== undefined && refuseTakenName(name, distance))) return;
  stage.propose(null);
  byId("new-name").value = "";
  const ofNewObject = objectNamed(name) ? {} : { distance };
  const body = async () => {
    const replaces = (await stage.replacedBy(mark)).map(({ name, example }) => ({ name, example }));
    return { name, mark, replaces, ...ofNewObject };
  };
  if (!(await edit("POST", "scene/examples", body)) && stage.isHere(mark)) stage.propose(mark);
}

function renderNaming() {
  const teachNew = (distance) => teachAs(byId("new-name").value.trim() || unusedName(), distance);
  // Before a name, the cross that stands for "none" would read as "remove".
  const caption = (name) => (labelOf(name) === "none" ? name : labelChip(labelOf(name), name));
  const known = (name) => element("button", { onclick: () => teachAs(name) }, caption(name));
  const { labels, objects } = view.scene;
  const explained = sceneLabels.filter((label) => labels[label].meaning);
  const meaning = (label) => element("li", {}, labelChip(label), ` ${labels[label].meaning}`);
  byId("known").replaceChildren(...Object.keys(objects).map(known));
  byId("new-name").placeholder = unusedName();
  byId("new-distance").replaceChildren(...distanceButtons(teachNew));
  byId("meanings").replaceChildren(...explained.map(meaning));
  byId("meanings").hidden = !explained.length;
}
