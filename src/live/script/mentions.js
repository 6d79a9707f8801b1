// Where scenarios and rules name other files.

import { askAtOnce } from "./engine.js";
import { baseName } from "./session.js";

/** @import { Contents, Mention } from "./shapes.js" */

/** @typedef {[string, Contents | undefined]} FileEntry A file's path and contents. */

/**
 * Whether a file is of a kind that can name others: a scenario or rules.
 * @type {(path: string) => boolean}
 */
export const namesFiles = (path) => /\.(toml|rules)$/i.test(path);

/** @type {(path: string) => string} */
export const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);

/** @type {(file: FileEntry) => Mention[]} */
const mentionsIn = ([path, text]) =>
  typeof text === "string" && namesFiles(path)
    ? /** @type {Mention[]} */ (askAtOnce({ mentions: { path, text } }))
    : [];

/**
 * The path at which a scenario or rules look for a file called `name`, if they do.
 * @type {(file: FileEntry, name: string) => string | undefined}
 */
export const pathMentioned = (file, name) => mentionsIn(file).find(({ path }) => baseName(path) === name)?.path;

/**
 * A file's contents, naming `other` wherever they named `table`, which is in the same folder.
 * @type {(path: string, text: Contents, table: string, other: string) => Contents}
 */
export const redirected = (path, text, table, other) => {
  if (typeof text !== "string" || table === other) return text;
  const mentions = mentionsIn([path, text]).filter((mention) => mention.path === table);
  return mentions.reduceRight((text, { start, end }) => text.slice(0, start) + baseName(other) + text.slice(end), text);
};
