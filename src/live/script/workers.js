// A shared page's pool of workers: one for each question that is under way.

import { find } from "../../report/html/script/dom.js";
import { compiled } from "./engine.js";
import { pageFiles } from "./page-files.js";
import { failure, LONG_WORK_MS, showProgress } from "./stage.js";

/** @import { Answer, Lane } from "./shapes.js" */

/** A cancelled worker that is still busy after this is ended. */
const GRACE_MS = 400;
/** The most idle workers that are kept, since a worker never gives memory back. */
const MOST_IDLE = 3;

const workerAddress = URL.createObjectURL(new Blob([find("#worker").textContent ?? ""], { type: "text/javascript" }));

/** @typedef {{ worker: Worker, ready: Promise<void>, filesVersion?: number }} PooledWorker */

/** @type {() => PooledWorker} */
const spawnWorker = () => {
  const worker = new Worker(workerAddress);
  return { worker, ready: compiled.then((module) => worker.postMessage({ module })) };
};

const idle = [spawnWorker(), spawnWorker()];
/** @type {Map<Lane, () => void>} What cancels each lane's task. */
const cancellers = new Map();

/** @type {(lane: Lane) => void} */
export const cancelWork = (lane) => cancellers.get(lane)?.();

/**
 * Runs a task on a worker, and cancels the lane's last one.
 * @type {(lane: Lane, task: unknown) => Promise<Answer>}
 */
export const startWork = (lane, task) =>
  new Promise((resolve) => {
    cancelWork(lane);
    const pooled = idle.pop() ?? spawnWorker();
    const { worker } = pooled;
    let timer = 0;
    const start = performance.now();
    const isShown = () =>
      [...cancellers.values()].at(-1) === cancel && (lane === "whole" || performance.now() - start > LONG_WORK_MS);
    /** @type {(answer: Answer) => void} */
    const settle = (answer) => {
      if (isShown()) showProgress(0);
      if (cancellers.get(lane) === cancel) cancellers.delete(lane);
      resolve(answer);
    };
    const cancel = () => {
      settle({ type: "cancelled" });
      sent.then(() => worker.postMessage({}));
      timer = window.setTimeout(() => worker.terminate(), GRACE_MS);
    };
    /** @type {(cause: unknown) => void} */
    const fail = (cause) => {
      worker.terminate();
      settle(failure(`the engine stopped (${cause}); a run this large may need the \`hitcurve\` program`));
    };
    worker.onerror = ({ message }) => fail(message);
    worker.onmessage = (/** @type {MessageEvent<{ done?: number, fault?: string, answer?: Answer }>} */ { data }) => {
      if (data.done !== undefined && isShown()) showProgress(data.done);
      if (data.fault) fail(data.fault);
      if (!data.answer) return;
      clearTimeout(timer);
      if (idle.length < MOST_IDLE) idle.push(pooled);
      else worker.terminate();
      settle(data.answer);
    };
    const files = pooled.filesVersion === pageFiles.version ? undefined : Object.fromEntries(pageFiles.files);
    pooled.filesVersion = pageFiles.version;
    const sent = pooled.ready.then(() => worker.postMessage({ message: JSON.stringify({ files, task }) })).catch(fail);
    cancellers.set(lane, cancel);
  });
