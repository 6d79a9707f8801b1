// Puts a report in the place of the one before, and leaves the reader where they were.

import { enliven } from "../../report/html/script/report.js";
import { stage } from "./stage.js";

/** Charts that are out of sight wait this long, so that a drag draws only those in view. */
const OUT_OF_SIGHT_MS = 80;
/** Users' text is escaped, so none of it can pass for these tags. */
const ANY_FIGURE = /<figure id="([^"]*)".*?<\/figure>/gs;

/**
 * Returns a function that focuses the like element of the next report: the reader may be typing in a filter.
 * @type {() => () => void}
 */
const holdFocus = () => {
  const old = document.activeElement;
  const part = old?.closest("[id]");
  if (!old || !part || !stage.contains(old)) return () => {};
  /** @type {(part: Element | null) => Element[]} */
  const alike = (part) => (part ? [part, ...part.querySelectorAll(old.localName)] : []);
  const position = alike(part).indexOf(old);
  return () => {
    const successor = alike(document.getElementById(part.id))[position];
    /** @type {HTMLElement | undefined} */ (successor)?.focus({ preventScroll: true });
    if (successor instanceof HTMLInputElement && old instanceof HTMLInputElement && old.selectionStart !== null) {
      successor.setSelectionRange(old.selectionStart, old.selectionEnd);
    }
  };
};

/**
 * Returns a function that keeps the part in view in its place. The others are not laid out until they come near
 * (`layout.css`), so they take the heights of those before them.
 * @type {() => () => void}
 */
const holdPlace = () => {
  const parts = [...stage.querySelectorAll("figure, :scope > section:not(#charts)")].map((part) => {
    const { top, bottom } = part.getBoundingClientRect();
    return { id: part.id, height: part.clientHeight, top, bottom };
  });
  const seen = scrollY > 0 && parts.find(({ height, top, bottom }) => height > 0 && top + bottom > 0);
  return () => {
    for (const { id, height } of parts.filter(({ height }) => height > 0)) {
      document.getElementById(id)?.style.setProperty("contain-intrinsic-height", `auto ${height}px`);
    }
    const successor = seen && document.getElementById(seen.id);
    if (successor) scrollBy(0, successor.getBoundingClientRect().top - seen.top);
  };
};

/** @type {(html: string) => void} */
const swapIn = (html) => {
  const giveFocusBack = holdFocus();
  const keepPlace = holdPlace();
  // The engine has escaped every text in it, as it does for a report's own page.
  stage.innerHTML = html;
  enliven(stage);
  keepPlace();
  giveFocusBack();
};

/** @type {(figure: Element | null) => boolean} */
const isOutOfSight = (figure) => {
  const box = figure?.getBoundingClientRect();
  return box !== undefined && (box.bottom < 0 || box.top > innerHeight) && !figure?.matches(":focus-within");
};

let restTimer = 0;

/** @type {(html: string, isHurried: boolean) => void} */
export const showReport = (html, isHurried) => {
  clearTimeout(restTimer);
  if (!isHurried) return swapIn(html);
  const inSight = html.replace(ANY_FIGURE, (figure, id) =>
    isOutOfSight(document.getElementById(id)) ? `<figure id="${id}"></figure>` : figure,
  );
  swapIn(inSight);
  if (inSight.length === html.length) return;
  restTimer = window.setTimeout(swapIn, OUT_OF_SIGHT_MS, html);
};

export const clearReport = () => {
  clearTimeout(restTimer);
  stage.replaceChildren();
};
