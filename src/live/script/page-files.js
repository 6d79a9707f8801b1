// A shared page's files: those that it came with, and what the reader has made of them.

import { dataOf } from "../../report/html/script/dom.js";
import { deflated, inflated } from "./bytes.js";
import { folderOf, namesFiles, redirected } from "./mentions.js";
import { baseName } from "./session.js";

/** @import { Contents } from "./shapes.js" */

/**
 * @typedef {object} Cargo What is embedded in the page, by `page.rs` or by "Save page".
 * @property {Record<string, Contents>} files
 * @property {string[]} scenarios
 * @property {string} address
 * @property {string[]} [untrimmed]
 * @property {[string, string][]} [former] Files of earlier releases' pages, which a stored address may need.
 */

/**
 * @typedef {{ name: string, contents: Contents }} Arrival A file of the reader's, as it came.
 * @typedef {{ files: [string, Contents][], untrimmed: string[], arrivals: [string, Arrival][],
 *   replaced: [string, string][] }} Work
 */

/** The most characters of edits in an address. Longer links break in chat and mail. */
const LONGEST_EDITS = 30_000;

export const cargo = /** @type {Cargo} */ (dataOf(document.body));
export const originals = new Map(Object.entries(cargo.files));

/** The page's files as they stand, with the reader's edits and additions. */
export const shelf = {
  /** @type {Map<string, Contents>} */
  files: new Map(originals),
  /** @type {Set<string>} The reader's own tables and configs, which may hold more than is meant for others. */
  untrimmed: new Set(cargo.untrimmed),
  /** @type {Map<string, Arrival>} */
  arrivals: new Map(),
  /** @type {Map<string, string>} The page's table for which each of the reader's, of another kind, stands in. */
  replaced: new Map(),
  version: 0,
  /** The version at the last "Save page". */
  savedVersion: -1,
};

/** @type {(path: string) => boolean} */
export const isScenario = (path) => /\.toml$/i.test(path);

export const scenariosOnShelf = () => [...new Set([...cargo.scenarios, ...[...shelf.files.keys()].filter(isScenario)])];

/** @type {(path: string) => boolean} */
export const mayBeConfig = (path) => /\.(ya?ml|mdscript)$/i.test(path);

/**
 * Adds or replaces a file. One that the reader brings has the `name` that it came by.
 * @type {(path: string, contents: Contents, name?: string) => void}
 */
export const shelve = (path, contents, name) => {
  if (mayBeConfig(path) || (name && !namesFiles(path))) shelf.untrimmed.add(path);
  if (name) shelf.arrivals.set(path, { name, contents });
  shelf.files.set(path, contents);
  shelf.version++;
};

/**
 * Makes every scenario and rules that name `table` name `other` instead.
 * @type {(table: string, other: string) => void}
 */
const redirect = (table, other) => {
  for (const [path, contents] of shelf.files) shelf.files.set(path, redirected(path, contents, table, other));
};

/**
 * A path beside `neighbour` that no file has.
 * @type {(neighbour: string, name: string) => string}
 */
export const freePath = (neighbour, name) => {
  for (let count = 1; ; count++) {
    const path = folderOf(neighbour) + (count > 1 ? name.replace(/(\.[^.]*)?$/, `-${count}$1`) : name);
    if (!shelf.files.has(path)) return path;
  }
};

/**
 * Gives the page its own file back. The reader's moves beside it, to the path that is returned.
 * @type {(path: string) => string | undefined}
 */
const setAside = (path) => {
  const [arrival, contents] = [shelf.arrivals.get(path), shelf.files.get(path)];
  unshelve(path);
  if (!arrival || contents === undefined) return undefined;
  const aside = freePath(path, arrival.name);
  shelve(aside, contents, arrival.name);
  return aside;
};

/**
 * Copies what the reader has typed at `path` to the path that is returned, before a file is dropped over it.
 * @type {(path: string) => string | undefined}
 */
export const keepTyping = (path) => {
  const contents = shelf.files.get(path);
  if (contents === undefined || contents === (shelf.arrivals.get(path)?.contents ?? originals.get(path))) return;
  const aside = freePath(path, baseName(path));
  shelve(aside, contents, baseName(aside));
  return aside;
};

