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
