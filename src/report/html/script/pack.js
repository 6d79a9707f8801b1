// Reads what `pack.rs` has compressed.

/** @type {(packed: string) => Promise<unknown>} */
export const unpack = (packed) => {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
};
