// The report's page in headless Chromium. HITCURVE names the binary, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const NAME = "</script><b>";
const SCENARIOS = {
  duel: `title = "${NAME}"
    rules = "d20"
    sweep = { stat = "defender.ac", from = 10, to = 20 }
    build = [{ name = "Plain" }, { name = "${NAME}", attacker.edge = "advantage" }]
    compare.by = "hit"`,
  grid: `rules = "d20"
    sweep = [{ stat = "defender.ac", from = 1, to = 200 }, { stat = "attacker.bonus", from = 1, to = 200 }]`,
};

const folder = mkdtempSync(join(tmpdir(), "hitcurve-"));
for (const [name, text] of Object.entries(SCENARIOS)) writeFileSync(join(folder, `${name}.toml`), text);
execFileSync(process.env.HITCURVE ?? "hitcurve", ["run", ".", "--trials=1000", "--format=html,svg"], { cwd: folder });

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Tests a page, which must log no error and ask for nothing but local files.
 * @param {string} claim
 * @param {string} path
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: import("playwright-core").Page, requests: string[]) => Promise<void>} check
 */
const testPage = (claim, path, options, check) =>
  test(claim, async () => {
    const page = await browser.newPage({ offline: true, ...options });
    /** @type {[string[], string[]]} */
    const [errors, requests] = [[], []];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(join(folder, "reports", path)).href);
    await check(page, requests);
    assert.deepEqual([...errors, ...requests.filter((url) => !url.startsWith("file:"))], []);
  });

/** @type {(page: import("playwright-core").Page, column: number) => Promise<string[]>} */
const cells = (page, column) => page.locator(`#results td:nth-child(${column})`).allTextContents();

testPage("it is one file, and users' text stays text", "duel/index.html", {}, async (page, requests) => {
  assert.equal(requests.length, 1);
  assert.equal(await page.textContent("h1"), NAME);
  assert.equal(await page.locator("b").count(), 0);
  assert.equal(await page.textContent("#findings li"), `By hit chance, ${NAME} is ahead throughout.`);
});

testPage("hovering shows the values, and a legend's name toggles its series", "duel/index.html", {}, async (page) => {
  const chart = page.locator("figure .wide").first();
  await chart.hover();
  assert.equal(await page.textContent("#tooltip"), `15\nPlain: 50.00%\n${NAME}: 70.00%`);
  for (const isShown of [false, true]) {
    await chart.locator(".key text").first().click();
    assert.equal(await chart.locator(".series").first().isVisible(), isShown);
    await chart.hover();
    assert.equal((await page.textContent("#tooltip"))?.includes("Plain"), isShown);
  }
});

testPage("a heading sorts the table by number, both ways", "duel/index.html", {}, async (page) => {
  const heading = page.getByRole("button", { name: "miss" }).last();
  await heading.click();
  assert.deepEqual((await cells(page, 4)).slice(0, 4), ["4.00%", "6.25%", "9.00%", "12.25%"]);
  await heading.click();
  assert.equal((await cells(page, 4))[0], "70.00%");
});

const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };
testPage("it fits a phone, where a touch shows the values", "duel/index.html", PHONE, async (page) => {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  await page.locator("figure .narrow").first().tap();
  assert.ok(await page.locator("#tooltip").isVisible());
});

testPage("a 200 × 200 grid shows its rows a few at a time", "grid/index.html", {}, async (page) => {
  assert.equal((await cells(page, 1)).length, 200);
  await page.click("#more");
  assert.equal((await cells(page, 1)).length, 400);
});

testPage("the gallery leads to each report", "index.html", {}, async (page) => {
  assert.deepEqual(await page.locator(".card h2").allTextContents(), [NAME, "grid"]);
  await page.click(".card");
  await page.waitForSelector("#results td");
});
