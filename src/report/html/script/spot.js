// A spot of a picture: which one is pointed at, and where a key leads from it. `chart/tips.rs` describes the data.

/**
 * @typedef {{ title: string, measure: string, steps: string[], values: string[], margins: string[],
 *   before: string[] }} PanelTexts
 * @typedef {(number | null)[][]} Ends
 * @typedef {{ shape: "points", ends: Ends }
 *   | { shape: "columns", ends: Ends, thickness: number }
 *   | { shape: "bars" | "layers", ends: Ends, thickness: number, zero: number }
 *   | { shape: "cells", rises: boolean }} PanelShape
 * @typedef {PanelTexts & PanelShape & { area: number[], places: number[] }} PanelTips
 * @typedef {{ step_prefix: string, series_prefix: string, series: string[], colours: string[][],
 *   panels: PanelTips[] }} Tips
 * @typedef {{ panel: PanelTips, step: number, row: number }} Spot A heatmap's rows count from the top; others have one.
 */

/** So many pixels beside a panel still count as in it, since its first and last marks lie on its edges. */
const PANEL_REACH = 12;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @type {(panel: PanelTips) => boolean} */
export const runsDown = ({ shape }) => shape === "bars" || shape === "layers";

/** @type {(panel: PanelTips) => number} */
const rowsOfPanel = (panel) => (panel.shape === "cells" ? panel.values.length : 1);

/** @type {(panel: PanelTips, step: number, row: number) => Spot} */
const spotWithin = (panel, step, row) => ({
  panel,
  step: clamp(step, 0, panel.steps.length - 1),
  row: clamp(row, 0, rowsOfPanel(panel) - 1),
});

/** @type {(tips: Tips) => PanelTips[]} */
const filledPanels = (tips) => tips.panels.filter((panel) => panel.steps.length > 0);

/** @type {(tips: Tips) => Spot | undefined} */
export const firstSpot = (tips) => filledPanels(tips).map((panel) => spotWithin(panel, 0, 0))[0];

/**
 * The spot nearest to a place in a panel. `x` and `y` are in the picture's own pixels.
 * @type {(tips: Tips, x: number, y: number) => Spot | undefined}
 */
export const spotAt = (tips, x, y) => {
  const panel = filledPanels(tips).find(
    ({ area: [left, top, right, bottom] }) => Math.max(left - x, x - right, top - y, y - bottom) <= PANEL_REACH,
  );
  if (!panel) return undefined;
  const [, top, , bottom] = panel.area;
  const distances = panel.places.map((place) => Math.abs(place - (runsDown(panel) ? y : x)));
  const row = Math.floor(((y - top) / (bottom - top)) * rowsOfPanel(panel));
  return spotWithin(panel, distances.indexOf(Math.min(...distances)), row);
};

/**
 * Arrows along the steps go on into the next panel; those across them go through rows, and then panels.
 * Returns the spot that a key leads to, or nothing for a key that means nothing here.
 * @type {(tips: Tips, spot: Spot, key: string) => Spot | undefined}
 */
export const spotAfterKey = (tips, spot, key) => {
  const { panel, step, row } = spot;
  const panels = filledPanels(tips);
  /** @type {(by: number, step: number, row: number) => Spot} */
  const inOtherPanel = (by, step, row) => {
    const other = panels[panels.indexOf(panel) + by];
    return other ? spotWithin(other, step, row) : spot;
  };
  /** @type {(by: number) => Spot} */
  const along = (by) =>
    step + by in panel.steps ? { ...spot, step: step + by } : inOtherPanel(by, -by * Infinity, row);
  /** @type {(by: number) => Spot} */
  const across = (by) =>
    row + by >= 0 && row + by < rowsOfPanel(panel)
      ? { ...spot, row: row + by }
      : inOtherPanel(by, step, -by * Infinity);
  const [horizontal, vertical] = runsDown(panel) ? [across, along] : [along, across];
  return {
    ArrowLeft: horizontal(-1),
    ArrowRight: horizontal(1),
    ArrowUp: vertical(-1),
    ArrowDown: vertical(1),
    PageUp: inOtherPanel(-1, step, row),
    PageDown: inOtherPanel(1, step, row),
    Home: spotWithin(panel, 0, row),
    End: spotWithin(panel, Infinity, row),
  }[key];
};

/**
 * The series that have a mark at a spot.
 * @type {(spot: Spot) => number[]}
 */
export const seriesAt = ({ panel, row }) => {
  if (panel.shape !== "cells") return [...panel.values.keys()];
  return [panel.rises ? panel.values.length - 1 - row : row];
};
