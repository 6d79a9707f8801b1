// Drives pages in headless Chromium. HITCURVE names the binary, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { HITCURVE } from "./live.mjs";

/** A name that would be markup, if it did not stay text. */
export const NAME = "</script><b>";
export const PHONE = { viewport: { width: 320, height: 700 }, hasTouch: true, isMobile: true };

export const folder = mkdtempSync(join(tmpdir(), "hitcurve-"));
export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @type {(files: Record<string, string | Uint8Array>) => void} */
export const write = (files) => {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
};

/** @type {(...words: string[]) => string} */
export const hitcurve = (...words) => execFileSync(HITCURVE, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });

/**
 * Tests a page, which must log no error and ask for nothing but local files, or for what its own server has.
 * @param {string} claim
 * @param {string} path In the folder, with any `#` part; or a server's address.
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: import("playwright-core").Page, requests: string[]) => Promise<void>} check
 */
export const testPage = (claim, path, options, check) =>
  test(claim, async () => {
    const address = new URL(path, pathToFileURL(`${folder}/`));
    const isServed = address.protocol === "http:";
    const page = await browser.newPage({ offline: !isServed, ...options });
    /** @type {[string[], string[]]} */
    const [errors, requests] = [[], []];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(address.href);
    await check(page, requests);
    const allowed = ["blob:", isServed ? `${address.origin}/` : "file:"];
    assert.deepEqual([...errors, ...requests.filter((url) => !allowed.some((start) => url.startsWith(start)))], []);
    await page.close();
  });
