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
  const header = columns
    .flatMap(({ name, valueNames }) => (valueNames.length > 0 ? valueNames : [name]))
    .map(textField);
  const lines = rows.map((row) =>
    columns.flatMap(({ holdsNames, valueNames, firstValue }, at) => {
      if (valueNames.length > 0) return row.slice(firstValue, firstValue + valueNames.length);
      return [holdsNames ? textField(row[at] === "–" ? "" : row[at]) : numberField(row[at])];
    }),
  );
  return [header, ...lines].map((fields) => `${fields.join(",")}\n`).join("");
};
