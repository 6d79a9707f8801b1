// What only the page of `hitcurve share` does: it is one file, with an editor.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { browser, folder, hitcurve, NAME, testPage, write } from "./harness.mjs";
import { drop, retype, savedBy, savedTable, settled, showsCell, slide } from "./live.mjs";

/** @import { Page } from "playwright-core" */

/** @type {(path: string) => string} */
const read = (path) => readFileSync(join(folder, path), "utf8");

const SCENARIO = `title = "Mobs"
rules = "d20"
trials = 1000
controls = ["attacker.bonus"]
sweep = { table = "mobs.csv", name = "mob", into = "defender" }
`;
write({
  "mobs.toml": SCENARIO,
  "mobs.csv": "name,ac,spoiler\nRat,11,secret\nBat,16,secret",
  "plugin.toml": 'rules = "config.yml"\ntrials = 1000',
  "config.yml": "server-password: secret\nDamage: '*2'",
});
hitcurve("share", "mobs.toml");

test("it is at most 4 MB, with no unused column, password or path of this machine", () => {
  assert.match(hitcurve("share", "mobs.toml", "plugin.toml", "--out=both.html"), /passwords.*holds 2 rows.*spoiler/s);
  assert.ok(statSync(join(folder, "both.html")).size <= 4_000_000);
  const page = read("both.html");
  assert.deepEqual(
    ["Rat", "secret", "spoiler", folder].filter((text) => page.includes(text)),
    ["Rat"],
  );
});

test("it replaces a shared page, and no other file", () => {
  hitcurve("share", "mobs.toml");
  assert.throws(() => hitcurve("share", "mobs.toml", "--out=mobs.csv"), /exists, and is not a shared page/);
  assert.match(read("mobs.csv"), /spoiler/);
});

write({
  "some.toml": `${SCENARIO.replace(" }", ', where = "some.tier < 2" }').replace("mobs.csv", "some.csv").replace('name = "mob", ', "")}`,
  "some.csv": "name,ac,tier\nRat,11,1\nUnreleased,30,2",
});

test("it holds only the rows that are read, unless all are asked for, and lists them", () => {
  assert.match(hitcurve("share", "some.toml", "--all-rows"), /some\.csv: holds 2 rows \(Rat, Unreleased\)/);
  assert.match(hitcurve("share", "some.toml"), /some\.csv: holds 1 of 2 rows \(Rat\)/);
  assert.ok(!read("some.html").includes("Unreleased"));
});

testPage(
  "a control that asks for a row which was not shared says so",
  "some.html#set=some%3DUnreleased",
  {},
  async (page) => {
    await settled(page, "failed");
    assert.match(await page.innerText("#problem"), /not shared/);
  },
);

testPage("the editor shows a line that a control overrides", "mobs.html", {}, async (page) => {
  await retype(page, `${SCENARIO}attacker.bonus = 1`);
  await page.waitForSelector("#table td:text('45.00%')");
  await page.click("#to-knobs");
  await slide(page, "attacker.bonus", 7);
  await page.click("#to-desk");
  assert.equal(await page.innerText(".cm-line:has(.cm-lintRange-info)"), "attacker.bonus = 1");
  assert.equal(await page.innerText("#overridden"), "A control sets attacker.bonus to 7, in place of line 6.");
});

testPage("the editor marks an error at its line, and a mended file runs", "mobs.html", {}, async (page) => {
  await showsCell(page, "Rat");
  await retype(page, `${SCENARIO}attacker.bonsu = 1`);
  await settled(page, "failed");
  assert.match(await page.innerText(".cm-line:has(.cm-lintRange-error)"), /^attacker\.bonsu = 1$/);
  assert.match(await page.innerText("#problem"), /mobs\.toml:6/);
  await retype(page, SCENARIO.replace("Mobs", NAME));
  await page.waitForFunction((name) => document.title === name, NAME);
  assert.equal(await page.locator(".cm-lintRange-error, b").count(), 0);
});

testPage("the address keeps edits, and one that is cut short says so", "mobs.html", {}, async (page) => {
  await retype(page, SCENARIO.replace("Mobs", "Édité"));
  await page.waitForURL(/edits=/);
  await page.reload();
  await page.waitForSelector("h1:text('Édité')");
  await page.goto(page.url().slice(0, -20));
  await page.waitForSelector("h1:text('Mobs')");
  assert.match(await page.innerText("#notice"), /cut short/);
});

testPage(
  "a dropped table runs, and the page saves again with only what is used of it",
  "mobs.html",
  {},
  async (page) => {
    await slide(page, "attacker.bonus", 0);
    await settled(page);
    await drop(page, "Mine.csv", `Name;AC;Plot\n${NAME};19;secret\nOgre;3;secret`);
    await showsCell(page, "Ogre");
    write({ "again.html": await savedBy(page, "#save-page") });
    assert.ok(!read("again.html").includes("secret"));

    await page.goto(new URL("again.html", page.url()).href);
    await settled(page);
    // With +0 an 18 misses AC 19, and a 2 misses AC 3.
    const [header, ...rows] = (await savedTable(page, "results.csv"))
      .trim()
      .split("\n")
      .map((row) => row.split(","));
    const misses = rows.map((row) => [row[0], row[header.indexOf("miss_exact")]]);
    assert.deepEqual(misses, [
      [NAME, "0.9"],
      ["Ogre", "0.1"],
    ]);
  },
);

