// A shared page's files: those that it came with, and what the reader has made of them.

import { dataOf } from "../../report/html/script/dom.js";
import { deflated, inflated } from "./bytes.js";
import { redirected } from "./mentions.js";

/** @import { Contents } from "./shapes.js" */

/** @typedef {{ files: Record<string, string>, scenarios: string[], address: string }} Cargo */

/** In letters. Longer links break in chat and mail. */
const LONGEST_EDITS = 30_000;

export const cargo = /** @type {Cargo} */ (dataOf(document.body));
export const originals = new Map(Object.entries(cargo.files));

export const shelf = {
  /** @type {Map<string, Contents>} */
  files: new Map(originals),
  /** @type {Set<string>} The reader's own tables and configs, which may hold more than is meant for others. */
  untrimmed: new Set(),
  /** @type {Map<string, string>} The page's table for which each of the reader's, of another kind, stands in. */
  replaced: new Map(),
  version: 0,
};

/** @type {(path: string) => boolean} */
export const isScenario = (path) => /\.toml$/i.test(path);

export const scenariosOnShelf = () => [...new Set([...cargo.scenarios, ...[...shelf.files.keys()].filter(isScenario)])];

/** @type {(path: string, contents: Contents, how?: "dropped") => void} */
export const shelve = (path, contents, how) => {
  const isConfig = /\.(ya?ml|mdscript)$/i.test(path);
  const isOwnTable = how === "dropped" && !/\.(toml|rules)$/i.test(path);
  if (isConfig || isOwnTable) shelf.untrimmed.add(path);
  shelf.files.set(path, contents);
  shelf.version++;
};

/** @type {(table: string, other: string) => void} */
const redirect = (table, other) => {
  for (const [path, contents] of shelf.files) shelf.files.set(path, redirected(path, contents, table, other));
};

/**
 * Puts the reader's table at `path`, and has that read wherever `table` was.
 * @type {(table: string, path: string, contents: Contents) => void}
 */
export const replaceTable = (table, path, contents) => {
  const first = shelf.replaced.get(table) ?? table;
  if (shelf.replaced.has(table)) revert(table);
  if (path !== first) shelf.replaced.set(path, first);
  redirect(first, path);
  shelve(path, contents, "dropped");
};

/** @type {(path: string) => void} */
export const revert = (path) => {
  const first = shelf.replaced.get(path);
  if (first) redirect(path, first);
  shelf.replaced.delete(path);
  const original = originals.get(path);
  if (original === undefined) shelf.files.delete(path);
  else shelf.files.set(path, original);
  shelf.untrimmed.delete(path);
  shelf.version++;
};

/**
 * As it would be with the page's own tables, since an address holds no others.
 * @type {(file: [string, Contents]) => [string, Contents]}
 */
const withoutStandIns = ([path, contents]) => {
  let text = contents;
  for (const [own, first] of shelf.replaced) text = redirected(path, text, own, first);
  return [path, text];
};

/**
 * The edited files for the address, and whether that is all that has changed.
 * @type {() => Promise<{ edits: string, isWhole: boolean }>}
 */
export const packEdits = async () => {
  const files = [...shelf.files].map(withoutStandIns);
  const edited = files.filter(([path, text]) => text !== originals.get(path) && !shelf.untrimmed.has(path));
  const edits = edited.length > 0 ? await deflated(JSON.stringify(edited)) : "";
  const fits = edits.length <= LONGEST_EDITS;
  return { edits: fits ? edits : "", isWhole: fits && shelf.untrimmed.size === 0 };
};

/**
 * Makes the shelf what an address says. It fails if that is cut short.
 * @type {(edits: string) => Promise<void>}
 */
export const unpackEdits = async (edits) => {
  if (edits.length > LONGEST_EDITS) throw new RangeError("too long");
  /** @type {[unknown, unknown][]} */
  const edited = edits ? JSON.parse(new TextDecoder().decode(await inflated(edits))) : [];
  for (const path of [...shelf.files.keys()].filter((path) => !shelf.untrimmed.has(path))) revert(path);
  for (const [path, text] of edited) shelve(String(path), String(text));
  for (const [own, first] of shelf.replaced) redirect(first, own);
};
