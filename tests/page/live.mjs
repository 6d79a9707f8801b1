// What the tests and the benchmark of live pages share.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

/** @import { Page } from "playwright-core" */

export const HITCURVE = process.env.HITCURVE ?? "hitcurve";

/**
 * Starts `hitcurve serve` on a free port.
 * @type {(folder: string, ...words: string[]) => Promise<{ address: string, stop: () => void }>}
 */
export const serve = async (folder, ...words) => {
  const server = spawn(HITCURVE, ["serve", "--port=0", "--quiet", ...words], { cwd: folder });
  const [line] = await once(createInterface(server.stdout), "line");
  return { address: line.replace("Serving at ", ""), stop: () => server.kill() };
};

/** @type {(page: Page, status?: "whole" | "failed") => Promise<void>} */
export const settled = async (page, status = "whole") => {
  await page.waitForSelector(`body[data-status="${status}"]`, { state: "attached", timeout: 120_000 });
};

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
export const control = (page, name) => page.locator(`.control[data-name="${name}"]`);

/** @type {(page: Page, name: string, value: number) => Promise<void>} */
export const slide = (page, name, value) => control(page, name).locator("[type=range]").fill(String(value));

/**
 * The bytes of the file that a click on `selector` saves.
 * @type {(page: Page, selector: string) => Promise<Buffer>}
 */
export const savedBy = async (page, selector) => {
  const [download] = await Promise.all([page.waitForEvent("download", { timeout: 120_000 }), page.click(selector)]);
  return readFileSync(await download.path());
};

/** @type {(page: Page, text: string) => Promise<unknown>} */
export const showsCell = (page, text) => page.waitForSelector(`#table tbody >> text=${text}`);

/**
 * Types over the file that a shared page's editor shows.
 * @type {(page: Page, text: string) => Promise<void>}
 */
export const retype = async (page, text) => {
  await page.click("#to-desk");
  await page.click(".cm-content");
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
};

/** @type {(page: Page, files: Record<string, string | Buffer>) => Promise<void>} */
export const dropAll = async (page, files) => {
  const dropped = Object.entries(files).map(([name, contents]) => ({ name, bytes: [...Buffer.from(contents)] }));
  await page.evaluate((dropped) => {
    const dataTransfer = new DataTransfer();
    for (const { name, bytes } of dropped) dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, dropped);
};

/** @type {(page: Page, name: string, contents: string | Buffer) => Promise<void>} */
export const drop = (page, name, contents) => dropAll(page, { [name]: contents });

/** @type {(page: Page, name: string) => Promise<string>} */
export const savedTable = async (page, name) => {
  await page.locator("details:has(> #tables)").evaluate((fold) => fold.toggleAttribute("open", true));
  return String(await savedBy(page, `#tables >> text="${name}"`));
};
