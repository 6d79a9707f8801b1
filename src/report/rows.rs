//! Which points a table for people shows, where it has no room for all.

use std::cell::LazyCell;

use super::findings::lead_column;
use super::scope::Scope;
use super::thinning::{basis, steps_to_show};
use crate::analysis::Results;

/// The most steps that a short table shows of the first sweep, if it is one of numbers.
const MOST_STEPS: usize = 11;

/// The points that get a row.
pub(crate) struct ShownRows {
    pub points: Vec<usize>,
    /// What was kept, if names were left out.
    pub basis: Option<&'static str>,
}

impl ShownRows {
    /// The same few steps of the first sweep for some combinations of the others.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    pub fn few(results: &Results<'_>, most: usize) -> Self {
        let scope = Scope::whole(results);
        let grid = scope.grid();
        let Some((&first, others)) = scope.axes.split_first() else { return Self::many(results, most) };
        if results.points() <= most || !grid.axes[first].is_numeric() {
            return Self::many(results, most);
        }
        let measure = measure(results);
        let starts = steps_to_show(&scope, others, most / 2, &measure);
        let steps = steps_to_show(&scope, &[first], MOST_STEPS.min(most / starts.len()), &measure);
        let points: Vec<usize> =
            starts.iter().flat_map(|start| steps.iter().map(move |step| start + step)).collect();
        Self { basis: basis(&scope, &scope.axes, &points), points }
    }

    /// As many points as may be, up to `most`.
    pub fn many(results: &Results<'_>, most: usize) -> Self {
        if results.points() <= most {
            return Self { points: (0..results.points()).collect(), basis: None };
        }
        let scope = Scope::whole(results);
        let points = steps_to_show(&scope, &scope.axes, most, &measure(results));
        Self { basis: basis(&scope, &scope.axes, &points), points }
    }
}

/// The value by which names are chosen.
fn measure<'a>(results: &'a Results<'a>) -> impl Fn(usize) -> f64 + 'a {
    // It takes a pass over every point, and is needed only where names are thinned.
    let column = LazyCell::new(|| lead_column(results, |_| true));
    move |point| column.map_or(f64::NAN, |column| results.read(point, column).value)
}
