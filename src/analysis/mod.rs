//! From a scenario to its `results`: `run` has each point `measure`d, then `compare`, `weights` and
//! `expect` look across the points. `tuning`, `telling` and `diff` serve the commands `solve`, `new` and `diff`.

mod across;
pub(crate) mod agreement;
mod barring;
mod charted;
mod common;
pub(crate) mod compare;
pub(crate) mod diff;
pub(crate) mod distribution;
mod effort;
mod estimate;
pub(crate) mod expect;
pub(crate) mod fight;
mod fold;
mod formula;
mod healing;
mod kill;
pub(crate) mod leaders;
mod measure;
mod memory;
mod parallel;
mod point;
mod progress;
pub(crate) mod race;
mod remarks;
mod results;
mod run;
#[cfg(test)]
mod sampler_tests;
pub(crate) mod search;
mod shortfall;
mod statistics;
pub(crate) mod telling;
pub(crate) mod tuning;
pub(crate) mod weights;
mod workload;
mod yields;

pub use crate::scenario::Method;
pub(crate) use effort::most_trials;
pub(crate) use estimate::Estimate;
pub(crate) use point::{Datum, Point};
pub(crate) use progress::{Observer, UNOBSERVED};
pub use progress::{Progress, SearchProgress};
pub use results::Results;
pub use run::RunOptions;
pub(crate) use statistics::{noise_factor, wilson};
pub(crate) use workload::Workload;
