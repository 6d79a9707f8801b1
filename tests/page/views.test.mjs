// A chart's selectors, and the files that it is saved as.
// With d20's rules, an attack misses on each face below `ac - bonus`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { browser, hitcurve, NAME, PHONE, testPage, write } from "./harness.mjs";

const BUILDS = Array.from({ length: 14 }, (_, bonus) => `{ name = "Plus ${bonus}", attacker.bonus = ${bonus} }`);
write({
  "duel.toml": `title = "Duel ${NAME}"
    rules = "d20"
    sweep = { stat = "defender.ac", from = 8, to = 26 }
    build = [{ name = "Plain\u00a0sword" }, { name = "${NAME}", attacker.bonus = 8 }]`,
  "crowd.toml": `rules = "d20"
    sweep = { stat = "defender.ac", values = [15, 18] }
    build = [${BUILDS}, { name = "${NAME}", attacker.bonus = -2 }]
    chart = [{ y = "miss" }]`,
  "long.toml": `title = "${"Unbroken".repeat(15)} ${"and so on ".repeat(8)}"
    rules = "d20"`,
});
hitcurve("run", ".", "--method=exact", "--format=html");

const DUEL = "reports/duel/index.html";
const CROWD = "reports/crowd/index.html";
const HISTOGRAM = "#chart-damage-histogram";

/** @typedef {import("playwright-core").Page} Page */

/** @type {(page: Page, figure: string, label: string) => Promise<unknown>} */
const choose = (page, figure, label) => page.selectOption(`${figure} select`, { label });

/** @type {(page: Page, figure: string, text: string) => Promise<void>} */
const shows = (page, figure, text) => page.locator(`${figure} svg`, { hasText: text }).waitFor({ timeout: 5000 });

/** @type {(page: Page, figure: string, format: string) => Promise<{ name: string, bytes: Buffer }>} */
const saved = async (page, figure, format) => {
  const button = page.locator(figure).getByRole("button", { name: `Save as ${format}` });
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
};

/** Opens a saved SVG by itself, as XML. */
const opened = async (/** @type {Buffer} */ bytes) => {
  const page = await browser.newPage({ colorScheme: "dark" });
  await page.goto(`data:image/svg+xml;base64,${bytes.toString("base64")}`);
  const file = await page.evaluate(() => {
    const texts = [...document.querySelectorAll("text")];
    const frame = document.documentElement.getBoundingClientRect();
    const boxes = texts.map((text) => text.getBoundingClientRect());
    return {
      isSound: !document.querySelector("parsererror"),
      width: frame.width,
      texts: texts.map((text) => text.textContent),
      holdsItsText: boxes.every((box) => box.right <= frame.right && box.bottom <= frame.bottom),
      series: [...new Set([...document.querySelectorAll(".series")].map((part) => part.getAttribute("data-series")))],
    };
  });
  await page.close();
  assert.ok(file.isSound && file.holdsItsText);
  return file;
};

testPage("a selector shows the chart at another step, and back", DUEL, {}, async (page) => {
  await shows(page, HISTOGRAM, "sword: 55.00%");
  await page.locator(HISTOGRAM).getByLabel("Defender AC").first().selectOption({ label: "9" });
  await shows(page, HISTOGRAM, "sword: 15.00%");
  await page.focus(`${HISTOGRAM} svg`);
  await page.keyboard.press("ArrowRight");
  assert.match(String(await page.textContent("#tooltip")), /Defender AC 9/);
  await choose(page, HISTOGRAM, "17 (default)");
  await shows(page, HISTOGRAM, "sword: 55.00%");
});

