// The tables of a page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { folder, hitcurve, PHONE, testPage, write } from "./harness.mjs";

/** @typedef {import("playwright-core").Page} Page */

// An attack with a bonus of 5 misses an AC of n on n - 6 of a d20's faces.
write({
  "duel.toml": `rules = "d20"
    sweep = { stat = "defender.ac", from = 8, to = 25 }
    build = [{ name = "Plain" }, { name = "+3 to hit", attacker.bonus = 8 }, { name = '2d6, "big"' }, { name = "-1" }]
    compare = { by = "miss", lower_is_better = false }`,
  "ranked.toml": `rules = "d20"
    sweep = [{ stat = "defender.ac", values = [10, 15] }, { stat = "attacker.bonus", from = -2, to = 2 }]
    compare = { by = "mean(miss over defender.ac)", across = ["attacker.bonus"], lower_is_better = false }`,
});
hitcurve("run", ".", "--method=exact", "--format=html");
const DUEL = "reports/duel/index.html";

// As a live page does, this one puts its report in place anew: here, at each F2.
const START = 'enliven(find("#report"));';
const AGAIN = `{
  const fresh = find("#report").innerHTML;
  addEventListener("keydown", ({ key }) => {
    if (key === "F2") { find("#report").innerHTML = fresh; ${START} }
  });
}`;
write({ "again.html": readFileSync(`${folder}/${DUEL}`, "utf8").replace(START, AGAIN + START) });

/** @type {(page: Page, name: string, section?: string) => Promise<string[]>} */
const column = async (page, name, section = "#table") => {
  const at = (await page.locator(`${section} thead th`).allTextContents()).indexOf(name);
  return page.locator(`${section} tbody tr > :nth-child(${at + 1})`).allTextContents();
};

/** @type {(page: Page, name: string, section?: string) => Promise<void>} */
const sortBy = (page, name, section = "#table") =>
  page.locator(section).getByRole("button", { name, exact: true }).press("Enter");

testPage("names sort as names and numbers as numbers, and the top shows", DUEL, {}, async (page) => {
  await page.locator("#table tbody tr").last().scrollIntoViewIfNeeded();
  await sortBy(page, "build");
  assert.deepEqual([...new Set(await column(page, "build"))], ["-1", "+3 to hit", '2d6, "big"', "Plain"]);
  assert.equal(await page.locator("#table .scroll").evaluate((box) => box.scrollTop), 0);
  await sortBy(page, "miss");
  assert.deepEqual((await column(page, "miss")).slice(0, 4), ["5.00%", "5.00%", "5.00%", "10.00%"]);
  await sortBy(page, "miss");
  assert.equal((await column(page, "miss"))[0], "95.00%");
  assert.equal(await page.textContent('#table [aria-sort="descending"]'), "miss");
  await sortBy(page, "miss");
  assert.deepEqual((await column(page, "defender.ac")).slice(0, 2), ["8", "9"]);
});

testPage("the filter takes words and conditions, and counts what matches", DUEL, {}, async (page) => {
  for (const [text, count] of Object.entries({
    PLAIN: "18 of 72 rows match “PLAIN”.",
    "to hit": "18 of",
    "defender.ac = 15": "4 of",
    "ac>=24 plain": "2 of",
    "ac ≥ 24 pláin": "2 of",
    '"to hit"': "18 of",
    "build = +3 to hit and miss > 50%": "6 of",
    "miss <= 0.1, build != plain": "6 of",
    "delta = -15 pp": "16 of",
    "miss > 50": "0 of 72 rows match “miss > 50”. miss is a share: did you mean 50%?",
    "luck > 3": "0 of 72 rows match “luck > 3”. There is no column luck.",
    "miss > (": "72 of 72 rows match “miss > (”. Showing 60. miss > needs a number.",
  })) {
    await page.fill("#table input", text);
    const said = await page.textContent("#table .count");
    assert.ok(said?.startsWith(count), `${text}: ${said}`);
  }
});

