// A figure's picture as a file: with the head and the foot that the page leaves out, laid out as `frame.rs` does.

import { make } from "./dom.js";

/**
 * @typedef {import("./figure.js").Figure} ShownFigure
 * @typedef {{ title: string, conditions: string }} Setting
 * @typedef {{ size: number, weight: string, fill: string }} Lettering
 */

const FILE_MARGIN = 18;
const FILE_TITLE = { size: 18, weight: "bold", fill: "#1F2933" };
const FILE_SUBTITLE = { size: 14, weight: "normal", fill: "#5B6670" };
const FILE_FOOTER = { size: 11, weight: "normal", fill: "#5B6670" };
/** Of a line's room. The file may be opened where the font is wider. */
const FILLED_SHARE = 0.88;
const PNG_SCALE = 2;

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => Element} */
const fileElement = (tag, attributes, ...children) => {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
};

/** @type {(width: number, height: number) => CanvasRenderingContext2D} */
const blankBitmap = (width, height) =>
  /** @type {CanvasRenderingContext2D} */ (make("canvas", { width, height }).getContext("2d"));

/** @type {(text: string, lettering: Lettering, room: number) => string[]} */
const wrappedLines = (text, { size, weight }, room) => {
  const ruler = blankBitmap(1, 1);
  ruler.font = `${weight} ${size}px sans-serif`;
  /** @type {string[]} */
  const lines = [];
  // A long word may break too, since some languages have no spaces.
  for (const word of text.match(/\S{1,18}\s*/gu) ?? []) {
    const last = lines.length - 1;
    if (last >= 0 && ruler.measureText(lines[last] + word).width <= room) lines[last] += word;
    else lines.push(word);
  }
  return lines.map((line) => line.trimEnd());
};

/**
 * As Rust drew it, and so in light colours and with no marker, less the series that the reader has hidden.
 * @type {(figure: ShownFigure) => Element}
 */
const withoutHiddenSeries = ({ shown, holder }) => {
  const svg = new DOMParser().parseFromString(shown.markup, "image/svg+xml").documentElement;
  for (const key of holder.querySelectorAll('.key[aria-pressed="false"]')) {
    for (const part of svg.querySelectorAll(`[data-series="${key.getAttribute("data-series")}"]`)) part.remove();
  }
  return svg;
};

/** @type {(figure: ShownFigure, setting: Setting) => Blob} */
export const svgFile = (figure, { title, conditions }) => {
  const picture = withoutHiddenSeries(figure);
  const width = Number(picture.getAttribute("width"));
  /** @type {Element[]} */
  const texts = [];
  let y = FILE_MARGIN;
  /** @type {(text: string, lettering: Lettering) => void} */
  const addParagraph = (text, lettering) => {
    const { size, weight, fill } = lettering;
    for (const line of wrappedLines(text, lettering, (width - 2 * FILE_MARGIN) * FILLED_SHARE)) {
      texts.push(
        fileElement("text", { x: FILE_MARGIN, y: y + size, "font-size": size, "font-weight": weight, fill }, line),
      );
      y += Math.round(size * 1.45);
    }
  };
  addParagraph(title, FILE_TITLE);
  addParagraph(figure.shown.title, FILE_SUBTITLE);
  picture.setAttribute("y", String(y));
  // The conditions go on from the picture's own footer, over the margin below it.
  y += Number(picture.getAttribute("height")) - 12;
  addParagraph(conditions, FILE_FOOTER);
  const height = y + 12;
  const paper = fileElement("rect", { width, height, fill: "#FFFFFF" });
  const frame = { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "sans-serif" };
  const markup = new XMLSerializer().serializeToString(fileElement("svg", frame, paper, picture, ...texts));
  return new Blob(['<?xml version="1.0" encoding="UTF-8"?>\n', markup, "\n"], { type: "image/svg+xml" });
};

/** @type {(figure: ShownFigure, setting: Setting) => Promise<Blob>} */
export const pngFile = async (figure, setting) => {
  const image = make("img", { src: URL.createObjectURL(svgFile(figure, setting)) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const bitmap = blankBitmap(image.width * PNG_SCALE, image.height * PNG_SCALE);
  bitmap.drawImage(image, 0, 0, bitmap.canvas.width, bitmap.canvas.height);
  return new Promise((resolve, reject) =>
    bitmap.canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("the chart is too large for a PNG")))),
  );
};
