// A figure's picture as a file: with the head and the foot that the page leaves out, laid out as `frame.rs` does.

import { find, make } from "./dom.js";

/**
 * @typedef {import("./figure.js").Figure} ShownFigure
 * @typedef {{ title: string, conditions: string }} Setting
 * @typedef {{ size: number, weight: string, fill: string, mostLines: number }} Lettering
 */

const FILE_MARGIN = 18;
const FILE_TITLE = { size: 18, weight: "bold", fill: "#1F2933", mostLines: 3 };
const FILE_SUBTITLE = { size: 14, weight: "normal", fill: "#5B6670", mostLines: 3 };
const FILE_FOOTER = { size: 11, weight: "normal", fill: "#5B6670", mostLines: 5 };
/** Of a line's room. The file may be opened where the font is wider. */
const FILLED_SHARE = 0.88;
const PNG_SCALE = 2;
const LONGEST_FILE_STEM = 100;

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
const wrappedLines = (text, { size, weight, mostLines }, room) => {
  const ruler = blankBitmap(1, 1);
  ruler.font = `${weight} ${size}px sans-serif`;
  /** @type {(line: string) => boolean} */
  const fits = (line) => ruler.measureText(line).width <= room;
  // A word that is longer than a line breaks anywhere, since some languages have no spaces.
  const pieces = text.split(/(?<= )/).flatMap((word) => (fits(word) ? [word] : [...word]));
  const lines = [""];
  for (const piece of pieces) {
    const last = lines.length - 1;
    if (fits(lines[last] + piece)) lines[last] += piece;
    else if (lines.length < mostLines) lines.push(piece);
    else return [...lines.slice(0, last), `${lines[last]}…`];
  }
  return lines;
};

/**
 * As Rust drew it, and so in light colours and with no marker, less the series that are hidden in `holder`.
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

/** @type {(figure: ShownFigure, setting: Setting) => Promise<Blob>} */
export const svgFile = async (figure, { title, conditions }) => {
  const view = await figure.widePicture();
  const picture = withoutHiddenSeries(view.markup, figure.holder);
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
  addParagraph(view.title, FILE_SUBTITLE);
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
  const image = make("img", { src: URL.createObjectURL(await svgFile(figure, setting)) });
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
