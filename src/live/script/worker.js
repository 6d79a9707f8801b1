// A shared page's worker, around the engine. `web/engine` is the other side.

/** @import { EngineExports } from "./shapes.js" */

/** How long the engine works before it checks for a newer change. */
const SLICE_MS = 10;

// Where a browser can suspend WebAssembly (JSPI), a cancelled run ends at once. Elsewhere the page ends the worker.
const { Suspending, promising } =
  /** @type {{ Suspending?: new (call: Function) => Function, promising?: Function }} */ (
    /** @type {unknown} */ (WebAssembly)
  );

/** @type {Promise<WebAssembly.Instance>} */
let instance;
let isCancelled = false;
let lookedUpAt = 0;

/** Unlike a timer, a message to itself has no least delay. */
const afterOtherMessages = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });

/** @type {(done: number) => boolean | Promise<boolean>} */
const shouldStop = (done) => {
  if (performance.now() - lookedUpAt < SLICE_MS) return isCancelled;
  lookedUpAt = performance.now();
  postMessage({ done });
  return Suspending ? afterOtherMessages().then(() => isCancelled) : false;
};

/**
 * The workbook crates ask for a clock and for random numbers, which they need only to write.
 * @type {(module: WebAssembly.Module) => WebAssembly.Imports}
 */
const importsOf = (module) => {
  /** @type {WebAssembly.Imports} */
  const imports = { page: { should_stop: Suspending ? new Suspending(shouldStop) : shouldStop } };
  for (const { module: group, name } of WebAssembly.Module.imports(module)) {
    imports[group] ??= {};
    imports[group][name] ??= () => {
      throw new Error(`it called ${name}, which a page lacks`);
    };
  }
  return imports;
};

/** @type {(message: string) => Promise<unknown>} */
const replyTo = async (message) => {
  const { memory, reserve, reply, replied } = /** @type {EngineExports} */ (
    /** @type {unknown} */ ((await instance).exports)
  );
  const bytes = new TextEncoder().encode(message);
  // An address past 2 GB comes as a negative number.
  const start = reserve(bytes.length) >>> 0;
  new Uint8Array(memory.buffer, start).set(bytes);
  lookedUpAt = performance.now();
  const length = await (promising ? promising(reply) : reply)();
  return JSON.parse(new TextDecoder().decode(new Uint8Array(memory.buffer, replied() >>> 0, length >>> 0)));
};

addEventListener(
  "message",
  (/** @type {MessageEvent<{ module?: WebAssembly.Module, message?: string }>} */ { data }) => {
    isCancelled = !data.module && !data.message;
    if (data.module) {
      instance = WebAssembly.instantiate(data.module, importsOf(data.module));
    }
    if (data.message) {
      replyTo(data.message).then(
        (answer) => postMessage({ answer }),
        (error) => postMessage({ fault: String(error) }),
      );
    }
  },
);
