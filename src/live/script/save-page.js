// Saves a shared page again, with the reader's files and changes in it.

import { find } from "../../report/html/script/dom.js";
import { save } from "../../report/html/script/save.js";
import { addressWith, chosen } from "./chosen.js";
import { markWorkSafe } from "./keeping.js";
import { pathMentioned } from "./mentions.js";
import { allScenarios, mayBeConfig, originals, pageFiles } from "./page-files.js";
import { baseName } from "./session.js";
import { showNotice, showProblem } from "./stage.js";
import { startWork } from "./workers.js";

/** The page as it came, before anything was drawn on it. */
const blankPage = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));

/** @type {(path: string, file: string) => boolean} */
const isPartOf = (path, file) => path === file || path.startsWith(`${file}/`);

/**
 * The reader's own tables and configs are trimmed as `hitcurve share` trims them. A scenario that does not load cannot
 * say what it uses, so a table stays whole if one that the reader is working on may need it.
 * @type {() => Promise<Pick<import("./page-files.js").PageData, "files" | "untrimmed"> | undefined>}
 */
const filesToShare = async () => {
  pageFiles.savedVersion = pageFiles.version;
  const own = [...pageFiles.untrimmed];
  const answer = own.length > 0 ? await startWork("pack", { pack: allScenarios() }) : undefined;
  if (answer?.type === "failed") showProblem(answer.problem);
  if (answer && answer.type !== "packed") return undefined;
  const { files: packed, sentences, broken } = answer ?? { files: {}, sentences: [], broken: [] };
  const isWorkedOn = (/** @type {string} */ path) => path === chosen.scenario || !originals.has(path);
  const isPacked = (/** @type {string} */ file) => Object.keys(packed).some((path) => isPartOf(path, file));
  /** @type {(file: string) => string | undefined} */
  const waitingFor = (file) =>
    broken.find(
      (path) =>
        isWorkedOn(path) && (!isPacked(file) || pathMentioned([path, pageFiles.files.get(path)], baseName(file))),
    );

  // A config may hold a password.
  const whole = own.filter((file) => waitingFor(file) && !mayBeConfig(file));
  const trimmed = own.filter((file) => !whole.includes(file));
  const isTrimmed = (/** @type {string} */ path) => trimmed.some((file) => isPartOf(path, file));
  const news = [
    ...whole.map((file) => `${file}: kept whole, unused rows and columns too, since ${waitingFor(file)} does not load`),
    ...trimmed.filter((file) => !isPacked(file)).map((file) => `${file}: left out, since no scenario reads it`),
    ...sentences.filter((sentence) => isTrimmed(sentence.split(": ")[0])),
  ];
  showNotice(news.map((sentence) => `In the saved page, ${sentence}.`).join(" "));
  const files = [
    ...[...pageFiles.files].filter(([path]) => !isTrimmed(path)),
    ...Object.entries(packed).filter(([path]) => isTrimmed(path)),
  ];
  return { files: Object.fromEntries(files), untrimmed: whole };
};

find("#save-page").addEventListener("click", async () => {
  find("#save-page").ariaBusy = "true";
  const shared = await filesToShare();
  find("#save-page").ariaBusy = null;
  if (!shared) return;
  /** @type {import("./page-files.js").PageData} */
  const next = { ...shared, scenarios: allScenarios(), address: addressWith("") };
  find("body > script.data", blankPage).textContent = JSON.stringify(next).replaceAll("<", "\\u003c");
  const name = baseName(chosen.scenario).replace(/\.toml$/i, "");
  save(new Blob(["<!DOCTYPE html>", blankPage.outerHTML], { type: "text/html" }), `${name}.html`);
  markWorkSafe();
});
