// A shared page's engine, compiled once for the workers and for the page's own quick questions.

import { find } from "../../report/html/script/dom.js";
import { inflated } from "./bytes.js";

export const compiled = inflated(find("#engine").textContent ?? "").then((bytes) => WebAssembly.compile(bytes));

/** @type {import("./shapes.js").EngineExports} */
let ownEngine;

/** `askAtOnce` needs this to have settled. */
export const ownEngineReady = compiled.then(async (module) => {
  // A quick question calls none of the engine's imports.
  const noImports = new Proxy({}, { get: () => new Proxy({}, { get: () => () => {} }) });
  const { exports } = await WebAssembly.instantiate(module, noImports);
  ownEngine = /** @type {import("./shapes.js").EngineExports} */ (/** @type {unknown} */ (exports));
});

/**
 * Asks the engine synchronously, on the page's own thread. It is only for a task that runs no scenario.
 * @type {(task: unknown) => unknown}
 */
export const askAtOnce = (task) => {
  const { memory, reserve, reply, replied } = ownEngine;
  const bytes = new TextEncoder().encode(JSON.stringify({ task }));
  const start = reserve(bytes.length) >>> 0;
  new Uint8Array(memory.buffer, start).set(bytes);
  const length = reply();
  return JSON.parse(new TextDecoder().decode(new Uint8Array(memory.buffer, replied() >>> 0, length)));
};
