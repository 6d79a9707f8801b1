// Marks a spot on its picture: a guide and a ring on each curve, or an outline around each bar or cell.

/**
 * @typedef {import("./spot.js").Spot} Spot
 * @typedef {import("./spot.js").Tips} Tips
 */

/** @type {(tag: string, attributes: Record<string, string | number>) => SVGElement} */
const svgShape = (tag, attributes) => {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  return shape;
};

/**
 * A rectangle's outline. A rim in the paper's colour sets it off from marks of any colour.
 * @type {(x: number[], y: number[]) => SVGElement[]}
 */
const outlineBetween = ([x1, x2], [y1, y2]) => {
  const box = { x: Math.min(x1, x2), y: y1, width: Math.abs(x2 - x1) || 1, height: y2 - y1 || 1 };
  return [svgShape("rect", { ...box, class: "rim" }), svgShape("rect", { ...box, class: "outline" })];
};

/**
 * Gives an element the colour of a series, as `--series`, in either theme.
 * @template {HTMLElement | SVGElement} Tinted
 * @param {Tinted} element
 * @param {string[]} colours
 */
export const tinted = (element, [light, dark]) => {
  element.classList.add("tinted");
  element.style.setProperty("--light", light);
  element.style.setProperty("--dark", dark);
  return element;
};

/** @type {(tips: Tips, spot: Spot, series: number) => SVGElement[]} */
const markOfSeries = (tips, { panel, step, row }, series) => {
  const [left, top, right, bottom] = panel.area;
  const place = panel.places[step];
  /** @type {(length: number) => number[]} */
  const around = (length) => [place - length / 2, place + length / 2];
  if (panel.shape === "cells") {
    const height = (bottom - top) / panel.values.length;
    return outlineBetween(around((right - left) / panel.steps.length), [top + row * height, top + (row + 1) * height]);
  }
  const end = panel.ends[series][step];
  if (end === null) return [];
  switch (panel.shape) {
    case "points":
      return [tinted(svgShape("circle", { cx: place, cy: end, r: 5 }), tips.colours[series])];
    case "columns":
      return outlineBetween(around(panel.thickness), [end, bottom]);
    case "bars": {
      const start = around(panel.thickness * panel.ends.length)[0] + series * panel.thickness;
      return outlineBetween([panel.zero, end], [start, start + panel.thickness - 1]);
    }
    case "layers": {
      const start = panel.ends.slice(0, series).reduce((start, ends) => ends[step] ?? start, panel.zero);
      const [upper, lower] = around(panel.thickness);
      return outlineBetween([start, end], [upper, lower - 1]);
    }
  }
};

/**
 * What shows the step itself, even where no series has a value.
 * @type {(spot: Spot) => SVGElement[]}
 */
const guideAt = ({ panel, step }) => {
  const [, top, , bottom] = panel.area;
  const place = panel.places[step];
  if (panel.shape === "points") return [svgShape("line", { x1: place, x2: place, y1: top, y2: bottom })];
  if (panel.shape !== "bars" && panel.shape !== "layers") return [];
  const half = panel.thickness / 2;
  return [svgShape("line", { x1: panel.zero, x2: panel.zero, y1: place - half, y2: place + half })];
};

/** @type {(svg: SVGSVGElement, tips: Tips, spot: Spot, shown: number[]) => SVGElement} */
export const drawMarker = (svg, tips, spot, shown) => {
  const unitsToPixel = svg.viewBox.baseVal.width / Number(svg.getAttribute("width"));
  const marker = svgShape("g", { class: "marker", transform: `scale(${unitsToPixel})` });
  marker.append(...guideAt(spot), ...shown.flatMap((series) => markOfSeries(tips, spot, series)));
  return svg.appendChild(marker);
};
