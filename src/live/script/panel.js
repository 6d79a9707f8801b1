// The panel of controls: which are shown, and what has been changed.

import { find } from "../../report/html/script/dom.js";
import { chosen } from "./chosen.js";
import { rowFor } from "./control.js";

/** @import { Control, Reading } from "./shapes.js" */

const COPIED_MS = 1500;

const statSearch = /** @type {HTMLInputElement} */ (find("#search"));
const showAll = /** @type {HTMLButtonElement} */ (find("#all"));
const copyButton = find("#copy");
/** @type {import("./control.js").Row[]} */
let panelRows = [];
/** The controls that have been changed. They stay in view once undone, so that the panel holds still. */
const touched = new Set();
/** @type {Map<string, Reading>} Each stat's value in the report that is showing. */
let readings = new Map();

const showRows = () => {
  const words = statSearch.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isAll = showAll.ariaPressed === "true";
  for (const { control, element } of panelRows) {
    const text = `${control.name} ${control.doc}`.toLowerCase();
    const isUsual = isAll || control.isFirst || touched.has(control.name);
    element.hidden = words.length > 0 ? !words.every((word) => text.includes(word)) : !isUsual;
  }
  find("#none").hidden = panelRows.length === 0 || panelRows.some(({ element }) => !element.hidden);
  showAll.hidden = words.length > 0 || panelRows.every(({ control }) => control.isFirst);
  showAll.textContent = isAll ? "Show fewer" : `Show all ${panelRows.length}`;
};

/** Makes the panel say what `chosen` does. */
export const showChanges = () => {
  for (const { control, show } of panelRows) show(chosen.changes.get(control.name), readings.get(control.name));
  for (const name of chosen.changes.keys()) touched.add(name);
  for (const button of [find("#reset"), copyButton]) button.toggleAttribute("disabled", chosen.changes.size === 0);
  showRows();
};

/** @type {(all: Reading[]) => void} */
export const showReadings = (all) => {
  readings = new Map(all.map((reading) => [reading.name, reading]));
  showChanges();
};

/**
 * Marks the control whose value was refused, if any was.
 * @type {(name: string | undefined, message?: string) => void}
 */
export const markRefused = (name, message) => {
  for (const { control, element } of panelRows) {
    const field = find("[id]", element);
    field.ariaInvalid = control.name === name ? "true" : null;
    element.dataset.refusal = control.name === name ? (message ?? "") : "";
  }
};

/** @type {(rows: import("./control.js").Row[]) => void} */
const replaceRows = (rows) => {
  for (const { element } of panelRows) element.dataset.isGone = "true";
  panelRows = rows;
  find("#controls").replaceChildren(...rows.map(({ element }) => element));
};

/**
 * A change to a stat that an edit has taken away still needs a way to be undone.
 * @type {(name: string) => Control}
 */
const lostControl = (name) => {
  const doc = "The scenario has no such stat now.";
  return {
    name,
    doc,
    kind: { type: "text" },
    value: null,
    source: null,
    lines: [],
    isPercent: false,
    isFirst: true,
  };
};

/** @type {(controls: Control[], change: (name: string, value: string | undefined) => void) => void} */
export const fillPanel = (controls, change) => {
  const lost = [...chosen.changes.keys()].filter((name) => controls.every((control) => control.name !== name));
  const all = [...controls, ...lost.map(lostControl)];
  // A save that leaves the controls alone must not replace one that the reader is using.
  const looks = (/** @type {Control[]} */ some) => JSON.stringify(some.map((control) => ({ ...control, lines: [] })));
  if (looks(all) !== looks(panelRows.map(({ control }) => control))) {
    replaceRows(all.map((control) => rowFor(control, (value) => change(control.name, value))));
  }
  showChanges();
};

export const forgetPanel = () => {
  statSearch.value = "";
  touched.clear();
  readings = new Map();
  replaceRows([]);
  find("#toml").textContent = "";
};

statSearch.addEventListener("input", showRows);
showAll.addEventListener("click", () => {
  showAll.ariaPressed = String(showAll.ariaPressed !== "true");
  showRows();
});
/** @type {(toml: string) => Promise<void>} */
export const copyToml = async (toml) => {
  const label = "Copy as TOML";
  find("#toml").textContent = toml;
  try {
    await navigator.clipboard.writeText(toml);
    copyButton.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(find("#toml"));
    copyButton.textContent = "Selected: now copy";
  }
  setTimeout(() => copyButton.replaceChildren(label), COPIED_MS);
};
