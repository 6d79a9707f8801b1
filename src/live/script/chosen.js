// What the reader has chosen, which the page's address keeps.

import { find } from "../../report/html/script/dom.js";

/** A browser limits how often an address may be replaced. */
const ADDRESS_PAUSE_MS = 300;

export const chosen = {
  scenario: "",
  /** @type {Map<string, string>} */
  changes: new Map(),
  /** @type {Map<string, Map<string, string>>} The changes of the scenarios that are not showing. */
  parked: new Map(),
  /** A shared page's edited files, packed. */
  edits: "",
};

/** In an address, before the name of a scenario that is not showing. */
const PARKED = "set:";
let addressTimer = 0;

/** @type {(settings: string[]) => Map<string, string>} */
const changesIn = (settings) =>
  new Map(
    settings.map((setting) => {
      const [name, ...value] = setting.split("=");
      return [name, value.join("=")];
    }),
  );

/**
 * Sets `chosen` from an address. The scenarios that it does not name keep their changes.
 * @type {(address: string) => void}
 */
export const readAddress = (address) => {
  // What was still to be written belongs to the address before.
  clearTimeout(addressTimer);
  addressTimer = 0;
  const parts = new URLSearchParams(address.replace(/^#/, ""));
  if (chosen.scenario) chosen.parked.set(chosen.scenario, chosen.changes);
  chosen.scenario = parts.get("scenario") ?? "";
  chosen.edits = parts.get("edits") ?? "";
  chosen.changes = changesIn(parts.getAll("set"));
  for (const key of [...parts.keys()].filter((key) => key.startsWith(PARKED))) {
    if (!chosen.parked.has(key.slice(PARKED.length)))
      chosen.parked.set(key.slice(PARKED.length), changesIn(parts.getAll(key)));
  }
};

/** @type {(edits: string) => string} */
export const addressWith = (edits) => {
  const parts = new URLSearchParams({ scenario: chosen.scenario });
  for (const [name, value] of chosen.changes) parts.append("set", `${name}=${value}`);
  for (const [scenario, changes] of chosen.parked) {
    if (scenario === chosen.scenario) continue;
    for (const [name, value] of changes) parts.append(PARKED + scenario, `${name}=${value}`);
  }
  if (edits) parts.append("edits", edits);
  return `#${parts}`;
};

const showAddress = () => history.replaceState(history.state, "", addressWith(chosen.edits));

/** Writes `chosen` to the address: at once, so that a reload finds it, and again when the changes pause. */
export const writeAddress = () => {
  if (!addressTimer) showAddress();
  clearTimeout(addressTimer);
  addressTimer = window.setTimeout(() => {
    addressTimer = 0;
    showAddress();
  }, ADDRESS_PAUSE_MS);
  document.dispatchEvent(new CustomEvent("chosen"));
};

addEventListener("beforeunload", () => {
  if (addressTimer) showAddress();
});

// A link within the report would replace the address's fragment, which holds the reader's choices.
find("#report").addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest('a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  document.getElementById(link.getAttribute("href")?.slice(1) ?? "")?.scrollIntoView();
});
