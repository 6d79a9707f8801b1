// Tooltips, series that toggle, and a sortable table. The data's values are text already.

/**
 * @typedef {{ area: number[], steps: number[], sideways: boolean, rows: number[] }} Hover
 * @typedef {{ steps: string[], values: string[] }} Panel
 * @typedef {{ series: string[], panels: Panel[], layouts: Hover[][] }} Chart
 */

const ROWS_AT_ONCE = 200;

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{ charts: Chart[], rows: string[] }} */
const data = JSON.parse(byId("data").textContent ?? "");
const tooltip = byId("tooltip");

/** @type {(places: number[], place: number) => number} */
const nearest = (places, place) =>
  places.reduce((best, other, index) => (Math.abs(other - place) < Math.abs(places[best] - place) ? index : best), 0);

/**
 * What the tooltip says at (x, y), in the picture's own pixels.
 * @type {(chart: Chart, hovers: Hover[], hidden: Set<number>, x: number, y: number) => string}
 */
const describe = (chart, hovers, hidden, x, y) => {
  const index = hovers.findIndex(({ area }) => x >= area[0] - 8 && x <= area[2] + 8 && y >= area[1] && y <= area[3]);
  if (index < 0 || hovers[index].steps.length === 0) return "";
  const { steps, sideways, rows } = hovers[index];
  const panel = chart.panels[index];
  const step = nearest(steps, sideways ? y : x);
  const shown = rows.length > 0 ? [nearest(rows, y)] : [...panel.values.keys()].filter((series) => !hidden.has(series));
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

/** @type {(figure: HTMLElement, chart: Chart) => void} */
const animate = (figure, chart) => {
  /** @type {Set<number>} */
  const hidden = new Set();
  figure.querySelectorAll("svg").forEach((svg, layout) => {
    /** @type {(event: PointerEvent) => void} */
    const point = (event) => {
      const box = svg.getBoundingClientRect();
      const scale = Number(svg.getAttribute("width")) / box.width;
      const [x, y] = [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
      showTooltip(describe(chart, chart.layouts[layout], hidden, x, y), event);
    };
    svg.setAttribute("role", "group");
    svg.addEventListener("pointermove", point);
    svg.addEventListener("pointerdown", point);
    // A finger leaves as soon as it lifts, and its tooltip should stay to be read.
    svg.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && showTooltip("", event));
  });
  for (const key of figure.querySelectorAll(".key")) {
    const series = Number(key.getAttribute("data-series"));
    const toggle = () => {
      if (!hidden.delete(series)) hidden.add(series);
      for (const part of figure.querySelectorAll(`[data-series="${series}"]`)) {
        if (part.classList.contains("key")) part.setAttribute("aria-pressed", String(!hidden.has(series)));
        else part.classList.toggle("off", hidden.has(series));
      }
    };
    key.setAttribute("role", "button");
    key.setAttribute("tabindex", "0");
    key.setAttribute("aria-pressed", "true");
    key.addEventListener("click", toggle);
    key.addEventListener("keydown", (event) => /** @type {KeyboardEvent} */ (event).key === "Enter" && toggle());
  }
};

/**
 * The number in a cell such as `12.5%`, `<0.01%` or `∞`; NaN for text.
 * @type {(cell: string) => number}
 */
const numberIn = (cell) => {
  if (["baseline", "tied", "too close to call"].includes(cell)) return 0;
  const nudge = { "<": -1e-9, ">": 1e-9 }[cell[0]] ?? 0;
  return Number.parseFloat(cell.replace(/^[<>]/, "").replace("∞", "Infinity")) + nudge;
};

/** @type {(table: HTMLTableElement, more: HTMLElement) => void} */
const fillTable = (table, more) => {
  let rows = data.rows.map((row) => row.split("\t"));
  const body = table.tBodies[0];
  const addRows = () => {
    for (const cells of rows.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE)) {
      const row = body.insertRow();
      for (const cell of cells) row.insertCell().textContent = cell;
    }
    more.hidden = body.rows.length === rows.length;
  };
  const collator = new Intl.Collator("en", { numeric: true });
  const headings = [...table.querySelectorAll("th")];
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows = rows
        .map((cells) => ({ cells, number: numberIn(cells[column]) }))
        .sort(
          (a, b) =>
            Number(Number.isNaN(a.number)) - Number(Number.isNaN(b.number)) ||
            sign * (a.number - b.number || collator.compare(a.cells[column], b.cells[column])),
        )
        .map(({ cells }) => cells);
      body.replaceChildren();
      addRows();
    });
  });
  more.addEventListener("click", addRows);
  addRows();
};

document.querySelectorAll("figure").forEach((figure, index) => {
  animate(figure, data.charts[index]);
});
addEventListener("scroll", () => tooltip.toggleAttribute("hidden", true), { passive: true });
fillTable(/** @type {HTMLTableElement} */ (byId("results")), byId("more"));
