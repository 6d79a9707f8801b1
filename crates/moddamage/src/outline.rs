//! A config in either syntax: lines, each with the lines under it.

use std::hash::Hash;
use std::rc::Rc;

use hitcurve_base::error::Error;
use hitcurve_base::source::Place;
use rustc_hash::FxHashMap;

use super::Syntax;
use super::secrets::without_password;

/// A node of the outline: a line's text, and the lines nested under it.
#[derive(Clone)]
pub(super) struct ConfigLine {
    pub text: Rc<str>,
    pub place: Place,
    pub body: Rc<Vec<ConfigLine>>,
    pub form: LineForm,
    /// On a script's top-level line: the first fault in the indentation under it.
    pub fault: Option<Error>,
}

/// How a line is written, which decides whether the plugin loads it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineForm {
    Text,
    /// A YAML number without quotes, which the plugin does not take for a routine.
    Number,
    /// A YAML null: a key or a `-` with nothing after it, `~` or `null`.
    Null,
    /// `''`, which only a message can be.
    Blank,
    /// A key of a YAML map, or a line that has a colon or a body.
    Header,
    /// The key at this position in a YAML map that has several.
    OneOfSeveralKeys(usize),
}

impl ConfigLine {
    pub fn new(text: &str, place: Place, form: LineForm) -> Self {
        Self { text: without_password(text.trim()).into(), place, body: Rc::default(), form, fault: None }
    }

    pub fn is_header(&self) -> bool {
        matches!(self.form, LineForm::Header | LineForm::OneOfSeveralKeys(_))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.form, LineForm::Null | LineForm::Blank)
    }

    /// The lines under this one that hold something.
    pub fn filled(&self) -> impl Iterator<Item = &Self> {
        self.body.iter().filter(|line| !line.is_empty())
    }

    pub fn has_body(&self) -> bool {
        self.filled().next().is_some()
    }

    /// How many items the line counts as toward the limit. A long one counts as several.
    pub fn weight(&self) -> u64 {
        1 + self.text.len() as u64 / 64
    }
}

/// The warning for a key that is given twice. It does not quote the key, which may be part of a secret.
pub(super) fn repeated(kept: &ConfigLine, ignored: &ConfigLine, rule: &str) -> Error {
    kept.place
        .error(format!("this key is given again, and {rule}"))
        .and_at(&ignored.place, "this one is ignored")
}

/// A key that the plugin looks up in any letter case: an event, `Aliases`, or a kind of alias.
pub(super) struct ConfigSection<'a, Name> {
    pub name: Name,
    pub key: &'a ConfigLine,
    /// Whether the plugin never finds this key, because an earlier one has its name.
    pub is_ignored: bool,
}

/// Makes a section of each key. Of YAML keys that have one name, the plugin finds the first; a script's all count.
pub(super) fn sections<'a, Name: Copy + Eq + Hash>(
    named: Vec<(Name, &'a ConfigLine)>,
    syntax: Syntax,
    warnings: &mut Vec<Error>,
) -> Vec<ConfigSection<'a, Name>> {
    let mut firsts = FxHashMap::default();
    let mut sections = Vec::new();
    for (name, key) in named {
        let first = *firsts.entry(name).or_insert(key);
        let is_ignored = syntax == Syntax::Yaml && !std::ptr::eq(first, key);
        if is_ignored {
            let rule = "of keys that differ only in case the plugin takes the first";
            warnings.push(repeated(first, key, rule));
        }
        sections.push(ConfigSection { name, key, is_ignored });
    }
    sections
}

/// The reason that the plugin gives up on whatever holds this empty line.
pub(super) fn left_empty(line: &ConfigLine) -> Error {
    line.place.error("this is left empty, which the plugin does not load")
}
