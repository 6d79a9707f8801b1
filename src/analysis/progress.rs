//! Tells a caller of the work done, and lets it cancel the rest.

use std::ops::ControlFlow;

use crate::error::{Error, Result};

/// Work just finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// One point was measured.
    Point,
    /// So many trials were run.
    Trials(u64),
    /// The solver gave up on some of a point's exact values. [`Results::warnings`](super::Results::warnings)
    /// will say where and why.
    Unsolved,
}

/// Called from any thread.
pub(crate) type Observer<'a> = &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync);

pub(crate) const UNOBSERVED: Observer<'static> = &|_| ControlFlow::Continue(());

pub(super) fn tell(observer: Observer<'_>, progress: Progress) -> Result<()> {
    if observer(progress).is_break() { Err(Error::cancelled()) } else { Ok(()) }
}
