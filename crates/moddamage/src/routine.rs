//! Control flow: `if` chains, `switch`, `with`, `cancel` and aliases; and the routines that are skipped.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::CONFIG_NESTING;
use hitcurve_base::source::Place;

use super::aliases::AliasKind;
use super::code::unbracketed;
use super::cursor::Cursor;
use super::outline::{ConfigLine, LineForm, left_empty};
use super::translator::{Binding, Translator};

/// First words of the routines that are skipped and have no subject.
const MESSAGES: [&str; 4] = ["message", "log", "command", "delay"];
/// Verbs of the routines that are skipped and follow a subject, as in `target.hurt`.
const EFFECTS: [&str; 21] = [
    "hurt",
    "unknownhurt",
    "heal",
    "explode",
    "knockback",
    "spawn",
    "launch",
    "giveitem",
    "takeitem",
    "dropitem",
    "addpotioneffect",
    "removepotioneffect",
    "teleport",
    "playeffect",
    "playsound",
    "playentityeffect",
    "lightning",
    "despawn",
    "chat",
    "start",
    "stop",
];
/// First words of the routines that control flow or assign.
const KEYWORDS: [&str; 15] = [
    "if",
    "elif",
    "elseif",
    "else",
    "switch",
    "switchall",
    "while",
    "with",
    "set",
    "change",
    "tag",
    "untag",
    "nearby",
    "nearest",
    "for",
];

fn first_word(text: &str) -> String {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_')).next().unwrap_or_default().to_lowercase()
}

/// Whether a routine is a message or an effect, whose body's numbers are its own and not the event's.
pub(super) fn is_effect(text: &str) -> bool {
    let first = first_word(text);
    // The verb follows its subject, which has dots and spaces of its own only within brackets.
    let mut depth = 0;
    let end_of_subject = text.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && (c == '.' || c == ' ')
    });
    let verb = end_of_subject.and_then(|end| text[end..].strip_prefix('.')).map(first_word);
    let may_be_subject =
        !text.starts_with('_') && (!KEYWORDS.contains(&&*first) || first.starts_with("near"));
    MESSAGES.contains(&&*first) || (may_be_subject && verb.is_some_and(|verb| EFFECTS.contains(&&*verb)))
}

/// A null at or under `line`, even among the lines that we skip. The plugin never looks into a map with several keys.
fn first_null(line: &ConfigLine) -> Option<&ConfigLine> {
    match line.form {
        LineForm::Null => Some(line),
        LineForm::Header => line.body.iter().find_map(first_null),
        _ => None,
    }
}