testPage("a view outlasts a change of width", DUEL, {}, async (page) => {
  await choose(page, HISTOGRAM, "9");
  await page.setViewportSize(PHONE.viewport);
  await page.waitForSelector(`${HISTOGRAM} .narrow`);
  await shows(page, HISTOGRAM, "sword: 15.00%");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

testPage("in print a view names its step, and has no controls", CROWD, {}, async (page) => {
  await choose(page, "#chart-miss-lines", NAME);
  await page.waitForSelector("#chart-miss-lines .key", { state: "detached" });
  await page.emulateMedia({ media: "print" });
  await shows(page, "#chart-miss-lines", NAME);
  assert.equal(await page.locator("#charts :is(select, button):visible").count(), 0);
});

testPage("without scripts no control is offered", DUEL, { javaScriptEnabled: false }, async (page) => {
  assert.equal(await page.locator("#charts :is(select, button):visible").count(), 0);
  await shows(page, HISTOGRAM, "Defender AC 17");
});

testPage("a view that the page lacks is asked for", DUEL, {}, async (page) => {
  await page.evaluate((figure) => {
    document.querySelector(`${figure} select`)?.append(new Option("99", "99"));
    addEventListener("viewwanted", ({ target }) => {
      document.title = /** @type {Element} */ (target).id;
    });
  }, HISTOGRAM);
  await choose(page, HISTOGRAM, "99");
  await page.waitForSelector(`${HISTOGRAM} [aria-busy]`);
  assert.equal(`#${await page.title()}`, HISTOGRAM);
});

testPage("a saved SVG has the titles, the legend and the conditions", DUEL, {}, async (page) => {
  const { name, bytes } = await saved(page, "#chart-damage", "SVG");
  const { texts, series } = await opened(bytes);
  assert.equal(name, "damage.svg");
  for (const text of [`Duel ${NAME}`, "Mean damage", "Plain\u00a0sword", NAME]) assert.ok(texts.includes(text), text);
  assert.match(texts.join(), /d20 rules/);
  assert.deepEqual(series, ["0", "1"]);
});

testPage("a hidden series is not saved", DUEL, {}, async (page) => {
  await page.locator("#chart-damage .key").last().click();
  const { texts, series } = await opened((await saved(page, "#chart-damage", "SVG")).bytes);
  assert.deepEqual([series, texts.includes(NAME)], [["0"], false]);
});

testPage("a phone saves the chosen view at full width, under a safe name", CROWD, PHONE, async (page) => {
  await choose(page, "#chart-miss-lines", NAME);
  await page.waitForSelector("#chart-miss-lines .narrow:not(:has(.key))");
  const { name, bytes } = await saved(page, "#chart-miss-lines", "SVG");
  const { texts, width } = await opened(bytes);
  assert.deepEqual([name, width, texts.includes(NAME)], ["miss-lines-script-b.svg", 960, true]);
});

testPage("a long title is wrapped within the file", "reports/long/index.html", {}, async (page) => {
  const { texts } = await opened((await saved(page, "#chart-outcomes", "SVG")).bytes);
  assert.ok(texts.join("").includes(`${"Unbroken".repeat(15)} and so on`));
});

testPage("a dark page saves a light PNG, at twice the size", DUEL, { colorScheme: "dark" }, async (page) => {
  const { name, bytes } = await saved(page, HISTOGRAM, "PNG");
  const { width, shares } = await page.evaluate(async (base64) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
    await image.decode();
    const { width, height } = image;
    const bitmap = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(width, height).getContext("2d")
    );
    bitmap.drawImage(image, 0, 0);
    const pixels = new Uint32Array(bitmap.getImageData(0, 0, width, height).data.buffer);
    // White, and the first colour of Okabe and Ito's palette, as ABGR.
    const counts = [0xffffffff, 0xffb27200].map((colour) => pixels.filter((pixel) => pixel === colour).length);
    return { width, shares: counts.map((count) => count / pixels.length) };
  }, bytes.toString("base64"));
  assert.deepEqual([name, width], ["damage-histogram.png", 1920]);
  assert.ok(shares[0] > 0.5 && shares[1] > 0.05, String(shares));
});
