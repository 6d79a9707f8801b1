// A chart's tooltips, and its series that toggle. The values are text already.

import { find } from "./dom.js";

/**
 * @typedef {{ area: number[], steps: number[], sideways: boolean, rows: number[] }} Hover
 * @typedef {{ steps: string[], values: string[], hover: Hover }} Panel
 * @typedef {{ series: string[], panels: Panel[] }} Tips
 */

const tooltip = find("#tooltip");
addEventListener("scroll", () => tooltip.toggleAttribute("hidden", true), { passive: true });

/** @type {(places: number[], place: number) => number} */
const nearest = (places, place) =>
  places.reduce((best, other, index) => (Math.abs(other - place) < Math.abs(places[best] - place) ? index : best), 0);

/**
 * What the tooltip says at (x, y), in the picture's own pixels.
 * @type {(chart: Tips, hidden: Set<string>, x: number, y: number) => string}
 */
const describe = (chart, hidden, x, y) => {
  const hovers = chart.panels.map((panel) => panel.hover);
  const index = hovers.findIndex(({ area }) => x >= area[0] - 8 && x <= area[2] + 8 && y >= area[1] && y <= area[3]);
  if (index < 0 || hovers[index].steps.length === 0) return "";
  const { steps, sideways, rows } = hovers[index];
  const panel = chart.panels[index];
  const step = nearest(steps, sideways ? y : x);
  const shown =
    rows.length > 0
      ? [nearest(rows, y)]
      : [...panel.values.keys()].filter((series) => !hidden.has(chart.series[series]));
  const lines = shown.map((series) =>
    [chart.series[series], panel.values[series].split("\t")[step]].filter(Boolean).join(": "),
  );
  return [panel.steps[step], ...lines].join("\n");
};

/** @type {(text: string, event: PointerEvent) => void} */
const showTooltip = (text, { clientX, clientY }) => {
  tooltip.textContent = text;
  tooltip.hidden = text === "";
  tooltip.style.left = "0";
  const { width, height } = tooltip.getBoundingClientRect();
  tooltip.style.left = `${Math.max(0, clientX + width + 28 > innerWidth ? clientX - width - 14 : clientX + 14)}px`;
  tooltip.style.top = `${Math.max(0, Math.min(clientY + 14, innerHeight - height))}px`;
};

/**
 * For each chart's name, the names of its hidden series.
 * @type {Map<string, Set<string>>}
 */
const hiddenSeries = new Map();

export const forgetPictures = () => hiddenSeries.clear();

/**
 * Gives the one svg in `holder` its behaviour. Call it again when another takes its place.
 * @type {(holder: Element, tips: Tips, name: string) => void}
 */
export const enlivenPicture = (holder, tips, name) => {
  const svg = find("svg", holder);
  const hidden = hiddenSeries.get(name) ?? new Set();
  hiddenSeries.set(name, hidden);
  /** @type {(event: PointerEvent) => void} */
  const point = (event) => {
    const box = svg.getBoundingClientRect();
    const scale = Number(svg.getAttribute("width")) / box.width;
    const [x, y] = [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
    showTooltip(describe(tips, hidden, x, y), event);
  };
  svg.setAttribute("role", "group");
  svg.addEventListener("pointermove", point);
  svg.addEventListener("pointerdown", point);
  // A finger leaves as soon as it lifts, and its tooltip should stay to be read.
  svg.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && showTooltip("", event));
  for (const key of svg.querySelectorAll(".key")) {
    const series = Number(key.getAttribute("data-series"));
    const show = () => {
      const isHidden = hidden.has(tips.series[series]);
      key.setAttribute("aria-pressed", String(!isHidden));
      for (const part of svg.querySelectorAll(`.series[data-series="${series}"]`))
        part.classList.toggle("off", isHidden);
    };
    const toggle = () => {
      if (!hidden.delete(tips.series[series])) hidden.add(tips.series[series]);
      show();
    };
    show();
    key.setAttribute("role", "button");
    key.setAttribute("tabindex", "0");
    key.addEventListener("click", toggle);
    key.addEventListener("keydown", (event) => /** @type {KeyboardEvent} */ (event).key === "Enter" && toggle());
  }
};
