//! An error or a warning, as a page shows it.

use serde::Serialize;

use crate::error::Error;

#[derive(Clone, Serialize)]
pub(crate) struct Problem {
    message: String,
    /// As the terminal has it.
    text: String,
    place: Option<Spot>,
}

/// A [`Location`](crate::Location), for the editor.
#[derive(Clone, Serialize)]
struct Spot {
    file: String,
    line: usize,
    column: usize,
    length: usize,
}

impl Problem {
    pub fn error(error: &Error) -> Self {
        Self::of(error, error.to_string())
    }

    pub fn warning(warning: &Error) -> Self {
        Self::of(warning, warning.as_warning())
    }

    fn of(error: &Error, text: String) -> Self {
        let place = error.location().map(|at| Spot {
            file: crate::files::portable(at.file.as_ref()),
            line: at.line,
            column: at.column,
            length: at.length,
        });
        Self { message: error.message().into(), text, place }
    }
}
