//! Writes a config again for others to read: its events and aliases, with no setting and no comment.
//!
//! A password may stand anywhere in a comment or a broken line, so nothing is copied that is not known to be needed.

use std::ops::Range;
use std::rc::Rc;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::source::{Decoded, Place};
use rustc_hash::FxHashSet;

use super::config::is_translated;
use super::outline::{ConfigLine, LineForm};
use super::secrets::masked;
use super::{Syntax, outline_of, translate};

/// Whatever follows one of these is secret, also where a slip has put it among the routines.
const SECRET_KEYS: [&str; 5] =
    ["password", "server-username", "server-bindaddr", "server-address", "server-port"];
/// What replaces a secret: a plain word, since `***` would be read as arithmetic.
const HIDDEN: &str = "hidden";

/// The config without its secrets, which translates to the same rules. `None` if it has no word of any.
pub fn redacted(config: &Decoded, syntax: Syntax) -> Result<Option<String>> {
    let file = &config.file;
    let lower = file.text().to_lowercase();
    if !lower.contains("server") && !lower.contains("passw") && !config.is_lossy {
        return Ok(None);
    }
    let lines = outline_of(file, &masked(file), syntax, &mut Vec::new())?;
    let mut secrets = FxHashSet::default();
    find_secrets(&lines, false, &mut secrets);
    let kept: Vec<ConfigLine> =
        lines.iter().filter(|line| is_translated(line)).map(|line| cleaned(line, &secrets)).collect();
    let mut text = String::new();
    match syntax {
        Syntax::Yaml => kept.iter().for_each(|line| write_key(line, "", 0, &mut text)),
        Syntax::Script => kept.iter().for_each(|line| write_script(line, file, &mut text)),
    }
    let text = format!("{}\n", text.trim());

    let again = translate(&Decoded { file: Place::whole(file.file_name(), &*text), is_lossy: false }, syntax);
    let rules = translate(config, syntax)?.text;
    if again.is_ok_and(|again| again.text == rules) {
        return Ok(Some(text));
    }
    let error = Error::new(format!("{} would give other rules without its passwords", file.file_name()));
    Err(error
        .help("mend what `hitcurve rules` warns of in it, and keep the word `password` out of its routines"))
}

/// Where the secret key in `text` ends. A name such as `group.password` or `password_door` is none.
fn end_of_secret_key(text: &str) -> Option<usize> {
    let lower = text.to_ascii_lowercase();
    let found = SECRET_KEYS.iter().flat_map(|key| lower.match_indices(key));
    let is_key = |&Range { start, end }: &Range<usize>| {
        !lower[..start].ends_with("group.")
            && !lower[end..].starts_with(|c: char| c.is_alphanumeric() || c == '_')
    };
    found.map(|(start, key)| start..start + key.len()).filter(is_key).map(|range| range.end).min()
}

/// Collects the offsets of secret keys' values, to which a YAML alias may lead from among the routines.
fn find_secrets(lines: &[ConfigLine], is_secret: bool, found: &mut FxHashSet<usize>) {
    for line in lines {
        if is_secret && !line.is_empty() {
            found.insert(line.place.range().start);
        }
        find_secrets(&line.body, is_secret || end_of_secret_key(&line.text).is_some(), found);
    }
}

/// A copy of `line` with each secret in or under it hidden.
fn cleaned(line: &ConfigLine, secrets: &FxHashSet<usize>) -> ConfigLine {
    let hidden = |line: &ConfigLine| ConfigLine::new(HIDDEN, line.place.clone(), LineForm::Text);
    if secrets.contains(&line.place.range().start) {
        return hidden(line);
    }
    let (text, body) = match end_of_secret_key(&line.text) {
        Some(end) => (line.text[..end].into(), line.filled().take(1).map(hidden).collect()),
        None => (line.text.clone(), line.body.iter().map(|line| cleaned(line, secrets)).collect()),
    };
    ConfigLine { text, body: Rc::new(body), ..line.clone() }
}

/// Writes a key and its body as YAML. `lead` is all that stands before it on its line; `depth` counts the keys above.
fn write_key(key: &ConfigLine, lead: &str, depth: usize, yaml: &mut String) {
    let is_plain = depth == 0 && key.text.chars().all(|c| c.is_ascii_alphabetic());
    *yaml += &format!("{lead}{}:", if is_plain { key.text.to_string() } else { quoted(&key.text) });
    match &key.body[..] {
        [] => *yaml += " []\n",
        [only] if !only.is_header() => *yaml += &format!(" {}\n", scalar(only)),
        _ => {
            yaml.push('\n');
            write_body(&key.body, &" ".repeat(lead.len() + 2), depth + 1, yaml);
        }
    }
}

fn write_body(lines: &[ConfigLine], indent: &str, depth: usize, yaml: &mut String) {
    let is_one_map = lines.iter().enumerate().all(|(at, line)| line.form == LineForm::OneOfSeveralKeys(at));
    for line in lines {
        match line.form {
            LineForm::OneOfSeveralKeys(_) if is_one_map => write_key(line, indent, depth, yaml),
            LineForm::Header | LineForm::OneOfSeveralKeys(0) => {
                write_key(line, &format!("{indent}- "), depth, yaml)
            }
            LineForm::OneOfSeveralKeys(_) => write_key(line, &format!("{indent}  "), depth, yaml),
            LineForm::Text | LineForm::Number | LineForm::Null | LineForm::Blank => {
                *yaml += &format!("{indent}- {}\n", scalar(line))
            }
        }
    }
}

fn scalar(line: &ConfigLine) -> String {
    if matches!(line.form, LineForm::Number | LineForm::Null) {
        line.text.to_string()
    } else {
        quoted(&line.text)
    }
}

fn quoted(text: &str) -> String {
    if text.contains(char::is_control) {
        serde_json::Value::from(text).to_string()
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}

/// Writes a line and its body as a script. Each keeps the indent that it has in `file`, where a fault may lie.
fn write_script(line: &ConfigLine, file: &Place, script: &mut String) {
    let Range { start, end } = line.place.range();
    let before = file.text()[..start].rsplit(['\n', '\r']).next().unwrap_or_default();
    *script += &if before.trim().is_empty() { format!("\n{before}") } else { " ".into() };
    *script += &line.text;
    if line.is_header() && file.text()[end..].starts_with(':') {
        script.push(':');
    }
    line.body.iter().for_each(|line| write_script(line, file, script));
}
