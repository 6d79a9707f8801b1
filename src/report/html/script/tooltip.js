// The page's one tooltip: what it says of a spot, and where it stands.

import { find, make } from "./dom.js";
import { tinted } from "./marker.js";
import { clamp } from "./spot.js";

/** The least distance in pixels from the screen's edge, from a pointer or a mark, and from the middle of a finger. */
const [EDGE_GAP, POINTER_GAP, FINGER_GAP] = [4, 14, 36];

const tooltip = find("#tooltip");
// A screen reader misses what a status says as it appears, so it stays, and is empty when closed.
tooltip.hidden = false;

export const emptyTooltip = () => tooltip.replaceChildren();

/** @type {(tips: import("./spot.js").Tips, spot: import("./spot.js").Spot, shown: number[]) => void} */
export const fillTooltip = (tips, { panel, step }, shown) => {
  /** @type {(className: string, text: string | undefined, prefix?: string) => HTMLElement[]} */
  const part = (className, text, prefix = "") => (text ? [make("div", { className }, prefix + text)] : []);
  /** @type {(series: number) => string} */
  const nameOf = (series) => tips.series_prefix + tips.series[series];
  // A heatmap's row is a second step, and not one series of several.
  const isCell = panel.shape === "cells";
  const listsSeries = !isCell && tips.series.some(Boolean);
  /** @type {(series: number) => HTMLElement} */
  const line = (series) => {
    /** @type {(texts: string[]) => string | undefined} */
    const at = (texts) => texts[series]?.split("\t")[step];
    const name = listsSeries ? nameOf(series) : panel.measure;
    const swatch = tips.colours.length > 1 ? [tinted(make("i"), tips.colours[series])] : [];
    return make(
      "div",
      { className: "line" },
      make("div", { className: "name" }, ...swatch, name),
      ...part("value", at(panel.values)),
      ...part("margin", at(panel.margins), "±"),
      ...part("before", at(panel.before), "was "),
    );
  };
  tooltip.replaceChildren(
    ...part("step", panel.steps[step], tips.step_prefix),
    ...part("step", isCell ? nameOf(shown[0]) : ""),
    ...part("about", panel.title),
    ...part("about", listsSeries ? panel.measure : ""),
    ...shown.map(line),
  );
};

/**
 * Puts the tooltip at the first of `corners` where it is whole on the screen, or else where the least is amiss.
 * @type {(corners: (width: number, height: number) => number[][]) => void}
 */
const placeTooltip = (corners) => {
  const { width, height } = tooltip.getBoundingClientRect();
  const screen = visualViewport ?? { offsetLeft: 0, offsetTop: 0, width: innerWidth, height: innerHeight };
  const held = corners(width, height).map(([x, y]) => {
    const left = clamp(x, screen.offsetLeft + EDGE_GAP, screen.offsetLeft + screen.width - width - EDGE_GAP);
    const top = clamp(y, screen.offsetTop + EDGE_GAP, screen.offsetTop + screen.height - height - EDGE_GAP);
    return { left, top, amiss: Math.abs(left - x) + Math.abs(top - y) };
  });
  const { left, top } = held.reduce((best, other) => (other.amiss < best.amiss ? other : best));
  tooltip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
};

/**
 * Places the tooltip beside a pointer or a marker, or else below or above it.
 * @type {(box: DOMRect) => void}
 */
export const placeTooltipBeside = ({ left, top, right, bottom }) =>
  placeTooltip((width, height) => [
    ...[top + POINTER_GAP, bottom - POINTER_GAP - height].flatMap((y) => [
      [right + POINTER_GAP, y],
      [left - POINTER_GAP - width, y],
    ]),
    [centredOn((left + right) / 2, width), bottom + POINTER_GAP],
    [centredOn((left + right) / 2, width), top - POINTER_GAP - height],
  ]);

/**
 * Places the tooltip clear of the finger, and of the marker if there is room. Above is best, since the hand is below.
 * @type {(finger: DOMRect, marker: DOMRect) => void}
 */
export const placeTooltipClearOf = (finger, marker) =>
  placeTooltip((width, height) =>
    [
      Math.min(finger.y - FINGER_GAP, marker.top - POINTER_GAP) - height,
      finger.y - FINGER_GAP - height,
      finger.y + FINGER_GAP,
    ].map((y) => [centredOn(finger.x, width), y]),
  );

/**
 * The left edge of something so wide, as near to centred on `x` as the page allows.
 * @type {(x: number, width: number) => number}
 */
const centredOn = (x, width) => clamp(x - width / 2, EDGE_GAP, document.documentElement.clientWidth - width - EDGE_GAP);
