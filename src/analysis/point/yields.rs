//! Reads what the trials of a point yielded: the outputs, and then what formulas asked of each trial.

use hitcurve_base::index::{List, Slice};
use hitcurve_base::number::ALMOST_CERTAIN;
use hitcurve_data::value::Type;
use hitcurve_rules::OutputId;
use hitcurve_rules::range::Range;
use hitcurve_sampler::Tally;
use hitcurve_solver::{Marginal, Solution};

use super::distribution::{Keep, Output};
use crate::analysis::Estimate;
use crate::analysis::statistics::{Z, student, wilson};
use crate::scenario::{Edition, ShareId};

/// A program's yields by position: the range of each, and what each method found.
pub(crate) struct Yields<'a> {
    pub ranges: &'a [Range],
    pub solution: &'a Solution,
    pub tally: Option<&'a Tally>,
}

impl Yields<'_> {
    pub fn outputs(&self, keep: &Slice<OutputId, Keep>) -> List<OutputId, Output> {
        keep.iter().enumerate().map(|(position, &keep)| self.output(position, keep)).collect()
    }

    pub fn output(&self, position: usize, keep: Keep) -> Output {
        let sample = self.tally.map(|tally| (&tally.yields[position], tally.trials));
        Output::new(sample, self.solution.yields.get(position), self.ranges[position], keep)
    }

    pub fn shares(&self, edition: &Edition) -> List<ShareId, Estimate> {
        let positioned = edition.shares().iter().zip(edition.outputs().len()..);
        positioned
            .map(
                |(formula, position)| {
                    if formula.ty == Type::Bool { self.share(position) } else { self.mean(position) }
                },
            )
            .collect()
    }

    fn exact(&self, position: usize) -> Option<&Marginal> {
        self.solution.yields.get(position).filter(|exact| !exact.mean.is_nan())
    }

    fn share(&self, position: usize) -> Estimate {
        match (self.ranges[position].single(), self.exact(position), self.tally) {
            (Some(certain), ..) => Estimate::exact(certain.float()),
            (_, Some(exact), _) if exact.values.as_ref().is_some_and(|values| values.len() == 1) => {
                Estimate::exact(exact.mean.round())
            }
            (_, Some(exact), _) => Estimate::exact(exact.mean.min(ALMOST_CERTAIN)),
            (.., Some(tally)) => wilson(tally.yields[position].count_of_true(), tally.trials),
            (None, None, None) => Estimate::MISSING,
        }
    }

    /// A `mean(… where …)`, over the trials that meet the condition at the position before. The others yield 0.
    fn mean(&self, position: usize) -> Estimate {
        if let (Some(total), Some(condition)) = (self.exact(position), self.exact(position - 1)) {
            return Estimate::exact(total.mean / condition.mean);
        }
        let Some(tally) = self.tally else { return Estimate::MISSING };
        let count = tally.yields[position - 1].count_of_true() as f64;
        let bins = &tally.yields[position].bins;
        let mean = bins.iter().map(|bin| bin.mean * bin.count as f64).sum::<f64>() / count;
        let squares = bins.iter().map(|bin| {
            let unmet = if bin.least.bits() == 0 { tally.trials as f64 - count } else { 0.0 };
            bin.squares + (bin.count as f64 - unmet) * (bin.mean - mean) * (bin.mean - mean)
        });
        let error = (squares.sum::<f64>() / (count - 1.0) / count).sqrt();
        if error > 0.0 {
            let reach = student(count as u64) * error;
            return Estimate::spanning(mean, [mean - reach, mean + reach]);
        }
        // Seeing one value only does not make it certain.
        let Range { low, high } = self.ranges[position];
        Estimate::spanning(
            mean,
            [low, high].map(|end| mean + (end.float() - mean) * (Z * Z / (count + Z * Z))),
        )
    }
}
