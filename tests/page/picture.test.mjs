// Pointing at a chart, and charts in the dark. With a bonus of 5, a d20 hits armour class n on 26 - n faces.

import assert from "node:assert/strict";
import { hitcurve, NAME, PHONE, testPage, write } from "./harness.mjs";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {import("playwright-core").Locator} Locator
 */

const AC = `{ stat = "defender.ac", from = 10, to = 20 }`;
const BUILDS = `build = [{ name = "Plain" }, { name = "${NAME}", attacker.edge = "advantage" }]`;
/** @type {(kind: string, y: string, rest: string) => string} */
const scenario = (kind, y, rest) => `rules = "d20"\n${rest}\n[[chart]]\nkind = "${kind}"\ny = ${y}`;
write({
  "lines.toml": scenario("lines", `"hit"`, `sweep = ${AC}\n${BUILDS}`),
  "bars.toml": scenario("bars", `"hit"`, BUILDS),
  "layers.toml": scenario("stacked", `["miss", "hit"]`, BUILDS),
  "columns.toml": scenario("histogram", `"damage"`, BUILDS),
  "cells.toml": scenario("heatmap", `"hit"`, `sweep = [${AC}, { stat = "attacker.bonus", from = 3, to = 5 }]`),
  "many.toml": scenario("lines", `"hit"`, `sweep = [${AC}, { stat = "attacker.bonus", from = 0, to = 5 }]`),
});
hitcurve("run", ".", "--method=exact", "--format=html");
hitcurve("run", "lines.toml", "--method=sample", "--trials=10000", "--format=html", "--out=sampled");

/** @type {(page: Page) => Locator} */
const chartOf = (page) => page.locator("figure svg").first();

/** @type {(page: Page) => Promise<string[]>} */
const said = (page) => page.locator("#tooltip div:not(.line)").allTextContents();

/** @type {(locator: Locator) => Promise<{ x: number, y: number, width: number, height: number }>} */
const boxOf = async (locator) => (await locator.boundingBox()) ?? assert.fail("it is not shown");

/** @type {(locator: Locator) => Promise<number[]>} */
const middleOf = async (locator) => {
  const { x, y, width, height } = await boxOf(locator);
  return [x + width / 2, y + height / 2];
};

/** @type {(marker: Locator, mark: Locator) => Promise<void>} */
const assertCentredOn = async (marker, mark) => {
  const [[x, y], [markX, markY]] = [await middleOf(marker), await middleOf(mark)];
  assert.ok(Math.hypot(x - markX, y - markY) < 1.5, `${[x, y]} is not ${[markX, markY]}`);
};

/** @type {(page: Page, ...keys: string[]) => Promise<void>} */
const press = async (page, ...keys) => {
  for (const key of keys) await chartOf(page).press(key);
};

testPage("the mouse reads a step of each curve, and rings it", "reports/lines/index.html", {}, async (page) => {
  await chartOf(page).scrollIntoViewIfNeeded();
  await chartOf(page).hover();
  assert.deepEqual(await said(page), ["Defender AC 15", "Hit chance", "Plain", "50.00%", NAME, "70.00%"]);
  for (const series of [0, 1]) {
    const dot = page.locator(`.series[data-series="${series}"] circle`).nth(5);
    await assertCentredOn(page.locator(".marker circle").nth(series), dot);
  }
  await page.mouse.move(0, 0);
  assert.ok(await page.locator("#tooltip").isHidden());
  assert.equal(await page.locator(".marker").count(), 0);
});

testPage("a sampled value has its margin", "sampled/lines/index.html", {}, async (page) => {
  await press(page, "Home", ...Array(5).fill("ArrowRight"));
  // 1.96 × √(0.5 × 0.5 / 10,000)
  assert.equal((await said(page))[4], "±0.98 pp");
});

testPage("a legend's key toggles its series by click, Enter or Space", "reports/lines/index.html", {}, async (page) => {
  const key = page.getByRole("button", { name: "Plain" });
  const toggles = [() => key.click(), () => key.press("Enter"), () => key.press("Space")];
  for (const [index, toggle] of toggles.entries()) {
    await toggle();
    await press(page, "End");
    const isShown = index === 1;
    assert.equal(await page.locator(".series").first().isVisible(), isShown);
    assert.equal(await key.getAttribute("aria-pressed"), String(isShown));
    assert.equal((await said(page)).includes("Plain"), isShown);
  }
});

testPage("keys move along the steps, and Escape closes", "reports/lines/index.html", {}, async (page) => {
  for (const [key, ac] of Object.entries({ End: 20, ArrowLeft: 19, Home: 10, ArrowRight: 11, ArrowDown: 11 })) {
    await press(page, key);
    assert.equal((await said(page))[0], `Defender AC ${ac}`);
  }
  assert.match((await page.getByRole("status").allTextContents()).join(), /Defender AC 11/);
  await press(page, "Escape");
  assert.deepEqual(await said(page), []);
});

testPage("a bar is outlined", "reports/bars/index.html", {}, async (page) => {
  await press(page, "ArrowDown");
  assert.deepEqual(await said(page), [`Build: ${NAME}`, "Hit chance", "70.00%"]);
  await assertCentredOn(page.locator(".marker .outline"), page.locator(".series rect").nth(1));
});

