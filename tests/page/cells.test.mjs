// What a table's cells mean, which needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sortedRows } from "../../src/report/html/script/cells.js";
import { csvOf } from "../../src/report/html/script/csv.js";
import { filteredRows } from "../../src/report/html/script/filter.js";

/** @type {(name: string, kind?: "names" | "label") => import("../../src/report/html/script/cells.js").Column} */
const column = (name, kind) => ({
  name,
  isLabel: Boolean(kind),
  holdsNames: kind === "names",
  valueNames: [],
  firstValue: 0,
});
const NUMBERS = [column("n")];

test("every form of number sorts by its size, and a cell without one comes last", () => {
  const rising = ["-∞", "−5", "1e-7", "0.01%", "+3.2 pp", "100%", "9", "1,234", "∞"];
  const rows = ["–", ...rising.slice(5), ...rising.slice(0, 5)].map((cell) => [cell]);
  assert.deepEqual(sortedRows(rows, NUMBERS, { column: "n", isDescending: false }).flat(), [...rising, "–"]);
  assert.deepEqual(sortedRows(rows, NUMBERS, { column: "n", isDescending: true }).flat(), [...rising.reverse(), "–"]);
});

test("CSV has plain numbers, and no text that would run", () => {
  const cells = ["7.07%", "1,234", "−5", "∞", "–", "barred", "-A1"].map((cell) => [cell]);
  assert.equal(csvOf(cells, NUMBERS), "n\n0.0707\n1234\n-5\ninf\n\nbarred\n'-A1\n");
  assert.equal(csvOf([["=1+1"], ["-3"], ["+3, more"]], [column("@x", "names")]), `'@x\n'=1+1\n-3\n"'+3, more"\n`);
});

const GEAR = [column("weapon", "names"), column("mob", "names"), column("defender.dv", "label")];
const ROWS = ["Sword", "Longsword", "Sword and Board", "Mage's staff"].flatMap((weapon) =>
  ["Rat", "Giant rat"].flatMap((mob) => ["20", "120"].map((dv) => [weapon, mob, dv])),
);

test("a whole name finds only itself, and other words find their parts", () => {
  for (const [text, count] of Object.entries({
    sword: 4,
    swor: 12,
    "sword and board": 4,
    "sword and rat": 2,
    "sword, rat, dv 20": 1,
    "sword, longsword": 8,
    "giant rat dv 120": 4,
    "mob rat": 8,
    "dv>20,sword": 2,
    "dv 20, dv 120": 16,
    "dv 20, 120, sword": 4,
    "dv 7 or 20": 8,
    "dv 10-20": 8,
    "dv 21 to 120 rat": 4,
    "dv > 5 and < 100": 8,
    "mage’s staff": 4,
    "mage’s": 4,
  })) {
    assert.equal(filteredRows(ROWS, GEAR, text).rows.length, count, text);
  }
});

test("the filter says why nothing matches", () => {
  for (const [text, advice] of Object.entries({
    "sword axe": "No name has “axe”.",
    "dv 21": "No row has defender.dv = 21: it runs from 20 to 120.",
    "mob = ogre": "No row has mob = “ogre”.",
    "dv 20 dv > 50": "Each part finds rows, but no row has them all.",
  })) {
    assert.deepEqual(filteredRows(ROWS, GEAR, text), { rows: [], advice });
  }
});
