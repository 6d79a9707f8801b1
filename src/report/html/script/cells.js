// What the cells of a table mean.

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {boolean} isLabel Whether it says which row it is.
 * @property {boolean} holdsNames Or else numbers.
 *
 * @typedef {string[]} Row
 * @typedef {{ column: string, isDescending: boolean }} Order
 */

const NUMBER_CELL = /^[<>]?([+-]?(?:∞|[\d,]*\.?\d+))(?:e([+-]?\d+))? ?(%|pp)?(?: \(.*\))?$/;
const NO_CHANGE = ["baseline", "tied"];
/** Its place is among the cells of no change, but it is not known to be one. */
const UNCLEAR_CHANGE = "too close to call";
/** How far past its number a bound such as `<0.01%` is taken to lie. */
const HAIR = 1e-12;

/**
 * The number that a cell such as `1,234`, `<0.01%` or `+3.2 pp` states, a share being out of 1; NaN if it has none.
 * @type {(cell: string) => number}
 */
export const numberIn = (cell) => {
  if (NO_CHANGE.includes(cell)) return 0;
  const parts = NUMBER_CELL.exec(cell.replace("−", "-"));
  if (!parts) return Number.NaN;
  const [, digits, exponent = "0", unit] = parts;
  if (digits.endsWith("∞")) return Number(digits.replace("∞", "Infinity"));
  // Dividing by 100 would turn 7.07% into 0.07070000000000001.
  return Number(`${digits.replaceAll(",", "")}e${Number(exponent) - (unit ? 2 : 0)}`);
};

/**
 * Where a cell stands among numbers.
 * @type {(cell: string) => number}
 */
export const placeOf = (cell) => {
  if (cell === UNCLEAR_CHANGE) return 0;
  if (cell.startsWith("<")) return numberIn(cell) - HAIR;
  if (cell.startsWith(">")) return numberIn(cell) + HAIR;
  return numberIn(cell);
};

/**
 * Cells without a number come last either way, and equal rows keep their order.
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
  const placed = rows.map((row) => ({ row, place: placeOf(row[at]) }));
  const numbers = placed.filter(({ place }) => !Number.isNaN(place));
  const others = placed.filter(({ place }) => Number.isNaN(place));
  numbers.sort((a, b) => (a.place === b.place ? 0 : sign * (a.place - b.place)));
  return [...numbers, ...others].map(({ row }) => row);
};
