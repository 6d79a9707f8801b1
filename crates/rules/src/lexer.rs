//! The lexer: splits rules text into tokens. Line ends are tokens too, unless the line continues.

use std::ops::Range;

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use rustc_hash::FxHashMap;

/// Gives the place in the user's file of a range of the text being read.
pub type Locate<'a> = &'a dyn Fn(Range<usize>) -> Place;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TokenKind<'t> {
    /// A keyword or a name, dots included.
    Word(&'t str),
    Int(i64),
    Float(f64),
    /// The number before a `%`.
    Percent(Value),
    Dice {
        count: i64,
        sides: i64,
    },
    Text(&'t str),
    /// The name after `].`, which may be any word.
    Field(&'t str),
    /// An operator or a punctuation mark, from [`SIGNS`].
    Sign(&'static str),
    LineEnd,
    End,
}

/// A token with its byte range, and its line counted from 0.
pub(super) struct Token<'t> {
    pub kind: TokenKind<'t>,
    pub range: Range<usize>,
    pub line: usize,
}

/// A `##` comment.
pub(super) struct Doc<'t> {
    pub text: &'t str,
    pub alone_on_line: bool,
}

/// The tokens of a text, and its `##` comments by line.
pub(super) struct Lexed<'t> {
    pub tokens: Vec<Token<'t>>,
    pub docs_by_line: FxHashMap<usize, Doc<'t>>,
}

// Longest first, so that `<=` is not read as `<`.
const SIGNS: [&str; 26] = [
    "==", "!=", "<=", ">=", "=>", "->", "+=", "-=", "*=", "+", "-", "*", "/", "^", "<", ">", "=", "|", ",",
    ":", "(", ")", "{", "}", "[", "]",
];

pub(super) fn lex<'t>(text: &'t str, locate: Locate<'_>) -> Result<Lexed<'t>> {
    let mut tokens: Vec<Token<'t>> = Vec::new();
    let mut docs_by_line = FxHashMap::default();
    let mut brackets = Vec::new();
    let mut at = 0;
    let mut line = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if first == '#' {
            let comment = rest.split('\n').next().unwrap_or(rest);
            if let Some(doc) = comment.strip_prefix("##") {
                let alone_on_line = tokens.last().is_none_or(|token| token.line < line);
                docs_by_line.insert(line, Doc { text: doc.trim_start_matches('#').trim(), alone_on_line });
            }
            at += comment.len();
        } else if first.is_whitespace() {
            if first == '\n' {
                let is_in_brackets = matches!(brackets.last(), Some(&("(" | "[")));
                if !is_in_brackets && tokens.last().is_some_and(|last| may_end_line(last.kind)) {
                    tokens.push(Token { kind: TokenKind::LineEnd, range: at..at, line });
                }
                line += 1;
            }
            at += first.len_utf8();
        } else if first == '.' && text[..at].ends_with(']') {
            let length = 1 + word_length(&rest[1..]);
            tokens.push(Token { kind: TokenKind::Field(&rest[1..length]), range: at..at + length, line });
            at += length;
        } else {
            let (kind, length) =
                token(rest, first).map_err(|(length, cause)| locate(at..at + length).error(cause))?;
            match kind {
                TokenKind::Sign(open @ ("(" | "{" | "[")) => brackets.push(open),
                TokenKind::Sign(")" | "}" | "]") => {
                    brackets.pop();
                }
                TokenKind::Word("else") => {
                    // An `else` on a new line continues the `if` above it.
                    tokens.pop_if(|last| last.kind == TokenKind::LineEnd);
                }
                _ => {}
            }
            tokens.push(Token { kind, range: at..at + length, line });
            at += length;
        }
    }
    let end = text.trim_end().len();
    tokens.push(Token { kind: TokenKind::End, range: end..end, line });
    Ok(Lexed { tokens, docs_by_line })
}

/// Whether a line break after this token ends the statement. After an operator, the line continues.
fn may_end_line(last: TokenKind<'_>) -> bool {
    match last {
        TokenKind::Sign(sign) => matches!(sign, ")" | "}" | "]"),
        TokenKind::Word("and" | "or" | "not" | "div" | "mod") | TokenKind::LineEnd => false,
        _ => true,
    }
}

/// A token and its length, or the length of the bad text and what is wrong with it.
type Scanned<'t> = Result<(TokenKind<'t>, usize), (usize, String)>;

