// A shared page loses none of its reader's work.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folder, hitcurve, testPage, write } from "./harness.mjs";
import { control, drop, dropAll, retype, savedBy, settled, showsCell, slide } from "./live.mjs";

/** @import { Page } from "playwright-core" */

const MOBS = `title = "Mobs"
rules = "d20"
trials = 1000
controls = ["attacker.bonus"]
sweep = { table = "mobs.csv", name = "mob", into = "defender" }
`;
write({
  "mobs.toml": MOBS,
  "tiers.toml": `${MOBS.replace("Mobs", "Tiers")}metrics.tier = "mob.tier + 0"`,
  "mobs.csv": "name,ac,tier\nRat,11,1\nBat,16,2",
});
hitcurve("share", "mobs.toml", "tiers.toml", "--out=page.html");
const page = readFileSync(join(folder, "page.html"), "utf8");
write({ "forgetful.html": page.replace('<script type="module">', "$&const indexedDB = undefined;") });

/**
 * Leaves the page, and opens it at `file` with no address. Returns whether it asked first.
 * @type {(page: Page, file?: string) => Promise<boolean>}
 */
const reopen = async (page, file = "") => {
  const address = new URL(file, page.url()).href.split("#")[0];
  let hasAsked = false;
  page.removeAllListeners("dialog");
  page.once("dialog", (dialog) => {
    hasAsked = true;
    dialog.accept();
  });
  await page.waitForTimeout(700);
  await page.goto("about:blank");
  await page.goto(address);
  return hasAsked;
};

/** @type {(page: Page, path: string) => Promise<string>} */
const fileOnPage = async (page, path) => {
  await page.click("#to-desk");
  await page.selectOption("#file", path);
  return String(await savedBy(page, "#save-file"));
};

testPage(
  "edits, tables and controls are offered back, though others came in between",
  "page.html",
  {},
  async (page) => {
    await slide(page, "attacker.bonus", 2);
    await retype(page, MOBS.replace("Mobs", "Mine"));
    await drop(page, "own.csv", "name,ac\nWolf,12");
    await showsCell(page, "Wolf");
    assert.equal(await reopen(page), false);
    await showsCell(page, "Rat");
    await page.waitForSelector("#earlier:has-text('your mobs.csv, mobs.toml')");
    await slide(page, "attacker.bonus", 9);

    await reopen(page);
    await page.waitForSelector("#earlier:has-text('changes to the controls')");
    await page.click("#discard");
    await page.waitForSelector("#earlier:has-text('mobs.csv')");
    await page.click("#restore");
    await page.waitForSelector("h1:text('Mine')");
    await showsCell(page, "Wolf");
    assert.equal(await control(page, "attacker.bonus").locator(".number").inputValue(), "2");
  },
);

testPage("a reload brings back edits and tables, without asking", "page.html", {}, async (page) => {
  await retype(page, MOBS.replace("Mobs", "Mine"));
  await drop(page, "own.csv", "name,ac\nWolf,12");
  await showsCell(page, "Wolf");
  await page.waitForURL(/edits=/);
  await page.waitForTimeout(500);
  await page.reload();
  await page.waitForSelector("h1:text('Mine')");
  await showsCell(page, "Wolf");
  assert.equal(await page.isVisible("#earlier"), false);
});

testPage("Restore keeps what has since been typed in another file", "page.html", {}, async (page) => {
  await settled(page);
  await drop(page, "own.csv", "name,ac\nWolf,12");
  await showsCell(page, "Wolf");
  await reopen(page);
  await retype(page, MOBS.replace("Mobs", "Mine"));
  await page.waitForSelector("h1:text('Mine')");
  await page.click("#restore");
  await showsCell(page, "Wolf");
  assert.equal(await page.innerText("h1"), "Mine");
});

for (const name of ["own.csv", "mobs.csv"]) {
  testPage(`what was typed in ${name} is kept when it is dropped again`, "page.html", {}, async (page) => {
    await settled(page);
    await drop(page, name, "name,ac\nWolf,12");
    await showsCell(page, "Wolf");
    await retype(page, "name,ac\nBear,12");
    await showsCell(page, "Bear");
    await drop(page, name, "name,ac\nLynx,12");
    await showsCell(page, "Lynx");
    assert.equal(await fileOnPage(page, "mobs-2.csv"), "name,ac\nBear,12");
  });
}

testPage("where the browser keeps nothing, the page asks before it is left", "forgetful.html", {}, async (page) => {
  await page.click("#to-desk");
  assert.equal(await reopen(page), false);
  await retype(page, MOBS.replace("Mobs", "Mine"));
  assert.equal(await reopen(page), true);
});

testPage(
  "the changes of other scenarios outlast Back and Save page",
  "page.html#scenario=tiers.toml",
  {},
  async (page) => {
    await page.evaluate(() => {
      location.hash = "#scenario=mobs.toml";
    });
    await page.waitForSelector("h1:text('Mobs')");
    await slide(page, "attacker.bonus", 2);
    await page.goBack();
    await page.waitForSelector("h1:text('Tiers')");
    write({ "saved.html": await savedBy(page, "#save-page") });
    await reopen(page, "saved.html");
    await page.selectOption("#scenario", "mobs");
    await settled(page);
    assert.equal(await control(page, "attacker.bonus").locator(".number").inputValue(), "2");
  },
);

testPage("Revert goes back a step, and never deletes the reader's file", "page.html", {}, async (page) => {
  const own = "name,ac\nWolf,12";
  await settled(page);
  await drop(page, "own.csv", own);
  await showsCell(page, "Wolf");
  await retype(page, "name,ac\nBear,12");
  await showsCell(page, "Bear");
  await page.click("#revert");
  await showsCell(page, "Wolf");
  await page.click("#revert");
  await showsCell(page, "Rat");
  assert.equal(await fileOnPage(page, "own.csv"), own);
  assert.equal(await page.isDisabled("#revert"), true);
});

testPage("two tables both stay, dropped at once or in turn", "page.html", {}, async (page) => {
  const tables = { "a.csv": "name,ac\nAnt,1", "b.csv": "name,ac\nBee,2", "c.csv": "name,ac\nCat,3" };
  await settled(page);
  await dropAll(page, { "a.csv": tables["a.csv"], "b.csv": tables["b.csv"] });
  await page.click("#dropped p:has-text('b.csv') >> text=Use in place of mobs.csv");
  await showsCell(page, "Bee");
  await drop(page, "c.csv", tables["c.csv"]);
  await showsCell(page, "Cat");
  assert.deepEqual(
    [await fileOnPage(page, "a.csv"), await fileOnPage(page, "b.csv")],
    [tables["a.csv"], tables["b.csv"]],
  );
});

testPage(
  "the page saves though another scenario, or a half-typed one, does not load",
  "page.html",
  {},
  async (page) => {
    await settled(page);
    await drop(page, "own.csv", "name,ac,plot\nWolf,12,twist");
    await showsCell(page, "Wolf");
    const trimmed = String(await savedBy(page, "#save-page"));
    assert.ok(trimmed.includes("Wolf") && !trimmed.includes("twist"));

    await page.selectOption("#file", "mobs.toml");
    await retype(page, `${MOBS}metrics.half = "mob.pl`);
    await settled(page, "failed");
    write({ "half.html": await savedBy(page, "#save-page") });
    assert.match(await page.innerText("#notice"), /mobs\.csv: kept whole.*mobs\.toml does not load/);
    await reopen(page, "half.html");
    assert.match(await fileOnPage(page, "mobs.toml"), /mob\.pl$/);
    assert.match(await fileOnPage(page, "mobs.csv"), /twist/);
  },
);
