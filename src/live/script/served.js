// Starts the page of `hitcurve serve`, whose engine is the binary. `cli/serve/routes.rs` is the other side.

import { chosen, readAddress } from "./chosen.js";
import { Session } from "./session.js";
import { failure, showProblem, showProgress, showStatus } from "./stage.js";

/** @import { Answer, Lane, Question } from "./shapes.js" */

/** The pause between polls of the server, for progress and for changed files. */
const POLL_MS = 250;
const GONE = failure("`hitcurve serve` does not answer; start it again, and open the address that it prints");
const RESTARTED = failure("`hitcurve serve` has a new token; open the address that it printed");
/** The query, with the token in it. */
const TOKEN = location.search;

const pageId = crypto.randomUUID();
/** @type {Map<Lane, number>} The number of the turn that each lane waits for. */
const awaited = new Map();
let turns = 0;

/**
 * Sends a question, which cancels the lane's last one. With no question, it only cancels.
 * @type {(lane: Lane, question?: Question) => Promise<Answer>}
 */
const takeTurn = async (lane, question) => {
  const number = ++turns;
  if (question) awaited.set(lane, number);
  else awaited.delete(lane);
  const body = JSON.stringify({ lane: `${pageId}-${lane}`, number, question });
  /** @type {Answer} */
  const answer = await fetch(`/turn${TOKEN}`, { method: "POST", body, keepalive: !question })
    .then(async (response) => (response.ok ? response.json() : failure(await response.text())))
    .catch(() => GONE);
  if (awaited.get(lane) !== number) return { type: "cancelled" };
  awaited.delete(lane);
  if (awaited.size === 0) showProgress(0);
  return answer;
};

/** @type {(lane: Lane) => void} */
const cancelLane = (lane) => {
  if (awaited.has(lane)) takeTurn(lane);
};

const servedSession = new Session({ ask: takeTurn, cancel: cancelLane });
/** @type {Map<string, string>} Each scenario's version, as last heard. */
let versions = new Map();

/**
 * Takes the scenarios' versions from a poll, and reloads the chosen one if it has changed.
 * @type {(now: Map<string, string>) => void}
 */
const noteVersions = (now) => {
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

const poll = async () => {
  let trouble = GONE;
  try {
    const [lane, turn] = [...awaited].sort(([, a], [, b]) => b - a)[0] ?? ["whole", 0];
    const response = await fetch(`/pulse${TOKEN}&lane=${encodeURIComponent(`${pageId}-${lane}`)}`);
    if (!response.ok) trouble = RESTARTED;
    /** @type {{ scenarios: { name: string, version: unknown }[], done: number }} */
    const { scenarios, done } = await response.json();
    if (awaited.get(lane) === turn) showProgress(done);
    noteVersions(new Map(scenarios.map(({ name, version }) => [name, JSON.stringify(version)])));
  } catch {
    versions = new Map();
    showProblem(trouble.problem);
    showStatus("failed");
  }
  setTimeout(poll, POLL_MS);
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
poll();
