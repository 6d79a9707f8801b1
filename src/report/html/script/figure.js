// One figure: puts the picture that the reader wants in its place.

import { dataOf, find } from "./dom.js";
import { unpack } from "./pack.js";
import { enlivenPicture } from "./picture.js";

/**
 * @typedef {import("./picture.js").Tips} Tips
 * @typedef {{ choice: number[], title: string, svg: string, tips: Tips }} Stored
 * @typedef {"wide" | "narrow"} PictureWidth
 * @typedef {{ is_narrow: boolean, wide: string | null, narrow: string | null }} FigureData
 */

export class Figure {
  /** @type {Map<string, Stored>} */
  #pictures = new Map();
  /** @type {Partial<Record<PictureWidth, Promise<void>>>} */
  #unpacking = {};
  #data;
  #holder;
  #title;
  #selects;
  #shown;
  #wanted;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.name = element.dataset.name ?? "";
    this.#data = /** @type {FigureData} */ (dataOf(element));
    this.#holder = find(".picture", element);
    this.#title = find(".title", element);
    this.#selects = [...element.querySelectorAll("select")];
    const tips = /** @type {Tips} */ (dataOf(this.#holder));
    const svg = find("svg", this.#holder).outerHTML;
    this.#shown = this.#key(this.#data.is_narrow ? "narrow" : "wide");
    this.#wanted = this.#shown;
    this.#pictures.set(this.#shown, { choice: this.#choice(), title: this.#title.textContent ?? "", svg, tips });
    enlivenPicture(this.#holder, tips, this.name);
  }

  /**
   * Shows the chosen view at this width, at once if it is unpacked. False if the page does not have it.
   * @param {PictureWidth} width
   */
  async show(width) {
    const key = this.#key(width);
    this.#wanted = key;
    if (!this.#pictures.has(key)) {
      this.#unpacking[width] ??= this.#unpack(width);
      await this.#unpacking[width];
    }
    const picture = this.#pictures.get(key);
    if (picture && key === this.#wanted && key !== this.#shown) {
      this.#shown = key;
      this.#title.textContent = picture.title;
      this.#holder.classList.toggle("narrow", width === "narrow");
      // Rust has escaped the users' text in it.
      this.#holder.innerHTML = picture.svg;
      enlivenPicture(this.#holder, picture.tips, this.name);
    }
    return picture !== undefined;
  }

  /** @param {PictureWidth} width */
  async #unpack(width) {
    const packed = this.#data[width];
    const pictures = packed ? /** @type {Stored[]} */ (await unpack(packed)) : [];
    for (const picture of pictures) this.#pictures.set(this.#key(width, picture.choice), picture);
  }

  #choice() {
    return this.#selects.map((select) => select.selectedIndex);
  }

  /** @param {PictureWidth} width */
  #key(width, choice = this.#choice()) {
    return `${width} ${choice}`;
  }
}
