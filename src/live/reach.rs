//! Narrows a slider, by bisection, to the values at which the scenario still works.

use hitcurve_data::value::Value;
use hitcurve_program::fight::Fight;
use hitcurve_program::specialise;
use hitcurve_rules::StatId;

use super::slider::Slider;
use crate::scenario::{Nudge, Scenario};

/// A stat's values are tried at so many of the points.
const MOST_POINTS: usize = 6;

/// Moves each end of `slider` that fails toward `start`, until it works. If `start` fails too, the ends stay.
pub(super) fn narrowed(slider: Slider, scenario: &Scenario, stat: StatId, start: f64) -> Slider {
    let works = |number: f64| works_with(scenario, stat, number);
    let furthest = |end: f64| {
        if works(end) || !works(start) {
            return end;
        }
        let (mut good, mut bad) = (start, end);
        loop {
            let middle = slider.nearest_step(good.midpoint(bad));
            if middle <= good.min(bad) || middle >= good.max(bad) {
                return good;
            }
            *(if works(middle) { &mut good } else { &mut bad }) = middle;
        }
    };
    Slider { min: furthest(slider.min), max: furthest(slider.max), ..slider }
}

/// Whether the rules specialise with `stat` at `number`. No trial is run, so an error that needs a roll escapes it.
fn works_with(scenario: &Scenario, stat: StatId, number: f64) -> bool {
    let Ok(value) = scenario.first_edition().stats()[stat].admit(Value::Float(number)) else { return false };
    let last = scenario.grid().len() - 1;
    let mut points: Vec<usize> =
        (0..MOST_POINTS).map(|nth| last / (MOST_POINTS - 1) * nth).chain([last]).collect();
    points.dedup();
    points.into_iter().all(|point| {
        let edition = scenario.at(point);
        let nudge = Some(Nudge { stat, value, adds_spent_points: true });
        let Ok(values) = scenario.values_at(point, nudge) else {
            return false;
        };
        match edition.fight() {
            Some(plan) => edition
                .cast(point, nudge, &values)
                .and_then(|cast| Fight::new(edition.rules(), &plan.terms, &values, &cast))
                .is_ok(),
            None => specialise(edition.rules(), &[], &values, None).is_ok(),
        }
    })
}
