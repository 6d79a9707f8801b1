// Finds and makes elements.

/**
 * The element that `selector` must find.
 * @type {(selector: string, within?: ParentNode) => HTMLElement}
 */
export const find = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));

/**
 * The JSON that an element carries in a script of its own.
 * @type {(element: Element) => unknown}
 */
export const dataOf = (element) => JSON.parse(find(":scope > script.data", element).textContent ?? "");

/**
 * A new element. A child that is a string stays text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML" | "style">>} [properties]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
