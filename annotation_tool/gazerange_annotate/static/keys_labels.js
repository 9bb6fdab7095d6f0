// The form for a scene's own labels and their meanings.
"use strict";

const MAX_LABELS = 8;

function labelRow({ name = "", meaning = "" } = {}, key) {
  return element(
    "li",
    {},
    element("kbd", {}, key),
    element("input", { value: name, placeholder: "Name", ariaLabel: `Name ${key}` }),
    element("input", { value: meaning, placeholder: "What counts as this", ariaLabel: `Meaning ${key}` }),
  );
}

/** `save` is given the new labels, and throws if they are refused. */
function editLabels(labels, save) {
  const rows = Array.from({ length: MAX_LABELS }, (_, index) => labelRow(labels[index], String(index + 1)));
  byId("label-rows").replaceChildren(...rows);
  byId("labels-fault").textContent = "";
  byId("cancel-labels").onclick = () => byId("labels-dialog").close();
  byId("labels-form").onsubmit = async (event) => {
    event.preventDefault();
    const typed = rows.map((row) => [...row.querySelectorAll("input")].map((input) => input.value.trim()));
    try {
      await save(typed.filter(([name]) => name).map(([name, meaning]) => ({ name, meaning })));
      byId("labels-dialog").close();
    } catch (error) {
      byId("labels-fault").textContent = error.message;
    }
  };
  byId("labels-dialog").showModal();
}
