// Reads what is typed in a table's filter: names and words to find, and conditions on its columns.

import { numberIn, readerOf } from "./cells.js";

/** @import { Column, Row } from "./cells.js" */

/**
 * @typedef {object} RowTest
 * @property {(row: Row) => boolean} holds
 * @property {() => string} whyNone The advice to give when it holds of no row.
 *
 * @typedef {{ rows: Row[], advice: string }} Filtered
 */

/**
 * What each operator makes of a cell that lies below (-1), at (0) or above (1) the value.
 * @type {Record<string, (side: number) => boolean>}
 */
const OPERATORS = {
  "<=": (side) => side <= 0,
  ">=": (side) => side >= 0,
  "!=": (side) => side !== 0,
  "==": (side) => side === 0,
  "=": (side) => side === 0,
  "<": (side) => side < 0,
  ">": (side) => side > 0,
};
const ANY_OPERATOR = Object.keys(OPERATORS).join("|");
const NUMBER_FIRST = /^(?:[^\s,]|,(?=\d{3}\b))+(?: ?(?:%|pp\b))?/;
const NUMBER = String.raw`[+−-]?\.?\d(?:[\d.]|,\d{3}\b)*(?: ?%)?(?![\w.%])`;
/** A name of more words is found by its parts. */
const MOST_WORDS = 12;

/**
 * Normalises text: in lower case, without accents, and with the signs that a keyboard has.
 * @type {(text: string) => string}
 */
const normalised = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize()
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”]/g, '"');

