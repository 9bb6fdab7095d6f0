// Where the live page's labels and pictures come from and go. A pack has pack_store.js in its place.
// A key press goes into the browser's storage, and leaves it only once the server has written it.
"use strict";

const store = (() => {
  const RETRY_MS = 1000;
  const WATCH_MS = 1500;
  const RELABELLED = "The run has changed since this page was opened, so the page was loaded again.";
  let prefix, version, listeners;
  let sending = null; // a promise, while labels are on their way
  let failing = false;

  const waiting = () =>
    Object.entries(localStorage)
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, text]) => ({ key, text, choice: JSON.parse(text) }));

  // One tab at a time, so that none sends what another is sending.
  const inTurn = (work) => navigator.locks.request(prefix, work);

  async function sendWaiting() {
    const batch = waiting();
    if (!batch.length) return {};
    const choices = batch.map(({ choice }) => choice);
    const refused = await requestJson("labels", "PUT", choices);
    for (const { key, text } of batch) if (localStorage.getItem(key) === text) localStorage.removeItem(key);
    return refused;
  }

  async function sendAll() {
    do {
      try {
        const { outdated, relabelled } = await inTurn(sendWaiting);
        failing = false;
        if (relabelled) return reload(`${RELABELLED} Accepting its old labels was not saved.`);
        if (outdated) {
          showNotice(`Left out ${counted(outdated, "label")} from this browser, for later ones made elsewhere.`);
          listeners.onChoices(await labels());
        }
      } catch (error) {
        failing = true;
        listeners.onStatus();
        showAlert(`Not saved. ${error.message} This browser keeps ${waiting().length} and tries again.`);
        await sleep(RETRY_MS);
      }
    } while (waiting().length);
    sending = null;
    failing = false;
    showAlert("");
    listeners.onStatus();
  }

  const allSaved = () => (sending ??= sendAll());

  /** Choices, the latest last. */
  async function labels() {
    const choices = await inTurn(async () => {
      const saved = await requestJson("labels");
      return [...waiting().map(({ choice }) => choice), ...saved];
    });
    allSaved();
    return inOrderOfTime(choices);
  }

  function reload(message) {
    sessionStorage.setItem(prefix, message);
    location.reload();
  }

  /** The run may be relabelled while this page is open. A server that is down is left to the next save. */
  async function watchRun() {
    for (let current = version; current === version || byId("learn").disabled; ) {
      await sleep(WATCH_MS);
      current = await requestJson("version").catch(() => version);
    }
    reload(RELABELLED);
  }

  /** One for a fixation or label that has since changed would be refused for ever, and hold up the rest. */
  function dropUnusable(job) {
    const spanOf = new Map(job.items.map((item) => [keyOf(item), item.span]));
    const isUsable = ({ choice }) =>
      spanOf.get(keyOf(choice)) === choice.span && (!choice.label || Object.hasOwn(job.hints, choice.label));
    const unusable = waiting().filter((entry) => !isUsable(entry));
    for (const { key } of unusable) localStorage.removeItem(key);
    if (unusable.length) showNotice(`Left out ${counted(unusable.length, "unsent label")} made for an earlier run.`);
  }

  return {
    whenDone: "Your labels are saved. Stop the server with Ctrl-C in its terminal.",
    allSaved,
    labels,
    reload,
    status: () => (failing ? "Not saved" : sending ? "Saving" : "Saved"),

    unfinished() {
      if (!sending) return null;
      const nextStep = failing ? "Keep this page open, and see the red bar above." : "";
      return { title: failing ? "Not saved yet" : "Saving\u2026", nextStep };
    },

    async open(givenListeners) {
      const described = await requestJson("job");
      [prefix, version, listeners] = [`gazerange/${described.job.id}/`, described.version, givenListeners];
      showNotice(sessionStorage.getItem(prefix) ?? "");
      sessionStorage.removeItem(prefix);
      dropUnusable(described.job);
      addEventListener("storage", ({ key, newValue }) => {
        if (key?.startsWith(prefix) && newValue) listeners.onChoices([JSON.parse(newValue)]);
      });
      watchRun();
      return described.job;
    },

    save(position, choice) {
      localStorage.setItem(prefix + keyOf(choice), JSON.stringify(choice));
      allSaved();
    },

    picture(position, { recording }, frame, small) {
      return requestPicture(`picture?${new URLSearchParams({ position, recording, frame, small })}`);
    },
  };
})();
