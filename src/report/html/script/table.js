// Tables that sort, filter and save.

import { sortedRows } from "./cells.js";
import { csvOf } from "./csv.js";
import { dataOf, find, make } from "./dom.js";
import { filteredRows } from "./filter.js";
import { keepLabelsPinned } from "./pins.js";
import { save } from "./save.js";

/**
 * @typedef {{ file: string, total: number, rest: string[], valueNames: string[][], firstValues: string[][] }} TableData
 *
 * @typedef {object} TableChoice What the reader has done with a table.
 * @property {string} filter
 * @property {import("./cells.js").Order} [order]
 * @property {number} moreRows How many rows show past the first ones.
 * @property {{ left: number, top: number }} [scroll]
 */

const MORE_ROWS = 200;
/** A table of inputs with no more rows is read at a glance, and gets no filter. */
const FEW_ROWS = 12;

/** @type {Map<string, TableChoice>} */
const tableChoices = new Map();
/**
 * The name of the table whose filter had the focus last, if nothing else has had it since.
 * @type {string | undefined}
 */
let tableTypedIn;

for (const type of ["focusin", "pointerdown"]) {
  document.addEventListener(type, ({ target }) => {
    const isFilter = target instanceof HTMLInputElement;
    tableTypedIn = (isFilter && target.closest(".table")?.getAttribute("data-name")) || undefined;
  });
}

/** @type {(counts: { shown: number, matching: number, held: number, total: number }, filter: string) => string} */
const rowCount = (counts, filter) => {
  const { shown, matching, held, total } = counts;
  /** @type {(count: number) => string} */
  const grouped = (count) => count.toLocaleString("en");
  if (!filter) return shown < total ? `Showing ${grouped(shown)} of ${grouped(total)} rows.` : "";
  const among = held < total ? `the ${grouped(held)} rows on this page` : `${grouped(held)} rows`;
  return [
    `${grouped(matching)} of ${among} ${matching === 1 ? "matches" : "match"} “${filter}”.`,
    held < total ? ` There are ${grouped(total)} in all.` : "",
    shown < matching ? ` Showing ${grouped(shown)}.` : "",
  ].join("");
};

/** @type {(row: import("./cells.js").Row, columns: import("./cells.js").Column[]) => HTMLElement} */
const rowElement = (row, columns) => {
  const cells = columns.map(({ isLabel, holdsNames }, at) => {
    const className = holdsNames ? "name" : "";
    return isLabel ? make("th", { className, scope: "row" }, row[at]) : make("td", { className }, row[at]);
  });
  return make("tr", {}, ...cells);
};

/**
 * The order after a click on a heading: ascending, then descending, then unsorted.
 * @type {(order: import("./cells.js").Order | undefined, column: string) => import("./cells.js").Order | undefined}
 */
const nextOrder = (order, column) => {
  if (order?.column !== column) return { column, isDescending: false };
  return order.isDescending ? undefined : { column, isDescending: true };
};

/** @type {(columns: import("./cells.js").Column[], firstRow: Element | undefined) => string} */
const filterHint = (columns, firstRow) => {
  const fit = columns.filter(({ name, isLabel, holdsNames }) => !isLabel && !holdsNames && !name.includes(" "));
  const share = fit.find((column) => firstRow?.children[columns.indexOf(column)].textContent?.endsWith("%"));
  if (share) return `Filter: a name, or ${share.name} > 50%`;
  return fit[0] ? `Filter: a name, or ${fit[0].name} > 5` : "Filter";
};

/**
 * Fixes the columns' widths, since other rows would change them and take a heading from under the pointer.
 * @type {(table: HTMLElement, headings: HTMLElement[]) => void}
 */
const freezeWidths = (table, headings) => {
  if (table.classList.contains("frozen")) return;
  const parts = [table, ...headings];
  const widths = parts.map((part) => part.getBoundingClientRect().width);
  parts.forEach((part, at) => {
    part.style.setProperty("--width", `${widths[at]}px`);
  });
  table.classList.add("frozen");
};

