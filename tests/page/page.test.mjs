// A report's own page.

import assert from "node:assert/strict";
import { hitcurve, NAME, PHONE, testPage, write } from "./harness.mjs";
import { savedBy } from "./live.mjs";

write({
  "duel.toml": `title = "${NAME}"
    rules = "d20"
    sweep = { stat = "defender.ac", from = 10, to = 20 }
    build = [{ name = "Plain" }, { name = "${NAME}", attacker.edge = "advantage" }]
    compare.by = "hit"`,
  "grid.toml": `rules = "d20"
    sweep = [{ stat = "defender.ac", from = 1, to = 200 }, { stat = "attacker.bonus", from = 1, to = 200 }]`,
});
hitcurve("run", ".", "--trials=1000", "--format=html,svg");

/** @type {(page: import("playwright-core").Page, column: number) => Promise<string[]>} */
const cells = (page, column) => page.locator(`#table tbody tr > :nth-child(${column})`).allTextContents();

testPage("it is one file, and users' text stays text", "reports/duel/index.html", {}, async (page, requests) => {
  assert.equal(requests.length, 1);
  assert.equal(await page.textContent("h1"), NAME);
  assert.equal(await page.locator("b").count(), 0);
  const finding = `By hit chance, ${NAME} is ahead throughout, and beats Plain by 11.25 pp to 20.25 pp.`;
  assert.equal(await page.textContent("#findings li"), finding);
});

testPage("it fits a phone", "reports/duel/index.html", PHONE, async (page) => {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

testPage("a 200 × 200 grid shows its rows a few at a time", "reports/grid/index.html", {}, async (page) => {
  assert.equal((await cells(page, 1)).length, 60);
  await page.click("#table >> text=Show more rows");
  assert.equal((await cells(page, 1)).length, 260);
  await page.fill("#table input", "ac = 200 bonus > 190");
  assert.match((await page.textContent("#table .count")) ?? "", /^10 of 40,000 rows match/);
  // With +191, 8 faces of 20 miss AC 200.
  const saved = String(await savedBy(page, "#table >> text=Save as CSV")).split("\n");
  assert.match(saved[0], /^defender.ac,attacker.bonus,needed,miss,hit,crit,/);
  assert.match(saved[1], /^200,191,9,0.4,0.55,0.05,/);
});

testPage("the gallery leads to each report", "reports/index.html", {}, async (page) => {
  assert.deepEqual(await page.locator(".card h2").allTextContents(), [NAME, "grid"]);
  await page.waitForFunction(() => document.images[0].naturalWidth > 0);
  await page.click(".card");
  await page.waitForSelector("#table td");
});

testPage(
  "its policy lets nothing be fetched, not even a file beside it",
  "reports/duel/index.html",
  {},
  async (page) => {
    // The refusal is logged as an error, which this test alone expects.
    page.removeAllListeners("console");
    const refused = await page.evaluate(
      () =>
        new Promise((resolve) => {
          document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
          Object.assign(new Image(), { src: "outcomes.svg", onload: () => resolve("loaded") });
        }),
    );
    assert.equal(refused, "img-src");
  },
);