for (const book of ["../sheets/kinds.xls", "../sheets/kinds.ods", "../suite/mobs.xlsx"]) {
  const name = book.slice(book.lastIndexOf("/") + 1);
  testPage(`a dropped ${name} gives the binary's results`, "mobs.html", {}, async (page) => {
    const bytes = readFileSync(new URL(book, import.meta.url));
    write({ [`books/${name}`]: bytes, "books/x.toml": SCENARIO.replace("mobs.csv", name) });
    hitcurve("run", "books", "--format=csv");
    await settled(page);
    await drop(page, name, bytes);
    await page.waitForSelector("#dropped:not(:empty)");
    await page.click("#to-knobs");
    assert.equal(await savedTable(page, "results.csv"), read("reports/x/results.csv"));
  });
}

const workbook = readFileSync(new URL("../suite/mobs.xlsx", import.meta.url));

/** @type {(page: Page) => Promise<void>} */
const dropWorkbook = async (page) => {
  await settled(page);
  await drop(page, "Roster.xlsx", workbook);
  await page.waitForSelector("#dropped:has-text('under the name mobs.xlsx')");
  await page.waitForSelector("#table tbody >> text=Bat", { state: "detached" });
  await settled(page);
};

testPage("a table of another kind gives way to the next, or to the page's own", "mobs.html", {}, async (page) => {
  await dropWorkbook(page);
  await page.click("#revert");
  await showsCell(page, "Bat");
  await dropWorkbook(page);
  await drop(page, "mobs.csv", "name,ac\nWolf,12");
  await showsCell(page, "Wolf");
});

testPage(
  "the address of a page with a dropped workbook opens with the page's own table",
  "mobs.html",
  {},
  async (page) => {
    await dropWorkbook(page);
    await page.waitForURL(/scenario=/);
    const elsewhere = await browser.newPage();
    await elsewhere.goto(page.url());
    await settled(elsewhere);
    await showsCell(elsewhere, "Bat");
    await elsewhere.close();
  },
);

testPage("a table whose name ends like the page's stands in for it", "mobs.html", {}, async (page) => {
  await settled(page);
  await drop(page, "bs.csv", "name,ac\nWolf,12");
  await showsCell(page, "Wolf");
});

testPage("a dropped game opens, with each file where it is looked for", "mobs.html", {}, async (page) => {
  await settled(page);
  write({
    "own/mobs.csv": "name,ac\nWolf,12",
    "own/dodge.csv": "name,chance\nAll,25%",
    "own/own.rules": `outcomes miss, hit
      table dodge = "../data/dodge.csv"
      input defender.ac: int = 0
      if chance(dodge["All"].chance) { result miss }
      result hit`,
    "own/own.toml": `title = "Own"
      rules = "rules/own.rules"
      trials = 1000
      sweep = { table = "data/mobs.csv", into = "defender" }`,
  });
  const names = ["mobs.csv", "dodge.csv", "own.rules", "own.toml"];
  await page.setInputFiles(
    "#pick-files",
    names.map((name) => join(folder, "own", name)),
  );
  await page.waitForSelector("h1:text('Own')");
  await showsCell(page, "25.00%");
  await page.selectOption("#scenario", "mobs");
  await showsCell(page, "Rat");
});

testPage("saving the page says what it leaves out", "mobs.html", {}, async (page) => {
  await settled(page);
  await drop(page, "mobs.csv", "name,ac,Plot\nWolf,12,secret");
  await showsCell(page, "Wolf");
  await retype(page, "name,ac,Plot\nBear,12,secret");
  await showsCell(page, "Bear");
  await savedBy(page, "#save-page");
  assert.match(await page.innerText("#notice"), /mobs\.csv: left out 1 column \(Plot\)/);
  await page.selectOption("#file", "mobs.toml");
  await retype(page, 'title = "Alone"\nrules = "d20"');
  await page.waitForSelector("h1:text('Alone')");
  await savedBy(page, "#save-page");
  assert.match(await page.innerText("#notice"), /mobs\.csv: left out, since no scenario reads it/);
});

const shipped = fileURLToPath(new URL("../../scenarios", import.meta.url));
hitcurve("share", shipped, "--out=playground.html");

// One of each: attacks with a kill, floats, a roster, pools, a fight, a search and a config.
for (const name of [
  "d20-advantage",
  "elin-skill-vs-dv",
  "remixed-bestiary",
  "d20-power-attack",
  "elin-duel",
  "elin-gear",
  "moddamage-damage",
]) {
  testPage(
    `${name} gives the binary's CSV, byte for byte`,
    `playground.html#scenario=${name}.toml`,
    {},
    async (page) => {
      hitcurve("run", join(shipped, `${name}.toml`), "--format=csv");
      await page.waitForSelector("#tables button", { state: "attached", timeout: 120_000 });
      for (const table of ["results.csv", "reasons.csv"]) {
        assert.equal(await savedTable(page, table), read(`reports/${name}/${table}`));
      }
    },
  );
}