fn token(rest: &str, first: char) -> Scanned<'_> {
    if first.is_ascii_digit() || (first == '.' && rest[1..].starts_with(|c: char| c.is_ascii_digit())) {
        return number(rest);
    }
    if first.is_alphabetic() || first == '_' {
        let word = &rest[..word_length(rest)];
        return dice(word).unwrap_or(Ok((TokenKind::Word(word), word.len())));
    }
    if first == '"' {
        return match rest[1..].find(['"', '\n']) {
            Some(length) if rest[1 + length..].starts_with('"') => {
                Ok((TokenKind::Text(&rest[1..=length]), length + 2))
            }
            _ => Err((1, "this text has no closing `\"`".into())),
        };
    }
    if !rest.starts_with("||")
        && let Some(sign) = SIGNS.into_iter().find(|sign| rest.starts_with(sign))
    {
        return Ok((TokenKind::Sign(sign), sign.len()));
    }
    let advice = match first {
        '%' => {
            ": it only follows a number, as in `5%`; write `/ 100` for a percentage, or `mod` for a remainder"
        }
        '&' => ": write `and`",
        '?' => ": write `if condition { this } else { that }`",
        '²' => ": write `^ 2`",
        '≤' => ": write `<=`",
        '≥' => ": write `>=`",
        '|' => ": write `or`",
        '!' => ": write `not`",
        ';' => ": put each statement on a line of its own",
        '\'' | '“' | '”' => ": text goes in straight double quotes",
        '×' | '·' => ": write `*`",
        '−' | '–' => ": write `-`",
        '÷' => ": write `/` or `div`",
        _ => "",
    };
    Err((first.len_utf8(), format!("unexpected `{}`{advice}", first.escape_debug())))
}

fn word_length(rest: &str) -> usize {
    let length = rest.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '.')).unwrap_or(rest.len());
    rest[..length].trim_end_matches('.').len()
}

/// Whether `word` may name a variable, a column or a choice.
pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && word.chars().all(|c| c.is_alphanumeric() || c == '_')
        && dice(word).is_none()
}

fn dice(word: &str) -> Option<Scanned<'static>> {
    let (count, sides) = word.split_once('d')?;
    let all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if sides.is_empty() || !all_digits(count) || !all_digits(sides) {
        return None;
    }
    let count = if count.is_empty() { "1" } else { count };
    Some(match (count.parse(), sides.parse()) {
        (Ok(count), Ok(sides)) => Ok((TokenKind::Dice { count, sides }, word.len())),
        _ => Err((word.len(), "these dice are too large".into())),
    })
}

fn number(rest: &str) -> Scanned<'static> {
    let mut length = word_length(rest);
    if rest[..length].ends_with(['e', 'E']) && rest[length..].starts_with(['+', '-']) {
        length += 1 + word_length(&rest[length + 1..]);
    }
    if let Some(dice) = dice(&rest[..length].replace('D', "d")) {
        return dice;
    }
    let digits = rest[..length].replace('_', "");
    if let Some(after) = rest[length..].strip_prefix('%') {
        if after.trim_start_matches(' ').starts_with(|c: char| c.is_ascii_digit() || c == '(') {
            return Err((length + 1, "`%` means percent; write `mod` for a remainder".into()));
        }
        let real = digits.parse().ok().filter(|count: &f64| count.is_finite()).map(Value::Float);
        return match digits.parse().ok().map(Value::Int).or(real) {
            Some(count) => Ok((TokenKind::Percent(count), length + 1)),
            None => Err((length + 1, format!("`{}` is not a number", &rest[..=length]))),
        };
    }
    let too_large = || (length, "this number is too large".to_owned());
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return digits.parse().map(|value| (TokenKind::Int(value), length)).map_err(|_| too_large());
    }
    match digits.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok((TokenKind::Float(value), length)),
        Ok(_) => Err(too_large()),
        Err(_) if digits.contains(['d', 'D']) => {
            Err((length, "dice are written `4d6`; to keep the best three, `highest(3, 4 of d6)`".into()))
        }
        Err(_) if digits.contains("..") => Err((length, "a range is written `1 to 6`".into())),
        Err(_) => Err((length, format!("`{}` is not a number", &rest[..length]))),
    }
}

/// Whether `c` may be part of a name, dots included.
pub fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// A formula's text with other names in place of some. Text in quotes stays.
pub fn with_names_replaced(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let in_code = |code: &str| -> String {
        let replaced = |piece: &str| {
            let (name, sign) = piece.split_at(piece.trim_end_matches(|c: char| !is_in_name(c)).len());
            replacement(name).unwrap_or_else(|| name.into()) + sign
        };
        code.split_inclusive(|c: char| !is_in_name(c)).map(replaced).collect()
    };
    let parts =
        text.split('"').enumerate().map(|(at, part)| if at % 2 == 0 { in_code(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("\"")
}
