//! What the command `solve` looks for: the least value of a stat that meets a condition.

use super::stat::Stats;
use super::sweep::Stepped;
use crate::error::Result;
use crate::rules::{Formula, StatId};
use crate::source::Place;
use crate::value::{Literal, Type, Value};

/// As typed on the command line.
#[derive(Clone, Debug)]
pub(crate) struct TuningRequest {
    /// `STAT=LO..HI`
    pub range: String,
    pub step: Option<f64>,
    pub until: String,
}

pub(crate) struct Tuning {
    pub stat: StatId,
    /// Lowest first.
    pub values: Vec<Value>,
    pub until: Formula,
}

impl TuningRequest {
    /// The stat, and the values to try as they would be written in a sweep.
    pub(super) fn sweep(&self, stats: &Stats) -> Result<(StatId, Stepped, Place)> {
        let place = Place::whole("--for", &self.range);
        let malformed = || place.error("expected STAT=LO..HI, such as attacker.bonus=0..20");
        let (name, range) = self.range.split_once('=').ok_or_else(malformed)?;
        let (low, high) = range.split_once("..").ok_or_else(malformed)?;
        let [low, high] = [low, high.trim_start_matches('=')].map(|end| Literal::guess(end.trim()));
        let width = high.number().zip(low.number()).map(|(high, low)| high - low).ok_or_else(malformed)?;
        let stat = stats.settable(name.trim(), &place.part(0..name.len()))?;
        let is_whole = stats[stat].ty != Type::Float && low.whole().is_some() && high.whole().is_some();
        let step = match self.step {
            Some(step) if step > 0.0 && step.is_finite() => Literal::guess(&step.to_string()),
            Some(_) => return Err(crate::Error::new("`--step` must be above 0")),
            None if is_whole || width <= 0.0 => Literal::Int(1),
            // The power of ten that gives at least a hundred steps.
            None => Literal::guess(&format!("1e{}", (width / 100.0).log10().floor().clamp(-300.0, 300.0))),
        };
        Ok((stat, Stepped::new(&low, &high, &step, &place)?, place))
    }
}