impl Translator<'_> {
    /// Translates a list of routines into the body.
    pub fn routines(&mut self, lines: &[ConfigLine]) -> Result<()> {
        let mut chain = None;
        for line in self.loaded(lines)? {
            if let Err(fault) = self.line_in_chain(line, &mut chain) {
                self.recover(fault, line)?;
            }
        }
        if let Some(open) = chain {
            self.body.add("}", open);
        }
        Ok(())
    }

    /// Error recovery: notes the event's fault and reads on, so that a scenario may still set the other lines' inputs.
    fn recover(&mut self, fault: Error, line: &ConfigLine) -> Result<()> {
        // A config that is too large is refused whole.
        self.count(0, &line.place)?;
        self.fault.get_or_insert(fault);
        if CONFIG_NESTING.check(self.depth + 1).is_ok() && !line.body.is_empty() {
            self.nested(&line.body, &line.place)?;
        }
        Ok(())
    }

    /// Translates one line, which may start, continue or close an `if` chain.
    /// `chain` is the place of the `if` whose chain's last block is still open.
    fn line_in_chain<'l>(&mut self, line: &'l ConfigLine, chain: &mut Option<&'l Place>) -> Result<()> {
        // The text that `with` names can only be for a message.
        if !is_effect(&line.text) && first_word(&line.text) != "with" {
            self.check_decoded(&line.text, &line.place)?;
        }
        let mut cursor = Cursor::new(&line.text, &line.place);
        let is_else = cursor.eat_word("else");
        let is_elif = if is_else {
            cursor.eat_word("if")
        } else {
            cursor.eat_word("elif") || cursor.eat_word("elseif")
        };
        if (is_else || is_elif) && chain.is_none() {
            return Err(line.place.error("this must directly follow an `if` or an `elif`"));
        } else if is_elif {
            return self.branch("} else if", cursor, line);
        } else if is_else {
            *chain = None;
            cursor.expect_end()?;
            return self.block("} else", line);
        }
        if let Some(open) = chain.take() {
            self.body.add("}", open);
        }
        // The wiki page leaves out the `if` before a chance.
        if cursor.eat_word("if") || cursor.sees("chance.") {
            *chain = Some(&line.place);
            self.branch("if", cursor, line)
        } else {
            self.routine(line)
        }
    }

    /// Whether `lines` can be skipped whole, as nothing in them or their aliases could change the value.
    fn has_only_effects(&mut self, lines: &[ConfigLine]) -> Result<bool> {
        let mut open: Vec<&ConfigLine> = lines.iter().collect();
        while let Some(line) = open.pop() {
            self.count(line.weight(), &line.place)?;
            match &*first_word(&line.text) {
                _ if line.is_empty() || is_effect(&line.text) => {}
                "set" | "change" | "tag" | "while" => return Ok(false),
                _ if line.is_header() => open.extend(line.body.iter()),
                _ if line.text.starts_with('_') => {
                    open.extend(self.aliases.get(AliasKind::Routine, &line.text, &line.place)?.lines)
                }
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// The lines that the plugin loads. Notes in `unloaded` an empty one, for which it would give up on them all.
    fn loaded<'l>(&mut self, lines: &'l [ConfigLine]) -> Result<Vec<&'l ConfigLine>> {
        for line in lines {
            self.count(line.weight(), &line.place)?;
            if line.form == LineForm::OneOfSeveralKeys(0) {
                let warning = line.place.error("as in the plugin, this map is skipped: it has several keys");
                self.warn(warning.help("start each routine with `- `"), &line.place);
            }
            if self.unloaded.is_none() {
                let empty = if line.is_empty() { Some(line) } else { first_null(line) };
                self.unloaded = empty.map(left_empty);
            }
        }
        Ok(lines
            .iter()
            .filter(|line| !line.is_empty() && !matches!(line.form, LineForm::OneOfSeveralKeys(_)))
            .collect())
    }

    /// Translates the routines under the line at `place`, one level deeper.
    pub fn nested(&mut self, lines: &[ConfigLine], place: &Place) -> Result<()> {
        if lines.is_empty() {
            let warning = place.error("this has no routines under it");
            self.warn(warning.help("indent its routines further than this line"), place);
        }
        CONFIG_NESTING.check(self.depth + 1).map_err(|error| error.at(place))?;
        self.depth += 1;
        self.routines(lines)?;
        self.depth -= 1;
        Ok(())
    }

    /// Translates the condition at the cursor and the body of `line`, and leaves the block open.
    fn branch(&mut self, keyword: &str, mut cursor: Cursor<'_>, line: &ConfigLine) -> Result<()> {
        self.check_decoded(cursor.rest, &line.place)?;
        let condition = self.condition(&mut cursor)?;
        cursor.expect_end()?;
        self.body.add(&format!("{keyword} {} {{", unbracketed(&condition)), &line.place);
        self.nested(&line.body, &line.place)
    }

    fn block(&mut self, opening: &str, line: &ConfigLine) -> Result<()> {
        self.body.add(&format!("{opening} {{"), &line.place);
        self.nested(&line.body, &line.place)?;
        self.body.add("}", &line.place);
        Ok(())
    }

    /// Translates a routine that is no part of an `if` chain.
    fn routine(&mut self, line: &ConfigLine) -> Result<()> {
        let first = first_word(&line.text);
        let mut cursor = Cursor::new(&line.text, &line.place);
        cursor.word();
        match first.as_str() {
            _ if is_effect(&line.text) => self.skipped += 1,
            "nearby" | "nearest" | "for" if self.has_only_effects(&line.body)? => self.skipped += 1,
            "while" | "nearby" | "nearest" | "for" => {
                let error =
                    line.place.error(format!("`{first}` cannot be simulated, and it could change the value"));
                return Err(error.help("comment it out in a copy of the config to simulate the rest"));
            }
            "switch" | "switchall" if cursor.eat(".") => {
                self.switch(cursor.rest, first == "switchall", line)?
            }
            "with" => self.with(cursor.rest, line)?,
            "set" | "change" if line.is_header() && cursor.eat(".") => self.set(cursor, line)?,
            "tag" | "untag" if cursor.eat(".") => self.tag(cursor, first == "tag", line)?,
            _ if line.is_header() && (line.has_body() || first != "cancel") => {
                let error = line.place.error(format!("unknown routine `{:.80}`", line.text));
                let is_test = matches!(&*first, "" | "attacker" | "target" | "entity" | "damage_type");
                return Err(if is_test {
                    error.help("a condition starts with `if`")
                } else {
                    error.suggest(&first, KEYWORDS)
                });
            }
            "cancel" if cursor.is_at_end() => self.set_cancelled(true, line),
            _ if line.text.starts_with('_') => self.routine_alias(line)?,
            _ => self.change_value(line)?,
        }
        Ok(())
    }

    /// Inlines a Routine alias. What the plugin cannot load in it costs that alias, and not the event.
    fn routine_alias(&mut self, line: &ConfigLine) -> Result<()> {
        let alias = self.aliases.get(AliasKind::Routine, &line.text, &line.place)?;
        let outer = std::mem::replace(&mut self.unloaded, alias.unloaded.clone());
        let code = self.capture_code(|this| this.nested(alias.lines, &line.place))?;
        match std::mem::replace(&mut self.unloaded, outer) {
            None => self.body.nest(code),
            Some(why) => {
                let warning = why.note(format!("so, as in the plugin, `{}` does nothing", line.text));
                self.warn(warning, &line.place);
            }
        }
        Ok(())
    }

    /// Translates a `switch` to an `if` chain, or with `runs_all` to an `if` for each case.
    fn switch(&mut self, subject: &str, runs_all: bool, line: &ConfigLine) -> Result<()> {
        if let Some(case) = line.body.iter().find(|case| matches!(case.form, LineForm::OneOfSeveralKeys(_))) {
            let why = case.place.error("the plugin does not load a `switch` with several cases in one map");
            self.unloaded.get_or_insert(why.help("start each case with `- `"));
        }
        let cases = self.loaded(&line.body)?;
        for (index, case) in cases.iter().enumerate() {
            self.count(line.weight() - 1, &line.place)?;
            let condition = format!("{subject}.{}", case.text);
            let keyword = if index == 0 || runs_all { "if" } else { "} else if" };
            if let Err(fault) = self.branch(keyword, Cursor::new(&condition, &case.place), case) {
                self.recover(fault, case)?;
            }
            if runs_all || index + 1 == cases.len() {
                self.body.add("}", &case.place);
            }
        }
        Ok(())
    }

    /// Translates `with E as name`, or several such with commas between.
    fn with<'l>(&mut self, mut rest: &'l str, line: &'l ConfigLine) -> Result<()> {
        let outer = self.bindings.len();
        while !rest.trim().is_empty() {
            let after_quote =
                rest.trim_start().strip_prefix('"').and_then(|text| text.find('"')).map_or(0, |end| end + 2);
            let lower = rest.to_ascii_lowercase();
            let at = lower.match_indices(" as ").map(|(at, _)| at).find(|&at| at >= after_quote);
            let at = at.ok_or_else(|| line.place.error("expected `with VALUE as NAME`"))?;
            let value = rest[..at].trim();
            let mut cursor = Cursor::new(&rest[at + " as ".len()..], &line.place);
            let name = cursor.word();
            if !cursor.eat(",") {
                cursor.expect_end()?;
            }
            let binding = self.bound(value, name, &line.place);
            self.bindings.push((name.into(), binding));
            CONFIG_NESTING.check(self.bindings.len()).map_err(|error| error.at(&line.place))?;
            rest = cursor.rest;
        }
        self.nested(&line.body, &line.place)?;
        self.bindings.truncate(outer);
        Ok(())
    }

    /// What `with value as name` binds. A number is evaluated once, into a variable.
    fn bound(&mut self, value: &str, name: &str, place: &Place) -> Binding {
        if let Ok((owner, "")) = self.owner(value, place) {
            return Binding::Owner(owner);
        }
        let mut cursor = Cursor::new(value, place);
        match self.number(&mut cursor).and_then(|number| cursor.expect_end().map(|()| number)) {
            Ok(mut number) => {
                let variable = self.new_variable(&format!("with_{}", name.replace('$', "")));
                self.body.add(&format!("let {variable} = {}", unbracketed(&number.code)), place);
                number.code = variable;
                Binding::Number(number)
            }
            Err(error) => Binding::Other(error),
        }
    }
}
