//! A chart, with the way to gather it again at other steps.

use super::Chart;
use crate::report::scope::{Pin, Scope};
use crate::scenario::AxisId;

type ChartRecipe<'a> = Box<dyn Fn(&Scope<'a>) -> Option<Chart> + Send + Sync + 'a>;

/// A chart in its default view, with the recipe that gathers it at other steps.
pub(in crate::report) struct PlannedChart<'a> {
    /// The chart as it is until a reader chooses steps.
    pub chart: Chart,
    /// Whether it is beside the question, so that the page folds it away.
    pub is_aside: bool,
    /// Whether it is written as SVG and PNG, and not only shown on the page.
    pub has_files: bool,
    pub(super) scope: Scope<'a>,
    /// The axes that a picture runs along, on which there is no step to choose.
    pub(super) along: Vec<AxisId>,
    recipe: ChartRecipe<'a>,
}

impl<'a> PlannedChart<'a> {
    /// Runs `recipe` on the whole `scope`; `None` if it makes no chart of that.
    pub(super) fn new(
        scope: &Scope<'a>,
        along: &[AxisId],
        recipe: impl Fn(&Scope<'a>) -> Option<Chart> + Send + Sync + 'a,
    ) -> Option<Self> {
        let chart = recipe(scope)?;
        Some(Self {
            chart,
            is_aside: false,
            has_files: true,
            scope: scope.clone(),
            along: along.into(),
            recipe: Box::new(recipe),
        })
    }

    /// Applies `amend` to the chart, and to every view that is gathered later.
    pub(super) fn amended(mut self, amend: impl Fn(&mut Chart, &Scope<'a>) + Send + Sync + 'a) -> Self {
        amend(&mut self.chart, &self.scope);
        let recipe = self.recipe;
        let recipe = move |scope: &Scope<'a>| {
            let mut chart = recipe(scope)?;
            amend(&mut chart, scope);
            Some(chart)
        };
        Self { recipe: Box::new(recipe), ..self }
    }

    /// The chart at these steps; `None` if there is nothing to show there.
    pub(super) fn at(&self, pins: &[Pin]) -> Option<Chart> {
        (self.recipe)(&self.scope.at(pins)?)
    }
}
