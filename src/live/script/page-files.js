// A shared page's files: those that it came with, and what the reader has made of them.

import { dataOf } from "../../report/html/script/dom.js";
import { deflated, inflated } from "./bytes.js";
import { folderOf, namesFiles, redirected } from "./mentions.js";
import { baseName } from "./session.js";

/** @import { Contents } from "./shapes.js" */

/**
 * @typedef {object} PageData What is embedded in the page, by `page.rs` or by "Save page".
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

export const pageData = /** @type {PageData} */ (dataOf(document.body));
export const originals = new Map(Object.entries(pageData.files));

/** The page's files as they stand, with the reader's edits and additions. */
export const pageFiles = {
  /** @type {Map<string, Contents>} */
  files: new Map(originals),
  /** @type {Set<string>} The reader's own tables and configs, which may hold more than is meant for others. */
  untrimmed: new Set(pageData.untrimmed),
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

export const allScenarios = () => [
  ...new Set([...pageData.scenarios, ...[...pageFiles.files.keys()].filter(isScenario)]),
];

/** @type {(path: string) => boolean} */
export const mayBeConfig = (path) => /\.(ya?ml|mdscript)$/i.test(path);

/**
 * Adds or replaces a file. One that the reader brings has the `name` that it came by.
 * @type {(path: string, contents: Contents, name?: string) => void}
 */
export const putFile = (path, contents, name) => {
  if (mayBeConfig(path) || (name && !namesFiles(path))) pageFiles.untrimmed.add(path);
  if (name) pageFiles.arrivals.set(path, { name, contents });
  pageFiles.files.set(path, contents);
  pageFiles.version++;
};

/**
 * Makes every scenario and rules that name `table` name `other` instead.
 * @type {(table: string, other: string) => void}
 */
const redirect = (table, other) => {
  for (const [path, contents] of pageFiles.files) pageFiles.files.set(path, redirected(path, contents, table, other));
};

/**
 * A path beside `neighbour` that no file has.
 * @type {(neighbour: string, name: string) => string}
 */
export const freePath = (neighbour, name) => {
  for (let count = 1; ; count++) {
    const path = folderOf(neighbour) + (count > 1 ? name.replace(/(\.[^.]*)?$/, `-${count}$1`) : name);
    if (!pageFiles.files.has(path)) return path;
  }
};

/**
 * Gives the page its own file back. The reader's moves beside it, to the path that is returned.
 * @type {(path: string) => string | undefined}
 */
const setAside = (path) => {
  const [arrival, contents] = [pageFiles.arrivals.get(path), pageFiles.files.get(path)];
  resetFile(path);
  if (!arrival || contents === undefined) return undefined;
  const aside = freePath(path, arrival.name);
  putFile(aside, contents, arrival.name);
  return aside;
};

/**
 * Copies what the reader has typed at `path` to the path that is returned, before a file is dropped over it.
 * @type {(path: string) => string | undefined}
 */
export const backUpEdits = (path) => {
  const contents = pageFiles.files.get(path);
  if (contents === undefined || contents === (pageFiles.arrivals.get(path)?.contents ?? originals.get(path))) return;
  const aside = freePath(path, baseName(path));
  putFile(aside, contents, baseName(aside));
  return aside;
};

/**
 * Puts the reader's table at `path`, and has that read wherever `table` was.
 * Returns where an earlier one of theirs went.
 * @type {(table: string, path: string, arrival: Arrival) => string | undefined}
 */
export const replaceTable = (table, path, { name, contents }) => {
  const first = pageFiles.replaced.get(table) ?? table;
  const earlier = pageFiles.arrivals.get(table);
  const aside = earlier && earlier.name !== name ? setAside(table) : backUpEdits(table);
  if (pageFiles.replaced.has(table)) resetFile(table);
  if (path !== first) pageFiles.replaced.set(path, first);
  redirect(first, path);
  putFile(path, contents, name);
  return aside;
};

/**
 * Whether a file is the reader's alone, with none of the page's to go back to.
 * @type {(path: string) => boolean}
 */
export const isOnlyReaders = (path) => !originals.has(path) && !pageFiles.replaced.has(path);

/** @type {(path: string) => boolean} */
const isEditedSinceItCame = (path) =>
  pageFiles.arrivals.has(path) && pageFiles.arrivals.get(path)?.contents !== pageFiles.files.get(path);

/** @type {(path: string) => boolean} */
export const canRevert = (path) =>
  isEditedSinceItCame(path) || (!isOnlyReaders(path) && pageFiles.files.get(path) !== originals.get(path));

/**
 * Goes one step back: to the file as the reader brought it, or else to the page's. Returns where theirs went.
 * @type {(path: string) => string | undefined}
 */
export const revert = (path) => {
  const arrival = pageFiles.arrivals.get(path);
  if (!arrival || !isEditedSinceItCame(path)) return setAside(path);
  putFile(path, arrival.contents);
  return undefined;
};

/**
 * Leaves nothing of the reader's at `path`.
 * @type {(path: string) => void}
 */
export const resetFile = (path) => {
  const first = pageFiles.replaced.get(path);
  if (first) redirect(path, first);
  pageFiles.replaced.delete(path);
  const original = originals.get(path);
  if (original === undefined) pageFiles.files.delete(path);
  else pageFiles.files.set(path, original);
  if (!pageData.untrimmed?.includes(path)) pageFiles.untrimmed.delete(path);
  pageFiles.arrivals.delete(path);
  pageFiles.version++;
};

/**
 * All that the reader has changed in the files, in the form that the browser stores.
 * @type {() => Work}
 */
export const currentWork = () => ({
  files: [...pageFiles.files].filter(([path, contents]) => contents !== originals.get(path)),
  untrimmed: [...pageFiles.untrimmed],
  arrivals: [...pageFiles.arrivals],
  replaced: [...pageFiles.replaced],
});

/**
 * Replaces the files with the page's own and this stored work.
 * @type {(work: Work) => void}
 */
export const loadWork = ({ files, untrimmed, arrivals, replaced }) => {
  pageFiles.files = new Map([...originals, ...files]);
  pageFiles.untrimmed = new Set(untrimmed);
  pageFiles.arrivals = new Map(arrivals);
  pageFiles.replaced = new Map(replaced);
  pageFiles.version++;
};

/**
 * A file as it would be with the page's own tables, since an address holds no others.
 * @type {(file: [string, Contents]) => [string, Contents]}
 */
const withoutStandIns = ([path, contents]) => {
  let text = contents;
  for (const [own, first] of pageFiles.replaced) text = redirected(path, text, own, first);
  return [path, text];
};

/**
 * The edited files for the address, and whether that is all that has changed.
 * @type {() => Promise<{ edits: string, isWhole: boolean }>}
 */
export const packEdits = async () => {
  const files = [...pageFiles.files].map(withoutStandIns);
  const edited = files.filter(([path, text]) => text !== originals.get(path) && !pageFiles.untrimmed.has(path));
  const edits = edited.length > 0 ? await deflated(JSON.stringify(edited)) : "";
  const fits = edits.length <= LONGEST_EDITS;
  return {
    edits: fits ? edits : "",
    isWhole: fits && currentWork().files.every(([path]) => !pageFiles.untrimmed.has(path)),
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
  for (const path of [...pageFiles.files.keys()].filter((path) => !pageFiles.untrimmed.has(path))) resetFile(path);
  for (const [path, text] of edited) putFile(String(path), String(text));
  for (const [own, first] of pageFiles.replaced) redirect(first, own);
};

/**
 * Adds the former files, if the address's `scenario` or edits name one.
 * @type {(scenario: string) => void}
 */
export const addFormerFiles = (scenario) => {
  const texts = [scenario, ...currentWork().files.flat().map(String)];
  const former = pageData.former ?? [];
  if (!former.some(([path]) => texts.some((text) => text.includes(path)))) return;
  for (const [path, text] of former) if (!pageFiles.files.has(path)) putFile(path, text);
};
