// What the cells of a table mean.

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {boolean} isLabel Whether it says which row it is.
 * @property {boolean} holdsNames Whether it holds names, and not numbers.
 * @property {string[]} valueNames The names of the values that its cells are rounded from, if they are.
 * @property {number} firstValue The position in a row of the first of those values.
 *
 * @typedef {string[]} Row A cell for each column, and then the columns' values.
 * @typedef {{ column: string, isDescending: boolean }} Order
 */

const WRITTEN_NUMBER = /^([+-]?(?:∞|inf|[\d,]*\.?\d+))(?:e([+-]?\d+))? ?(%|pp)?$/;

/**
 * The number that text such as `1,234`, `7.5%` or `+3 pp` states, a share being out of 1; NaN if it has none.
 * @type {(text: string) => number}
 */
export const numberIn = (text) => {
  const parts = WRITTEN_NUMBER.exec(text.replace("−", "-"));
  if (!parts) return Number.NaN;
  const [, digits, exponent = "0", unit] = parts;
  if (/∞|inf/.test(digits)) return Number(digits.replace(/∞|inf/, "Infinity"));
  // Dividing by 100 would turn 7.07% into 0.07070000000000001.
  return Number(`${digits.replaceAll(",", "")}e${Number(exponent) - (unit ? 2 : 0)}`);
};

/**
 * Gives a row's real number in the column `at`: the exact one, if there is one.
 * @type {(columns: Column[], at: number) => (row: Row) => number}
 */
export const readerOf = (columns, at) => {
  const { name, valueNames, firstValue } = columns[at];
  if (valueNames.length === 0) return (row) => numberIn(row[at]);
  const exact = firstValue + Math.max(valueNames.indexOf(`${name}_exact`), 0);
  return (row) => numberIn(row[exact] || row[firstValue]);
};

/**
 * Sorts rows by a column. Cells without a number come last either way, and equal rows keep their order.
 * @type {(rows: Row[], columns: Column[], order: Order | undefined) => Row[]}
 */
export const sortedRows = (rows, columns, order) => {
  const at = columns.findIndex(({ name }) => name === order?.column);
  if (at < 0) return rows;
  const sign = order?.isDescending ? -1 : 1;
  if (columns[at].holdsNames) {
    const { compare } = new Intl.Collator("en", { numeric: true });
    return [...rows].sort((a, b) => sign * compare(a[at], b[at]));
  }
  const read = readerOf(columns, at);
  const placed = rows.map((row) => ({ row, place: read(row) }));
  const numbers = placed.filter(({ place }) => !Number.isNaN(place));
  const others = placed.filter(({ place }) => Number.isNaN(place));
  numbers.sort((a, b) => (a.place === b.place ? 0 : sign * (a.place - b.place)));
  return [...numbers, ...others].map(({ row }) => row);
};
