// The figures of a report.

import { dataOf } from "./dom.js";
import { enlivenPicture } from "./picture.js";

/** @type {(report: HTMLElement) => void} */
export const enlivenFigures = (report) => {
  for (const figure of report.querySelectorAll("figure")) {
    for (const holder of figure.querySelectorAll("div")) {
      enlivenPicture(holder, /** @type {import("./picture.js").Tips} */ (dataOf(holder)), figure.dataset.name ?? "");
    }
  }
};
