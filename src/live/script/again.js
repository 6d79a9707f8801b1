// Saves a shared page again, with the reader's files and changes in it.

import { find } from "../../report/html/script/dom.js";
import { save } from "../../report/html/script/save.js";
import { addressWith, chosen } from "./chosen.js";
import { baseName } from "./session.js";
import { scenariosOnShelf, shelf } from "./shelf.js";
import { showNotice, showProblem } from "./stage.js";
import { startWork } from "./workers.js";

/** The page as it came, before anything was drawn on it. */
const blankPage = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));

/**
 * The reader's own tables and configs are trimmed as `hitcurve share` trims them.
 * @type {() => Promise<Record<string, string> | undefined>}
 */
const filesToShare = async () => {
  const own = [...shelf.untrimmed];
  const isOwn = (/** @type {string} */ path) => own.some((one) => path === one || path.startsWith(`${one}/`));
  const kept = [...shelf.files].filter(([path]) => !isOwn(path));
  const answer = own.length > 0 ? await startWork("pack", { pack: scenariosOnShelf() }) : undefined;
  if (answer?.type === "failed") {
    const text = `${answer.problem.text}\n\nThe page is not saved: only scenarios that load can say what they use.`;
    showProblem({ ...answer.problem, text });
  }
  if (answer && answer.type !== "packed") return undefined;
  const trimmed = Object.entries(answer?.files ?? {}).filter(([path]) => isOwn(path));
  const isKept = (/** @type {string} */ one) => trimmed.some(([path]) => path === one || path.startsWith(`${one}/`));
  const unread = own.filter((path) => !isKept(path)).map((path) => `${path}: left out, since no scenario reads it`);
  const cuts = answer?.leftOut.filter((sentence) => isOwn(sentence.split(": ")[0])) ?? [];
  showNotice([...unread, ...cuts].map((sentence) => `In the saved page, ${sentence}.`).join(" "));
  const texts = kept.flatMap(([path, contents]) => (typeof contents === "string" ? [[path, contents]] : []));
  return Object.fromEntries([...texts, ...trimmed]);
};

find("#save-page").addEventListener("click", async () => {
  const files = await filesToShare();
  if (!files) return;
  /** @type {import("./shelf.js").Cargo} */
  const next = { files, scenarios: scenariosOnShelf(), address: addressWith("") };
  find("body > script.data", blankPage).textContent = JSON.stringify(next).replaceAll("<", "\\u003c");
  const name = baseName(chosen.scenario).replace(/\.toml$/i, "");
  save(new Blob(["<!DOCTYPE html>", blankPage.outerHTML], { type: "text/html" }), `${name}.html`);
});
