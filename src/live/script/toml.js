// The reader's changes as lines for the scenario file.

/** @import { Control } from "./shapes.js" */

/** @type {(key: string) => string} */
const tomlKey = (key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key));

/** @type {(control: Control, value: string) => string} */
const tomlValue = ({ kind }, value) => {
  if (kind.type === "truth" && /^(true|false)$/.test(value)) return value;
  if (kind.type !== "number" || !Number.isFinite(Number(value))) return JSON.stringify(value);
  return /^-?\d+$/.test(value) ? String(BigInt(value)) : String(Number(value));
};

/** @type {(text: string) => string} */
const tomlComment = (text) => `# ${text.replace(/\s+/g, " ")}`;

/** @type {(control: Control) => string} */
const tomlAdvice = ({ rivals, source }) => {
  if (rivals) return `   ${tomlComment(`and take this stat out of ${rivals}, or this line has no effect`)}`;
  return source ? `   ${tomlComment(`in place of ${source}`)}` : "";
};

/** @type {(controls: Control[], changes: Map<string, string>) => string} */
export const asToml = (controls, changes) => {
  /** @type {Map<string, string[]>} */
  const sections = new Map();
  /** @type {string[]} */
  const picks = [];
  for (const control of controls) {
    const value = changes.get(control.name);
    if (value === undefined) continue;
    if (control.kind.type === "pick") {
      picks.push(tomlComment(`Keep only the ${control.name} ${JSON.stringify(value)}.`));
      continue;
    }
    const [group, ...key] = control.name.split(".").map(tomlKey);
    const line = `${key.join(".")} = ${tomlValue(control, value)}${tomlAdvice(control)}`;
    sections.set(group, [...(sections.get(group) ?? [`[${group}]`]), line]);
  }
  const blocks = [picks, ...sections.values()].filter((lines) => lines.length > 0);
  return blocks.map((lines) => `${lines.join("\n")}\n`).join("\n");
};
