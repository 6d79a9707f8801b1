// What passes between a live page and its engine. `question.rs` and `controls.rs` are the other side.

export type Kind =
  | {
      type: "number";
      slider: { min: number; max: number; step: number };
      start: number;
      bounds: [number, number] | null;
    }
  | { type: "truth" }
  | { type: "choice"; choices: string[] }
  | { type: "text" }
  | { type: "pick"; labels: string[] };

export interface Control {
  name: string;
  doc: string;
  kind: Kind;
  value: string | null;
  source: string | null;
  lines: SourceSpan[];
  isPercent: boolean;
  isFirst: boolean;
}

/** A stat's value, once the reader's changes are made. */
export interface Reading {
  name: string;
  value: string | null;
  start: number | null;
}

/** A span of a file's text. */
export interface SourceSpan {
  file: string;
  line: number;
  column: number;
  length: number;
}

/** A message that the editor marks at a place. */
export interface Remark {
  message: string;
  place: SourceSpan | null;
}

export interface Problem extends Remark {
  text: string;
  control: string | null;
}

export type Pass = "exact" | "rough" | "whole";
export type Want =
  { want: "controls" | "toml" } | { want: "report"; pass: Pass; viewpoint: unknown } | { want: "table"; name: string };
export type Question = Want & { scenario: string; changes: [string, string][] };

export interface Report {
  type: "report";
  title: string;
  html: string;
  tables: string[];
  readings: Reading[];
  warnings: Problem[];
}

export type Answer =
  | Report
  | { type: "controls"; controls: Control[]; read: string[]; rules: string | null; warnings: Problem[] }
  | { type: "text"; text: string }
  | { type: "packed"; files: Record<string, string>; sentences: string[]; broken: string[] }
  | { type: "skipped" }
  | { type: "cancelled" }
  | { type: "failed"; problem: Problem };

/** A question cancels the one before it in the same lane. */
export type Lane = Pass | "controls" | "toml" | `table ${string}` | "pack";

export interface Engine {
  ask(lane: Lane, question: Question): Promise<Answer>;
  cancel(lane: Lane): void;
}

/** The WebAssembly exports of `web/engine`. */
export interface EngineExports {
  memory: WebAssembly.Memory;
  reserve(bytes: number): number;
  reply(): number;
  replied(): number;
}

/** A file that a scenario or rules name. Its own name, without folders, stands from `start` to `end` in their text. */
export interface Mention {
  path: string;
  start: number;
  end: number;
}

/** A file of a shared page. */
export type Contents = string | { base64: string };

/** The text editor, which `web/editor` implements. */
export interface Editor {
  show(path: string, text: string): void;
  mark(errors: Remark[], warnings: Remark[], overridden: Remark[]): void;
  goTo(line: number, column: number): void;
}

declare global {
  var hitcurveEditor: { open(parent: HTMLElement, onEdit: (path: string, text: string) => void): Editor };
}
