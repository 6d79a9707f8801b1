// One control: a slider with its box, a box alone, a tick or a list.

import { make } from "../../report/html/script/dom.js";

/** @import { Control, Kind } from "./shapes.js" */

/**
 * @typedef {(value: string | undefined) => void} Setter With no value, the scenario's own holds.
 * @typedef {{ field: HTMLElement, below?: HTMLElement, show: Setter }} Widget
 * @typedef {{ control: Control, element: HTMLElement, show: Setter }} Row
 */

/** Half a number, or half of `2d6`, is no question yet. */
const TYPING_PAUSE_MS = 350;
const VARIES = "varies";

/**
 * It takes text even for a number, since a browser's box for numbers would drop the `%` of `20%` unseen.
 * @type {(control: Control, set: Setter) => Widget & { field: HTMLInputElement }}
 */
const boxFor = ({ value, kind }, set) => {
  const placeholder = value ?? (kind.type === "pick" ? "all" : VARIES);
  const field = make("input", { className: "tool", type: "text", placeholder, spellcheck: false, autocomplete: "off" });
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
    show: (changed) => {
      if (document.activeElement !== field) field.value = changed ?? value ?? "";
    },
  };
};

/**
 * NaN for a formula.
 * @type {(text: string, control: Control) => number}
 */
const numberTyped = (text, { isPercent }) => {
  const number = Number(text.replace(/%$/, ""));
  return text.endsWith("%") && !isPercent ? number / 100 : number;
};

/** @type {(control: Control, set: Setter, kind: Kind & { type: "number" }) => Widget} */
const sliderFor = (control, set, { slider, start }) => {
  const box = boxFor(control, set);
  const below = make("input", { type: "range", ariaLabel: `${control.name}, slider`, step: String(slider.step) });
  box.field.classList.add("number");
  below.addEventListener("input", () => {
    box.field.value = below.value;
    set(below.value);
  });
  let { min, max } = slider;
  /** @type {Setter} */
  const show = (changed) => {
    box.show(changed);
    const typed = changed === undefined ? start : numberTyped(changed, control);
    const number = Number.isFinite(typed) ? typed : start;
    if (changed === undefined && document.activeElement !== below) ({ min, max } = slider);
    // It grows to take in what was typed, and never shrinks under the reader's hand.
    min = Math.min(min, number);
    max = Math.max(max, number);
    Object.assign(below, { min, max, value: number });
    below.classList.toggle("idle", changed === undefined && control.value === null);
  };
  return { field: box.field, below, show };
};

/** @type {(control: Control, set: Setter, words: string[], none: string) => Widget} */
const listFor = ({ value }, set, words, none) => {
  const options = words.map((word) => make("option", { value: word }, word));
  const field = make("select", { className: "tool" }, ...options);
  if (value === null) field.prepend(make("option", { value: "" }, none));
  field.addEventListener("change", () => set(field.value || undefined));
  return { field, show: (changed) => Object.assign(field, { value: changed ?? value ?? "" }) };
};

/** @type {(control: Control, set: Setter) => Widget} */
const tickFor = ({ value }, set) => {
  const field = make("input", { type: "checkbox" });
  field.addEventListener("change", () => set(String(field.checked)));
  /** @type {Setter} */
  const show = (changed) => {
    field.checked = (changed ?? value) === "true";
    field.indeterminate = (changed ?? value) === null;
  };
  return { field, show };
};

/** @type {(control: Control, set: Setter) => Widget} */
const widgetFor = (control, set) => {
  const { kind } = control;
  if (kind.type === "number") return sliderFor(control, set, kind);
  if (kind.type === "truth") return tickFor(control, set);
  if (kind.type === "choice") return listFor(control, set, kind.choices, VARIES);
  if (kind.type === "pick" && kind.labels.length > 0) return listFor(control, set, kind.labels, "all");
  return boxFor(control, set);
};

/** @type {(control: Control, set: Setter) => Row} */
export const rowFor = (control, set) => {
  const { name, doc, source, isPercent } = control;
  const { field, below, show } = widgetFor(control, (value) => set(value === control.value ? undefined : value));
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
    show: (changed) => {
      element.classList.toggle("changed", changed !== undefined);
      show(changed);
    },
  };
};
