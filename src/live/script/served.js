// Starts the page of `hitcurve serve`, whose engine is the binary. `cli/serve/routes.rs` is the other side.

import { chosen, readAddress } from "./chosen.js";
import { Session } from "./session.js";
import { failure, showProblem, showProgress, showStatus } from "./stage.js";

/** @import { Answer, Lane, Question } from "./shapes.js" */

const PULSE_MS = 250;
const GONE = failure("`hitcurve serve` does not answer; start it again, and this page will go on");

const pageId = crypto.randomUUID();
/** @type {Map<Lane, number>} The number of the turn that each lane waits for. */
const awaited = new Map();
let turns = 0;

/** @type {(lane: Lane, question?: Question) => Promise<Answer>} */
const takeTurn = async (lane, question) => {
  const number = ++turns;
  if (question) awaited.set(lane, number);
  else awaited.delete(lane);
  const body = JSON.stringify({ lane: `${pageId}-${lane}`, number, question });
  /** @type {Answer} */
  const answer = await fetch("/turn", { method: "POST", body, keepalive: !question })
    .then(async (response) => (response.ok ? response.json() : failure(await response.text())))
    .catch(() => GONE);
  if (awaited.get(lane) !== number) return { type: "cancelled" };
  awaited.delete(lane);
  return answer;
};

/** @type {(lane: Lane) => void} */
const cancelLane = (lane) => {
  if (awaited.has(lane)) takeTurn(lane);
};

const servedSession = new Session({ ask: takeTurn, cancel: cancelLane });
/** @type {Map<string, string>} Each scenario's version, as last heard. */
let versions = new Map();

/** @type {(now: Map<string, string>) => void} */
const hear = (now) => {
  const names = [...now.keys()];
  const before = versions;
  versions = now;
  const isFirstTime = chosen.scenario === "";
  if (isFirstTime) chosen.scenario = names[0];
  if (names.join("/") !== [...before.keys()].join("/")) servedSession.offer(names);
  if (isFirstTime || before.size === 0 || before.get(chosen.scenario) !== now.get(chosen.scenario)) {
    servedSession.reread(now);
  }
};

const takePulse = async () => {
  try {
    /** @type {{ scenarios: { name: string, version: unknown }[], done: number }} */
    const { scenarios, done } = await (await fetch(`/pulse?${pageId}-whole`)).json();
    if (awaited.has("whole")) showProgress(done);
    hear(new Map(scenarios.map(({ name, version }) => [name, JSON.stringify(version)])));
  } catch {
    versions = new Map();
    showProblem(GONE.problem);
    showStatus("failed");
  }
  setTimeout(takePulse, PULSE_MS);
};

addEventListener("pagehide", () => {
  [...awaited.keys()].forEach(cancelLane);
  // If the browser keeps the page and comes back to it, it asks again.
  versions = new Map();
});
addEventListener("hashchange", () => {
  readAddress(location.hash);
  chosen.scenario ||= [...versions.keys()][0] ?? "";
  servedSession.open();
});
readAddress(location.hash);
takePulse();
