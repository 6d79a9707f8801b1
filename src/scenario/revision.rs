//! The two scenarios that a search makes of one with `top`: a lean one to judge sets by, and a small one to run.

use std::collections::BTreeSet;

use hitcurve_base::error::Result;
use hitcurve_data::value::mix;
use hitcurve_rules::StatId;
use hitcurve_rules::tree::{Expr, TrialValue};

use super::patch::Editions;
use super::questions::{QuestionReader, outputs};
use super::source::document::Item;
use super::{Compare, Dependencies, Effort, Grid, Quantity, Scenario, Top};

impl Scenario {
    /// What to search for, unless that has been done.
    pub(crate) fn search(&self) -> Option<(&Compare, &Top)> {
        let compare = self.compare().filter(|_| self.grid.sets().is_none() && self.tuning.is_none())?;
        Some((compare, compare.top.as_ref()?))
    }

    /// The points of the axes that do not compete.
    pub(crate) fn points_of_set(&self) -> usize {
        let across = self.compare().map_or(&[][..], |compare| &compare.across);
        self.grid.len() / across.iter().map(|&axis| self.grid.axes[axis].len()).product::<usize>()
    }

    /// The same questions at the points of these `sets` only.
    pub(crate) fn narrowed(&self, compare: &Compare, sets: &[usize]) -> Result<Self> {
        self.revised(&|grid| grid.narrowed(&compare.across, sets), &self.document)
    }

    /// With no question but `by` and `where`, and nothing that those do not read.
    pub(crate) fn lean(&self, compare: &Compare) -> Result<Self> {
        let grounds = self.grounds(compare.columns_read());
        let measured = || grounds.measured.iter().map(|&column| self.columns()[column].quantity);
        let reads_kill = measured().any(|quantity| matches!(quantity, Quantity::Kill(_)));
        let is_read = |name: &str| {
            let named = self.columns().plain().filter(|column| column.name.to_lowercase() == name);
            named.into_iter().any(
                |column| matches!(column.quantity, Quantity::Metric(id) if grounds.metrics.contains(&id)),
            )
        };
        let mut document = self.document.clone();
        document.retain(|key| matches!(key, "fight" | "metrics" | "compare") || key == "kill" && reads_kill);
        document.add_list("outputs", self.outputs_read(&grounds));
        if let Some(metrics) = document.get_mut("metrics") {
            metrics.retain(is_read);
        }
        if let Some(compare) = document.get_mut("compare") {
            compare.retain(|key| !matches!(key, "weights" | "span"));
        }
        self.revised(&Grid::clone, &document)
    }

    /// As `outputs` would list them. A fight finds for itself what its formulas and a kill need.
    fn outputs_read(&self, grounds: &Dependencies) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        let mut of_attacks = BTreeSet::new();
        for column in grounds.measured.iter().map(|&column| &self.columns()[column]) {
            match column.quantity {
                Quantity::Output(..) | Quantity::PerAttack(_) => _ = names.insert(column.subject.clone()),
                Quantity::Kill(_) => of_attacks.extend(self.kill().map(|kill| kill.output)),
                Quantity::Share(share) => self.shares()[share].expr.walk(&mut |part| {
                    if let Expr::Trial(TrialValue::Output(output)) = *part {
                        of_attacks.insert(output);
                    }
                }),
                _ => {}
            }
        }
        if self.fight().is_none() {
            names.extend(of_attacks.into_iter().map(|output| self.rules.outputs[output].name.clone()));
        }
        names
    }

    /// From now on it samples so many `trials`, with bits that no other `round` and no run has.
    pub(crate) fn sample_afresh(&mut self, original: &Self, trials: u64, round: u64) {
        self.effort = Effort::Trials(trials);
        self.seed = mix(original.seed, round + 1);
        self.other_editions_mut().for_each(|edition| edition.sample_afresh(original, trials, round));
    }

    /// Two points of this edition measure alike if they agree in these.
    pub(crate) fn stats_measured(&self) -> Vec<StatId> {
        let constants = self.grid.constants();
        let read: BTreeSet<StatId> =
            self.rules.inputs.keys().chain(self.questions.stats_measured.clone()).collect();
        read.into_iter().filter(|&stat| constants[stat].is_none()).collect()
    }

    /// Each of its editions has the grid that `regrid` makes of its own.
    fn revised(&self, regrid: &dyn Fn(&Grid) -> Grid, document: &Item) -> Result<Self> {
        let grid = regrid(&self.grid);
        let mut rules = self.rules.clone();
        outputs::keep_needed(document, &mut rules)?;
        let (questions, _) = QuestionReader::read(document, &rules, &grid)?.finish();
        let mut revised = Self {
            name: self.name.clone(),
            title: self.title.clone(),
            file_name: self.file_name.clone(),
            files: self.files.clone(),
            document: document.clone(),
            sources: self.sources.clone(),
            rules,
            method: self.method,
            effort: self.effort,
            seed: self.seed,
            grid,
            controls: self.controls.clone(),
            questions,
            tuning: None,
            overrides: self.overrides.clone(),
            warnings: self.warnings.clone(),
            editions: Editions::default(),
        };
        for edition in self.other_editions() {
            revised.add_edition(edition.revised(regrid, document)?);
        }
        Ok(revised)
    }
}
