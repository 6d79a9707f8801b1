//! A config in either syntax: lines, each with the lines under it.

use std::rc::Rc;

use super::secrets::without_password;
use crate::error::Error;
use crate::source::Place;

#[derive(Clone)]
pub(super) struct Line {
    pub text: Rc<str>,
    pub place: Place,
    pub body: Rc<Vec<Line>>,
    pub form: Form,
    /// On a script's top-level line: the first fault in the indentation under it.
    pub fault: Option<Error>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Text,
    /// A YAML number without quotes, which the plugin does not take for a routine.
    Number,
    /// A key of a YAML map, or a line that has a colon or a body.
    Header,
    /// The key at this position in a YAML map that has several.
    OneOfSeveralKeys(usize),
}

impl Line {
    pub fn new(text: &str, place: Place, form: Form) -> Self {
        Self { text: without_password(text.trim()).into(), place, body: Rc::default(), form, fault: None }
    }

    pub fn is_header(&self) -> bool {
        matches!(self.form, Form::Header | Form::OneOfSeveralKeys(_))
    }

    /// What the line counts for toward the limit on items. A long one counts for more.
    pub fn weight(&self) -> u64 {
        1 + self.text.len() as u64 / 64
    }
}
