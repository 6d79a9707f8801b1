// Which pictures a report's page shows.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { folder, hitcurve, NAME, PHONE, testPage, write } from "./harness.mjs";

write({
  "duel.toml": `title = "${NAME}"
    rules = "d20"
    sweep = { stat = "defender.ac", from = 8, to = 26 }
    build = [{ name = "Plain" }, { name = "${NAME}", attacker.edge = "advantage" }]
    compare.by = "damage"`,
});
hitcurve("run", ".", "--method=exact", "--format=html,svg");

const DUEL = "reports/duel/index.html";

/** @typedef {import("playwright-core").Page} Page */

/** @type {(page: Page, width: number) => Promise<unknown>} */
const allAreDrawnAt = (page, width) =>
  page.waitForFunction(
    (width) => [...document.querySelectorAll("figure svg")].every((svg) => svg.getAttribute("width") === `${width}`),
    width,
  );

testPage("each chart is there once, and a repeat is only a file", DUEL, {}, async (page) => {
  assert.equal(await page.locator("figure svg").count(), await page.locator("figure").count());
  assert.equal(await page.textContent("#chart-compare .title"), "Mean damage (higher is better)");
  assert.equal(await page.locator("#chart-damage").count(), 0);
  assert.equal(await page.locator("#chart-damage-heatmap").count(), 1);
  assert.ok(existsSync(join(folder, "reports/duel/damage.svg")));
});

testPage("pictures follow the report's width, and not the window's", DUEL, {}, async (page) => {
  await page.locator("#report").evaluate((report) => report.style.setProperty("width", "500px"));
  await allAreDrawnAt(page, 320);
  await page.locator("#report").evaluate((report) => report.style.removeProperty("width"));
  await allAreDrawnAt(page, 960);
});

testPage("a phone prints the wide pictures", DUEL, PHONE, async (page) => {
  await allAreDrawnAt(page, 320);
  const printed = await page.evaluate(() => {
    dispatchEvent(new Event("beforeprint"));
    return document.querySelector("figure svg")?.getAttribute("width");
  });
  assert.equal(printed, "960");
  await page.evaluate(() => dispatchEvent(new Event("afterprint")));
  await allAreDrawnAt(page, 320);
});

testPage(
  "without scripts a phone scrolls a picture sideways",
  DUEL,
  { ...PHONE, javaScriptEnabled: false },
  async (page) => {
    assert.ok(Number((await page.locator("figure svg").first().boundingBox())?.width) > 700);
    assert.ok(Number((await page.locator("figure").first().boundingBox())?.width) <= 320);
  },
);