/**
 * Puts the reader's table at `path`, and has that read wherever `table` was.
 * Returns where an earlier one of theirs went.
 * @type {(table: string, path: string, arrival: Arrival) => string | undefined}
 */
export const replaceTable = (table, path, { name, contents }) => {
  const first = shelf.replaced.get(table) ?? table;
  const earlier = shelf.arrivals.get(table);
  const aside = earlier && earlier.name !== name ? setAside(table) : keepTyping(table);
  if (shelf.replaced.has(table)) unshelve(table);
  if (path !== first) shelf.replaced.set(path, first);
  redirect(first, path);
  shelve(path, contents, name);
  return aside;
};

/**
 * Whether a file is the reader's alone, with none of the page's to go back to.
 * @type {(path: string) => boolean}
 */
export const isOnlyReaders = (path) => !originals.has(path) && !shelf.replaced.has(path);

/** @type {(path: string) => boolean} */
const isEditedSinceItCame = (path) =>
  shelf.arrivals.has(path) && shelf.arrivals.get(path)?.contents !== shelf.files.get(path);

/** @type {(path: string) => boolean} */
export const canRevert = (path) =>
  isEditedSinceItCame(path) || (!isOnlyReaders(path) && shelf.files.get(path) !== originals.get(path));

/**
 * Goes one step back: to the file as the reader brought it, or else to the page's. Returns where theirs went.
 * @type {(path: string) => string | undefined}
 */
export const revert = (path) => {
  const arrival = shelf.arrivals.get(path);
  if (!arrival || !isEditedSinceItCame(path)) return setAside(path);
  shelve(path, arrival.contents);
  return undefined;
};

/**
 * Leaves nothing of the reader's at `path`.
 * @type {(path: string) => void}
 */
export const unshelve = (path) => {
  const first = shelf.replaced.get(path);
  if (first) redirect(path, first);
  shelf.replaced.delete(path);
  const original = originals.get(path);
  if (original === undefined) shelf.files.delete(path);
  else shelf.files.set(path, original);
  if (!cargo.untrimmed?.includes(path)) shelf.untrimmed.delete(path);
  shelf.arrivals.delete(path);
  shelf.version++;
};

/**
 * All that the reader has changed in the files, in the form that the browser stores.
 * @type {() => Work}
 */
export const workOnShelf = () => ({
  files: [...shelf.files].filter(([path, contents]) => contents !== originals.get(path)),
  untrimmed: [...shelf.untrimmed],
  arrivals: [...shelf.arrivals],
  replaced: [...shelf.replaced],
});

/**
 * Replaces the files with the page's own and this stored work.
 * @type {(work: Work) => void}
 */
export const putBack = ({ files, untrimmed, arrivals, replaced }) => {
  shelf.files = new Map([...originals, ...files]);
  shelf.untrimmed = new Set(untrimmed);
  shelf.arrivals = new Map(arrivals);
  shelf.replaced = new Map(replaced);
  shelf.version++;
};

/**
 * A file as it would be with the page's own tables, since an address holds no others.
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
  return {
    edits: fits ? edits : "",
    isWhole: fits && workOnShelf().files.every(([path]) => !shelf.untrimmed.has(path)),
  };
};

/**
 * Makes the files what an address says. It fails if that is cut short.
 * @type {(edits: string) => Promise<void>}
 */
export const unpackEdits = async (edits) => {
  if (edits.length > LONGEST_EDITS) throw new RangeError("too long");
  /** @type {[unknown, unknown][]} */
  const edited = edits ? JSON.parse(new TextDecoder().decode(await inflated(edits))) : [];
  for (const path of [...shelf.files.keys()].filter((path) => !shelf.untrimmed.has(path))) unshelve(path);
  for (const [path, text] of edited) shelve(String(path), String(text));
  for (const [own, first] of shelf.replaced) redirect(first, own);
};

/**
 * Adds the former files, if the address's `scenario` or edits name one.
 * @type {(scenario: string) => void}
 */
export const shelveFormer = (scenario) => {
  const texts = [scenario, ...workOnShelf().files.flat().map(String)];
  const former = cargo.former ?? [];
  if (!former.some(([path]) => texts.some((text) => text.includes(path)))) return;
  for (const [path, text] of former) if (!shelf.files.has(path)) shelve(path, text);
};
