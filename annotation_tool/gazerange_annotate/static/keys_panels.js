// What the page for coding by keys says about the work so far.
"use strict";

const VERDICTS = {
  keep_coding: "Keep going: more codes may still help.",
  stopped_helping: "More coding has stopped helping. You can stop here; more keys mainly narrow the interval.",
  cannot_tell:
    "Appearance cannot tell these labels apart reliably. More coding is unlikely to help: " +
    "choose labels that look different or, for distances, use depth.",
};

function accuracyText({ right, checks, low, high }) {
  const share = Math.floor((100 * right) / checks); // never 100 with an error
  return `${share}% right (95% interval ${Math.round(100 * low)}% to ${Math.round(100 * high)}%)`;
}

/** Only if it differs, since replacing text would drop the user's selection of it. */
function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function renderState(state) {
  const { accuracy, described, to_describe } = state;
  const codes = Object.values(state.counts).reduce((sum, count) => sum + count, 0);
  setText("count", `${codes.toLocaleString()} coded of ${state.fixations.toLocaleString()} fixations`);
  setText("question", state.question);
  setText("accuracy", accuracy ? accuracyText(accuracy) : "Not known yet");
  setText(
    "checks",
    accuracy
      ? `${accuracy.right} of ${accuracy.checks} random checks, each judged without having learnt it.`
      : "Some fixations are drawn at random, to check the labels. It takes about 20 keys, and the model has to describe them.",
  );
  setText("verdict", VERDICTS[accuracy?.verdict] ?? "");
  byId("verdict").dataset.verdict = accuracy?.verdict ?? "";
  const progress = described
    ? `Describing fixations to choose from: ${described} of ${to_describe}.`
    : "Getting the model ready, which is downloaded on first use.";
  setText("described", described < to_describe ? `${progress} No need to wait.` : "");
  byId("notes").replaceChildren(...state.notes.map((note) => element("li", {}, note)));
  setText("command", state.command);
  byId("next-step").hidden = !codes;
  for (const tally of document.querySelectorAll("#keys .tally")) {
    tally.textContent = state.counts[tally.closest("button").dataset.label] ?? "";
  }
}

/** What had been predicted is told only once the answer is in. */
function renderLast(card, label, predicted) {
  const parts = [card.chosen_by === "random" ? "Last, a random check: " : "Last: ", labelChip(label)];
  if (predicted !== null && label !== "skip") {
    const guess = predicted || "none";
    parts.push(...(guess === label ? [", as predicted."] : [". It had predicted ", labelChip(guess), "."]));
  }
  byId("last").replaceChildren(...parts);
}

function keyButton(label, key, hint, onAnswer) {
  const onclick = (event) => {
    event.currentTarget.blur();
    onAnswer(label, event);
  };
  const tally = element("span", { className: "quiet tally", title: "Coded so far" });
  const name = element("span", {}, tally, element("kbd", {}, key), labelChip(label));
  return element("button", { label, onclick }, name, element("span", { className: "quiet" }, hint));
}
