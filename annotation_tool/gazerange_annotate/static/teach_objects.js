// Each object's panel: its name, label, phrases, size and examples.
"use strict";

const objectPanels = new Map(); // by name

function phrasesIn(text) {
  const phrases = text.split(/[,;\uff0c\u3001]/).map((phrase) => phrase.trim());
  return [...new Set(phrases.filter(Boolean))];
}

/** With a decimal point or comma, and null if empty. A number field would drop the comma. */
function sizeCmIn(typed) {
  const text = typed.normalize("NFKC").trim();
  if (!text) return null;
  if (/^[1-9]\d{0,2},\d{3}\b/.test(text)) {
    throw new Error(`The comma in ${quote(text)} may mark decimals or thousands. Use a point, or no mark.`);
  }
  const sizeCm = Number(text.match(/^(\d*[.,]?\d+)\s*(cm)?$/i)?.[1].replace(",", "."));
  if (!(sizeCm > 0)) throw new Error(`${quote(text)} is not a size. Give centimetres, such as 12.5.`);
  return sizeCm;
}

function exampleChips(name, examples) {
  return examples.map((example, index) => {
    const mark = markOf(example);
    const visit = {
      className: "slight grow",
      title: mark.recording ? "Show it, or move it to another object" : "Not among this page's recordings",
      disabled: !mark.recording,
      onclick: () => stage.visit(mark, mark),
    };
    const remove = {
      className: "slight",
      ariaLabel: "Remove example",
      onclick() {
        stage.propose(null);
        edit("DELETE", "scene/examples", { name, example });
      },
    };
    const isOnlyRecording = mark.recording && Object.keys(job.frame_counts).length === 1;
    const recording = isOnlyRecording ? "" : `${mark.recording ?? example.recording}, `;
    return element(
      "span",
      { className: "example", example },
      element("button", visit, `#${index + 1} ${recording}frame ${example.frame}`),
      element("button", remove, "\u00d7"),
    );
  });
}

function objectPanel(firstName) {
  let name = firstName;
  const row = (className, ...children) => element("div", { className: `row ${className}` }, ...children);
  const field = (className, ariaLabel, more) => element("input", { className, ariaLabel, ...more });

  // Read when its turn comes, since a rename may be ahead of it.
  const change = (settings) => edit("PATCH", "scene/objects", () => ({ name, ...settings() }));

  const title = field("name grow", "Name", { title: "Type here to rename it", maxLength: 100 });
  title.onchange = () => {
    const newName = (title.value = title.value.trim() || name);
    const keepPanel = () => {
      const own = objectPanels.get(name);
      objectPanels.delete(name);
      objectPanels.set((name = newName), own);
    };
    edit("POST", "scene/objects/rename", () => ({ name, new_name: newName }), { onSaved: keepPanel });
  };
  const phrases = field("grow", "Phrases", { placeholder: "Phrases, with commas" });
  phrases.onchange = () => {
    const typed = phrasesIn(phrases.value);
    change(() => ({ phrases: typed.length ? typed : null }));
  };
  const size = field("size", "Size in cm", { inputMode: "decimal", placeholder: "Size, cm" });
  size.title = "Longest side in cm, for an estimate in metres";
  size.onchange = () => {
    const typed = size.value;
    change(() => ({ size_cm: sizeCmIn(typed) }));
  };
  const remove = () => {
    const codes = view.scene.codes.length ? " Codes that name it keep its label." : "";
    if (confirm(`Remove ${quote(name)} and its examples?${codes}`)) {
      edit("DELETE", "scene/objects", () => ({ name }));
    }
  };
  const metres = element("span", { className: "quiet" });
  const distances = distanceButtons((distance) => change(() => ({ distance })));
  const examples = row("wrap");
  const panel = element(
    "section",
    { className: "panel" },
    row("", title, metres, element("button", { className: "slight", onclick: remove }, "Remove")),
    row("distances wrap", ...distances),
    row("", phrases, size),
    examples,
  );

  function show(thing) {
    const fill = (input, value) => document.activeElement === input || (input.value = value);
    panel.ariaLabel = name;
    fill(title, name);
    fill(phrases, thing.phrases.join(", "));
    fill(size, thing.size_cm ?? "");
    metres.textContent = typeof thing.distance === "number" ? `${thing.distance} m` : "";
    for (const button of distances) button.ariaPressed = button.dataset.label === labelOf(name);
    examples.replaceChildren(...exampleChips(name, thing.examples));
  }
  return { panel, show };
}

/** Panels are kept while their object lasts, so that a save never disturbs a field being typed in. */
function renderObjects() {
  for (const [name, { panel }] of objectPanels) {
    if (objectNamed(name)) continue;
    panel.remove();
    objectPanels.delete(name);
  }
  Object.entries(view.scene.objects).forEach(([name, thing], index) => {
    if (!objectPanels.has(name)) {
      objectPanels.set(name, objectPanel(name));
      byId("objects").insertBefore(objectPanels.get(name).panel, byId("objects").children[index] ?? null);
    }
    objectPanels.get(name).show(thing);
  });
}
