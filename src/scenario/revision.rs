//! The two scenarios that a search derives from one with `top`: a lean one to evaluate sets by, and a narrowed one of
//! the best sets, for the report.

use std::collections::BTreeSet;

use hitcurve_base::error::Result;
use hitcurve_base::index::List;
use hitcurve_data::value::mix;
use hitcurve_rules::StatId;
use hitcurve_rules::tree::{Expr, TrialValue};

use super::questions::sections::QuestionSections;
use super::questions::{QuestionReader, outputs};
use super::source::document::Item;
use super::{
    Compare, Dependencies, Edition, EditionId, Effort, Grid, Quantity, Scenario, Top, join_editions,
};

impl Scenario {
    /// What to search for. `None` without `top`, under `solve`, or once the grid is narrowed to the chosen sets.
    pub(crate) fn search(&self) -> Option<(&Compare, &Top)> {
        let compare = self
            .compare()
            .filter(|_| self.grid().sets().is_none() && self.first_edition().tuning.is_none())?;
        Some((compare, compare.top.as_ref()?))
    }

    /// How many points one set has: the product of the lengths of the axes that do not compete.
    pub(crate) fn points_of_set(&self) -> usize {
        let across = self.compare().map_or(&[][..], |compare| &compare.across);
        self.grid().len() / across.iter().map(|&axis| self.grid().axes[axis].len()).product::<usize>()
    }

    /// A copy that asks the same questions, at the points of these `sets` only.
    pub(crate) fn narrowed(&self, compare: &Compare, sets: &[usize]) -> Result<Self> {
        self.revised(
            &|grid| grid.narrowed(&compare.across, sets),
            &QuestionSections::of(&self.document)?,
            &self.document.texts(),
        )
    }

    /// A copy that asks only `[compare]`'s `by` and `where`, and measures nothing that they do not read.
    pub(crate) fn lean(&self, compare: &Compare) -> Result<Self> {
        let dependencies = self.dependencies(compare.columns_read());
        let measured = || dependencies.measured.iter().map(|&column| self.columns()[column].quantity);
        let reads_kill = measured().any(|quantity| matches!(quantity, Quantity::Kill(_)));
        let is_read = |name: &str| {
            let named = self.columns().plain().filter(|column| column.name.to_lowercase() == name);
            named.into_iter().any(
                |column| matches!(column.quantity, Quantity::Metric(id) if dependencies.metrics.contains(&id)),
            )
        };
        let QuestionSections {
            outputs: _,
            fight,
            kill,
            mut metrics,
            mut compare,
            expectations: _,
            charts: _,
        } = QuestionSections::of(&self.document)?;
        metrics.retain(|metric| is_read(&metric.key.to_lowercase()));
        compare.iter_mut().for_each(|compare| compare.retain(|key| !matches!(key, "weights" | "span")));
        let outputs = self
            .outputs_read(&dependencies)
            .into_iter()
            .map(|name| Item::of_text(name, &self.document.place));
        let sections = QuestionSections {
            outputs: Some(outputs.collect()),
            fight,
            kill: kill.filter(|_| reads_kill),
            metrics,
            compare,
            expectations: Vec::new(),
            charts: Vec::new(),
        };
        self.revised(&Grid::clone, &sections, &sections.texts())
    }

    /// The names of the outputs that `dependencies` read, as `outputs` would list them. A fight finds for itself what
    /// its formulas and a kill need.
    fn outputs_read(&self, dependencies: &Dependencies) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        let mut of_attacks = BTreeSet::new();
        for column in dependencies.measured.iter().map(|&column| &self.columns()[column]) {
            match column.quantity {
                Quantity::Output(..) | Quantity::PerAttack(_) => _ = names.insert(column.subject.clone()),
                Quantity::Kill(_) => of_attacks.extend(self.first_edition().kill().map(|kill| kill.output)),
                Quantity::Share(share) => self.first_edition().shares()[share].expr.walk(&mut |part| {
                    if let Expr::Trial(TrialValue::Output(output)) = *part {
                        of_attacks.insert(output);
                    }
                }),
                _ => {}
            }
        }
        if !self.is_fight() {
            names.extend(of_attacks.into_iter().map(|output| self.schema().outputs[output].name.clone()));
        }
        names
    }

    /// Sets the number of `trials`, and a seed that neither another `round` nor the `original` has.
    pub(crate) fn sample_afresh(&mut self, original: &Self, trials: u64, round: u64) {
        self.effort = Effort::Trials(trials);
        self.seed = mix(original.seed, round + 1);
    }

    /// A copy in which each edition asks these `sections`, of the grid that `regrid` makes of its own. See
    /// [`outputs::keep_needed`] for `texts`.
    fn revised(
        &self,
        regrid: &dyn Fn(&Grid) -> Grid,
        sections: &QuestionSections,
        texts: &[&str],
    ) -> Result<Self> {
        let revised = |edition: &Edition| {
            let grid = regrid(&edition.grid);
            let mut rules = edition.rules.clone();
            outputs::keep_needed(sections, texts, &mut rules)?;
            let (questions, _) = QuestionReader::read(sections, &rules, &grid)?.finish();
            Ok(Edition { sources: edition.sources.clone(), rules, grid, questions, tuning: None })
        };
        let mut editions: List<EditionId, Edition> = self.editions().map(revised).collect::<Result<_>>()?;
        Ok(Self {
            name: self.name.clone(),
            title: self.title.clone(),
            file_name: self.file_name.clone(),
            files: self.files.clone(),
            document: self.document.clone(),
            method: self.method,
            effort: self.effort,
            seed: self.seed,
            controls: self.controls.clone(),
            overrides: self.overrides.clone(),
            warnings: self.warnings.clone(),
            editions_of_builds: join_editions(&mut editions),
            editions,
        })
    }
}

impl Edition {
    /// The stats that vary and that measuring reads. Two points that agree in these measure alike.
    pub(crate) fn stats_measured(&self) -> Vec<StatId> {
        let constants = self.grid.constants();
        let read: BTreeSet<StatId> =
            self.rules.inputs.keys().chain(self.questions.stats_measured.clone()).collect();
        read.into_iter().filter(|&stat| constants[stat].is_none()).collect()
    }
}
