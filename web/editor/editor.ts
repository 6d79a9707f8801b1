// The editor of a shared page: CodeMirror, with a history for each file and problems marked at their lines.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { Editor, Remark } from "../../src/live/script/shapes.js";
import { languageOf } from "./languages.js";
import { looks } from "./looks.js";

/** Marks a change that the page made, and so need not be told of. */
const byPage = Annotation.define<boolean>();

/** The engine counts characters from 1, and CodeMirror UTF-16 units from 0. */
function offsetOf(text: Text, lineNumber: number, column: number): number {
  const line = text.line(Math.min(lineNumber, text.lines));
  return line.from + [...line.text].slice(0, column - 1).join("").length;
}

function diagnostics(text: Text, problems: Remark[], severity: Diagnostic["severity"]): Diagnostic[] {
  return problems.flatMap(({ message, place }) => {
    if (!place) return [];
    const from = offsetOf(text, place.line, place.column);
    return { from, to: offsetOf(text, place.line, place.column + place.length), severity, message };
  });
}

export function open(parent: HTMLElement, onEdit: (path: string, text: string) => void): Editor {
  const view = new EditorView({ parent });
  const others = new Map<string, EditorState>();
  let shown: string | undefined;

  const stateOf = (path: string, doc: string): EditorState => {
    const tell = EditorView.updateListener.of(({ transactions, state }) => {
      if (transactions.some((one) => one.docChanged && !one.annotation(byPage))) onEdit(path, state.doc.toString());
    });
    const extensions = [
      [lineNumbers(), lintGutter(), highlightActiveLine(), bracketMatching(), looks, languageOf(path)],
      [history(), keymap.of([...defaultKeymap, ...historyKeymap]), tell],
      EditorView.contentAttributes.of({ "aria-label": path }),
    ];
    return EditorState.create({ doc, extensions });
  };

  return {
    show(path, text) {
      if (path !== shown) {
        if (shown !== undefined) others.set(shown, view.state);
        view.setState(others.get(path) ?? stateOf(path, text));
        shown = path;
      }
      if (view.state.doc.eq(view.state.toText(text))) return;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, annotations: byPage.of(true) });
    },
    mark(errors, warnings, overridden) {
      const { doc } = view.state;
      const all = [
        ...diagnostics(doc, errors, "error"),
        ...diagnostics(doc, warnings, "warning"),
        ...diagnostics(doc, overridden, "info"),
      ];
      view.dispatch(setDiagnostics(view.state, all));
    },
    goTo(line, column) {
      view.dispatch({ selection: { anchor: offsetOf(view.state.doc, line, column) }, scrollIntoView: true });
      view.focus();
    },
  };
}
