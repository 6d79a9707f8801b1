// Ways to start: the blank scenario, a new file, and a scenario for a table.

import { find } from "../../report/html/script/dom.js";
import { chosen } from "./chosen.js";
import { addNews, announceEdit, clearNews, rulesNamed, showFile, showTab } from "./editor-pane.js";
import { folderOf } from "./mentions.js";
import { freePath, isScenario, pageFiles, putFile } from "./page-files.js";
import { baseName } from "./session.js";

/** @type {(path: string) => void} */
export const openScenario = (path) => {
  document.dispatchEvent(new CustomEvent("scenariowanted", { detail: path }));
};

/** A new scenario has the rules of the one that is showing. */
const rulesLine = () => `rules = ${JSON.stringify(rulesNamed() ?? "d20")}\ntrials = 100_000\n`;

/** @type {Record<string, () => string>} */
const FIRST_TEXTS = {
  toml: rulesLine,
  rules: () => "outcomes miss, hit\n\nif chance(75%) { result hit }\nresult miss\n",
  csv: () => "name,hp\nRat,8\n",
};

/** @type {(path: string, text: string) => void} */
const addFile = (path, text) => {
  putFile(path, text, baseName(path));
  if (isScenario(path)) openScenario(path);
  announceEdit(path);
  showFile(path);
};

/**
 * Makes a scenario in which each row of the table is a defender.
 * @type {(table: string) => void}
 */
export const sweepTable = (table) => {
  const name = baseName(table);
  const sweep = `[[sweep]]\ntable = ${JSON.stringify(name)}\nname = "mob"\ninto = "defender"\n`;
  const comment = "# Each row is a defender, and a column sets the stat of its name.";
  addFile(freePath(table, name.replace(/\.[^.]*$/, ".toml")), `${rulesLine()}\n${comment}\n${sweep}`);
};

const naming = find("#naming");
const nameBox = /** @type {HTMLInputElement} */ (find("input", naming));
find("#new-file").addEventListener("click", () => {
  naming.hidden = !naming.hidden;
  nameBox.focus();
});
naming.addEventListener("submit", (event) => {
  event.preventDefault();
  const name = nameBox.value.trim();
  const ending = /^[^/\\]+\.(toml|rules|csv)$/i.exec(name)?.[1].toLowerCase();
  const path = folderOf(chosen.scenario) + name;
  clearNews();
  if (!ending) addNews("A name ends in .toml for a scenario, .rules for rules or .csv for a table, and has no slash.");
  else if (pageFiles.files.has(path)) addNews(`There is a ${name} already.`);
  else {
    naming.hidden = true;
    nameBox.value = "";
    addFile(path, FIRST_TEXTS[ending]());
    if (ending !== "toml") addNews(`A scenario reads it by ${ending === "csv" ? "table" : "rules"} = "${name}".`);
  }
});
document.getElementById("start")?.addEventListener("click", async () => {
  const { scenario = "", file = "" } = find("#start").dataset;
  find("#welcome").hidden = true;
  openScenario(scenario);
  await showTab("desk");
  showFile(file);
  addNews(
    `${file} has the formula, and ${scenario} what to ask of it. Type over them, or drop in a table of your own.`,
  );
});
