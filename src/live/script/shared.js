// Starts the page of `hitcurve share`, whose engine is inside it.

import { chosen, readAddress, writeAddress } from "./chosen.js";
import { ownEngineReady } from "./engine.js";
import { beginWork, keepWork } from "./keeping.js";
import { addFormerFiles, allScenarios, loadWork, packEdits, pageData, pageFiles, unpackEdits } from "./page-files.js";
import { Session } from "./session.js";
import { showNotice } from "./stage.js";
import { cancelWork, startWork } from "./workers.js";

const sharedSession = new Session({ ask: (lane, answer) => startWork(lane, { answer }), cancel: cancelWork });

const openChosen = () => {
  const scenarios = allScenarios();
  if (!scenarios.includes(chosen.scenario)) {
    if (chosen.scenario) showNotice(`This page has no ${chosen.scenario}.`);
    chosen.scenario = scenarios[0];
  }
  sharedSession.offer(scenarios);
  sharedSession.open();
};

const openAddress = async () => {
  readAddress(location.hash.includes("=") ? location.hash : pageData.address);
  showNotice("");
  await ownEngineReady;
  await unpackEdits(chosen.edits).catch(() => {
    chosen.edits = "";
    showNotice("This link is damaged or cut short, so its edits to the files are missing.");
    return unpackEdits("");
  });
  addFormerFiles(chosen.scenario);
  openChosen();
  beginWork();
};

const writeEdits = async () => {
  const { edits, isWhole } = await packEdits();
  chosen.edits = edits;
  writeAddress();
  // Typing is announced after a pause, and must not wipe out what a quick "Save page" has said since.
  if (pageFiles.version === pageFiles.savedVersion) return;
  showNotice(isWhole ? "" : "A link leaves out your own tables, configs and long edits. To send them, save the page.");
};

document.addEventListener("edited", (event) => {
  const scenarios = allScenarios();
  sharedSession.offer(scenarios);
  if (scenarios.includes(chosen.scenario)) sharedSession.reread(/** @type {CustomEvent<string>} */ (event).detail);
  else sharedSession.turnTo(scenarios[0]);
  writeEdits();
});
document.addEventListener("scenariowanted", (event) => {
  sharedSession.offer(allScenarios());
  sharedSession.turnTo(/** @type {CustomEvent<string>} */ (event).detail);
});
document.addEventListener("restored", (event) => {
  const { address, work } = /** @type {CustomEvent<import("./keeping.js").Kept>} */ (event).detail;
  chosen.scenario = "";
  chosen.parked.clear();
  readAddress(address);
  loadWork(work);
  openChosen();
  writeEdits();
});
document.addEventListener("chosen", keepWork);
addEventListener("hashchange", openAddress);
openAddress();
