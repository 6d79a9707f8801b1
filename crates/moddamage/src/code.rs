//! Generated lines of the rules language, with a source map: each remembers the config's line that it came from.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use hitcurve_rules::Rules;

/// Indented lines of rules, each with its place in the config if it has one.
#[derive(Default)]
pub(super) struct GeneratedCode {
    lines: Vec<(String, Option<Place>)>,
    /// How many blocks are open.
    depth: usize,
}

impl GeneratedCode {
    /// Adds lines that no line of the config stands behind.
    pub fn add_boilerplate(&mut self, text: &str) {
        text.split('\n').for_each(|line| self.push(line, None));
    }

    /// Adds a line that translates the config's text at `place`.
    pub fn add(&mut self, line: &str, place: &Place) {
        self.push(line, Some(place.clone()));
    }

    /// Adds a line, indented by the braces that start and end the lines so far.
    fn push(&mut self, line: &str, place: Option<Place>) {
        self.depth = self.depth.saturating_sub(usize::from(line.starts_with('}')));
        let indent = if line.is_empty() { 0 } else { 4 * self.depth };
        self.lines.push((format!("{:indent$}{line}\n", ""), place));
        self.depth += usize::from(line.ends_with('{'));
    }

    /// Adds whole blocks within the one that is open.
    pub fn nest(&mut self, inner: Self) {
        let indent = "    ".repeat(self.depth);
        self.lines.extend(inner.lines.into_iter().map(|(line, place)| (indent.clone() + &line, place)));
    }

    pub fn append(&mut self, mut other: Self) {
        self.lines.append(&mut other.lines);
    }

    /// Joins the lines, and returns that text with its checked rules, whose errors point into the config.
    pub fn into_rules(self, file_name: &str) -> Result<(String, Rules)> {
        let mut text = String::new();
        let mut starts = Vec::new();
        for (line, _) in &self.lines {
            starts.push(text.len());
            text += line;
        }
        let own = Place::whole(format!("{file_name}, translated"), text.clone());
        let rules = Rules::parse_translated(&text, &|range| {
            let line = starts.partition_point(|&start| start <= range.start) - 1;
            self.lines[line].1.clone().unwrap_or_else(|| own.part(range))
        })?;
        Ok((text, rules))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Connective {
    And,
    Or,
}

/// Joins conditions with `and` or `or`. A long list is grouped, to stay within the language's limits.
pub(super) fn joined(terms: &[String], connective: Connective) -> String {
    const GROUP: usize = 50;
    let separator = match connective {
        Connective::And => " and ",
        Connective::Or => " or ",
    };
    match terms {
        [] => (connective == Connective::And).to_string(),
        [only] => only.clone(),
        _ if terms.len() <= GROUP => format!("({})", terms.join(separator)),
        _ => {
            let groups: Vec<String> = terms.chunks(GROUP).map(|group| joined(group, connective)).collect();
            joined(&groups, connective)
        }
    }
}

/// `text` without the brackets that enclose all of it.
pub(super) fn unbracketed(text: &str) -> &str {
    let mut depth = 0;
    let closes = text.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    if text.starts_with('(') && closes == Some(text.len() - 1) { &text[1..text.len() - 1] } else { text }
}
