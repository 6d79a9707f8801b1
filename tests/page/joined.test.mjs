// The scripts as a page has them: joined into one module, where no import is left and no two names may clash.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { folder, hitcurve, write } from "./harness.mjs";
import { serve } from "./live.mjs";

const BIOME = fileURLToPath(new URL("node_modules/@biomejs/biome/bin/biome", import.meta.url));
const RULES = [
  "suspicious/noRedeclare",
  "correctness/noUndeclaredVariables",
  "correctness/noInvalidUseBeforeDeclaration",
];

write({ "joined.toml": "rules = 'd20'\ntrials = 100" });

/** @type {Record<string, () => Promise<string>>} */
const pages = {
  static: async () => {
    hitcurve("run", "joined.toml", "--format=html");
    return readFileSync(join(folder, "reports/joined/index.html"), "utf8");
  },
  shared: async () => {
    hitcurve("share", "joined.toml");
    return readFileSync(join(folder, "joined.html"), "utf8");
  },
  served: async () => {
    const server = await serve(folder, "joined.toml");
    return (await fetch(server.address)).text().finally(server.stop);
  },
};

for (const [kind, html] of Object.entries(pages)) {
  test(`the script of a ${kind} page declares each name once, and imports nothing`, async () => {
    const script = /<script type="module">(.*?)<\/script>/s.exec(await html())?.[1] ?? "";
    assert.match(script, /export const find /);
    assert.doesNotMatch(script, /^import /m);
    write({ [`${kind}.mjs`]: `${script}\n` });
    write({ "biome.json": JSON.stringify({ javascript: { globals: ["hitcurveEditor"] } }) });
    const words = [BIOME, "lint", "--error-on-warnings", ...RULES.map((rule) => `--only=${rule}`), `${kind}.mjs`];
    const { status, stderr } = spawnSync(process.execPath, words, { cwd: folder, encoding: "utf8" });
    assert.equal(status, 0, stderr);
  });
}
