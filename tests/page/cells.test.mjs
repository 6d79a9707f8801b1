// What a table's cells mean, which needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sortedRows } from "../../src/report/html/script/cells.js";
import { csvOf } from "../../src/report/html/script/csv.js";

const NUMBERS = [{ name: "n", isLabel: false, holdsNames: false }];

test("every form of number sorts by its size, and a cell without one comes last", () => {
  const rising = ["-∞", "−5", "-2 pp (-3 pp to -1 pp)", "baseline", "1e-7", "<0.01%", "0.01%", "+3.2 pp"];
  rising.push("99.99%", ">99.99%", "100%", "9", "1,234", "∞");
  const rows = ["–", ...rising.slice(5), ...rising.slice(0, 5)].map((cell) => [cell]);
  assert.deepEqual(sortedRows(rows, NUMBERS, { column: "n", isDescending: false }).flat(), [...rising, "–"]);
  assert.deepEqual(sortedRows(rows, NUMBERS, { column: "n", isDescending: true }).flat(), [...rising.reverse(), "–"]);
});

test("CSV has plain numbers, and no text that would run", () => {
  const cells = ["7.07%", "1,234", "−5", "∞", "–", "barred", "-A1"].map((cell) => [cell]);
  assert.equal(csvOf(cells, NUMBERS), "n\n0.0707\n1234\n-5\ninf\n\nbarred\n'-A1\n");
  const names = [{ name: "@x", isLabel: true, holdsNames: true }];
  assert.equal(csvOf([["=1+1"], ["-3"], ["+3, more"]], names), `'@x\n'=1+1\n-3\n"'+3, more"\n`);
});
