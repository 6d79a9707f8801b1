// Finding one's way in a page, and reading it on a phone, in the dark and on paper.

import assert from "node:assert/strict";
import { hitcurve, PHONE, testPage, write } from "./harness.mjs";

const metrics = Array.from({ length: 10 }, (_, n) => `metrics.a_long_name_${n} = "hit * ${n}"`);
write({
  "wide.toml": `rules = "d20"\nsweep = { table = "foe.csv", into = "defender" }\nchart.y = ["hit"]\n${metrics.join("\n")}`,
  "foe.csv": `name,ac\n${"Unbroken".repeat(12)},9\n${Array.from({ length: 14 }, (_, n) => `Foe ${n},${n + 10}`).join("\n")}`,
});
hitcurve("run", ".", "--method=exact", "--format=html,svg");
const WIDE = "reports/wide/index.html";

testPage(
  "with scripts off, links lead to each section and to the gallery",
  WIDE,
  { javaScriptEnabled: false },
  async (page) => {
    const links = page.locator(".contents > a");
    assert.deepEqual(await links.allTextContents(), await page.locator("section[id] > h2").allTextContents());
    for (const link of await links.all()) {
      assert.equal(await page.textContent(`${await link.getAttribute("href")} > h2`), await link.textContent());
    }
    await page.click("text=All reports");
    assert.equal(await page.textContent(".card h2"), "wide");
  },
);

testPage("nothing is wider than a phone, even unfolded", WIDE, PHONE, async (page) => {
  for (const summary of await page.locator(".fold:not([open]) > summary").elementHandles()) await summary.tap();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  const label = await page.locator("#table thead th").first().boundingBox();
  assert.ok(label && label.width <= 160);
});

/**
 * As WCAG defines it.
 * @type {(color: string) => number}
 */
const luminance = (color) => {
  const channels = (color.match(/\d+/g) ?? []).map((byte) => Number(byte) / 255);
  const [r, g, b] = channels.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
};

/** @type {(page: import("playwright-core").Page, name: string) => Promise<number>} */
const luminanceOf = async (page, name) => {
  const color = await page.evaluate((name) => {
    document.body.style.outlineColor = `var(--${name})`;
    return getComputedStyle(document.body).outlineColor;
  }, name);
  return luminance(color);
};

for (const path of [WIDE, "reports/index.html"]) {
  testPage(`text stands out in either theme, and print is light: ${path}`, path, {}, async (page) => {
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      assert.equal((await luminanceOf(page, "paper")) < 0.1, colorScheme === "dark");
      for (const ground of ["paper", "shade"]) {
        for (const text of ["ink", "muted", "accent", "good", "bad"]) {
          const pair = [(await luminanceOf(page, ground)) + 0.05, (await luminanceOf(page, text)) + 0.05];
          assert.ok(Math.max(...pair) / Math.min(...pair) >= 4.5, `${text} on ${ground}, ${colorScheme}`);
        }
      }
    }
    await page.emulateMedia({ media: "print" });
    assert.equal(await luminanceOf(page, "paper"), 1);
  });
}

testPage(
  "print has no controls, whole tables and open folds",
  WIDE,
  { viewport: { width: 700, height: 900 } },
  async (page) => {
    const lastFoe = page.locator("#inputs tbody tr").last();
    assert.equal(await lastFoe.evaluate((row) => row.checkVisibility()), false);
    await page.emulateMedia({ media: "print" });
    assert.equal(await lastFoe.evaluate((row) => row.checkVisibility()), true);
    assert.equal(await page.locator(".tool:visible, nav:visible").count(), 0);
    const overflow = await page
      .locator("#table .scroll")
      .evaluate((box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]);
    assert.deepEqual(overflow, [0, 0]);
  },
);
