// A pack's labels and pictures. Labels stay in the browser's storage, and leave as one downloaded file.
"use strict";

const store = (() => {
  const { job, saved, recordings } = PACK;
  const prefix = `gazerange/${job.id}/`;
  const downloadedKey = `gazerange/${job.id}-downloaded`;
  let unsent = false;

  function entry(key, text) {
    const [, label, time] = text.match(/^(.*) (\d+)$/s);
    return { key: keyOf(job.items[key.slice(prefix.length)]), label, time: Number(time) };
  }

  function labels() {
    const made = Object.entries(localStorage)
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, text]) => entry(key, text))
      .sort((first, second) => first.time - second.time);
    unsent = made.at(-1)?.time > Number(localStorage.getItem(downloadedKey));
    showStatus();
    const packed = saved.map(([recording, fixation_id, label]) => [keyOf({ recording, fixation_id }), label]);
    return [...packed, ...made.map(({ key, label }) => [key, label])];
  }

  function showStatus() {
    byId("status").textContent = unsent ? "Kept in this browser, not yet downloaded" : "";
  }

  function download() {
    const labelOf = new Map(labels());
    const choices = job.items
      .filter((item) => labelOf.has(keyOf(item)))
      .map(({ recording, fixation_id, span }) => ({ recording, fixation_id, span }))
      .map((choice) => ({ ...choice, label: labelOf.get(keyOf(choice)) }));
    const text = JSON.stringify({ gazerange_labels: 1, annotator: job.annotator, labels: choices });
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    element("a", { href, download: `labels-${job.annotator}.json` }).click();
    localStorage.setItem(downloadedKey, Date.now());
    unsent = false;
    showStatus();
    byId("download").blur();
  }

  return {
    whatNext: "Click \u201cDownload labels\u201d and send the file back.",
    labels,

    open(onLabelElsewhere) {
      Object.assign(byId("download"), { hidden: false, onclick: download });
      addEventListener("storage", ({ key, newValue }) => {
        if (!key?.startsWith(prefix) || !newValue) return;
        const made = entry(key, newValue);
        onLabelElsewhere(made.key, made.label);
      });
      return job;
    },

    save(position, item, label) {
      localStorage.setItem(prefix + position, `${label} ${Date.now()}`);
      unsent = true;
      showStatus();
      showAlert("");
    },

    async picture(position, { recording }, frame, small) {
      const src = `pictures/${recordings.indexOf(recording)}/${frame}${small ? "-small" : ""}.jpg`;
      const image = await new Promise((resolve, reject) => {
        const onerror = () => reject(new Error(`${src} is missing. Unzip or copy the whole folder.`));
        element("img", { onload: (event) => resolve(event.target), onerror, src });
      });
      return createImageBitmap(image);
    },
  };
})();
