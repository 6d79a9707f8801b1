//! Live pages: a panel of `controls` asks a `question` of an engine, and shows the report that answers it.
//!
//! `cli/serve` answers natively, and `browser` in a shared page. `page` is what stands in front of either.

#[cfg(target_family = "wasm")]
pub(crate) mod browser;
mod controls;
#[cfg(any(test, target_family = "wasm"))]
mod mentions;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod page;
mod passes;
mod problem;
mod question;
mod reach;
#[cfg(not(target_family = "wasm"))]
mod reference;
mod slider;

pub(crate) use problem::Problem;
pub(crate) use question::{Answer, Question, Setup};
