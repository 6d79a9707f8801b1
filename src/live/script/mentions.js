// Where scenarios and rules name other files.

import { baseName } from "./session.js";

/** @import { Contents } from "./shapes.js" */

/** @typedef {[string, Contents | undefined]} Filed A file's path and contents. */

/** @type {(path: string) => boolean} */
export const namesFiles = (path) => /\.(toml|rules)$/i.test(path);

/** @type {(path: string) => string} */
export const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);

/**
 * A quoted path that ends in `name`. Its groups are the quote and the folders.
 * @type {(name: string) => RegExp}
 */
const mentionOf = (name) => new RegExp(`(["'])([^"'\\n]*[/\\\\])?${name.replace(/\W/g, "\\$&")}(?=\\1)`, "g");

/**
 * Where a path leads that is `written` in the file at `from`.
 * @type {(from: string, written: string) => string}
 */
const followed = (from, written) => {
  const steps = [];
  for (const step of (folderOf(from) + written).split(/[/\\]+/)) {
    if (step === ".." && steps.length > 0 && steps.at(-1) !== "..") steps.pop();
    else if (step !== ".") steps.push(step);
  }
  return steps.join("/");
};

/**
 * The path at which a scenario or rules look for a file called `name`, if they do.
 * @type {(file: Filed, name: string) => string | undefined}
 */
export const pathMentioned = ([path, text], name) => {
  const mention = typeof text === "string" && mentionOf(name).exec(text);
  return mention ? followed(path, (mention[2] ?? "") + name) : undefined;
};

/**
 * A file's contents, naming `other` wherever they named `table`, which is in the same folder.
 * @type {(path: string, text: Contents, table: string, other: string) => Contents}
 */
export const redirected = (path, text, table, other) => {
  if (typeof text !== "string" || !namesFiles(path)) return text;
  return text.replace(mentionOf(baseName(table)), (mention, quote, folders = "") =>
    followed(path, folders + baseName(table)) === table ? quote + folders + baseName(other) : mention,
  );
};
