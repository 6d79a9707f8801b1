// Keeps as many of a table's label columns in view as leave room for the others.

import { find } from "./dom.js";

const MOST_PINNED_SHARE = 0.55;

/** @type {(box: HTMLElement) => void} */
const pinLabels = (box) => {
  const room = box.clientWidth * MOST_PINNED_SHARE;
  const widths = [...box.querySelectorAll(".label")].map((heading) => heading.getBoundingClientRect().width);
  let left = 0;
  let pinned = 0;
  widths.forEach((width, at) => {
    const fits = at === 0 || left + width <= room;
    box.style.setProperty(`--pin-${at + 1}`, fits ? `${left}px` : "auto");
    left += width;
    if (fits) pinned = left;
  });
  // What takes the focus must not come to rest behind them.
  box.style.scrollPaddingLeft = `${pinned}px`;
};

const pinObserver = new ResizeObserver((entries) => {
  const boxes = new Set(entries.map(({ target }) => /** @type {HTMLElement} */ (target.closest(".scroll"))));
  boxes.forEach(pinLabels);
});

/**
 * Keeps the label columns of these tables pinned as they resize, and stops watching any others.
 * @type {(tables: HTMLElement[]) => void}
 */
export const keepLabelsPinned = (tables) => {
  pinObserver.disconnect();
  for (const table of tables) {
    for (const part of [find(".scroll", table), ...table.querySelectorAll(".label")]) pinObserver.observe(part);
  }
};
