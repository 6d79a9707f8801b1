// Starts the page of `hitcurve share`, whose engine is inside it.

import { chosen, readAddress, writeAddress } from "./chosen.js";
import { Session } from "./session.js";
import { cargo, packEdits, scenariosOnShelf, unpackEdits } from "./shelf.js";
import { showNotice } from "./stage.js";
import { cancelWork, startWork } from "./workers.js";

const sharedSession = new Session({ ask: (lane, answer) => startWork(lane, { answer }), cancel: cancelWork });

const openAddress = async () => {
  readAddress(location.hash.includes("=") ? location.hash : cargo.address);
  showNotice("");
  await unpackEdits(chosen.edits).catch(() => {
    chosen.edits = "";
    showNotice("This link is damaged or cut short, so its edits to the files are missing.");
    return unpackEdits("");
  });
  const scenarios = scenariosOnShelf();
  if (!scenarios.includes(chosen.scenario)) {
    if (chosen.scenario) showNotice(`This page has no ${chosen.scenario}.`);
    chosen.scenario = scenarios[0];
  }
  sharedSession.offer(scenarios);
  sharedSession.open();
};

document.addEventListener("edited", async (event) => {
  const scenarios = scenariosOnShelf();
  sharedSession.offer(scenarios);
  if (scenarios.includes(chosen.scenario)) sharedSession.reread(/** @type {CustomEvent<string>} */ (event).detail);
  else sharedSession.turnTo(scenarios[0]);
  const { edits, isWhole } = await packEdits();
  chosen.edits = edits;
  writeAddress();
  showNotice(
    isWhole ? "" : "The address leaves out your own tables, configs and long edits. Save the page to keep them.",
  );
});
document.addEventListener("scenariodropped", (event) => {
  sharedSession.offer(scenariosOnShelf());
  sharedSession.turnTo(/** @type {CustomEvent<string>} */ (event).detail);
});
addEventListener("hashchange", openAddress);
openAddress();
