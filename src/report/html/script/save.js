// Hands the reader a file.

import { make } from "./dom.js";

/** A browser may ask where to save before it reads the blob. */
const BLOB_LIFE_MS = 60_000;

/** @type {(blob: Blob, fileName: string) => void} */
export const save = (blob, fileName) => {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFE_MS);
};
