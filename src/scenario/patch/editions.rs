//! Which edition of a scenario holds at which point.

use hitcurve_base::index::{List, Slice, index_types};
use hitcurve_rules::Formula;

use crate::scenario::{Axis, AxisKind, Scenario};

index_types! {
    /// One of a scenario's editions other than itself.
    EditionId;
}

/// A scenario is itself the edition of its first build.
#[derive(Default)]
pub(in crate::scenario) struct Editions {
    others: List<EditionId, Scenario>,
    /// One for each build, unless there are no `others`.
    of_builds: Vec<Option<EditionId>>,
}

impl Scenario {
    /// The edition whose rules, stats and formulas hold at `point`. Its columns are the same as these.
    pub(crate) fn at(&self, point: usize) -> &Self {
        self.other_edition_at(point).map_or(self, |edition| &self.editions.others[edition])
    }

    /// One of the questions' formulas, as the edition at `point` has it. A [part](Formula::part) of one must have
    /// been taken from that edition's already.
    pub(crate) fn formula_at<'a>(&'a self, point: usize, formula: &'a Formula) -> &'a Formula {
        let Some(edition) = self.other_edition_at(point).filter(|_| !formula.text.is_empty()) else {
            return formula;
        };
        let is_same = |own: &&Formula| own.place.range() == formula.place.range() && own.text == formula.text;
        let found = self.editions.others[edition].questions.formulas.iter().find(is_same);
        found.expect("every edition reads the same questions")
    }

    /// `None` where it is this scenario itself.
    pub(crate) fn other_edition_at(&self, point: usize) -> Option<EditionId> {
        if self.editions.others.is_empty() {
            return None;
        }
        self.editions.of_builds[self.grid.axes[self.grid.holder_of_builds()?].step(point)]
    }

    pub(crate) fn other_editions(&self) -> &Slice<EditionId, Self> {
        &self.editions.others
    }

    pub(in crate::scenario) fn other_editions_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.editions.others.iter_mut()
    }

    /// Itself first.
    pub(crate) fn editions(&self) -> impl Iterator<Item = &Self> + Clone {
        [self].into_iter().chain(&self.editions.others)
    }

    pub(in crate::scenario) fn set_effort(&mut self, effort: crate::scenario::Effort) {
        self.effort = effort;
        self.editions.others.iter_mut().for_each(|edition| edition.effort = effort);
    }

    /// Whether it holds at this step, as any edition does unless the step is another's build.
    pub(crate) fn serves(&self, axis: &Axis, step: usize) -> bool {
        axis.kind != AxisKind::Builds || self.sources.builds.iter().any(|build| *build == axis.label(step))
    }

    pub(in crate::scenario) fn add_edition(&mut self, other: Self) {
        self.questions.allow_for(&other.questions);
        if let Some((own, its)) = self.tuning.as_mut().zip(other.tuning.as_ref()) {
            own.along.extend(&its.along);
        }
        let builds = self.grid.columns().next().expect("only builds make editions, and they come first");
        self.editions.of_builds.resize(builds.len(), None);
        for build in (0..builds.len()).filter(|&build| other.serves(builds, build)) {
            self.editions.of_builds[build] = Some(self.editions.others.next_key());
        }
        self.editions.others.push(other);
    }
}