testPage("each layer of a stack is outlined", "reports/layers/index.html", {}, async (page) => {
  await press(page, "Home");
  assert.deepEqual(await said(page), ["Build: Plain", "Chance", "miss", "45.00%", "hit", "50.00%"]);
  await assertCentredOn(page.locator(".marker .outline").nth(1), page.locator(`.series[data-series="1"] rect`).first());
});

testPage("keys go on into a histogram's next panel", "reports/columns/index.html", {}, async (page) => {
  await press(page, "Home");
  assert.equal((await said(page))[1], "Plain: 45.00% are 0");
  await assertCentredOn(page.locator(".marker .outline"), page.locator(".series rect").first());
  await press(page, "End", "ArrowRight");
  assert.equal((await said(page))[1], `${NAME}: 20.25% are 0`);
});

testPage("a heatmap's cell names both of its stats", "reports/cells/index.html", {}, async (page) => {
  await press(page, "Home");
  assert.deepEqual(await said(page), ["Defender AC 10", "Attacker bonus 5", "Hit chance", "75.00%"]);
  await press(page, "ArrowDown", "ArrowDown", "End");
  assert.deepEqual(await said(page), ["Defender AC 20", "Attacker bonus 3", "Hit chance", "15.00%"]);
  const label = chartOf(page).getByText("15.00%").last();
  const [x, y] = await middleOf(label);
  const cell = await boxOf(page.locator(".marker .outline"));
  assert.ok(x > cell.x && x < cell.x + cell.width && y > cell.y && y < cell.y + cell.height);
});

testPage(
  "a touch's tooltip stays, on the screen and clear of the finger",
  "reports/many/index.html",
  PHONE,
  async (page) => {
    await page.waitForSelector(".narrow svg");
    for (const block of /** @type {const} */ (["start", "end"])) {
      await chartOf(page).evaluate((svg, block) => {
        svg.scrollIntoView({ block });
        return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      }, block);
      for (const step of [0, 10]) {
        const [x, y] = await middleOf(page.locator(".series circle").nth(step));
        await page.touchscreen.tap(x, y);
        assert.equal((await said(page))[0], `Defender AC ${10 + step}`);
        const box = await boxOf(page.locator("#tooltip"));
        assert.ok(box.x >= 0 && box.x + box.width <= 320 && box.y >= 0 && box.y + box.height <= 700);
        assert.ok(box.y + box.height < y - 20 || box.y > y + 20);
      }
    }
    await page.touchscreen.tap(2, 2);
    assert.deepEqual(await said(page), []);
  },
);

testPage("a finger scrolls the page from a chart", "reports/lines/index.html", PHONE, async (page) => {
  await page.waitForSelector(".narrow svg");
  await chartOf(page).scrollIntoViewIfNeeded();
  const [x, y] = await middleOf(chartOf(page));
  const before = await page.evaluate(() => scrollY);
  const session = await page.context().newCDPSession(page);
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
  for (const moved of [20, 50, 80, 110]) {
    await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x, y: y - moved }] });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await page.waitForFunction((before) => scrollY > before + 40, before);
  assert.deepEqual(await said(page), []);
});

/** @type {(colour: string) => number} */
const luminance = (colour) => {
  const channels = (colour.match(/\d+/g) ?? []).map((channel) => Number(channel) / 255);
  const [red, green, blue] = channels.map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
};

/**
 * As WCAG defines it.
 * @type {(...colours: string[]) => number}
 */
const contrast = (...colours) => {
  const levels = colours.map((colour) => luminance(colour) + 0.05);
  return Math.max(...levels) / Math.min(...levels);
};

/** @type {(page: Page, selector: string, property: "fill" | "stroke") => Promise<string[]>} */
const paints = (page, selector, property) =>
  chartOf(page)
    .locator(selector)
    .evaluateAll((shapes, property) => shapes.map((shape) => getComputedStyle(shape)[property]), property);

/** @type {import("playwright-core").BrowserContextOptions} */
const DARK = { colorScheme: "dark" };

testPage("in the dark, text and curves stand out; print is light", "reports/many/index.html", DARK, async (page) => {
  const [paper] = await paints(page, "rect", "fill");
  assert.ok(luminance(paper) < 0.02);
  for (const text of await paints(page, "text", "fill")) assert.ok(contrast(text, paper) >= 4.5, text);
  const curves = await paints(page, ".series polyline", "stroke");
  assert.equal(new Set(curves).size, 6);
  for (const curve of curves) assert.ok(contrast(curve, paper) >= 3, curve);
  await page.emulateMedia({ media: "print" });
  assert.equal((await paints(page, "rect", "fill"))[0], "rgb(255, 255, 255)");
});

testPage("in the dark, text on a bar keeps its contrast", "reports/layers/index.html", DARK, async (page) => {
  const [bars, texts] = [await paints(page, ".series rect", "fill"), await paints(page, ".series text", "fill")];
  assert.equal(texts.length, 4);
  for (const [index, text] of texts.entries()) assert.ok(contrast(text, bars[index]) >= 4.5, text);
});

testPage("a heatmap of values has the same colours in both themes", "reports/cells/index.html", DARK, async (page) => {
  const dark = await paints(page, "path", "fill");
  await page.emulateMedia({ colorScheme: "light" });
  assert.ok(dark.length > 10);
  assert.deepEqual(await paints(page, "path", "fill"), dark);
});
