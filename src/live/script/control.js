// One control: a slider with its box, a box alone, a tick or a list.

import { make } from "../../report/html/script/dom.js";

/** @import { Control, Kind, Reading } from "./shapes.js" */

/**
 * @typedef {(value: string | undefined) => void} Setter With no value, the scenario's own holds.
 * @typedef {(changed: string | undefined, reading: Reading) => void} ShowValue
 * @typedef {{ field: HTMLElement, below?: HTMLElement, show: ShowValue }} Widget
 * @typedef {{ control: Control, element: HTMLElement, show: (changed?: string, reading?: Reading) => void }} Row
 */

/** Half a number, or half of `2d6`, is no question yet. */
const TYPING_PAUSE_MS = 350;
const VARIES = "varies";

/**
 * A text box, even for a number, since a browser's box for numbers would drop the `%` of `20%` unseen.
 * @type {(control: Control, set: Setter) => Widget & { field: HTMLInputElement }}
 */
const boxFor = ({ kind }, set) => {
  const field = make("input", { className: "tool", type: "text", spellcheck: false, autocomplete: "off" });
  let timer = 0;
  const settle = () => {
    clearTimeout(timer);
    set(field.value.trim() || undefined);
  };
  field.addEventListener("change", settle);
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = window.setTimeout(settle, TYPING_PAUSE_MS);
  });
  return {
    field,
    show: (changed, { value }) => {
      field.placeholder = value ?? (kind.type === "pick" ? "all" : VARIES);
      if (document.activeElement !== field) field.value = changed ?? value ?? "";
    },
  };
};

/**
 * The least of 1, 2, 5, 10 and so on that is no nearer to 0 than `number`.
 * @type {(number: number) => number}
 */
const roundedOut = (number) => {
  const power = 10 ** Math.floor(Math.log10(Math.abs(number) || 1));
  return Math.sign(number) * ([1, 2, 5, 10].find((digit) => digit * power >= Math.abs(number)) ?? 10) * power;
};

/** @type {(control: Control, set: Setter, kind: Kind & { type: "number" }) => Widget} */
const sliderFor = (control, set, { slider, start, bounds }) => {
  const box = boxFor(control, set);
  const below = make("input", { type: "range", ariaLabel: `${control.name}, slider`, step: String(slider.step) });
  box.field.classList.add("number");
  below.addEventListener("input", () => {
    box.field.value = below.value;
    set(below.value);
  });
  let { min, max } = slider;
  /** @type {ShowValue} */
  const show = (changed, reading) => {
    box.show(changed, reading);
    // Only a value that the scenario has accepted widens the slider, and never while it is being dragged.
    const taken = reading.start ?? start;
    const isHeld = document.activeElement === below && changed === below.value;
    if (!isHeld) {
      min = taken < slider.min ? Math.max(Math.min(taken, roundedOut(taken)), bounds?.[0] ?? -Infinity) : slider.min;
      max = taken > slider.max ? Math.min(Math.max(taken, roundedOut(taken)), bounds?.[1] ?? Infinity) : slider.max;
      const typed = Number(changed ?? Number.NaN);
      Object.assign(below, { min, max, value: typed >= min && typed <= max ? typed : taken });
    }
    below.classList.toggle("idle", changed === undefined && reading.value === null);
  };
  return { field: box.field, below, show };
};

/** @type {(control: Control, set: Setter, words: string[], none: string) => Widget} */
const listFor = ({ value, kind }, set, words, none) => {
  const options = words.map((word) => make("option", { value: word }, word));
  const field = make("select", { className: "tool" }, ...options);
  if (value === null) field.prepend(make("option", { value: "" }, none));
  field.addEventListener("change", () => set(field.value || undefined));
  /** @type {ShowValue} */
  const show = (changed, reading) => {
    field.value = changed ?? (kind.type === "pick" ? "" : (reading.value ?? ""));
  };
  return { field, show };
};

/** @type {(set: Setter) => Widget} */
const tickFor = (set) => {
  const field = make("input", { type: "checkbox" });
  field.addEventListener("change", () => set(String(field.checked)));
  /** @type {ShowValue} */
  const show = (changed, { value }) => {
    field.checked = (changed ?? value) === "true";
    field.indeterminate = (changed ?? value) === null;
  };
  return { field, show };
};

/** @type {(control: Control, set: Setter) => Widget} */
const widgetFor = (control, set) => {
  const { kind } = control;
  if (kind.type === "number") return sliderFor(control, set, kind);
  if (kind.type === "truth") return tickFor(set);
  if (kind.type === "choice") return listFor(control, set, kind.choices, VARIES);
  if (kind.type === "pick" && kind.labels.length > 0) return listFor(control, set, kind.labels, "all");
  return boxFor(control, set);
};

/**
 * A control's row in the panel: its label, its widget and a button to undo it.
 * @type {(control: Control, set: Setter) => Row}
 */
export const rowFor = (control, set) => {
  const { name, doc, source, isPercent } = control;
  /** @type {Setter} */
  const setIfShowing = (value) => {
    // A box that is taken away with the focus in it reports a change, which belongs to no address.
    if (!element.dataset.isGone) set(value === control.value && !source ? undefined : value);
  };
  const { field, below, show } = widgetFor(control, setIfShowing);
  field.id = `control-${name}`;
  const label = make("label", { htmlFor: field.id }, isPercent ? `${name} (%)` : name);
  const undo = make("button", { type: "button", className: "undo", title: "Undo", ariaLabel: `Undo ${name}` }, "↺");
  undo.addEventListener("click", () => set(undefined));
  const about = [doc, source && `A value here replaces ${source}.`].filter(Boolean).join(" ");
  const element = make("div", { className: "control" }, label, undo, field, below ?? "");
  if (about) element.append(make("p", { className: "muted" }, about));
  element.dataset.name = name;
  return {
    control,
    element,
    show: (changed, reading) => {
      element.classList.toggle("changed", changed !== undefined);
      show(changed, reading ?? { name, value: control.value, start: null });
    },
  };
};
