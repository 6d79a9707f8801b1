// A newcomer's first minutes, with only the playground.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { folder, hitcurve, PHONE, testPage } from "./harness.mjs";
import { drop, retype, settled, showsCell } from "./live.mjs";

hitcurve("share", fileURLToPath(new URL("../../scenarios", import.meta.url)), "--all-rows", "--out=page.html");

test("it is at most 4 MB", () => assert.ok(statSync(join(folder, "page.html")).size <= 4_000_000));

testPage("it says what it is, and where to start, on a phone too", "page.html", PHONE, async (page) => {
  await settled(page);
  const box = await page.locator("#start").boundingBox();
  assert.ok(box && box.y > 0 && box.y + box.height < 350);
  assert.match(await page.innerText("#welcome"), /chances to hit/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

testPage("a wiki's formula becomes a curve, by way of a hint and the reference", "page.html", {}, async (page) => {
  await page.click("#start");
  await page.waitForSelector("h1:text('My game')");
  await page.waitForSelector(".cm-line:has-text('chance(aim)')");
  /** @type {(test: string) => string} */
  const rules = (test) =>
    `outcomes miss, hit\ninput attacker.accuracy: int = 0\ninput defender.evasion: int = 0\nif ${test} { result hit }\nresult miss`;
  await retype(page, rules("random() < (attacker.accuracy - defender.evasion) / 80"));
  await page.waitForSelector("#problem:has-text('chance(30%)')");
  await page.click("#reference > summary");
  await page.click("#reference >> text=Rules: rolls");
  assert.match(await page.innerText("#reference"), /chance\(p\)\s+True with probability p/);
  await retype(page, rules("chance((attacker.accuracy - defender.evasion) / 80)"));
  // Accuracy 10 against the Slime's 5.
  await showsCell(page, "6.25%");
  assert.ok((await page.locator("#charts svg").count()) > 0);
});

testPage(
  "a dropped roster gets a result for each row, on the blank",
  "page.html#scenario=my-game.toml",
  {},
  async (page) => {
    await settled(page);
    await drop(page, "Bestiary.csv", "Name;Dodge\nWolf;30\nBear;10");
    await page.waitForSelector("#problem:has-text('its stats are: evasion')");
    await retype(page, "Name;Evasion\nWolf;30\nBear;10");
    // 10 / (10 + 30) of the attacks land on the Wolf.
    await page.waitForSelector("#table tbody tr:has-text('Wolf'):has-text('75.00%')");
  },
);

testPage(
  "a dropped roster gets a result for each row, on an example",
  "page.html#scenario=d20-advantage.toml",
  {},
  async (page) => {
    await settled(page);
    await drop(page, "Bestiary.csv", "Name,AC\nWolf,13\nBear,11");
    await page.click("text=Show a result for each row");
    // With +5 a 7 misses AC 13.
    await page.waitForSelector("#table tbody tr:has-text('Wolf'):has-text('35.00%')");
  },
);

testPage("new files are made, and a scenario reads them", "page.html#scenario=my-game.toml", {}, async (page) => {
  await page.click("#to-desk");
  for (const name of ["mine.txt", "mine.rules", "mine.toml"]) {
    if (!(await page.isVisible("#naming"))) await page.click("#new-file");
    await page.fill("#naming input", name);
    await page.keyboard.press("Enter");
    if (name === "mine.txt") await page.waitForSelector("#dropped:has-text('ends in .toml')");
  }
  await page.waitForSelector("h1:text('mine')");
  await retype(page, 'rules = "mine.rules"');
  await showsCell(page, "75.00%");
});

const RULES = `outcomes miss, hit
input attacker.skill: int = 0
input defender.armour: int = 0
if between(1, 40) + attacker.skill < defender.armour { result miss }
result hit`;
const edits = encodeURIComponent(gzipSync(JSON.stringify([["blank.rules", RULES]])).toString("base64"));
// Against armour 25, skill 5 misses on 19 faces of 40, and skill 12 on 12 of 20.
for (const [kept, rest, miss] of [
  ["one edited file", `edits=${edits}`, "47.50%"],
  ["a control", "set=attacker.skill%3D12", "60.00%"],
]) {
  testPage(
    `a released blank's address opens, with ${kept}`,
    `page.html#scenario=blank.toml&${rest}`,
    {},
    async (page) => {
      await page.waitForSelector(`#table tbody tr:last-child:has-text('25'):has-text('${miss}')`);
    },
  );
}
