// A figure's picture as a file. `frame.rs` has drawn its head and foot already, hidden and outside the page's view.

import { find, make } from "./dom.js";

/** @typedef {import("./figure.js").Figure} ShownFigure */

const PNG_SCALE = 2;
const LONGEST_FILE_STEM = 100;

/** @type {(width: number, height: number) => CanvasRenderingContext2D} */
const blankBitmap = (width, height) =>
  /** @type {CanvasRenderingContext2D} */ (make("canvas", { width, height }).getContext("2d"));

/**
 * The picture as Rust drew it, in light colours and with no marker, less the series that are hidden in `holder`.
 * @type {(markup: string, holder: Element) => Element}
 */
const withoutHiddenSeries = (markup, holder) => {
  // Markup that is read back from the page may have `&nbsp;`, which is no XML.
  const svg = find("svg", new DOMParser().parseFromString(markup, "text/html"));
  for (const key of holder.querySelectorAll('.key[aria-pressed="false"]')) {
    for (const part of svg.querySelectorAll(`[data-series="${key.getAttribute("data-series")}"]`)) part.remove();
  }
  return svg;
};

/** @type {(figure: ShownFigure) => Promise<Blob>} */
export const svgFile = async (figure) => {
  const picture = withoutHiddenSeries((await figure.widePicture()).markup, figure.holder);
  const frame = find(".file-only", picture);
  picture.setAttribute("viewBox", frame.dataset.view ?? "");
  picture.setAttribute("height", frame.dataset.height ?? "");
  frame.removeAttribute("display");
  const markup = new XMLSerializer().serializeToString(picture);
  return new Blob(['<?xml version="1.0" encoding="UTF-8"?>\n', markup, "\n"], { type: "image/svg+xml" });
};

/** @type {(figure: ShownFigure) => Promise<Blob>} */
export const pngFile = async (figure) => {
  const image = make("img", { src: URL.createObjectURL(await svgFile(figure)) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const bitmap = blankBitmap(image.width * PNG_SCALE, image.height * PNG_SCALE);
  bitmap.drawImage(image, 0, 0, bitmap.canvas.width, bitmap.canvas.height);
  return new Promise((resolve, reject) =>
    bitmap.canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("the chart is too large for a PNG")))),
  );
};

/**
 * The chart's name and the steps that are chosen, in characters that any system takes.
 * @type {(figure: ShownFigure) => string}
 */
export const fileStem = ({ name, selects }) => {
  const steps = selects.filter((select) => select.value).map((select) => select.selectedOptions[0].text);
  const words = [name, ...steps].join(" ").match(/[\p{L}\p{M}\p{N}_.+-]+/gu) ?? [];
  return [...words.join("-")].slice(0, LONGEST_FILE_STEM).join("");
};
