// Joins the panel, the report and the address to either engine.

import { find, make } from "../../report/html/script/dom.js";
import { seenCharts, viewpoint } from "../../report/html/script/figures.js";
import { forget } from "../../report/html/script/report.js";
import { save } from "../../report/html/script/save.js";
import { chosen, writeAddress } from "./chosen.js";
import { copyToml, fillPanel, forgetPanel, markRefused, showChanges, showReadings } from "./panel.js";
import { progressiveRunner } from "./passes.js";
import { showProblem, showWarnings, stage } from "./stage.js";
import { clearReport, showReport } from "./swap.js";

/** @import { Answer, Engine, Lane, Pass, Problem, Question, Want } from "./shapes.js" */

const picker = /** @type {HTMLSelectElement} */ (find("#scenario"));

/** @type {(path: string) => string} */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @type {(want: Want) => Question} */
const asking = (want) => ({ ...want, scenario: chosen.scenario, changes: [...chosen.changes] });

/** A live page's controller: it turns the reader's changes into questions, and shows the answers. */
export class Session {
  #engine;
  #redraw;
  /** @type {unknown} What the charts showed before the reader turned to `#cause`. */
  #before;
  /** @type {unknown} */
  #cause;
  /** @type {Problem | undefined} Why the last report failed. */
  #problem;

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine;
    this.#redraw = progressiveRunner(engine, this.#questionFor, this.#show);
    picker.addEventListener("change", () => this.turnTo(picker.value));
    stage.addEventListener("viewwanted", this.#redraw);
    find("#copy").addEventListener("click", async () => {
      const toml = await this.#textOf(find("#copy"), "toml", { want: "toml" });
      if (toml !== undefined) copyToml(toml);
    });
    find("#reset").addEventListener("click", () => {
      chosen.changes.clear();
      this.#forgetGhosts();
      this.#changed();
    });
  }

  /** @param {string[]} scenarios */
  offer(scenarios) {
    const option = (/** @type {string} */ value) => make("option", { value }, baseName(value).replace(/\.toml$/i, ""));
    picker.replaceChildren(...scenarios.map(option));
    picker.hidden = scenarios.length < 2;
    picker.value = chosen.scenario;
  }

  /** @param {string} scenario */
  turnTo(scenario) {
    chosen.parked.set(chosen.scenario, chosen.changes);
    chosen.scenario = scenario;
    chosen.changes = chosen.parked.get(scenario) ?? new Map();
    writeAddress();
    this.open();
  }

  /** Starts on the chosen scenario, with nothing left of another. */
  open() {
    picker.value = chosen.scenario;
    clearReport();
    this.#problem = undefined;
    showProblem(undefined);
    showWarnings([]);
    forget();
    forgetPanel();
    this.#forgetGhosts();
    document.dispatchEvent(new CustomEvent("opened"));
    this.reread(undefined);
  }

  /**
   * Reloads the scenario after its files change. The ghost stays as it is while the `cause` is the same.
   * @param {unknown} cause
   */
  async reread(cause) {
    this.#noteCause(cause);
    const asked = this.#engine.ask("controls", { ...asking({ want: "controls" }), changes: [] });
    this.#redraw();
    const answer = await asked;
    if (answer.type !== "controls") return;
    fillPanel(answer.controls, this.#change);
    this.#markCause();
    if (chosen.changes.size === 0) showWarnings(answer.warnings);
    document.dispatchEvent(new CustomEvent("loaded", { detail: answer }));
  }

  /** @param {unknown} cause */
  #noteCause(cause) {
    if (cause !== this.#cause) this.#before = seenCharts();
    this.#cause = cause;
  }

  /** An error in a file may come of a control too: then of the one that was changed last. */
  #markCause() {
    const last = [this.#cause, [...chosen.changes.keys()].at(-1)].find((name) => chosen.changes.has(String(name)));
    const isOfControl = this.#problem && (this.#cause === undefined || this.#cause === last);
    markRefused(this.#problem?.control ?? (isOfControl && last ? String(last) : undefined), this.#problem?.message);
  }

  #forgetGhosts() {
    this.#before = undefined;
    this.#cause = undefined;
  }

  /** @type {(name: string, value: string | undefined) => void} */
  #change = (name, value) => {
    if (chosen.changes.get(name) === value) return;
    if (value === undefined) chosen.changes.delete(name);
    else chosen.changes.set(name, value);
    this.#noteCause(name);
    this.#changed();
  };

  #changed() {
    this.#redraw();
    find("#toml").textContent = "";
    showChanges();
    writeAddress();
  }

  /** @type {(pass: Pass) => Question} */
  #questionFor = (pass) => {
    const seen = { ...viewpoint(stage), is_hurried: pass !== "whole", before: this.#before };
    return asking({ want: "report", pass, viewpoint: seen });
  };

  /** @type {(answer: Answer, question: Question) => void} */
  #show = (answer, question) => {
    if (question.scenario !== chosen.scenario) return;
    if (answer.type !== "failed" && answer.type !== "report") return;
    this.#problem = answer.type === "failed" ? answer.problem : undefined;
    this.#markCause();
    if (answer.type === "failed") return showProblem(answer.problem);
    showReadings(answer.readings);
    showWarnings(answer.warnings);
    document.title = answer.title;
    showReport(answer.html, question.want === "report" && question.pass !== "whole");
    showProblem(undefined);
    const offered = find("#tables");
    if (offered.dataset.names === answer.tables.join()) return;
    offered.dataset.names = answer.tables.join();
    offered.replaceChildren(...answer.tables.map((name) => this.#saver(name)));
  };

  /** @type {(name: string) => HTMLElement} */
  #saver(name) {
    const button = make("button", { type: "button", className: "tool" }, `${name}.csv`);
    button.addEventListener("click", async () => {
      const text = await this.#textOf(button, `table ${name}`, { want: "table", name });
      if (text !== undefined) save(new Blob([text], { type: "text/csv" }), `${name}.csv`);
    });
    return button;
  }

  /** @type {(button: HTMLElement, lane: Lane, want: Want) => Promise<string | undefined>} */
  async #textOf(button, lane, want) {
    button.ariaBusy = "true";
    const answer = await this.#engine.ask(lane, asking(want));
    if (answer.type !== "cancelled") button.ariaBusy = null;
    if (answer.type === "failed") showProblem(answer.problem);
    return answer.type === "text" ? answer.text : undefined;
  }
}
