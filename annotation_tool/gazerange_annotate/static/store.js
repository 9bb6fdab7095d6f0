// Where the live page's labels and pictures come from and go. A pack has pack_store.js in its place.
// A key press goes into the browser's storage, and leaves it only once the server has written it.
"use strict";

const store = (() => {
  const RETRY_MS = 1000;
  let prefix;
  let sending = false;

  const waiting = () =>
    Object.entries(localStorage)
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, text]) => ({ key, text, choice: JSON.parse(text) }))
      .sort((first, second) => first.choice.time - second.choice.time);

  // One tab at a time, so that an older label cannot overtake a newer one.
  const inTurn = (work) => navigator.locks.request(prefix, work);

  async function sendWaiting() {
    const batch = waiting();
    if (!batch.length) return;
    await request(
      "labels",
      "PUT",
      batch.map(({ choice }) => choice),
    );
    for (const { key, text } of batch) if (localStorage.getItem(key) === text) localStorage.removeItem(key);
  }

  async function keepSending() {
    if (sending) return;
    sending = true;
    while (waiting().length) {
      try {
        await inTurn(sendWaiting);
      } catch (error) {
        byId("status").textContent = "Not saved";
        showAlert(`Not saved. ${error.message} This browser keeps ${waiting().length} and tries again.`);
        await sleep(RETRY_MS);
      }
    }
    sending = false;
    byId("status").textContent = "Saved";
    showAlert("");
  }

  return {
    whatNext: "Stop the server with Ctrl-C, or press \u2190 to look back.",

    async open(onLabelElsewhere) {
      const job = await requestJson("job");
      prefix = `gazerange/${job.id}/`;
      // One for a fixation or label that has since changed would be refused for ever, and hold up the rest.
      for (const { key, choice } of waiting()) {
        const isCurrent = (item) => item.span === choice.span && keyOf(item) === keyOf(choice);
        if (!job.items.some(isCurrent) || !Object.hasOwn(job.hints, choice.label)) localStorage.removeItem(key);
      }
      addEventListener("storage", ({ key, newValue }) => {
        if (!key?.startsWith(prefix) || !newValue) return;
        const choice = JSON.parse(newValue);
        onLabelElsewhere(keyOf(choice), choice.label);
      });
      return job;
    },

    /** Pairs of key and label, the latest last. */
    async labels() {
      const labels = await inTurn(async () => {
        const rows = await requestJson("labels");
        const saved = rows.map(([recording, fixation_id, label]) => ({ recording, fixation_id, label }));
        return [...saved, ...waiting().map(({ choice }) => choice)];
      });
      keepSending();
      return labels.map((choice) => [keyOf(choice), choice.label]);
    },

    save(position, item, label) {
      const { recording, fixation_id, span } = item;
      const choice = { recording, fixation_id, span, label, time: Date.now() };
      localStorage.setItem(prefix + keyOf(item), JSON.stringify(choice));
      if (!sending) byId("status").textContent = "Saving";
      keepSending();
    },

    picture(position, { recording }, frame, small) {
      return requestPicture(`picture?${new URLSearchParams({ position, recording, frame, small })}`);
    },
  };
})();