testPage("the rows that match are saved in their order, as a spreadsheet reads them", DUEL, {}, async (page) => {
  await page.fill("#table input", "ac = 15");
  await sortBy(page, "build");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#table >> text=Save as CSV")]);
  assert.equal(download.suggestedFilename(), "duel-table.csv");
  const [header, ...lines] = readFileSync(await download.path(), "utf8").split("\n");
  assert.match(header, /^build,defender\.ac,.*miss,miss_low,miss_high,miss_exact,hit,.*delta_high,verdict$/);
  const expected = [
    /^-1,15,10,0\.45,.*,0,0,0,tied$/,
    /^'\+3 to hit,15,7,0\.3,.*,-0\.15,-0\.15,-0\.15,worse$/,
    /^"2d6, ""big""",15,/,
    /^Plain,15,/,
    /^$/,
  ];
  assert.equal(lines.length, expected.length);
  for (const [at, line] of lines.entries()) assert.match(line, expected[at]);
});

testPage("a heading stays under the pointer as it sorts", DUEL, {}, async (page) => {
  for (const name of ["delta", "build", "miss"]) {
    const heading = page.locator("#table").getByRole("button", { name, exact: true });
    await heading.scrollIntoViewIfNeeded();
    const before = await heading.boundingBox();
    for (let click = 0; click < 3; click++) {
      await heading.click();
      const after = await heading.boundingBox();
      assert.ok(before && after && Math.hypot(after.x - before.x, after.y - before.y) < 1, name);
    }
  }
});

testPage("after Back the filter's box and the rows agree", DUEL, {}, async (page) => {
  await page.locator("#table input").pressSequentially("ac = 15");
  await page.click("nav.up a");
  await page.goBack();
  await page.waitForTimeout(200);
  const rows = await page.locator("#table tbody tr").count();
  assert.equal(rows, (await page.inputValue("#table input")) ? 4 : 60);
});

testPage("the ranking sorts and filters too", "reports/ranked/index.html", {}, async (page) => {
  assert.deepEqual(await column(page, "attacker.bonus", "#ranking"), ["-2", "-1", "0", "1", "2"]);
  await sortBy(page, "delta", "#ranking");
  await page.fill("#ranking input", "bonus != 1");
  assert.deepEqual(await column(page, "attacker.bonus", "#ranking"), ["2", "0", "-1", "-2"]);
});

testPage("the header and the first label stay in view on a phone, and leave room", DUEL, PHONE, async (page) => {
  const box = page.locator("#table .scroll");
  await box.scrollIntoViewIfNeeded();
  await box.evaluate((element) => element.scrollTo(1000, 300));
  const [frame, corner, last] = await Promise.all(
    [box, box.locator("thead th").first(), box.locator("thead th").last()].map((part) => part.boundingBox()),
  );
  assert.ok(frame && corner && last);
  assert.deepEqual([Math.round(corner.x - frame.x), Math.round(corner.y - frame.y)], [1, 1]);
  await box.locator("thead button").last().tap();
  assert.equal(await page.textContent("#table [aria-sort]"), "delta");
});

testPage(
  "with scripts off the first rows are there, and no control",
  DUEL,
  { javaScriptEnabled: false },
  async (page) => {
    assert.equal(await page.locator("#table tbody tr").count(), 60);
    assert.equal(await page.textContent("#table .count"), "Showing 60 of 72 rows.");
    assert.equal(await page.locator("button:visible, input:visible, select:visible, .scripted:visible").count(), 0);
  },
);

testPage("the other rows come when asked for, each once", DUEL, {}, async (page) => {
  await page.click("#table >> text=Show more rows");
  const labels = await page.locator("#table tbody tr").allTextContents();
  assert.equal(new Set(labels).size, 72);
  assert.equal(await page.locator("#table >> text=Show more rows").isVisible(), false);
});

testPage("the order, the filter, the focus and open folds outlive a redraw", "again.html", {}, async (page) => {
  await page.click("#rules summary");
  await sortBy(page, "build");
  await page.locator("#table input").pressSequentially("ac = 1");
  const before = await page.locator("#table input").elementHandle();
  await page.keyboard.press("F2");
  assert.equal(await before?.evaluate((input) => input.isConnected), false);
  await page.keyboard.press("5");
  assert.deepEqual(await column(page, "build"), ["-1", "+3 to hit", '2d6, "big"', "Plain"]);
  assert.deepEqual(await column(page, "defender.ac"), ["15", "15", "15", "15"]);
  assert.ok(await page.locator("#rules pre").isVisible());
});
