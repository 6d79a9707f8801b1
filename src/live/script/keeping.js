// Autosaves the reader's work in IndexedDB, and offers it back. Each opening of the page has a record of its own, so
// that nothing new is written over work that has not been asked for yet.

import { find } from "../../report/html/script/dom.js";
import { addressWith, chosen } from "./chosen.js";
import { currentWork, pageFiles } from "./page-files.js";

/** @typedef {{ id: [string, number], time: number, address: string, work: import("./page-files.js").Work }} Kept */

const STORE = "work";

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const openDatabase = async () => {
  const opening = indexedDB.open("hitcurve");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "id" });
  return resultOf(opening);
};
const database = openDatabase().catch(() => undefined);

/**
 * Resolves once the change is on the disk. It fails where the browser stores nothing, or has no room.
 * @type {(change: (store: IDBObjectStore) => void) => Promise<void>}
 */
const changeStore = async (change) => {
  const transaction = (await database)?.transaction(STORE, "readwrite");
  if (!transaction) throw new Error("no storage");
  change(transaction.objectStore(STORE));
  await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
};

/** @type {() => [string, number]} */
const newWorkId = () => [location.pathname, Date.now() + Math.random()];
const stateNow = () => `${pageFiles.version} ${addressWith("")}`;

const keeping = {
  id: newWorkId(),
  /** The state that needs no keeping: as the page opened, or as it was last stored or saved. */
  safe: "",
  /** @type {Kept | undefined} */
  offered: undefined,
};

const hasWork = () =>
  currentWork().files.length > 0 || [chosen.changes, ...chosen.parked.values()].some(({ size }) => size > 0);

export const markWorkSafe = () => {
  keeping.safe = stateNow();
};

/** Stores the present state, unless it is stored already. */
export const keepWork = async () => {
  const state = stateNow();
  if (state === keeping.safe) return;
  /** @type {Kept} */
  const kept = { id: keeping.id, time: Date.now(), address: addressWith(""), work: currentWork() };
  const isWorthKeeping = hasWork();
  // A reload keeps the state of the tab's history, and so finds its own record.
  if (history.state !== kept.id[1]) history.replaceState(kept.id[1], "");
  try {
    await changeStore((store) => (isWorthKeeping ? store.put(kept) : store.delete(kept.id)));
    keeping.safe = state;
  } catch {
    // The page will ask before it is left.
  }
};

/**
 * Adds kept work to what is showing. Returns whether any file of that had to give way; its own record still has it.
 * @type {(kept: Kept) => boolean}
 */
const restoreWork = ({ id, address, work }) => {
  const now = currentWork();
  const keptFiles = new Map(work.files);
  keeping.id = id;
  /** @type {import("./page-files.js").Work} */
  const both = {
    files: [...now.files, ...work.files],
    untrimmed: [...now.untrimmed, ...work.untrimmed],
    arrivals: [...now.arrivals, ...work.arrivals],
    replaced: [...now.replaced, ...work.replaced],
  };
  document.dispatchEvent(new CustomEvent("restored", { detail: { address, work: both } }));
  return now.files.some(([path, contents]) => (keptFiles.get(path) ?? contents) !== contents);
};

/**
 * Offers the latest work on this page, other than what it is showing. The record `resumed` needs no asking.
 * @type {(resumed?: unknown) => Promise<void>}
 */
const offerWork = async (resumed) => {
  const store = (await database)?.transaction(STORE).objectStore(STORE);
  const ofThisPage = IDBKeyRange.bound([location.pathname], [location.pathname, Infinity]);
  /** @type {Kept[]} */
  const all = store ? await resultOf(store.getAll(ofThisPage)).catch(() => []) : [];
  const others = all.filter(({ id }) => id[1] !== keeping.id[1]).sort((a, b) => b.time - a.time);
  const files = JSON.stringify(currentWork().files.sort());
  const isShowing = (/** @type {Kept} */ { address, work }) =>
    address === addressWith("") && JSON.stringify(work.files.sort()) === files;
  const own = others.find(({ id }) => id[1] === resumed);
  keeping.id = others.find(isShowing)?.id ?? keeping.id;
  keeping.offered = others.find((kept) => kept !== own && !isShowing(kept));
  // The address brings back all but the reader's tables and long edits.
  if (own && !isShowing(own)) restoreWork({ ...own, address: addressWith("") });
  find("#earlier").hidden = !keeping.offered;
  if (!keeping.offered) return;
  const names = keeping.offered.work.files.map(([path]) => path);
  const what =
    names.length > 0
      ? `your ${names.slice(0, 3).join(", ")}${names.length > 3 ? " and more" : ""}`
      : "your changes to the controls";
  const when = new Date(keeping.offered.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  find("#earlier p").textContent = `This browser has kept ${what}, from ${when}.`;
};

/** Starts a new record, once an address has said what the page shows. What it showed before stays kept. */
export const beginWork = () => {
  const isFirstAddress = keeping.safe === "";
  keeping.id = newWorkId();
  markWorkSafe();
  offerWork(isFirstAddress ? history.state : undefined);
};

find("#restore").addEventListener("click", async () => {
  const { offered } = keeping;
  if (!offered) return;
  await keepWork();
  find("#earlier").hidden = true;
  if (restoreWork(offered)) offerWork();
});
find("#discard").addEventListener("click", async () => {
  const { offered } = keeping;
  if (offered) await changeStore((store) => store.delete(offered.id)).finally(offerWork);
});
addEventListener("beforeunload", (event) => {
  if (stateNow() !== keeping.safe && hasWork()) event.preventDefault();
});
