//! How a scenario's points are measured: by which method, and with how many trials.

use hitcurve_base::error::{Error, Result};

use crate::scenario::Overrides;
use crate::scenario::source::document::Item;

const DEFAULT_TRIALS: u64 = 1_000_000;
const DEFAULT_FIGHTS: u64 = 100_000;

/// Which of the two independent answers to compute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Sample, solve, and check one against the other.
    #[default]
    Both,
    /// Only sample.
    Sample,
    /// Only solve.
    Exact,
}

/// How long to sample each point.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    Trials(u64),
    /// Until no outcome's 95% interval reaches further than this from its middle.
    Precision(f64),
}

pub(crate) fn method(document: &Item) -> Result<Method> {
    let Some(named) = document.get("method") else { return Ok(Method::default()) };
    Ok([Method::Both, Method::Sample, Method::Exact][named.one_of("method", &["both", "sample", "exact"])?])
}

pub(crate) fn effort(document: &Item, overrides: &Overrides) -> Result<Effort> {
    let usual = if document.get("fight").is_some() { DEFAULT_FIGHTS } else { DEFAULT_TRIALS };
    let in_file = match (document.get("trials"), document.get("precision")) {
        (Some(trials), Some(precision)) => {
            return Err(precision
                .place
                .error("give `trials` or `precision`, not both")
                .and_at(&trials.place, "`trials` is here"));
        }
        (None, Some(precision)) => match precision.number()? {
            half_width if half_width > 0.0 && half_width < 0.5 => Effort::Precision(half_width),
            _ => return Err(precision.place.error("`precision` lies between 0 and 0.5, such as 0.0005")),
        },
        (trials, None) => Effort::Trials(trials.map_or(Ok(usual), |trials| trials.count(1))?),
    };
    match overrides.trials {
        Some(0) => Err(Error::new("the number of trials must be at least 1")),
        trials => Ok(trials.map_or(in_file, Effort::Trials)),
    }
}
