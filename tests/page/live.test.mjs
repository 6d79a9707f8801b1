// The panel of controls, in front of either engine.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { folder, hitcurve, NAME, PHONE, testPage, write } from "./harness.mjs";
import { control, savedTable, serve, settled, slide } from "./live.mjs";

/** @import { Page } from "playwright-core" */

const DUEL = `title = "${NAME}"
rules = "duel.rules"
trials = 10_000
controls = ["attacker.aim", "attacker.blind", "attacker.stance"]
sweep = { stat = "defender.ac", from = 10, to = 15 }
build = [{ name = "Plain" }, { name = "${NAME}", attacker.luck = 1 }]
`;
write({
  "duel.toml": DUEL,
  "duel.rules": `outcomes miss, hit
    input attacker.aim: int = 0 in -5 to 9 ## ${NAME}
    input attacker.blind: bool = false
    input attacker.stance: low | high = low
    input attacker.luck: int = 0
    input attacker.weapon: dice = 1d6 ## What a blow does.
    input defender.ac: int = 10
    input defender.dodge: float = 0 in 0 to 1
    output damage: int
    if chance(defender.dodge) { result miss }
    let lift = if attacker.stance == high { 2 } else { 0 }
    if attacker.blind or d20 + attacker.aim + attacker.luck + lift < defender.ac { result miss }
    damage = roll(attacker.weapon)
    result hit`,
  "endless.toml": `rules = "d20"
    trials = 1_000_000_000_000
    controls = ["attacker.bonus"]
    sweep = { stat = "defender.ac", from = 10, to = 15 }`,
  "untidy.toml": 'rules = "d20"\ntrials = 1000\nsweep = { table = "untidy.csv", into = "defender", ignore = ["Loot"] }',
  "untidy.csv": "name,hp\nRat,3",
  "cube.toml": `rules = "d20"
    method = "exact"
    outputs = []
    controls = ["attacker.damage_bonus"]
    chart = [{ kind = "lines", x = "defender.ac", y = "hit", series = "attacker.edge" }]
    sweep = [
      { stat = "defender.ac", from = 10, to = 15 },
      { stat = "attacker.edge", values = ["none", "advantage"] },
      { stat = "attacker.bonus", from = 0, to = 6 },
      { stat = "attacker.crit_from", from = 17, to = 20 },
    ]`,
});
hitcurve("share", ".", "--out=page.html");
const server = await serve(folder, ".");
after(server.stop);

/** @type {(page: Page, heading: string) => Promise<string>} */
const firstCell = (page, heading) =>
  page.locator("#table table").evaluate((table, heading) => {
    const column = [...table.querySelectorAll("thead th")].findIndex((th) => th.textContent?.trim() === heading);
    return table.querySelector("tbody tr")?.children[column]?.textContent ?? "";
  }, heading);

/** @type {(page: Page, percent: number) => Promise<void>} */
const assertHits = async (page, percent) => {
  await settled(page);
  assert.equal(Number.parseFloat(await firstCell(page, "hit")), percent);
};

/**
 * Changes `endless.toml` three times, each once the run before is under way.
 * @type {(page: Page) => Promise<void>}
 */
const interrupt = async (page) => {
  // With +5 a 4 misses AC 10, and with +0 a 9.
  for (const [bonus, miss] of [
    [5, 20],
    [0, 45],
    [2, 35],
  ]) {
    await slide(page, "attacker.bonus", bonus);
    await page.waitForSelector('body[data-status="exact"] #progress:not([value="0"])');
    assert.equal(Number.parseFloat(await firstCell(page, "miss")), miss);
  }
};

/** @type {[string, (name: string) => string][]} */
const ENGINES = [
  ["served", (name) => `${server.address}#scenario=${name}`],
  ["shared", (name) => `page.html#scenario=${name}.toml`],
];

