// The figures of a report, each at the steps that the reader chose and the width that suits its room.

import { find, make } from "./dom.js";
import { Figure } from "./figure.js";
import { save } from "./save.js";
import { fileStem, pngFile, svgFile } from "./standalone.js";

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
/**
 * The selector that has the focus, which a live page would lose with its elements.
 * @type {{ chart: string, axis: string, select: HTMLSelectElement } | undefined}
 */
let focusedSelector;

export const forgetFigures = () => {
  chosenViews.clear();
  liveFigures = [];
  focusedSelector = undefined;
};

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

/** What the charts show now, which `Viewpoint` takes as `before`. */
export const seenCharts = () =>
  Object.fromEntries(liveFigures.filter(({ seen }) => seen).map(({ name, seen }) => [name, seen]));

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

/** @type {(figure: Figure, select: HTMLSelectElement) => void} */
const enlivenSelector = (figure, select) => {
  const axis = select.dataset.axis ?? "";
  const label = chosenViews.get(figure.name)?.get(axis);
  const index = [...select.options].findIndex((option) => option.index > 0 && option.textContent === label);
  select.selectedIndex = Math.max(0, index);
  select.addEventListener("change", () => {
    const steps = chosenViews.get(figure.name) ?? new Map();
    if (select.selectedIndex === 0) steps.delete(axis);
    else steps.set(axis, select.selectedOptions[0].textContent);
    chosenViews.set(figure.name, steps);
    showFigures([figure]);
  });
  select.addEventListener("focus", () => {
    focusedSelector = { chart: figure.name, axis, select };
  });
  // Only afterwards can a reader who left be told from an element that was taken away.
  select.addEventListener("blur", () =>
    queueMicrotask(() => {
      if (select.isConnected && focusedSelector?.select === select) focusedSelector = undefined;
    }),
  );
  if (focusedSelector?.chart === figure.name && focusedSelector.axis === axis) select.focus({ preventScroll: true });
};

/** @type {(figure: Figure) => void} */
const addSaveButtons = (figure) => {
  const buttons = Object.entries({ SVG: svgFile, PNG: pngFile }).map(([format, file]) => {
    const button = make("button", { type: "button", className: "tool", title: `Save as ${format}` }, format);
    button.ariaLabel = button.title;
    button.addEventListener("click", async () => {
      const name = `${fileStem(figure)}.${format.toLowerCase()}`;
      save(await file(figure), name);
    });
    return button;
  });
  find("figcaption", figure.element).append(make("span", { className: "saving" }, ...buttons));
};

/** @type {(report: HTMLElement) => void} */
export const enlivenFigures = (report) => {
  const section = find("#charts", report);
  for (const control of section.querySelectorAll(".hint, .selectors")) control.removeAttribute("hidden");
  // A live page leaves a figure empty while it is out of sight.
  const filled = [...section.querySelectorAll("figure")].filter((element) => element.hasChildNodes());
  liveFigures = filled.map((element) => new Figure(element));
  for (const figure of liveFigures) {
    addSaveButtons(figure);
    for (const select of figure.selects) enlivenSelector(figure, select);
  }
  // It reports the room as soon as it starts to watch, which also brings back the reader's views.
  roomObserver.disconnect();
  roomObserver.observe(section);
};
