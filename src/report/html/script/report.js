// Gives a report its behaviour. A live page does so anew for each report that it puts in place.

import { enlivenFigures, forgetFigures } from "./figures.js";
import { enlivenFolds, forgetFolds } from "./folds.js";
import { forgetPictures } from "./picture.js";
import { enlivenTables, forgetTables } from "./table.js";

/** @type {(report: HTMLElement) => void} */
export const enliven = (report) => {
  enlivenFigures(report);
  enlivenFolds(report);
  enlivenTables(report);
};

/** Drops what the reader chose, for a report of another scenario. */
export const forget = () => {
  forgetFigures();
  forgetPictures();
  forgetFolds();
  forgetTables();
};
