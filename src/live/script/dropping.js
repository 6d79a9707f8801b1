// Takes in the files that the reader drops on the page or picks.

import { find, make } from "../../report/html/script/dom.js";
import { toBase64 } from "./bytes.js";
import { chosen } from "./chosen.js";
import { addNews, announceEdit, clearNews, filesRead, rulesNamed, showFile, showTab } from "./editor-pane.js";
import { ownEngineReady } from "./engine.js";
import { folderOf, namesFiles, pathMentioned } from "./mentions.js";
import { backUpEdits, freePath, isScenario, pageFiles, putFile, replaceTable, resetFile } from "./page-files.js";
import { baseName } from "./session.js";
import { openScenario, sweepTable } from "./starting.js";

/** @import { Contents } from "./shapes.js" */

/** The limit on a table; the engine would refuse more, but only after the page had held it. */
const MOST_DROPPED_BYTES = 50_000_000;
const TABLE_ENDING = /\.(csv|tsv|txt|json|ya?ml|xlsx|xlsm|xls|ods)$/i;

/**
 * What is not UTF-8 goes to the engine as it is, which reads it or says what is wrong.
 * @type {(file: File) => Promise<Contents>}
 */
const contentsOf = async (file) => {
  const bytes = new Uint8Array(await file.arrayBuffer());
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return { base64: toBase64(bytes) };
  }
};

/** @type {(path: string, ...news: (string | Node)[]) => void} */
const announceDrop = (path, ...news) => {
  // Another scenario would clear the news, so it opens first.
  if (isScenario(path)) openScenario(path);
  addNews(...news);
  announceEdit(path);
  showFile(path);
};

/** @type {(aside?: string) => string} */
const keptAs = (aside) => (aside ? ` The one before is kept as ${aside}.` : "");

/**
 * Puts a dropped table in the place of `table`. It keeps that table's stem, since formulas call it by that.
 * @type {(table: string, name: string, contents: Contents) => void}
 */
const standIn = (table, name, contents) => {
  const path = table.replace(TABLE_ENDING, name.slice(name.lastIndexOf(".")).toLowerCase());
  const aside = replaceTable(table, path, { name, contents });
  const under = path === table || baseName(path) === name ? "" : `, under the name ${baseName(path)}`;
  announceDrop(path, `${name} now stands in for ${baseName(table)}${under}.`, keptAs(aside));
};

/** @type {(label: string, act: () => void) => HTMLElement} */
const offer = (label, act) => {
  const button = make("button", { type: "button", className: "tool" }, label);
  button.addEventListener("click", () => {
    button.parentElement?.remove();
    act();
  });
  return button;
};

/**
 * Where the scenario that is showing, or its rules, look for a file of this name.
 * @type {(name: string) => string | undefined}
 */
const pathWanted = (name) => {
  const read = filesRead().find((path) => baseName(path).toLowerCase() === name.toLowerCase());
  // A scenario that does not load yet has not said what it reads.
  /** @type {import("./mentions.js").FileEntry} */
  const scenario = [chosen.scenario, pageFiles.files.get(chosen.scenario)];
  const rules = [...pageFiles.files].filter(
    ([path]) => namesFiles(path) && pathMentioned(scenario, baseName(path)) === path,
  );
  return read ?? [scenario, ...rules].map((file) => pathMentioned(file, name)).find(Boolean);
};

/**
 * Adds one dropped file. With `isAlone`, no other table has come with it.
 * @type {(file: File, isAlone: boolean) => Promise<void>}
 */
const takeFile = async (file, isAlone) => {
  const { name } = file;
  if (file.size > MOST_DROPPED_BYTES) return void addNews(`${name} is past the limit of 50,000,000 bytes in a table.`);
  const contents = await contentsOf(file);
  const isTable = (/** @type {string} */ path) => TABLE_ENDING.test(path);
  const isNamesake = (/** @type {string} */ path) => baseName(path).toLowerCase() === name.toLowerCase();
  const known = pathWanted(name) ?? (isTable(name) ? undefined : [...pageFiles.files.keys()].find(isNamesake));
  if (known || !isTable(name)) {
    const path = known ?? folderOf(chosen.scenario) + name;
    const news = pageFiles.files.has(path)
      ? `Your ${name} has taken the place of the one before.`
      : `${name} is added.`;
    const aside = pageFiles.files.get(path) === contents ? undefined : backUpEdits(path);
    putFile(path, contents, name);
    return announceDrop(path, news, keptAs(aside));
  }

  const isPartOfFile = (/** @type {string} */ path) => filesRead().some((whole) => path.startsWith(`${whole}/`));
  const isRules = (/** @type {string} */ path) => baseName(path) === baseName(rulesNamed() ?? "");
  const tables = [...new Set(filesRead())].filter((path) => isTable(path) && !isPartOfFile(path) && !isRules(path));
  if (tables.length === 1 && isAlone) return standIn(tables[0], name, contents);
  // The file is stored while the question is open, so that it is there whatever the reader does next.
  const path = freePath(chosen.scenario, name);
  putFile(path, contents, name);
  /** @type {(table: string) => HTMLElement} */
  const inPlaceOf = (table) =>
    offer(`Use in place of ${baseName(table)}`, () => {
      const latest = pageFiles.files.get(path) ?? contents;
      resetFile(path);
      standIn([...pageFiles.replaced].find(([, first]) => first === table)?.[0] ?? table, name, latest);
    });
  announceDrop(
    path,
    `${baseName(path)} is added. `,
    ...tables.map(inPlaceOf),
    offer("Show a result for each row", () => sweepTable(path)),
  );
};

/**
 * The order in which to take files: a scenario says where its rules go, and both say where the tables go.
 * @type {(file: File) => number}
 */
const orderOf = ({ name }) => [isScenario(name), namesFiles(name), true].indexOf(true);

/** @type {(files: Iterable<File>) => Promise<void>} */
const takeFiles = async (files) => {
  const taken = [...files].sort((a, b) => orderOf(a) - orderOf(b));
  await Promise.all([showTab("desk"), ownEngineReady]);
  // An open question stays.
  if (!find("#dropped button")) clearNews();
  const tables = taken.filter(({ name }) => TABLE_ENDING.test(name));
  for (const file of taken)
    await takeFile(file, tables.length === 1).catch(() => addNews(`${file.name} cannot be read.`));
};

const filePicker = /** @type {HTMLInputElement} */ (find("#pick-files"));
filePicker.addEventListener("change", () => {
  takeFiles(filePicker.files ?? []);
  filePicker.value = "";
});
find("#add-files").addEventListener("click", () => filePicker.click());
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  /** @type {(event: DragEvent) => void} */
  const take = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (type === "drop") takeFiles(event.dataTransfer.files);
  };
  // Before the editor, which would paste the file's text.
  addEventListener(type, take, { capture: true });
}
