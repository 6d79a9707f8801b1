//! A chart, with the way to gather it again at other steps.

use super::Chart;
use crate::report::scope::{Pin, Scope};
use crate::scenario::AxisId;

type ChartRecipe<'a> = Box<dyn Fn(&Scope<'a>) -> Option<Chart> + Send + Sync + 'a>;

pub(in crate::report) struct Planned<'a> {
    /// As it is until a reader chooses steps.
    pub chart: Chart,
    /// It is beside the question, so the page folds it away.
    pub is_aside: bool,
    /// Unless it is for the page alone.
    pub has_files: bool,
    pub(super) scope: Scope<'a>,
    /// The axes that a picture runs along, on which there is no step to choose.
    pub(super) along: Vec<AxisId>,
    recipe: ChartRecipe<'a>,
}

impl<'a> Planned<'a> {
    /// `None` if `recipe` makes nothing of the whole `scope`.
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

    /// With a last touch to the chart, at whichever steps.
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

    /// `None` if there is nothing to show at these steps.
    pub(super) fn at(&self, pins: &[Pin]) -> Option<Chart> {
        (self.recipe)(&self.scope.at(pins)?)
    }
}
