// Takes in the reader's own files.

import { find, make } from "../../report/html/script/dom.js";
import { toBase64 } from "./bytes.js";
import { chosen } from "./chosen.js";
import { announceEdit, filesRead, showFile, showTab } from "./desk.js";
import { baseName } from "./session.js";
import { isScenario, shelf, shelve } from "./shelf.js";

/** @import { Contents } from "./shapes.js" */

/** The limit on a table; the engine would refuse more, but only after the page had held it. */
const MOST_DROPPED_BYTES = 50_000_000;
const TABLE_ENDING = /\.(csv|tsv|txt|json|xlsx|xlsm|xls|ods)$/i;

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

/** @type {(path: string, contents: Contents, news: string) => void} */
const place = (path, contents, news) => {
  shelve(path, contents, "dropped");
  tellOfDrop(news);
  announceEdit(path);
  showFile(path);
};

/**
 * It keeps the table's stem, since formulas call it by that.
 * @type {(table: string, name: string, contents: Contents) => void}
 */
const standIn = (table, name, contents) => {
  const path = table.replace(TABLE_ENDING, name.slice(name.lastIndexOf(".")).toLowerCase());
  for (const other of filesRead().filter((other) => /\.(toml|rules)$/i.test(other) && path !== table)) {
    let text = String(shelf.files.get(other));
    for (const before of ['"', "'", "/", "\\"]) {
      text = text.replaceAll(before + baseName(table), () => before + baseName(path));
    }
    shelve(other, text);
  }
  place(path, contents, `${name} now stands in for ${baseName(table)}.`);
};

/** @type {(file: File) => Promise<void>} */
const takeFile = async (file) => {
  const { name } = file;
  if (file.size > MOST_DROPPED_BYTES) return tellOfDrop(`${name} is past the limit of 50,000,000 bytes in a table.`);
  const contents = await contentsOf(file);
  const isNamesake = (/** @type {string} */ path) => baseName(path).toLowerCase() === name.toLowerCase();
  const namesake = [...filesRead(), ...shelf.files.keys()].find(isNamesake);
  if (namesake) return place(namesake, contents, `Your ${name} has taken the place of the page's.`);

  const beside = chosen.scenario.slice(0, -baseName(chosen.scenario).length) + name;
  const add = () => place(beside, contents, `${name} is added${isScenario(name) ? "" : ", for a scenario to name"}.`);
  const isNamed = String(shelf.files.get(chosen.scenario)).includes(name);
  const isTable = (/** @type {string} */ path) => TABLE_ENDING.test(path);
  const isSheetOfBook = (/** @type {string} */ path) => filesRead().some((book) => path.startsWith(`${book}/`));
  const tables = [...new Set(filesRead())].filter((path) => isTable(path) && !isSheetOfBook(path));
  if (isNamed || !isTable(name) || tables.length === 0) return add();
  if (tables.length === 1) return standIn(tables[0], name, contents);
  /** @type {(label: string, onclick: () => void) => Node} */
  const option = (label, onclick) => make("button", { type: "button", className: "tool", onclick }, label);
  const options = tables.map((table) => option(baseName(table), () => standIn(table, name, contents)));
  tellOfDrop(`Use ${name} in place of: `, ...options, option("none of them", add));
};

/** @type {(files: Iterable<File>) => Promise<void>} */
const takeFiles = async (files) => {
  const taken = [...files];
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
