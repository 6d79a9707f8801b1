// Drives pages in headless Chromium. HITCURVE names the binary, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const HITCURVE = process.env.HITCURVE ?? "hitcurve";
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
 * Tests a page, which must log no error and ask for nothing but local files.
 * @param {string} claim
 * @param {string} path
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: import("playwright-core").Page, requests: string[]) => Promise<void>} check
 */
export const testPage = (claim, path, options, check) =>
  test(claim, async () => {
    const page = await browser.newPage({ offline: true, ...options });
    /** @type {[string[], string[]]} */
    const [errors, requests] = [[], []];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(join(folder, path)).href);
    await check(page, requests);
    assert.deepEqual([...errors, ...requests.filter((url) => !/^(file|blob):/.test(url))], []);
    await page.close();
  });
