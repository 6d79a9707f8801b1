// Reads what is typed in a table's filter: words to find in its names, and conditions on its columns.

import { numberIn, placeOf } from "./cells.js";

/**
 * @typedef {(row: import("./cells.js").Row) => boolean} RowTest
 * @typedef {{ rows: import("./cells.js").Row[], advice: string }} Filtered
 */

/**
 * What each operator makes of a cell that lies below (-1), at (0) or above (1) the value.
 * @type {Record<string, (side: number) => boolean>}
 */
const OPERATORS = {
  "<=": (side) => side <= 0,
  ">=": (side) => side >= 0,
  "!=": (side) => side !== 0,
  "==": (side) => side === 0,
  "=": (side) => side === 0,
  "<": (side) => side < 0,
  ">": (side) => side > 0,
};
const ANY_OPERATOR = Object.keys(OPERATORS).join("|");
const NUMBER_FIRST = /^\S+(?: ?(?:%|pp\b))?/;

/**
 * In lower case, and without accents.
 * @type {(text: string) => string}
 */
const plainly = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize();

/**
 * The position of each column under its name, and under the part after the dot where no other has that.
 * @type {(columns: import("./cells.js").Column[]) => Map<string, number>}
 */
const columnsByName = (columns) => {
  const names = columns.map(({ name }) => plainly(name));
  const ends = names.map((name) => name.replace(/^\w+\./, ""));
  const positions = new Map(names.map((name, at) => [name, at]));
  ends.forEach((end, at) => {
    if (ends.indexOf(end) === ends.lastIndexOf(end)) positions.set(end, at);
  });
  return positions;
};

/**
 * What comes before the first condition, and then the column, the operator and all that follows for each.
 * @type {(text: string, names: string[]) => string[]}
 */
const splitAtConditions = (text, names) => {
  const anyName = names.map((name) => name.replace(/[^\w ]/g, "\\$&")).join("|");
  const start = new RegExp(`(?:^|,\\s*|\\s+)(?:and\\s+)?(${anyName})\\s*(${ANY_OPERATOR})\\s*`);
  return text.split(start);
};

/**
 * The rows that have all the words of `text` and meet all its conditions. A condition that cannot be read is left out.
 * @type {(rows: import("./cells.js").Row[], columns: import("./cells.js").Column[], text: string) => Filtered}
 */
export const filteredRows = (rows, columns, text) => {
  const positions = columnsByName(columns);
  const typed = plainly(text.trim()).replaceAll("≤", "<=").replaceAll("≥", ">=").replaceAll("≠", "!=");
  const [lead, ...parts] = splitAtConditions(typed, [...positions.keys()]);
  /** @type {RowTest[]} */
  const tests = [];
  let [loose, advice] = [lead, ""];
  while (parts.length > 0) {
    const [name, operator, rest] = parts.splice(0, 3);
    const at = positions.get(name) ?? 0;
    const holds = OPERATORS[operator];
    if (columns[at].holdsNames) {
      const wanted = rest.replace(/^(["'])(.*)\1$/, "$2");
      if (/[<>]/.test(operator)) advice = `${name} has names: use = or !=.`;
      else if (rest) tests.push((row) => holds(plainly(row[at]) === wanted ? 0 : 1));
      continue;
    }
    const written = NUMBER_FIRST.exec(rest)?.[0] ?? "";
    const wanted = numberIn(written.replace(/,$/, ""));
    loose += ` ${rest.slice(written.length)}`;
    if (Number.isNaN(wanted)) {
      advice = `${name} ${operator} needs a number.`;
      continue;
    }
    if (Math.abs(wanted) > 1 && /\d$/.test(written) && rows.some((row) => /%|pp/.test(row[at]))) {
      advice = `${name} is a share: did you mean ${written}%?`;
    }
    tests.push((row) => {
      const place = placeOf(row[at]);
      return !Number.isNaN(place) && holds(place === wanted ? 0 : Math.sign(place - wanted));
    });
  }
  const searched = columns.flatMap(({ isLabel, holdsNames }, at) => (isLabel || holdsNames ? [at] : []));
  for (const word of loose.split(/[\s"]+/).filter(Boolean)) {
    tests.push((row) => searched.some((at) => plainly(row[at]).includes(word)));
  }
  const matching = rows.filter((row) => tests.every((test) => test(row)));
  const unknown = new RegExp(`([\\w.]+)\\s*(?:${ANY_OPERATOR})`).exec(loose)?.[1];
  if (matching.length === 0 && unknown) advice = `There is no column ${unknown}.`;
  return { rows: matching, advice };
};
