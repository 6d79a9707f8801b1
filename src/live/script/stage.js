// Where the report stands, with its status and any error over it.

import { find } from "../../report/html/script/dom.js";

/** @import { Answer, Problem } from "./shapes.js" */

/** @typedef {"waiting" | "exact" | "rough" | "whole" | "failed"} Status */

/** @type {Record<Status, string>} */
const STATUS_WORDS = {
  waiting: "Working…",
  exact: "Exact values; checking them…",
  rough: "A first sample; the rest follows…",
  whole: "Up to date",
  failed: "Not up to date",
};

/** Shorter work would only make the bar flicker. */
export const LONG_WORK_MS = 300;
/** The most warnings that show without a click. */
const MOST_HEADLINES = 5;

export const stage = find("#report");
const progressBar = /** @type {HTMLProgressElement} */ (find("#progress"));

/** @type {(status: Status) => void} */
export const showStatus = (status) => {
  document.body.dataset.status = status;
  find("#status").textContent = STATUS_WORDS[status];
  progressBar.value = 0;
};

/** @type {(done: number) => void} */
export const showProgress = (done) => {
  progressBar.value = done;
};

/** @type {(text: string) => void} */
export const showNotice = (text) => {
  find("#notice").textContent = text;
};

/** @type {(problem: Problem | undefined) => void} */
export const showProblem = (problem) => {
  find("#problem").hidden = !problem;
  find("#problem pre").textContent = problem?.text ?? "";
  stage.classList.toggle("outdated", Boolean(problem));
  document.dispatchEvent(new CustomEvent("problem", { detail: problem }));
};

/**
 * Shows warnings above the report, since a column that nothing reads leaves results that look right.
 * @type {(warnings: Problem[]) => void}
 */
export const showWarnings = (warnings) => {
  find("#warnings").hidden = warnings.length === 0;
  const lines = warnings.map(
    ({ message, place }) => `Warning${place ? ` at ${place.file}:${place.line}` : ""}: ${message}`,
  );
  if (lines.length > MOST_HEADLINES)
    lines.splice(MOST_HEADLINES, Infinity, `and ${lines.length - MOST_HEADLINES} more`);
  find("#warnings summary").textContent = lines.join("\n");
  find("#warnings pre").textContent = warnings.map(({ text }) => text).join("\n\n");
};

/**
 * A failed answer, for what goes wrong outside the engine.
 * @type {(message: string) => Answer & { type: "failed" }}
 */
export const failure = (message) => ({
  type: "failed",
  problem: { message, text: `error: ${message}`, place: null, control: null },
});
