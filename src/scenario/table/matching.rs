//! Gives a swept table the same rows in every edition: those that the first chose, found by their labels.

use hitcurve_base::error::Result;
use hitcurve_base::lists;
use hitcurve_base::number::counted;
use hitcurve_data::value::Literal;
use hitcurve_rules::{Rules, StatId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::SweptTable;
use super::gaps::with_remedy;
use crate::scenario::grid::stat::Stats;
use crate::scenario::settings::sweep::NamedStep;

/// How many labels one message names.
const MOST_NAMED: usize = 10;

/// What the first edition made of a swept table, for the others to match.
pub(crate) struct ChosenRows {
    /// The labels of the kept rows, in order.
    chosen: Vec<String>,
    /// Every label in lower case, with those that `where` or `--set` left out.
    all: FxHashSet<String>,
    /// The stats that its columns set, each with the column's header.
    targets: Vec<(StatId, String)>,
}

impl SweptTable {
    pub(super) fn chosen(&self, choices: &[NamedStep]) -> ChosenRows {
        ChosenRows {
            chosen: choices.iter().map(|choice| choice.label.clone()).collect(),
            all: self.names.table.labels.keys().map(|row| self.label(row).to_lowercase()).collect(),
            targets: self.headers_of_targets().collect(),
        }
    }

    fn headers_of_targets(&self) -> impl Iterator<Item = (StatId, String)> {
        let fields = self.targets.iter().zip(&self.names.table.fields);
        fields.filter_map(|(&target, field)| Some((target?, field.header.text.clone())))
    }

    /// Refuses the loss of a column of the first edition's, if its stat is one that is `left` to the rules' default.
    pub(super) fn reject_lost_columns(
        &self,
        first: &ChosenRows,
        left: &FxHashSet<StatId>,
        rules: &Rules,
        stats: &Stats,
    ) -> Result<()> {
        let is_lost = |(stat, _): &&(StatId, String)| {
            left.contains(stat)
                && !rules.inputs.get(*stat).is_some_and(|input| input.is_borrowed)
                && !self.targets.raw.contains(&Some(*stat))
        };
        let Some((stat, header)) = first.targets.iter().find(is_lost) else { return Ok(()) };
        let error =
            self.file.error(format!("`{}` lacks the first build's column `{header}`", self.names.table.name));
        Err(with_remedy(error, *stat, stats))
    }

    /// Warns of lost columns and repeated labels, which would look like a change that the patch makes, and are likelier
    /// a slip.
    fn warn_of_mismatch(&mut self, choices: &[NamedStep], first: &ChosenRows) {
        let table = &self.names.table;
        let is_lost =
            |(stat, _): &&(StatId, String)| !self.targets.iter().any(|target| *target == Some(*stat));
        let lost: Vec<String> =
            first.targets.iter().filter(is_lost).map(|(_, header)| header.clone()).collect();
        if !lost.is_empty() {
            let columns = counted(lost.len(), "column");
            let warning = self.file.error(format!(
                "`{}` lacks {columns} of the first build's: {}",
                table.name,
                listed(&lost)
            ));
            self.warnings
                .push(warning.note("what they set is here left to its section, or to the rules' default"));
        }
        let mut rows = choices.iter().filter_map(|choice| choice.row);
        if let Some(row) = rows.find(|&row| self.names.labels[row] != table.labels[row].text) {
            let label = &table.labels[row];
            let warning = label
                .place
                .error(format!("`{}` is repeated, so its rows are matched in their order", label.text));
            self.warnings.push(warning.help("`label` may list several columns"));
        }
    }

    /// Leaves the `choices` that the `first` edition has, in its order and its spelling.
    pub(super) fn match_rows(&mut self, choices: &mut Vec<NamedStep>, first: &ChosenRows) -> Result<()> {
        let name = &self.names.table.name;
        let is_new = |choice: &&NamedStep| {
            !choice.label.is_empty() && !first.all.contains(&choice.label.to_lowercase())
        };
        let new: Vec<String> = choices.iter().filter(is_new).map(|choice| choice.label.clone()).collect();
        let mut by_label: FxHashMap<String, NamedStep> =
            choices.drain(..).map(|choice| (choice.label.to_lowercase(), choice)).collect();
        let mut missing = Vec::new();
        for label in &first.chosen {
            match by_label.remove(&label.to_lowercase()) {
                Some(choice) => choices.push(self.respelled(choice, label)),
                None => missing.push(label.clone()),
            }
        }
        if !missing.is_empty() {
            let error = self.file.error(format!(
                "`{name}` lacks {} of the first build's: {}",
                counted(missing.len(), "row"),
                listed(&missing)
            ));
            let error = error.note("all builds run over the same rows, which are matched by their labels");
            let error = if new.is_empty() {
                error
            } else {
                error.note(format!("only this table has {}", listed(&new)))
            };
            return Err(error.help("add what is missing, or leave it out with a `where` in the sweep"));
        }
        self.warn_of_mismatch(choices, first);
        let name = &self.names.table.name;
        if !new.is_empty() {
            let rows = counted(new.len(), "row");
            // A report shows the message, and must name no row that it does not read.
            let warning = self.file.error(format!("left out {rows} of `{name}` that the first build lacks"));
            let warning = warning.note(format!("only this table has {}", listed(&new)));
            self.warnings.push(warning.help("`--set build=…` runs one build over all of its own rows"));
        }
        Ok(())
    }

    /// Gives `choice` the first edition's spelling of its label, so that a condition on that holds in every build or in
    /// none.
    fn respelled(&self, mut choice: NamedStep, label: &str) -> NamedStep {
        for setting in choice.settings.iter_mut().filter(|setting| setting.stat == self.names.label_stat) {
            if let Literal::Text(text) = &mut setting.literal {
                *text = label.into();
            }
        }
        NamedStep { label: label.into(), ..choice }
    }
}

fn listed(labels: &[String]) -> String {
    lists::first_names(labels, MOST_NAMED)
}
