// What only the page of `hitcurve serve` does: it follows the files.

import assert from "node:assert/strict";
import { after } from "node:test";
import { folder, NAME, testPage, write } from "./harness.mjs";
import { serve, settled, slide } from "./live.mjs";

/** @type {(sides: string) => string} */
const rules = (sides) => `outcomes miss, hit
  input defender.ac: int = 1
  if d${sides} > defender.ac { result hit }
  result miss`;

write({ "x.toml": 'rules = "x.rules"\ntrials = 1000', "x.rules": rules("4") });
const server = await serve(folder, ".");
after(server.stop);

testPage(
  "it follows saves, and shows a broken one's error over the last good result",
  server.address,
  {},
  async (page) => {
    /** @type {(percent: number) => Promise<unknown>} */
    const showsHit = (percent) => page.waitForSelector(`#table td:text-matches("^${percent}(.0+)?%")`);
    await showsHit(75);
    await slide(page, "defender.ac", 2);
    await showsHit(50);
    write({ "x.rules": rules("10") });
    await showsHit(80);

    write({ "x.rules": rules(`10 ${NAME}`) });
    await settled(page, "failed");
    assert.match(await page.innerText("#problem"), /x\.rules:3.*<\/script><b>/s);
    await showsHit(80);
    write({ "x.rules": rules("20") });
    await showsHit(90);
    assert.equal(await page.isVisible("#problem"), false);

    write({ "y.toml": 'title = "Another"\nrules = "d20"\ntrials = 1000' });
    await page.selectOption("#scenario", "y");
    await page.waitForSelector("h1:text('Another')");
  },
);
