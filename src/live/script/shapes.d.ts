// What passes between a live page and its engine. `question.rs` and `controls.rs` are the other side.

export type Kind =
  | { type: "number"; slider: { min: number; max: number; step: number }; start: number }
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
  rivals: string | null;
  isPercent: boolean;
  isFirst: boolean;
}

export interface Problem {
  message: string;
  text: string;
  place: { file: string; line: number; column: number; length: number } | null;
}

export type Pass = "exact" | "rough" | "whole";
export type Want =
  { want: "controls" } | { want: "report"; pass: Pass; viewpoint: unknown } | { want: "table"; name: string };
export type Question = Want & { scenario: string; changes: [string, string][] };

export interface Report {
  type: "report";
  title: string;
  html: string;
  tables: string[];
}

export type Answer =
  | Report
  | { type: "controls"; controls: Control[]; read: string[]; warnings: Problem[] }
  | { type: "table"; text: string }
  | { type: "packed"; files: Record<string, string>; leftOut: string[] }
  | { type: "skipped" }
  | { type: "cancelled" }
  | { type: "failed"; problem: Problem };

/** A question cancels the one before it in the same lane. */
export type Lane = Pass | "controls" | "table" | "pack";

export interface Engine {
  ask(lane: Lane, question: Question): Promise<Answer>;
  cancel(lane: Lane): void;
}

/** A file of a shared page. */
export type Contents = string | { base64: string };

/** `web/editor` is the other side. */
export interface Editor {
  show(path: string, text: string): void;
  mark(errors: Problem[], warnings: Problem[]): void;
  goTo(line: number, column: number): void;
}

declare global {
  var hitcurveEditor: { open(parent: HTMLElement, onEdit: (path: string, text: string) => void): Editor };
}
