// Colours for each kind of file.

import { StreamLanguage, type StreamParser } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";
import type { Extension } from "@codemirror/state";

const DECLARATIONS = /^(use|replace|outcomes|input|state|derived|output|table|fn|fight|action)\b/;
const KEYWORDS = /^(if|else|match|for|in|to|of|let|return|break|result|warn|fail|and|or|not|div|mod|true|false)\b/;

const rules: StreamParser<unknown> = {
  token(stream) {
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^"[^"]*"?/)) return "string";
    if ((stream.sol() && stream.match(DECLARATIONS)) || stream.match(KEYWORDS)) return "keyword";
    if (stream.match(/^(\d*d\d+\b|\d[\d_.]*%?)/)) return "number";
    if (!stream.match(/^[\p{L}_][\p{L}\p{N}_.]*/u)) stream.next();
    return null;
  },
  languageData: { commentTokens: { line: "#" } },
};

export function languageOf(path: string): Extension {
  if (/\.toml$/i.test(path)) return StreamLanguage.define(toml);
  if (/\.rules$/i.test(path)) return StreamLanguage.define(rules);
  if (/\.ya?ml$/i.test(path)) return StreamLanguage.define(yaml);
  return [];
}
