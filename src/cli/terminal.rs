//! Results go to stdout; progress, warnings and errors to stderr.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use annotate_snippets::{Level, Renderer};
use hitcurve_base::error::{Error, Result};

use crate::report::plain_text::joined_lines;

/// Writes to stdout. A reader that has closed the pipe has seen enough: the work goes on, and keeps its exit status.
pub(super) fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Prints each of `lines`, which may hold a user's text.
pub(super) fn print_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    print(&joined_lines(lines))
}

/// Writes a line to stderr. anstream drops the colours unless that is a terminal and `NO_COLOR` is unset.
pub(super) fn note(text: &str) {
    // If stderr itself fails there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub(super) fn error(error: &Error) {
    note(&error.render(Level::ERROR, &Renderer::styled()));
}

/// Shows each warning once, however many scenarios share the file that it is about.
pub(super) fn warn(warnings: &[Error]) {
    for text in warnings.iter().map(|warning| warning.render(Level::WARNING, &Renderer::styled())) {
        if warnings_shown().insert(text.clone()) {
            note(&text);
        }
    }
}

/// Lets a run that follows another, as under `--watch`, show its warnings again.
pub(super) fn forget_warnings() {
    warnings_shown().clear();
}

fn warnings_shown() -> MutexGuard<'static, BTreeSet<String>> {
    static SHOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner)
}
