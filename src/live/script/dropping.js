// Takes in the reader's own files.

import { find, make } from "../../report/html/script/dom.js";
import { toBase64 } from "./bytes.js";
import { chosen } from "./chosen.js";
import { announceEdit, filesRead, showFile, showTab } from "./desk.js";
import { folderOf, namesFiles, pathMentioned } from "./mentions.js";
import { baseName } from "./session.js";
import { isScenario, replaceTable, shelf, shelve } from "./shelf.js";

/** @import { Contents } from "./shapes.js" */

/** The limit on a table; the engine would refuse more, but only after the page had held it. */
const MOST_DROPPED_BYTES = 50_000_000;
const TABLE_ENDING = /\.(csv|tsv|txt|json|ya?ml|xlsx|xlsm|xls|ods)$/i;

/** @type {(...parts: (string | Node)[]) => void} */
const tellOfDrop = (...parts) => find("#dropped").replaceChildren(...parts);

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

/** @type {(path: string, news: string) => void} */
const announceDrop = (path, news) => {
  // Another scenario would clear the news, so it opens first.
  if (isScenario(path)) document.dispatchEvent(new CustomEvent("scenariodropped", { detail: path }));
  tellOfDrop(news);
  announceEdit(path);
  showFile(path);
};

/** @type {(path: string, contents: Contents, news: string) => void} */
const place = (path, contents, news) => {
  shelve(path, contents, "dropped");
  announceDrop(path, news);
};

/**
 * It keeps the table's stem, since formulas call it by that.
 * @type {(table: string, name: string, contents: Contents) => void}
 */
const standIn = (table, name, contents) => {
  const path = table.replace(TABLE_ENDING, name.slice(name.lastIndexOf(".")).toLowerCase());
  replaceTable(table, path, contents);
  const under = path === table || baseName(path) === name ? "" : `, under the name ${baseName(path)}`;
  announceDrop(path, `${name} now stands in for ${baseName(table)}${under}.`);
};

/**
 * Where the scenario that is showing, or its rules, look for a file of this name.
 * @type {(name: string) => string | undefined}
 */
const pathWanted = (name) => {
  const read = filesRead().find((path) => baseName(path).toLowerCase() === name.toLowerCase());
  // A scenario that does not load yet has not said what it reads.
  /** @type {import("./mentions.js").Filed} */
  const scenario = [chosen.scenario, shelf.files.get(chosen.scenario)];
  const rules = [...shelf.files].filter(
    ([path]) => namesFiles(path) && pathMentioned(scenario, baseName(path)) === path,
  );
  return read ?? [scenario, ...rules].map((file) => pathMentioned(file, name)).find(Boolean);
};

/** @type {(file: File) => Promise<void>} */
const takeFile = async (file) => {
  const { name } = file;
  if (file.size > MOST_DROPPED_BYTES) return tellOfDrop(`${name} is past the limit of 50,000,000 bytes in a table.`);
  const contents = await contentsOf(file);
  /** @type {(path: string, ifNew: string) => void} */
  const put = (path, ifNew) =>
    place(path, contents, shelf.files.has(path) ? `Your ${name} has taken the place of the page's.` : ifNew);
  const wanted = pathWanted(name);
  if (wanted) return put(wanted, `${name} is added.`);

  const isNamesake = (/** @type {string} */ path) => baseName(path).toLowerCase() === name.toLowerCase();
  const path = [...shelf.files.keys()].find(isNamesake) ?? folderOf(chosen.scenario) + name;
  const add = () => put(path, `${name} is added${isScenario(name) ? "" : ", for a scenario to name"}.`);
  const isTable = (/** @type {string} */ path) => TABLE_ENDING.test(path);
  const isSheetOfBook = (/** @type {string} */ path) => filesRead().some((book) => path.startsWith(`${book}/`));
  const tables = [...new Set(filesRead())].filter((path) => isTable(path) && !isSheetOfBook(path));
  if (!isTable(name) || tables.length === 0) return add();
  if (tables.length === 1) return standIn(tables[0], name, contents);
  /** @type {(label: string, onclick: () => void) => Node} */
  const option = (label, onclick) => make("button", { type: "button", className: "tool", onclick }, label);
  const options = tables.map((table) => option(baseName(table), () => standIn(table, name, contents)));
  tellOfDrop(`Use ${name} in place of: `, ...options, option("none of them", add));
};

/**
 * A scenario says where its rules go, and both say where the tables go.
 * @type {(file: File) => number}
 */
const turnOf = ({ name }) => [isScenario(name), namesFiles(name), true].indexOf(true);

/** @type {(files: Iterable<File>) => Promise<void>} */
const takeFiles = async (files) => {
  const taken = [...files].sort((a, b) => turnOf(a) - turnOf(b));
  await showTab("desk");
  for (const file of taken) await takeFile(file).catch(() => tellOfDrop(`${file.name} cannot be read.`));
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
document.addEventListener("opened", () => tellOfDrop());
find("#revert").addEventListener("click", () => tellOfDrop());
