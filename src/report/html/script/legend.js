// A legend's keys, which hide and show their series.

/**
 * For each chart's name, the names of its hidden series.
 * @type {Map<string, Set<string>>}
 */
const hiddenSeries = new Map();

export const forgetHiddenSeries = () => hiddenSeries.clear();

/**
 * Returns the indices of the hidden series, and keeps them current. A series without a key is never hidden.
 * @type {(svg: SVGSVGElement, names: string[], chart: string) => Set<number>}
 */
export const enlivenLegend = (svg, names, chart) => {
  const remembered = hiddenSeries.get(chart) ?? new Set();
  hiddenSeries.set(chart, remembered);
  /** @type {Set<number>} */
  const hidden = new Set();
  for (const key of /** @type {NodeListOf<SVGElement>} */ (svg.querySelectorAll(".key"))) {
    const series = Number(key.dataset.series);
    const toggle = () => {
      const isShown = hidden.delete(series);
      if (isShown) {
        remembered.delete(names[series]);
      } else {
        hidden.add(series);
        remembered.add(names[series]);
      }
      key.setAttribute("aria-pressed", String(isShown));
      for (const part of svg.querySelectorAll(`.series[data-series="${series}"]`))
        part.classList.toggle("off", !isShown);
    };
    key.setAttribute("role", "button");
    key.setAttribute("tabindex", "0");
    key.setAttribute("aria-label", names[series]);
    key.setAttribute("aria-pressed", "true");
    key.addEventListener("click", toggle);
    key.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      toggle();
    });
    if (remembered.has(names[series])) toggle();
  }
  return hidden;
};
