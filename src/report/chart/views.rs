//! The axes that a chart leaves out, and its views: the same chart at steps that a reader chooses on them.

use rustc_hash::FxHashSet;

use super::{Chart, PlannedChart};
use crate::report::scope::Pin;
use crate::report::thinning::thinned;
use crate::scenario::{Axis, AxisId};

/// The step that is chosen on each selector. `None` leaves the axis as the default picture has it.
pub(in crate::report) type ViewChoice = Vec<Option<usize>>;

/// An axis of which the default picture does not show every step.
#[derive(Clone)]
pub(in crate::report) struct Selector<'a> {
    pub(super) id: AxisId,
    pub axis: &'a Axis,
    /// The steps that the chart has points at: numbers from the lowest up, and names that it does not show first.
    pub steps: Vec<usize>,
    /// The one step that the default picture shows, unless it shows several.
    pub stands_at: Option<usize>,
}

/// A chart's selectors, and how many of its views the page holds.
#[derive(Clone)]
pub(in crate::report) struct Views<'p, 'a> {
    pub planned: &'p PlannedChart<'a>,
    pub selectors: Vec<Selector<'a>>,
    /// How many steps of each selector are drawn beforehand.
    pub(super) counts: Vec<usize>,
}

impl Selector<'_> {
    /// About `most` steps to offer: an even spread of numbers, or the first names.
    /// The step at which it stands is always among them, unless `most` is 0.
    pub fn some_steps(&self, most: usize) -> Vec<usize> {
        let mut steps = match self.axis.is_numeric() {
            true => thinned(&self.steps, most),
            false => self.steps.iter().copied().take(most).collect(),
        };
        steps.extend(self.stands_at.filter(|step| most > 0 && !steps.contains(step)));
        steps.sort_by_key(|&step| (self.axis.number(step).map(|number| number.rank()), step));
        steps
    }

    /// `step` as part of a [`ViewChoice`]: `None` if the default picture stands there already.
    pub fn chosen(&self, step: usize) -> Option<usize> {
        (self.stands_at != Some(step)).then_some(step)
    }
}

impl<'p, 'a> Views<'p, 'a> {
    /// Finds a chart's selectors, with no step drawn beforehand.
    pub fn of(planned: &'p PlannedChart<'a>) -> Self {
        let PlannedChart { scope, along, chart, .. } = planned;
        let places = chart.places();
        let mut selectors = Vec::new();
        let mut combinations_of_the_rest = 1;
        for &id in scope.axes.iter().filter(|id| !along.contains(id)) {
            let axis = &scope.grid().axes[id];
            let mut steps: Vec<usize> =
                scope.steps(&[id]).into_iter().map(|offset| axis.step(offset)).collect();
            let shown: FxHashSet<usize> = places.iter().map(|&place| axis.step(place)).collect();
            // Each step of two axes may be shown, and yet not each pair of them.
            if shown.len() == steps.len() && combinations_of_the_rest * steps.len() <= places.len() {
                combinations_of_the_rest *= steps.len();
            } else {
                let stands_at = shown.iter().next().copied().filter(|_| shown.len() == 1);
                if !axis.is_numeric() {
                    steps.sort_by_key(|step| shown.contains(step));
                }
                selectors.push(Selector { id, axis, steps, stands_at });
            }
        }
        Self { planned, counts: vec![0; selectors.len()], selectors }
    }

    /// The steps of each selector that are drawn beforehand.
    pub fn drawn_steps(&self) -> impl Iterator<Item = Vec<usize>> {
        self.selectors.iter().zip(&self.counts).map(|(selector, &count)| selector.some_steps(count))
    }

    /// Every combination of the drawn steps. The default comes first, and like pictures lie side by side.
    pub fn choices(&self) -> Vec<ViewChoice> {
        let mut choices = vec![ViewChoice::new()];
        for (selector, steps) in self.selectors.iter().zip(self.drawn_steps()) {
            let chosen = steps.into_iter().map(|step| selector.chosen(step)).filter(Option::is_some);
            let options: ViewChoice = [None].into_iter().chain(chosen).collect();
            let with = |option| choices.iter().map(move |choice| [&choice[..], &[option]].concat());
            choices = options.into_iter().flat_map(with).collect();
        }
        choices
    }

    /// What `look` makes of the chart at `choice`; `None` if there is nothing to show there.
    pub fn look_at<T>(&self, choice: &[Option<usize>], look: impl FnOnce(&Chart) -> T) -> Option<T> {
        if choice.iter().all(Option::is_none) {
            return Some(look(&self.planned.chart));
        }
        self.planned.at(&self.pins(choice)).as_ref().map(look)
    }

    /// The steps that `choice` fixes. An axis that stands at one step stays there, whatever is chosen on the others.
    pub(super) fn pins(&self, choice: &[Option<usize>]) -> Vec<Pin> {
        let pin = |(selector, step): (&Selector<'_>, &Option<usize>)| {
            Some(Pin { axis: selector.id, step: step.or(selector.stands_at)? })
        };
        self.selectors.iter().zip(choice).filter_map(pin).collect()
    }
}

impl Chart {
    /// For each panel and each series that a reader could choose, a point at its steps.
    pub(super) fn places(&self) -> FxHashSet<usize> {
        let origins = self.panels.iter().map(|panel| panel.origin);
        origins.flat_map(|origin| self.series_offsets.iter().map(move |offset| origin + offset)).collect()
    }
}
