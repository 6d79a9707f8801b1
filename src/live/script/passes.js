// Progressive refinement of the report: a quick pass at once, then the whole run. A newer change cancels older work.

import { showStatus } from "./stage.js";

/** @import { Answer, Engine, Pass, Question } from "./shapes.js" */

/** A quick pass that is younger than this may finish, so that a drag shows its way. */
const FINISH_MS = 150;
/** Past this, a rough sample races the solver. */
const SOLVER_MS = 300;
/** A solver that lost that race may only have been slow to start, so it has this long more. */
const LATE_MS = 2000;
/** The debounce before the whole run: changes must pause for this long. */
const REST_MS = 150;

/** @typedef {{ pass: Pass, question: Question, answer: Answer }} Outcome */

/** @type {(ms: number) => Promise<undefined>} */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Returns the function to call on each change.
 * @param {Engine} engine
 * @param {(pass: Pass) => Question} questionFor
 * @param {(answer: Answer, question: Question) => void} show
 * @returns {() => Promise<void>}
 */
export const progressiveRunner = (engine, questionFor, show) => {
  let latest = 0;
  let started = 0;
  let finished = 0;
  /** @type {Promise<unknown>} */
  let mayStart = Promise.resolve();

  /** @type {(pass: Pass) => Promise<Outcome>} */
  const run = async (pass) => {
    const question = questionFor(pass);
    return { pass, question, answer: await engine.ask(pass, question) };
  };

  /** @type {(turn: number, exact: Promise<Outcome>) => Promise<void>} */
  const showLate = async (turn, exact) => {
    const late = await Promise.race([exact, pause(LATE_MS)]);
    if (turn !== latest || turn === finished) return;
    if (!late) return engine.cancel("exact");
    if (late.answer.type !== "report") return;
    show(late.answer, late.question);
    showStatus("exact");
  };

  /** @type {(turn: number) => Promise<Outcome>} */
  const quickly = async (turn) => {
    const exact = run("exact");
    const early = await Promise.race([exact, pause(SOLVER_MS)]);
    if (turn !== latest || (early && early.answer.type !== "skipped")) return exact;
    const rough = run("rough");
    const first = await Promise.race([exact, rough]);
    if (first.answer.type === "skipped") return first.pass === "exact" ? rough : exact;
    if (first.pass === "rough") showLate(turn, exact);
    else if (turn === started) engine.cancel("rough");
    return first;
  };

  return async () => {
    const turn = ++latest;
    engine.cancel("whole");
    showStatus("waiting");
    await mayStart;
    if (turn !== latest) return;
    started = turn;
    engine.cancel("rough");
    const quick = quickly(turn);
    mayStart = Promise.race([quick, pause(FINISH_MS)]);
    const { pass, question, answer } = await quick;
    if (turn === latest || (turn === started && answer.type === "report")) show(answer, question);
    if (turn !== latest) return;
    if (answer.type === "failed") return showStatus("failed");
    if (answer.type === "report") showStatus(pass);

    await pause(REST_MS);
    if (turn !== latest) return;
    const whole = await run("whole");
    if (turn !== latest) return;
    finished = turn;
    engine.cancel("exact");
    show(whole.answer, whole.question);
    showStatus(whole.answer.type === "report" ? "whole" : "failed");
  };
};
