// One figure: puts the picture that the reader wants in its place.

import { dataOf, find } from "./dom.js";
import { unpack } from "./pack.js";
import { enlivenPicture } from "./picture.js";

/**
 * @typedef {Parameters<typeof enlivenPicture>[1]} PictureTips
 * @typedef {(number | string | null)[]} Choice For each selector a step, or nothing for its default.
 * @typedef {{ choice: Choice, title: string, markup: string, tips: PictureTips | null, notes: string }} StoredPicture
 * @typedef {"wide" | "narrow"} PictureWidth
 * @typedef {{ choice: Choice, is_narrow: boolean, seen: unknown } & Record<PictureWidth, string | null>} FigureData
 */

/** @type {(width: PictureWidth, choice: Choice) => string} */
const pictureKey = (width, choice) => `${width} ${choice.join()}`;

export class Figure {
  /** @type {Map<string, StoredPicture>} */
  #pictures = new Map();
  /** @type {Partial<Record<PictureWidth, Promise<void>>>} */
  #unpacking = {};
  #data;
  #title;
  #notes;
  #wanted;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.name = element.dataset.name ?? "";
    this.holder = find(".picture", element);
    this.selects = [...element.querySelectorAll("select")];
    this.#data = /** @type {FigureData} */ (dataOf(element));
    this.#title = find(".title", element);
    this.#notes = find(".notes", element);
    const [title, notes] = [this.#title, this.#notes].map(({ textContent }) => textContent ?? "");
    const { choice, is_narrow, seen } = this.#data;
    this.seen = seen;
    const tips = /** @type {PictureTips | null} */ (dataOf(this.holder));
    /** @type {StoredPicture} As Rust drew it, with nothing that a script has added since. */
    this.shown = { choice, title, markup: find("*", this.holder).outerHTML, tips, notes };
    this.#wanted = pictureKey(is_narrow ? "narrow" : "wide", choice);
    this.#pictures.set(this.#wanted, this.shown);
    if (tips) enlivenPicture(this.holder, tips, this.name);
  }

  /**
   * Shows the chosen view at this width, at once if it is unpacked. False if it is wanted and the page lacks it.
   * @param {PictureWidth} width
   */
  async show(width) {
    const choice = this.selects.map((select) => select.value);
    const key = pictureKey(width, choice);
    this.#wanted = key;
    if (!this.#pictures.has(key)) {
      await this.#unpacked(width);
      if (key !== this.#wanted) return true;
    }
    const picture = this.#pictures.get(key);
    this.holder.ariaBusy = picture ? null : "true";
    if (picture && picture !== this.shown) {
      this.shown = picture;
      this.#title.textContent = picture.title;
      this.#notes.textContent = picture.notes;
      this.holder.classList.toggle("narrow", width === "narrow");
      // Rust has escaped the users' text in it.
      this.holder.innerHTML = picture.markup;
      if (picture.tips) enlivenPicture(this.holder, picture.tips, this.name);
    }
    return picture !== undefined;
  }

  /** The view that is showing, at full width if the page has that. */
  async widePicture() {
    const { shown } = this;
    const key = pictureKey("wide", shown.choice);
    if (!this.#pictures.has(key)) await this.#unpacked("wide");
    return this.#pictures.get(key) ?? shown;
  }

  /** @param {PictureWidth} width */
  #unpacked(width) {
    this.#unpacking[width] ??= this.#unpack(width);
    return this.#unpacking[width];
  }

  /** @param {PictureWidth} width */
  async #unpack(width) {
    const packed = this.#data[width];
    const pictures = packed ? /** @type {StoredPicture[]} */ (await unpack(packed)) : [];
    for (const picture of pictures) this.#pictures.set(pictureKey(width, picture.choice), picture);
  }
}
