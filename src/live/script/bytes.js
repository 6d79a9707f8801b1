// Bytes as text, to stand in a page or an address.

/** More arguments than this would overflow the stack. */
const BYTES_AT_ONCE = 0x8000;

/** @type {(bytes: Uint8Array) => string} */
export const toBase64 = (bytes) => {
  let letters = "";
  for (let start = 0; start < bytes.length; start += BYTES_AT_ONCE) {
    letters += String.fromCharCode(...bytes.subarray(start, start + BYTES_AT_ONCE));
  }
  return btoa(letters);
};

/** @type {(base64: string) => Uint8Array<ArrayBuffer>} */
export const fromBase64 = (base64) => {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
};

/** @type {(bytes: BlobPart, filter: GenericTransformStream) => Promise<ArrayBuffer>} */
const filtered = (bytes, filter) => new Response(new Blob([bytes]).stream().pipeThrough(filter)).arrayBuffer();

/**
 * Compresses text with gzip, to base 64.
 * @type {(text: string) => Promise<string>}
 */
export const deflated = async (text) => toBase64(new Uint8Array(await filtered(text, new CompressionStream("gzip"))));

/**
 * Decompresses gzip from base 64.
 * @type {(base64: string) => Promise<ArrayBuffer>}
 */
export const inflated = async (base64) => filtered(fromBase64(base64), new DecompressionStream("gzip"));
