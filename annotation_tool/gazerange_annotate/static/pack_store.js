// A pack's labels and pictures. Labels stay in the browser's storage, and leave as one downloaded file.
"use strict";

const store = (() => {
  // Where Windows' Explorer, WinRAR and 7-Zip put what is opened from inside an archive.
  const INSIDE_ARCHIVE = /\/te?mp\/([^/]*\.zip[^/]*|Rar\$[^/]*|7z[^/]*)\//i;
  const { job, saved, recordings } = PACK;
  const prefix = `gazerange/${job.id}/`;
  const downloadedKey = `gazerange/${job.id}-downloaded`; // the time of the latest label in a download
  const fileName = `labels-${job.annotator}.json`;
  let latestMade = 0;
  let listeners;

  const hasUndownloaded = () => latestMade > Number(localStorage.getItem(downloadedKey));

  function madeChoice(key, text) {
    const [, label, time] = text.match(/^(.*) (\d+)$/s);
    const { recording, fixation_id } = job.items[key.slice(prefix.length)];
    latestMade = Math.max(latestMade, Number(time));
    return { recording, fixation_id, label, time: Number(time) };
  }

  /** Choices, the latest last. */
  function labels() {
    const made = Object.entries(localStorage).filter(([key]) => key.startsWith(prefix));
    return inOrderOfTime([...made.map(([key, text]) => madeChoice(key, text)), ...saved]);
  }

  function download() {
    const latest = new Map(labels().map((choice) => [keyOf(choice), choice]));
    const choices = job.items
      .filter((item) => latest.get(keyOf(item))?.label)
      .map((item) => {
        const { recording, fixation_id, label, time } = latest.get(keyOf(item));
        return { recording, fixation_id, span: item.span, label, time };
      });
    const text = JSON.stringify({ gazerange_labels: 1, annotator: job.annotator, labels: choices });
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    localStorage.setItem(downloadedKey, latestMade);
    element("a", { href, download: fileName }).click();
    listeners.onStatus();
  }

  return {
    whenDone: `Send the newest ${fileName} from your downloads to whoever gave you this folder.`,
    labels,
    status: () => (hasUndownloaded() ? "Kept in this browser, not yet downloaded" : ""),

    unfinished() {
      if (!hasUndownloaded()) return null;
      return { title: "One step left", nextStep: "Click \u201cDownload labels\u201d and send that file back." };
    },

    open(givenListeners) {
      listeners = givenListeners;
      if (INSIDE_ARCHIVE.test(decodeURIComponent(location.pathname))) showNotice(byId("unzip").textContent);
      byId("pack-guide").hidden = false;
      byId("pack-file").textContent = fileName;
      Object.assign(byId("download"), { hidden: false, onclick: download });
      addEventListener("storage", ({ key, newValue }) => {
        listeners.onChoices(key?.startsWith(prefix) && newValue ? [madeChoice(key, newValue)] : []);
      });
      addEventListener("beforeunload", (event) => {
        if (hasUndownloaded()) event.preventDefault();
      });
      return job;
    },

    save(position, { label, time }) {
      localStorage.setItem(prefix + position, `${label} ${time}`);
      latestMade = time;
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
