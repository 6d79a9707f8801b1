// Times live pages in Chromium, and prints rows for docs/performance.md. HITCURVE and CHROMIUM are as for the tests.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { control, HITCURVE, serve, settled } from "./live.mjs";

/** @import { Page } from "playwright-core" */

const SLIDERS = { "d20-advantage": "vars.bonus", "elin-skill-vs-dv": "attacker.hit_bonus" };
const viewport = { width: 1440, height: 900 };
const MOVES = 21;
const OPENINGS = 5;
/** A hand comes back while the whole run is under way, so each move must cancel one. */
const BETWEEN_MOVES_MS = 400;

/**
 * From the slider's event to the end of the frame that shows the charts in view anew.
 * @type {(slider: HTMLInputElement, by: number) => Promise<number>}
 */
const timeMove = (slider, by) =>
  new Promise((resolve) => {
    const report = /** @type {Element} */ (document.getElementById("report"));
    const observer = new MutationObserver(() => {
      if (!report.querySelector(".ghost")) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    observer.observe(report, { childList: true });
    const start = performance.now();
    slider.valueAsNumber += by;
    slider.dispatchEvent(new Event("input"));
  });

/** @type {(times: number[]) => string} */
const summary = (times) => {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  return `**${sorted[sorted.length >> 1]} ms** in the median of ${sorted.length}, and at most ${sorted.at(-1)}`;
};

/** @type {(page: Page, stat: string) => Promise<number[]>} */
const timeMoves = async (page, stat) => {
  await settled(page);
  const times = [];
  for (let move = 0; move < MOVES; move++) {
    const slider = control(page, stat).locator("[type=range]");
    times.push(await slider.evaluate(timeMove, move % 3 === 2 ? -1 : 1));
    await page.waitForTimeout(BETWEEN_MOVES_MS);
  }
  return times;
};

/** @type {(address: string) => Promise<number>} */
const timeOpening = async (address) => {
  const page = await browser.newPage({ viewport });
  await page.goto(address, { waitUntil: "commit" });
  const isReady = () =>
    document.querySelector("#charts svg") && document.querySelector(".control") && performance.now();
  const time = Number(await (await page.waitForFunction(isReady)).jsonValue());
  await page.close();
  return time;
};

const scenarios = fileURLToPath(new URL("../../scenarios", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "hitcurve-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const server = await serve(scenarios, ".");
for (const [name, stat] of Object.entries(SLIDERS)) {
  const file = join(folder, `${name}.html`);
  execFileSync(HITCURVE, ["share", join(scenarios, `${name}.toml`), `--out=${file}`]);
  const shared = pathToFileURL(file).href;
  for (const [engine, address] of Object.entries({ served: `${server.address}#scenario=${name}`, shared })) {
    const page = await browser.newPage({ viewport });
    await page.goto(address);
    console.log(`| \`${name}\`, ${engine}: slider to chart | ${summary(await timeMoves(page, stat))} |`);
    await page.close();
  }
  const openings = [];
  while (openings.length < OPENINGS) openings.push(await timeOpening(shared));
  console.log(`| \`${name}\`, shared: ready | ${summary(openings)}; ${(statSync(file).size / 1e6).toFixed(2)} MB |`);
}
server.stop();
await browser.close();
rmSync(folder, { recursive: true });
