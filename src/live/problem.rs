//! An error or a warning, as a page shows it.

use hitcurve_base::error::{Error, Location};
use serde::Serialize;

use crate::scenario::FLAG;

/// An error or a warning, with the line and the control that it is about.
#[derive(Clone, Serialize)]
pub(crate) struct Problem {
    message: String,
    /// The whole message as the terminal prints it, less what is about the command line.
    text: String,
    place: Option<SourceSpan>,
    /// The name of the control whose value it is about.
    control: Option<String>,
}

/// A [`Location`], for the editor.
#[derive(Clone, Serialize)]
pub(super) struct SourceSpan {
    file: String,
    line: usize,
    column: usize,
    length: usize,
}

impl SourceSpan {
    pub fn of(Location { file, line, column, length, .. }: Location) -> Self {
        Self { file: hitcurve_base::files::portable(file.as_ref()), line, column, length }
    }
}

impl Problem {
    pub fn error(error: &Error) -> Self {
        Self::of(error, Error::to_string)
    }

    pub fn warning(warning: &Error) -> Self {
        Self::of(warning, Error::as_warning)
    }

    fn of(error: &Error, as_text: fn(&Error) -> String) -> Self {
        let (error, setting) = error.without_flag(FLAG);
        Self {
            message: error.message().into(),
            text: as_text(&error),
            place: error.location().map(SourceSpan::of),
            control: setting.and_then(|setting| Some(setting.split_once('=')?.0.into())),
        }
    }
}
