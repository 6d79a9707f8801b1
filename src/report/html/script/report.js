// Gives a report its behaviour. A live page does so anew for each report that it puts in place.

import { enlivenFigures } from "./figures.js";
import { enlivenFolds } from "./folds.js";
import { enlivenTables } from "./table.js";

/** @type {(report: HTMLElement) => void} */
export const enliven = (report) => {
  enlivenFigures(report);
  enlivenFolds(report);
  enlivenTables(report);
};