for (const [engine, addressOf] of ENGINES) {
  const duel = addressOf("duel");

  testPage(`${engine}: each kind of control redraws findings, charts and table`, duel, {}, async (page) => {
    // 10 or more on a d20.
    await assertHits(page, 55);
    const texts = () => Promise.all(["#findings", "#charts svg"].map((part) => page.locator(part).first().innerHTML()));
    const before = await texts();
    await slide(page, "attacker.aim", 3);
    await assertHits(page, 70);
    for (const [part, now] of (await texts()).entries()) assert.notEqual(now, before[part]);
    await control(page, "attacker.stance").locator("select").selectOption("high");
    await assertHits(page, 80);
    await control(page, "attacker.blind").locator("input").check();
    await assertHits(page, 0);
    await page.click("#reset");
    await assertHits(page, 55);
  });

  testPage(`${engine}: the curve from before stays as a ghost, until a reset`, duel, {}, async (page) => {
    const ghosts = () => settled(page).then(() => page.locator("#charts .ghost").count());
    assert.equal(await ghosts(), 0);
    await slide(page, "attacker.aim", 3);
    assert.ok((await ghosts()) > 0);
    await page.click("#reset");
    assert.equal(await ghosts(), 0);
  });

  const withClipboard = { permissions: ["clipboard-read", "clipboard-write"] };
  testPage(`${engine}: the changes as TOML give the page's results`, duel, withClipboard, async (page) => {
    await slide(page, "attacker.aim", -2);
    assert.equal(await control(page, "attacker.weapon").isVisible(), false);
    await page.fill("#search", "blow");
    await control(page, "attacker.weapon").locator("input").fill("2d4+1");
    await page.keyboard.press("Enter");
    await page.click("#copy");
    await page.waitForSelector("#copy:text('Copied')");
    const toml = await page.evaluate(() => navigator.clipboard.readText());
    write({ [`${engine}/duel.toml`]: toml.replace("duel.rules", "../duel.rules") });
    hitcurve("run", engine, "--format=csv", `--out=${engine}/reports`);
    const written = readFileSync(join(folder, engine, "reports/duel/results.csv"), "utf8");
    assert.equal(await savedTable(page, "results.csv"), written);
    assert.equal(toml, `${DUEL}\n[attacker]\naim = -2\nweapon = "2d4+1"\n`);
  });

  testPage(`${engine}: the address keeps the changes`, duel, {}, async (page) => {
    await slide(page, "attacker.aim", 4);
    await page.waitForURL(/aim/);
    await page.reload();
    await assertHits(page, 75);
    assert.equal(await control(page, "attacker.aim").locator(".number").inputValue(), "4");
  });

  testPage(`${engine}: a box takes a percent or a formula, and its slider follows`, duel, {}, async (page) => {
    await settled(page);
    await page.click("#all");
    const [box, slider] = [".number", "[type=range]"].map((part) => control(page, "defender.dodge").locator(part));
    /** @type {(text: string) => Promise<void>} */
    const type = async (text) => {
      await box.selectText();
      await page.keyboard.type(`${text}\n`);
    };
    await type("20%");
    await assertHits(page, 44);
    assert.equal(await slider.inputValue(), "0.2");
    await type("1 - 0.4");
    await assertHits(page, 22);
    await type("25");
    await settled(page, "failed");
    assert.equal(await slider.getAttribute("max"), "1");
  });

  testPage(`${engine}: a slider grows to hold a number that is taken`, duel, {}, async (page) => {
    await settled(page);
    await page.click("#all");
    await control(page, "attacker.luck").locator(".number").fill("70");
    await page.waitForFunction(() => document.querySelector('[data-name="attacker.luck"] [max="100"]'));
    assert.equal(await control(page, "attacker.luck").locator("[type=range]").inputValue(), "70");
  });

  testPage(`${engine}: a box with the focus writes nothing into the address before`, duel, {}, async (page) => {
    await settled(page);
    await page.evaluate(() => {
      location.hash += "&set=attacker.aim%3D1";
    });
    await assertHits(page, 60);
    await control(page, "attacker.aim").locator(".number").selectText();
    await page.keyboard.type("7");
    await page.goBack();
    await page.waitForTimeout(800);
    await assertHits(page, 55);
    assert.doesNotMatch(page.url(), /aim/);
  });

  testPage(`${engine}: two tables that are asked for at once both come`, duel, {}, async (page) => {
    await settled(page);
    /** @type {string[]} */
    const saved = [];
    page.on("download", (download) => saved.push(download.suggestedFilename()));
    await page.locator("#tables button").evaluateAll((buttons) => {
      for (const button of buttons.slice(0, 2)) /** @type {HTMLElement} */ (button).click();
    });
    while (saved.length < 2) await page.waitForEvent("download");
    assert.deepEqual(saved.sort(), ["reasons.csv", "results.csv"]);
  });

  testPage(
    `${engine}: each scenario keeps its changes while another is showing, and through a reload`,
    duel,
    {},
    async (page) => {
      await slide(page, "attacker.aim", 3);
      await page.selectOption("#scenario", "cube");
      await settled(page);
      await page.reload();
      await settled(page);
      await page.selectOption("#scenario", "duel");
      await assertHits(page, 70);
    },
  );

  testPage(`${engine}: warnings stand over the report`, addressOf("untidy"), {}, async (page) => {
    await settled(page);
    assert.match(await page.innerText("#warnings summary"), /untidy\.toml:3: .*Loot/);
    await page.selectOption("#scenario", "duel");
    await settled(page);
    assert.equal(await page.isVisible("#warnings"), false);
  });

  testPage(`${engine}: a value out of bounds shows its error over the last result`, duel, {}, async (page) => {
    await settled(page);
    await control(page, "attacker.aim").locator(".number").fill("50");
    await settled(page, "failed");
    assert.match(await page.innerText("#problem"), /attacker\.aim.*-5 to 9/s);
    assert.doesNotMatch(await page.innerText("#problem"), /--set/);
    assert.equal(await page.getAttribute(".control:has([aria-invalid])", "data-name"), "attacker.aim");
    assert.equal(await page.textContent("h1"), NAME);
    await control(page, "attacker.aim").locator(".undo").click();
    await assertHits(page, 55);
    assert.equal(await page.locator("#problem:visible, [aria-invalid]").count(), 0);
  });

  testPage(`${engine}: exact values come first, and a change ends an endless run`, addressOf("endless"), {}, interrupt);

  testPage(`${engine}: a long download shows its progress`, addressOf("endless"), {}, async (page) => {
    await page.waitForSelector("#tables button", { state: "attached" });
    await page.locator("#tables button").first().dispatchEvent("click");
    await page.waitForTimeout(600);
    await page.locator("#progress").evaluate((bar) => bar.setAttribute("value", "0"));
    await page.waitForSelector('#progress:not([value="0"])');
    assert.equal(await page.locator('#tables [aria-busy="true"]').count(), 1);
  });

  testPage(`${engine}: a chart's selector keeps its step through a change`, addressOf("cube"), {}, async (page) => {
    await settled(page);
    const figure = page.locator("figure").first();
    const selector = figure.locator("select").first();
    const picture = async () => (await figure.locator(".picture svg").innerHTML()).split('<g class="file-only"')[0];
    const before = await picture();
    const [chosen] = await selector.selectOption({ index: 1 });
    while ((await picture()) === before) await page.waitForTimeout(20);
    await settled(page);
    const after = await picture();
    await slide(page, "attacker.damage_bonus", 9);
    await settled(page);
    assert.equal(await selector.inputValue(), chosen);
    assert.equal(await picture(), after);
  });

  testPage(`${engine}: it fits a phone, and users' text stays text`, duel, PHONE, async (page) => {
    await settled(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    assert.equal(await control(page, "attacker.aim").locator("p").textContent(), NAME);
    assert.equal(await page.title(), NAME);
    assert.equal(await page.locator("b").count(), 0);
  });
}

testPage("exact values that come late take the place of a rough sample", server.address, {}, async (page) => {
  await page.route("**/turn?*", async (route) => {
    const { question } = route.request().postDataJSON();
    const isHeld = question?.scenario === "endless" && question.pass === "exact";
    if (isHeld) await page.waitForSelector('body[data-status="rough"] #table');
    await route.continue();
  });
  await settled(page);
  await page.selectOption("#scenario", "endless");
  await page.waitForSelector('body[data-status="exact"]');
  assert.equal(await firstCell(page, "miss"), "20.00%");
});

// Chromium can suspend WebAssembly, and not every browser can.
const UNABLE = "delete WebAssembly.Suspending; delete WebAssembly.promising;";
write({
  "plain.html": readFileSync(join(folder, "page.html"), "utf8").replace(/<script id="worker".*?>/, `$&${UNABLE}`),
});

testPage(
  "a worker that cannot look up from an old run is ended",
  "plain.html#scenario=endless.toml",
  {},
  async (page) => {
    await page.waitForSelector('body[data-status="exact"] #progress:not([value="0"])');
    const ended = Promise.any(page.workers().map((worker) => worker.waitForEvent("close")));
    await interrupt(page);
    await ended;
  },
);
