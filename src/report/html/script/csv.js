// A table as CSV, in the manner of results.csv.

import { numberIn } from "./cells.js";

/** @type {(text: string) => string} */
const textField = (text) => {
  // A spreadsheet would run such text as a formula; a leading apostrophe keeps it text.
  const wouldRun = /^[=+\-@\t\r]/.test(text) && !Number.isFinite(Number(text));
  const guarded = wouldRun ? `'${text}` : text;
  return /[",\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
};

/** @type {(cell: string) => string} */
const numberField = (cell) => {
  const number = numberIn(cell);
  if (Number.isNaN(number)) return cell === "–" ? "" : textField(cell);
  return String(number).replace("Infinity", "inf");
};

/** @type {(rows: import("./cells.js").Row[], columns: import("./cells.js").Column[]) => string} */
export const csvOf = (rows, columns) => {
  const header = columns.map(({ name }) => textField(name));
  const lines = rows.map((row) => row.map((cell, at) => (columns[at].holdsNames ? textField : numberField)(cell)));
  return [header, ...lines].map((fields) => `${fields.join(",")}\n`).join("");
};