/** @type {(element: HTMLElement) => void} */
const enlivenTable = (element) => {
  const name = element.dataset.name ?? "";
  const choice = tableChoices.get(name) ?? { filter: "", moreRows: 0 };
  tableChoices.set(name, choice);
  const [box, body, count] = [".scroll", "tbody", ".count"].map((part) => find(part, element));
  const headings = /** @type {HTMLElement[]} */ ([...element.querySelectorAll("thead th")]);
  /** @type {import("./cells.js").Column[]} Their values are known once the data is read. */
  const columns = headings.map(({ textContent, classList }) => ({
    name: textContent ?? "",
    isLabel: classList.contains("label"),
    holdsNames: classList.contains("name"),
    valueNames: [],
    firstValue: 0,
  }));
  const firstRows = [...body.children];

  /** @type {(TableData & { rows: import("./cells.js").Row[] }) | undefined} */
  let parsed;
  const contents = () => {
    if (parsed) return parsed;
    const data = /** @type {TableData} */ (dataOf(element));
    const cellsOf = (/** @type {Element} */ row) => [...row.children].map((cell) => cell.textContent ?? "");
    const first = firstRows.map((row, at) => [...cellsOf(row), ...data.firstValues[at]]);
    columns.forEach((column, at) => {
      column.valueNames = data.valueNames[at];
      column.firstValue = columns.length + data.valueNames.slice(0, at).flat().length;
    });
    parsed = { ...data, rows: [...first, ...data.rest.map((row) => row.split("\t"))] };
    return parsed;
  };
  const chosen = () => {
    const { rows, advice } = filteredRows(contents().rows, columns, choice.filter);
    return { rows: sortedRows(rows, columns, choice.order), advice };
  };

  const redraw = () => {
    const { rows, advice } = chosen();
    const shown = rows.slice(0, firstRows.length + choice.moreRows);
    body.replaceChildren(...shown.map((row) => rowElement(row, columns)));
    const { rows: held, total } = contents();
    const counts = { shown: shown.length, matching: rows.length, held: held.length, total };
    count.textContent = `${rowCount(counts, choice.filter.trim())} ${advice}`.trim();
    more.hidden = shown.length === rows.length;
    headings.forEach((heading, at) => {
      const direction = choice.order?.isDescending ? "descending" : "ascending";
      heading.ariaSort = columns[at].name === choice.order?.column ? direction : null;
    });
  };
  const redrawFromTop = () => {
    choice.moreRows = 0;
    redraw();
    box.scrollTop = 0;
  };

  headings.forEach((heading, at) => {
    const onclick = () => {
      freezeWidths(find("table", element), headings);
      choice.order = nextOrder(choice.order, columns[at].name);
      redrawFromTop();
    };
    heading.replaceChildren(make("button", { type: "button", onclick }, ...heading.childNodes));
  });
  const filter = make("input", {
    type: "search",
    className: "filter tool scripted",
    ariaLabel: `Filter ${name}`,
    placeholder: filterHint(columns, firstRows[0]),
    spellcheck: false,
    // A browser would put the text back after Back, but not the rows that it left out.
    autocomplete: "off",
    value: choice.filter,
    hidden: element.matches(".fold > *") && firstRows.length <= FEW_ROWS && !choice.filter,
  });
  filter.addEventListener("input", () => {
    choice.filter = filter.value;
    redrawFromTop();
  });
  const title = "The rows that match, in this order, with their values in full";
  const saver = make("button", { type: "button", className: "tool", title }, "Save as CSV");
  saver.addEventListener("click", () => {
    save(new Blob([csvOf(chosen().rows, columns)], { type: "text/csv" }), contents().file);
  });
  const more = make("button", { type: "button", className: "tool" }, "Show more rows");
  more.hidden = !count.textContent;
  more.addEventListener("click", () => {
    choice.moreRows += MORE_ROWS;
    redraw();
    if (more.hidden) box.focus({ preventScroll: true });
  });
  box.addEventListener("scroll", () => {
    choice.scroll = { left: box.scrollLeft, top: box.scrollTop };
  });
  count.before(filter);
  box.after(make("div", { className: "table-tools scripted" }, more, saver));

  if (choice.filter || choice.order || choice.moreRows) redraw();
  if (choice.scroll) box.scrollTo(choice.scroll);
  if (tableTypedIn === name && document.activeElement === document.body) filter.focus({ preventScroll: true });
};

/** @type {(report: HTMLElement) => void} */
export const enlivenTables = (report) => {
  const tables = /** @type {HTMLElement[]} */ ([...report.querySelectorAll(".table")]);
  tables.forEach(enlivenTable);
  keepLabelsPinned(tables);
};

export const forgetTables = () => {
  tableChoices.clear();
  tableTypedIn = undefined;
};
