// What the reader has chosen, which the page's address keeps.

import { find } from "../../report/html/script/dom.js";

/** A browser limits how often an address may be replaced. */
const ADDRESS_PAUSE_MS = 300;

export const chosen = {
  scenario: "",
  /** @type {Map<string, string>} */
  changes: new Map(),
  /** A shared page's edited files, packed. */
  edits: "",
};

/** @type {(address: string) => void} */
export const readAddress = (address) => {
  const parts = new URLSearchParams(address.replace(/^#/, ""));
  chosen.scenario = parts.get("scenario") ?? "";
  chosen.edits = parts.get("edits") ?? "";
  chosen.changes = new Map();
  for (const change of parts.getAll("set")) {
    const [name, ...value] = change.split("=");
    chosen.changes.set(name, value.join("="));
  }
};

/** @type {(edits: string) => string} */
export const addressWith = (edits) => {
  const parts = new URLSearchParams({ scenario: chosen.scenario });
  for (const [name, value] of chosen.changes) parts.append("set", `${name}=${value}`);
  if (edits) parts.append("edits", edits);
  return `#${parts}`;
};

let addressTimer = 0;

export const writeAddress = () => {
  clearTimeout(addressTimer);
  addressTimer = window.setTimeout(() => history.replaceState(null, "", addressWith(chosen.edits)), ADDRESS_PAUSE_MS);
};

// The report's own links would take the place of all that.
find("#report").addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest('a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  document.getElementById(link.getAttribute("href")?.slice(1) ?? "")?.scrollIntoView();
});
