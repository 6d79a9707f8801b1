// The figures of a report, each at the width that suits the room that it has.

import { find } from "./dom.js";
import { Figure } from "./figure.js";

/** In less room a wide picture would be hard to read. `figures.css` has the same number. */
const LEAST_WIDE_ROOM = 720;

/**
 * For each chart's name, the label of the step that the reader has chosen on each axis.
 * @type {Map<string, Map<string, string>>}
 */
const chosenViews = new Map();
/** @type {Figure[]} */
let liveFigures = [];
/** @type {import("./figure.js").PictureWidth} */
let pictureWidth = "wide";

export const forgetFigures = () => chosenViews.clear();

/** @type {(report: HTMLElement) => boolean} */
const hasLittleRoom = (report) => (report.querySelector("#charts") ?? report).clientWidth < LEAST_WIDE_ROOM;

/**
 * What `Viewpoint` in Rust reads.
 * @type {(report: HTMLElement) => { is_narrow: boolean, views: Record<string, Record<string, string>> }}
 */
export const viewpoint = (report) => ({
  is_narrow: hasLittleRoom(report),
  views: Object.fromEntries([...chosenViews].map(([name, steps]) => [name, Object.fromEntries(steps)])),
});

/** @type {(figures: Figure[]) => Promise<void>} */
const showFigures = async (figures) => {
  const areThere = await Promise.all(figures.map((figure) => figure.show(pictureWidth)));
  figures[areThere.indexOf(false)]?.element.dispatchEvent(new CustomEvent("viewwanted", { bubbles: true }));
};

const roomObserver = new ResizeObserver(([{ target }]) => {
  if (target.clientWidth === 0) return;
  pictureWidth = target.clientWidth < LEAST_WIDE_ROOM ? "narrow" : "wide";
  // A picture that changed its height now would call the observer again within this frame.
  requestAnimationFrame(() => showFigures(liveFigures));
});

addEventListener("beforeprint", () => {
  for (const figure of liveFigures) figure.show("wide");
});
addEventListener("afterprint", () => showFigures(liveFigures));

/** @type {(report: HTMLElement) => void} */
export const enlivenFigures = (report) => {
  const section = find("#charts", report);
  find(".hint", section).hidden = false;
  liveFigures = [...section.querySelectorAll("figure")].map((element) => new Figure(element));
  roomObserver.disconnect();
  roomObserver.observe(section);
};
