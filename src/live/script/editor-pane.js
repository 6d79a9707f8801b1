// A shared page's editor, with the list of files above it.

import { find, make } from "../../report/html/script/dom.js";
import { save } from "../../report/html/script/save.js";
import { fromBase64, inflated } from "./bytes.js";
import { chosen } from "./chosen.js";
import { canRevert, isOnlyReaders, pageFiles, putFile, resetFile, revert } from "./page-files.js";
import { baseName } from "./session.js";

/** @import { Answer, Control, Editor, Problem, Remark } from "./shapes.js" */

const EDITING_PAUSE_MS = 200;

const fileList = /** @type {HTMLSelectElement} */ (find("#file"));
/** The state of the editor's pane: the file that is open, and what the scenario last said of its files. */
const editorPane = {
  /** @type {Editor | undefined} It is made when it is first seen. */
  editor: undefined,
  path: "",
  scenario: "",
  /** @type {string[]} */
  read: [],
  /** @type {string | null} The rules, as the scenario names them. */
  rules: null,
  /** @type {Control[]} */
  controls: [],
  /** @type {Problem[]} */
  warnings: [],
  /** @type {Problem | undefined} */
  problem: undefined,
};

/** The paths that the scenario asked for when it last loaded. */
export const filesRead = () => (editorPane.scenario === chosen.scenario ? editorPane.read : [chosen.scenario]);

export const rulesNamed = () => (editorPane.scenario === chosen.scenario ? editorPane.rules : null);

/**
 * Adds a line of news under the list of files.
 * @type {(...parts: (string | Node)[]) => HTMLElement}
 */
export const addNews = (...parts) => find("#dropped").appendChild(make("p", {}, ...parts));

export const clearNews = () => find("#dropped").replaceChildren();

/** @type {(path: string) => void} */
export const announceEdit = (path) => {
  document.dispatchEvent(new CustomEvent("edited", { detail: path }));
};

const listFiles = () => {
  const isRead = (/** @type {string} */ path) => filesRead().includes(path);
  /** @type {(label: string, paths: string[]) => Node[]} */
  const group = (label, paths) => {
    const options = paths.map((path) => make("option", { value: path }, path));
    return paths.length > 0 ? [make("optgroup", { label }, ...options)] : [];
  };
  const own = [...new Set(filesRead())].filter((path) => pageFiles.files.has(path));
  const others = [...pageFiles.files.keys()].filter((path) => !isRead(path));
  fileList.replaceChildren(...group("This scenario", own), ...group("Other files", others));
  fileList.value = editorPane.path;
  find("#revert").toggleAttribute("disabled", !canRevert(editorPane.path));
  find("#remove").hidden = !isOnlyReaders(editorPane.path);
};

const markProblems = () => {
  const isHere = (/** @type {Remark | undefined} */ remark) => remark?.place?.file === editorPane.path;
  const changed = editorPane.controls.filter(
    ({ name }) => editorPane.scenario === chosen.scenario && chosen.changes.has(name),
  );
  const overridden = changed
    .flatMap(({ name, lines }) =>
      lines.map((place) => ({ place, message: `A control sets ${name} to ${chosen.changes.get(name)}` })),
    )
    .filter(isHere);
  editorPane.editor?.mark(
    editorPane.problem && isHere(editorPane.problem) ? [editorPane.problem] : [],
    editorPane.warnings.filter(isHere),
    overridden,
  );
  find("#overridden").textContent = overridden
    .map(({ message, place }) => `${message}, in place of line ${place.line}.`)
    .join(" ");
  find("#go").hidden = typeof pageFiles.files.get(editorPane.problem?.place?.file ?? "") !== "string";
};

/** @type {(path: string) => void} */
export const showFile = (path) => {
  editorPane.path = pageFiles.files.has(path) ? path : chosen.scenario;
  const contents = pageFiles.files.get(editorPane.path);
  find("#editor").hidden = typeof contents !== "string";
  find("#opaque").hidden = typeof contents !== "object";
  if (typeof contents === "string") editorPane.editor?.show(editorPane.path, contents);
  listFiles();
  markProblems();
};

let editingTimer = 0;

/** @type {(path: string, text: string) => void} */
const onEdit = (path, text) => {
  putFile(path, text);
  clearTimeout(editingTimer);
  editingTimer = window.setTimeout(announceEdit, EDITING_PAUSE_MS, path);
};

/** @type {Promise<void> | undefined} */
let editorOpened;

const openEditor = async () => {
  const source = await inflated(find("#editor-source").textContent ?? "");
  document.head.append(make("script", {}, new TextDecoder().decode(source)));
  editorPane.editor = hitcurveEditor.open(find("#editor"), onEdit);
};

/** @type {(tab: "knobs" | "desk") => Promise<void>} */
export const showTab = async (tab) => {
  for (const other of ["knobs", "desk"]) {
    find(`#${other}`).hidden = other !== tab;
    find(`#to-${other}`).ariaPressed = String(other === tab);
  }
  find("#panel").toggleAttribute("open", true);
  if (tab === "knobs") return;
  editorOpened ??= openEditor();
  await editorOpened;
  showFile(editorPane.path);
};

document.addEventListener("opened", () => {
  clearNews();
  showFile(chosen.scenario);
});
document.addEventListener("chosen", markProblems);
document.addEventListener("edited", () => showFile(editorPane.path));
document.addEventListener("loaded", (event) => {
  const { read, rules, controls, warnings } = /** @type {CustomEvent<Answer & { type: "controls" }>} */ (event).detail;
  Object.assign(editorPane, { read, rules, controls, warnings, scenario: chosen.scenario });
  listFiles();
  markProblems();
});
document.addEventListener("problem", (event) => {
  editorPane.problem = /** @type {CustomEvent<Problem | null>} */ (event).detail ?? undefined;
  // The warnings' places refer to the text before the edit.
  if (editorPane.problem) editorPane.warnings = [];
  markProblems();
});
find("#to-knobs").addEventListener("click", () => showTab("knobs"));
find("#to-desk").addEventListener("click", () => showTab("desk"));
fileList.addEventListener("change", () => showFile(fileList.value));
find("#go").addEventListener("click", async () => {
  const place = editorPane.problem?.place;
  if (!place) return;
  editorPane.path = place.file;
  await showTab("desk");
  editorPane.editor?.goTo(place.line, place.column);
});
find("#revert").addEventListener("click", () => {
  const aside = revert(editorPane.path);
  clearNews();
  if (aside) addNews(`The page has its own file back. Yours is kept as ${aside}.`);
  announceEdit(editorPane.path);
});
find("#remove").addEventListener("click", () => {
  if (!confirm(`Remove ${editorPane.path} from this page?`)) return;
  resetFile(editorPane.path);
  announceEdit(editorPane.path);
});
find("#save-file").addEventListener("click", () => {
  const contents = pageFiles.files.get(editorPane.path) ?? "";
  save(new Blob([typeof contents === "string" ? contents : fromBase64(contents.base64)]), baseName(editorPane.path));
});