/** @type {(text: string) => string[]} */
const wordsOf = (text) => text.split(/[\s",]+/).filter(Boolean);

/**
 * The position of each column under its name, and under the part after the dot where no other has that.
 * @type {(columns: Column[]) => Map<string, number>}
 */
const columnsByName = (columns) => {
  const names = columns.map(({ name }) => normalised(name));
  const ends = names.map((name) => name.replace(/^\w+\./, ""));
  const positions = new Map(names.map((name, at) => [name, at]));
  ends.forEach((end, at) => {
    if (ends.indexOf(end) === ends.lastIndexOf(end)) positions.set(end, at);
  });
  return positions;
};

/**
 * What comes before the first condition, and then the column, the operator and all that follows for each.
 * A column of numbers needs no operator before one, and is named once for several:
 * `dv 20, 40`, `dv 20-40`, `dv > 5 and < 9`.
 * @type {(text: string, columns: Column[], positions: Map<string, number>) => string[]}
 */
const splitAtConditions = (text, columns, positions) => {
  /** @type {(names: string[]) => string} */
  const anyOf = (names) => names.map((name) => name.replace(/[^\w ]/g, "\\$&")).join("|") || "(?!)";
  const numeric = [...positions].filter(([, at]) => !columns[at].holdsNames).map(([name]) => name);
  const column = `(?<=^|[\\s,])(${anyOf(numeric)})`;
  const sequel = `(?:\\s*,\\s*|\\s+or\\s+|\\s+and\\s+|\\s+(?=[<>]))(${ANY_OPERATOR})?\\s*(${NUMBER})`;
  const spelled = text
    .replace(new RegExp(`${column}(?:\\s+|:\\s*)(?=[+−-]?\\.?\\d)`, "g"), "$1=")
    .replace(new RegExp(`${column}\\s*==?\\s*(${NUMBER})\\s*(?:-|–|to)\\s*(${NUMBER})`, "g"), "$1>=$2 $1<=$3")
    .replace(
      new RegExp(`${column}(\\s*(?:${ANY_OPERATOR})\\s*${NUMBER})((?:${sequel})+)`, "g"),
      (_, name, first, /** @type {string} */ more) =>
        name + first + more.replace(new RegExp(sequel, "g"), (_, sign = "=", number) => ` ${name}${sign}${number}`),
    );
  return spelled.split(
    new RegExp(`(?:^|,\\s*|\\s+)(?:and\\s+)?(${anyOf([...positions.keys()])})\\s*(${ANY_OPERATOR})\\s*`),
  );
};

/**
 * The test of a condition on a column of numbers. A number is also equal to what its rounded cell shows.
 * @type {(rows: Row[], columns: Column[], at: number, operator: string, written: string) => RowTest}
 */
const numberTest = (rows, columns, at, operator, written) => {
  const [read, wanted] = [readerOf(columns, at), numberIn(written)];
  const isEquation = !/[<>]/.test(operator);
  /** @type {(row: Row) => boolean} */
  const holds = (row) => {
    const number = read(row);
    const isEqual = number === wanted || (isEquation && numberIn(row[at].split(" (")[0]) === wanted);
    return !Number.isNaN(number) && OPERATORS[operator](isEqual ? 0 : Math.sign(number - wanted));
  };
  const whyNone = () => {
    const rising = rows.filter((row) => !Number.isNaN(read(row))).sort((a, b) => read(a) - read(b));
    const span = rising.length > 0 ? `: it runs from ${rising[0][at]} to ${rising.at(-1)?.[at]}` : "";
    return `No row has ${columns[at].name} ${operator} ${written}${span}.`;
  };
  return { holds, whyNone };
};

/**
 * The tests of loose words. A whole name finds only that name, and several of one column find any of them.
 * @type {(rows: Row[], columns: Column[], positions: Map<string, number>, words: string[]) => RowTest[]}
 */
const wordTests = (rows, columns, positions, words) => {
  if (words.length === 0) return [];
  const searched = columns.flatMap(({ isLabel, holdsNames }, at) => (isLabel || holdsNames ? [at] : []));
  /** @type {Map<string, Map<number, Set<string>>>} Under each name's words: the cells that have it, by column. */
  const names = new Map();
  for (const at of searched) {
    for (const cell of new Set(rows.map((row) => row[at]))) {
      const key = wordsOf(normalised(cell)).join(" ");
      const places = names.get(key) ?? new Map();
      names.set(key, places.set(at, (places.get(at) ?? new Set()).add(cell)));
    }
  }
  /** @type {RowTest[]} */
  const tests = [];
  /** @type {Map<string, [number, Set<string>][]>} By the columns that they stand in. */
  const wanted = new Map();
  for (let start = 0; start < words.length; ) {
    let end = Math.min(words.length, start + MOST_WORDS);
    while (end > start && !names.has(words.slice(start, end).join(" "))) end--;
    const [places, word] = [names.get(words.slice(start, end).join(" ")), words[start]];
    if (end > start && places) {
      const key = [...places.keys()].join();
      wanted.set(key, [...(wanted.get(key) ?? []), ...places]);
    } else if (word !== "and" && word !== "or" && !(positions.has(word) && start + 1 < words.length)) {
      const holds = (/** @type {Row} */ row) => searched.some((at) => normalised(row[at]).includes(word));
      tests.push({ holds, whyNone: () => `No name has “${word}”.` });
    }
    start = Math.max(end, start + 1);
  }
  for (const places of wanted.values()) {
    tests.push({ holds: (row) => places.some(([at, cells]) => cells.has(row[at])), whyNone: () => "" });
  }
  return tests;
};

/**
 * The rows that have all the words of `text` and meet all its conditions. A condition that cannot be read is left out.
 * @type {(rows: Row[], columns: Column[], text: string) => Filtered}
 */
export const filteredRows = (rows, columns, text) => {
  const positions = columnsByName(columns);
  const typed = normalised(text.trim()).replaceAll("≤", "<=").replaceAll("≥", ">=").replaceAll("≠", "!=");
  const [lead, ...parts] = splitAtConditions(typed, columns, positions);
  /** @type {RowTest[]} */
  const tests = [];
  /** @type {Map<number, RowTest[]>} A column cannot equal two values, so a row needs only one of these. */
  const equations = new Map();
  let [loose, advice] = [lead, ""];
  while (parts.length > 0) {
    const [name, operator, rest] = parts.splice(0, 3);
    const at = positions.get(name) ?? 0;
    if (columns[at].holdsNames) {
      const wanted = wordsOf(rest.replace(/^'(.*)'$/, "$1")).join(" ");
      const holds = (/** @type {Row} */ row) =>
        OPERATORS[operator](Number(wordsOf(normalised(row[at])).join(" ") !== wanted));
      if (/[<>]/.test(operator)) advice = `${name} has names: use = or !=.`;
      else if (wanted) tests.push({ holds, whyNone: () => `No row has ${name} ${operator} “${wanted}”.` });
      continue;
    }
    const written = NUMBER_FIRST.exec(rest)?.[0] ?? "";
    loose += ` ${rest.slice(written.length)}`;
    if (Number.isNaN(numberIn(written))) {
      advice = `${name} ${operator} needs a number.`;
      continue;
    }
    if (Math.abs(numberIn(written)) > 1 && /\d$/.test(written) && rows.some((row) => /%|pp/.test(row[at]))) {
      advice = `${name} is a share: did you mean ${written}%?`;
    }
    const test = numberTest(rows, columns, at, operator, written);
    if (operator.startsWith("=")) equations.set(at, [...(equations.get(at) ?? []), test]);
    else tests.push(test);
  }
  for (const any of equations.values()) {
    tests.push({ holds: (row) => any.some(({ holds }) => holds(row)), whyNone: any[0].whyNone });
  }
  tests.push(...wordTests(rows, columns, positions, wordsOf(loose)));
  const matching = rows.filter((row) => tests.every(({ holds }) => holds(row)));
  if (matching.length > 0 || advice) return { rows: matching, advice };
  const unknown = new RegExp(`([\\w.]+)\\s*(?:${ANY_OPERATOR})`).exec(loose)?.[1];
  if (unknown) return { rows: matching, advice: `There is no column ${unknown}.` };
  const hopeless = tests.find(({ holds }) => !rows.some(holds));
  return { rows: matching, advice: hopeless?.whyNone() ?? "Each part finds rows, but no row has them all." };
};
