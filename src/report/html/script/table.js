// The table, which sorts.

import { dataOf, find } from "./dom.js";

const ROWS_AT_ONCE = 200;

/**
 * The number in a cell such as `12.5%`, `<0.01%` or `∞`; NaN for text.
 * @type {(cell: string) => number}
 */
const numberIn = (cell) => {
  if (["baseline", "tied", "too close to call"].includes(cell)) return 0;
  const nudge = { "<": -1e-9, ">": 1e-9 }[cell[0]] ?? 0;
  return Number.parseFloat(cell.replace(/^[<>]/, "").replace("∞", "Infinity")) + nudge;
};

/** @type {(report: HTMLElement) => void} */
export const enlivenTables = (report) => {
  const table = /** @type {HTMLTableElement} */ (find("#results", report));
  const more = find("#more", report);
  let rows = /** @type {string[]} */ (dataOf(find("#table", report))).map((row) => row.split("\t"));
  const body = table.tBodies[0];
  const addRows = () => {
    for (const cells of rows.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE)) {
      const row = body.insertRow();
      for (const cell of cells) row.insertCell().textContent = cell;
    }
    more.hidden = body.rows.length === rows.length;
  };
  const collator = new Intl.Collator("en", { numeric: true });
  const headings = [...table.querySelectorAll("th")];
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows = rows
        .map((cells) => ({ cells, number: numberIn(cells[column]) }))
        .sort(
          (a, b) =>
            Number(Number.isNaN(a.number)) - Number(Number.isNaN(b.number)) ||
            sign * (a.number - b.number || collator.compare(a.cells[column], b.cells[column])),
        )
        .map(({ cells }) => cells);
      body.replaceChildren();
      addRows();
    });
  });
  more.addEventListener("click", addRows);
  addRows();
};
