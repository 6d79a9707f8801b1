// The figures of a report.

import { dataOf } from "./dom.js";
import { animate } from "./picture.js";

/** @type {(report: HTMLElement) => void} */
export const enlivenFigures = (report) => {
  for (const figure of report.querySelectorAll("figure")) {
    animate(figure, /** @type {import("./picture.js").Chart} */ (dataOf(figure)));
  }
};
