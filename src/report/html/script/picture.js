// Lets a reader point at a picture, by mouse, finger or keyboard.

import { enlivenLegend, forgetHiddenSeries } from "./legend.js";
import { drawMarker } from "./marker.js";
import { firstSpot, runsDown, seriesAt, spotAfterKey, spotAt } from "./spot.js";
import { emptyTooltip, fillTooltip, placeTooltipBeside, placeTooltipClearOf } from "./tooltip.js";

/**
 * @typedef {import("./spot.js").Tips} Tips
 * @typedef {import("./spot.js").Spot} Spot
 */

/**
 * What the tooltip is open on.
 * @type {{ svg: SVGSVGElement, spot: Spot, marker: SVGElement, byKeyboard: boolean } | undefined}
 */
let pointedAt;

const stopPointing = () => {
  pointedAt?.marker.remove();
  pointedAt = undefined;
  emptyTooltip();
};

// The keyboard scrolls the page to its spot, so there the tooltip follows.
const followOrStopPointing = () => {
  const box = pointedAt?.byKeyboard ? pointedAt.marker.getBoundingClientRect() : undefined;
  if (box && box.bottom > 0 && box.top < innerHeight) placeTooltipBeside(box);
  else stopPointing();
};

addEventListener("scroll", followOrStopPointing, { passive: true, capture: true });
addEventListener("resize", followOrStopPointing);
addEventListener("keydown", (event) => event.key === "Escape" && stopPointing());
addEventListener(
  "pointerdown",
  (event) => pointedAt?.svg.contains(/** @type {Node} */ (event.target)) || stopPointing(),
);

export const forgetPictures = () => {
  stopPointing();
  forgetHiddenSeries();
};

/**
 * Gives the one svg in `holder` its behaviour. Call it again when another takes its place.
 * @type {(holder: Element, tips: Tips, name: string) => void}
 */
export const enlivenPicture = (holder, tips, name) => {
  if (pointedAt && !pointedAt.svg.isConnected) stopPointing();
  const svg = /** @type {SVGSVGElement} */ (holder.querySelector("svg"));
  const hidden = enlivenLegend(svg, tips.series, name);
  /** Where the keyboard goes on from. */
  let latest = firstSpot(tips);

  /** @type {(spot: Spot, byKeyboard: boolean) => SVGElement} */
  const pointAt = (spot, byKeyboard) => {
    const open = pointedAt?.spot;
    if (!pointedAt || open?.panel !== spot.panel || open.step !== spot.step || open.row !== spot.row) {
      const shown = seriesAt(spot).filter((series) => !hidden.has(series));
      pointedAt?.marker.remove();
      pointedAt = { svg, spot, marker: drawMarker(svg, tips, spot, shown), byKeyboard };
      fillTooltip(tips, spot, shown);
    }
    pointedAt.byKeyboard = byKeyboard;
    latest = spot;
    return pointedAt.marker;
  };

  /** @type {(event: PointerEvent) => void} */
  const followPointer = ({ clientX, clientY, pointerType, target }) => {
    const box = svg.getBoundingClientRect();
    const scale = Number(svg.getAttribute("width")) / box.width;
    const spot = spotAt(tips, (clientX - box.left) * scale, (clientY - box.top) * scale);
    if (!spot || /** @type {Element} */ (target).closest(".key")) return stopPointing();
    const marker = pointAt(spot, false).getBoundingClientRect();
    const pointer = new DOMRect(clientX, clientY);
    if (pointerType !== "mouse") return placeTooltipClearOf(pointer, marker);
    if (runsDown(spot.panel)) return placeTooltipBeside(pointer);
    const [left, right] = [Math.min(clientX, marker.left), Math.max(clientX, marker.right)];
    placeTooltipBeside(new DOMRect(left, clientY, right - left));
  };

  /** @type {(spot: Spot) => void} */
  const goTo = (spot) => {
    const marker = pointAt(spot, true);
    marker.scrollIntoView({ block: "nearest", inline: "nearest" });
    placeTooltipBeside(marker.getBoundingClientRect());
  };

  // With any other role, a screen reader would keep the arrow keys to itself.
  svg.setAttribute("role", "application");
  svg.setAttribute("aria-roledescription", "chart");
  svg.setAttribute("aria-description", "The arrow keys read its values.");
  svg.setAttribute("tabindex", "0");
  svg.addEventListener("pointermove", followPointer);
  // Not when a finger comes down, since it may be about to scroll.
  svg.addEventListener("pointerup", followPointer);
  svg.addEventListener("pointercancel", stopPointing);
  // A finger leaves as soon as it lifts, and its tooltip should stay to be read.
  svg.addEventListener(
    "pointerleave",
    (event) => event.pointerType === "mouse" && !pointedAt?.byKeyboard && stopPointing(),
  );
  svg.addEventListener("focus", () => latest && svg.matches(":focus-visible") && goTo(latest));
  svg.addEventListener("blur", () => pointedAt?.svg === svg && stopPointing());
  svg.addEventListener("keydown", (event) => {
    if (!latest || event.target !== svg || event.altKey || event.ctrlKey || event.metaKey) return;
    const next = spotAfterKey(tips, latest, event.key);
    if (!next) return;
    event.preventDefault();
    goTo(next);
  });
};
