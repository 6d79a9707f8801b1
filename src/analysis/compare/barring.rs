//! How many contenders each part of `[compare]`'s `where` keeps out.

use hitcurve_base::error::Error;
use hitcurve_base::number::{counted, grouped};

use crate::scenario::Compare;

/// A count of the contenders that `where` has barred.
pub(crate) struct Barring {
    /// How many each part of `where` has barred. One contender may count for several.
    by_condition: Vec<usize>,
    pub barred: usize,
}

impl Barring {
    pub(crate) fn new(compare: &Compare) -> Self {
        Self { by_condition: vec![0; compare.conditions.len()], barred: 0 }
    }

    /// Notes a contender with the positions of the parts that it fails, if any.
    pub(crate) fn note(&mut self, failed: &[usize]) {
        self.barred += usize::from(!failed.is_empty());
        failed.iter().for_each(|&position| self.by_condition[position] += 1);
    }

    /// The error for a `where` that has barred every contender. `what` is the noun to call them by.
    pub(crate) fn error(&self, compare: &Compare, what: &str) -> Error {
        let mut counts: Vec<_> = compare.conditions.iter().zip(&self.by_condition).collect();
        counts.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
        let (worst, &count) = counts[0];
        let all = counted(self.barred, what);
        let message =
            format!("no {what} passes `where`: this barred the most, {} of {all}", grouped(count as u64));
        let others = counts[1..].iter().filter(|&&(_, &count)| count > 0);
        others.fold(worst.place.error(message), |error, (condition, count)| {
            error.note(format!("`{}` barred {}", condition.text, grouped(**count as u64)))
        })
    }
}

/// The positions of the `conditions` that do not hold. Once one fails, a later one may have no meaning, as after
/// `has(…)`, so its error is ignored.
pub(crate) fn failed<T>(
    conditions: impl Iterator<Item = (usize, T)>,
    mut holds: impl FnMut(T) -> Result<bool, Error>,
) -> Result<Vec<usize>, Error> {
    let mut failed = Vec::new();
    for (position, condition) in conditions {
        match holds(condition) {
            Ok(false) => failed.push(position),
            Err(error) if failed.is_empty() => return Err(error),
            Ok(true) | Err(_) => {}
        }
    }
    Ok(failed)
}
