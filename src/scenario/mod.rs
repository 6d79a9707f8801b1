//! Scenario files: TOML (`document`) → settings and sweeps (`sweep`, `table`) → a typed `grid`
//! (`resolve`), and the `questions` to ask at each of its points.

mod axis;
mod columns;
mod document;
mod grid;
mod names;
mod precedence;
mod quantity;
mod questions;
mod resolve;
mod rules_file;
mod stat;
mod sweep;
mod table;
mod tuning;

use std::path::{Path, PathBuf};

pub(crate) use axis::{Assignment, Axis, AxisId, AxisKind, Given};
pub(crate) use columns::{Column, Columns};
pub(crate) use grid::{Grid, Nudge};
pub(crate) use quantity::{
    Caveat, DefaultChart, Family, KillFigure, Kind, Listing, MetricId, Part, Prominence, Quantity, ShareId,
    Statistic,
};
pub(crate) use questions::{ChartKind, ChartRequest, Compare, Expectation, Kill, Weighed};
pub(crate) use rules_file::RulesFile;
pub(crate) use stat::StatKind;
pub(crate) use tuning::{Tuning, TuningRequest};

use crate::error::{Error, Result};
use crate::index::{List, Slice};
use crate::limits::FILE_BYTES;
use crate::rules::Rules;
use crate::rules::{Formula, OutputId, StatId};
use crate::source::Place;
use crate::value::Type;
use crate::value::Value;
use document::{Item, Literal};
use questions::Questions;
use stat::Stats;
use sweep::{Steps, Sweep};

const KEYS: [&str; 6] = ["title", "rules", "trials", "precision", "seed", "outputs"];
const SECTIONS: [&str; 11] = [
    "vars", "attacker", "defender", "context", "sweep", "build", "metrics", "kill", "compare", "expect",
    "chart",
];
const DEFAULT_TRIALS: u64 = 1_000_000;

/// A scenario file, read and checked: its rules, its points and what to measure at each.
pub struct Scenario {
    name: String,
    title: String,
    file_name: String,
    files: Vec<PathBuf>,
    rules_name: String,
    rules: Rules,
    effort: Effort,
    seed: u64,
    grid: Grid,
    questions: Questions,
    tuning: Option<Tuning>,
    overrides: Overrides,
    warnings: Vec<Error>,
}

/// How long to sample each point.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    Trials(u64),
    /// Until no outcome's 95% interval reaches further than this from its middle.
    Precision(f64),
}

/// Changes to a scenario as it is loaded: the command line's `--set`, `--trials` and `--seed`.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub(crate) settings: Vec<String>,
    pub(crate) trials: Option<u64>,
    pub(crate) seed: Option<u64>,
    pub(crate) tuning: Option<TuningRequest>,
}

impl Overrides {
    /// Sets an input or a var, such as `defender.dv`, to a value or a formula. A sweep of it collapses
    /// to that value. `build`, or a table's name, picks one build or row.
    #[must_use]
    pub fn set(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.settings.push(format!("{name}={value}"));
        self
    }

    /// Runs so many trials at each point, in place of the file's `trials` or `precision`.
    #[must_use]
    pub fn trials(self, trials: u64) -> Self {
        Self { trials: Some(trials), ..self }
    }

    /// Replaces the file's seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }
}

impl Scenario {
    /// Reads a scenario file, with the rules and tables that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &Overrides::default())
    }

    /// As [`load`](Self::load), with changes.
    pub fn load_with(path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self> {
        Self::load_noting_files(path.as_ref(), overrides, &mut Vec::new())
    }

    /// Reads `text` as if it were the file at `path`, which names the report and anchors relative paths.
    pub fn parse(text: &str, path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self> {
        FILE_BYTES.check(text.len())?;
        Self::read(
            &Place::whole(path.as_ref().display().to_string(), text),
            path.as_ref(),
            overrides,
            &mut Vec::new(),
        )
    }

    /// The file's stem, which names the report's folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `title`, or else the name.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// What looks wrong but does not stop a run, ready to print.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().map(Error::as_warning).collect()
    }

    pub(crate) fn diagnostics(&self) -> &[Error] {
        &self.warnings
    }

    pub(crate) fn file_name(&self) -> &str {
        &self.file_name
    }

    /// Every file that it was read from, which no report may replace.
    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub(crate) fn rules_name(&self) -> &str {
        &self.rules_name
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.rules
    }

    pub(crate) fn effort(&self) -> Effort {
        self.effort
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn overrides(&self) -> &Overrides {
        &self.overrides
    }

    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Every stat's value at `point`.
    pub(crate) fn values_at(&self, point: usize, nudge: Option<Nudge>) -> Result<List<StatId, Value>> {
        self.grid.values(&self.rules, point, nudge)
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.questions.columns
    }

    /// The conditions of every `share(…)`, which each trial tests as it ends.
    pub(crate) fn shares(&self) -> &Slice<ShareId, Formula> {
        &self.questions.shares
    }

    pub(crate) fn kill(&self) -> Option<&Kill> {
        self.questions.kill.as_ref()
    }

    pub(crate) fn metrics(&self) -> &Slice<MetricId, Formula> {
        &self.questions.metrics
    }

    pub(crate) fn compare(&self) -> Option<&Compare> {
        self.questions.compare.as_ref()
    }

    /// The stats that `[compare]` weighs.
    pub(crate) fn weighed(&self) -> &[Weighed] {
        self.compare().map_or(&[], |compare| &compare.weights)
    }

    pub(crate) fn expectations(&self) -> &[Expectation] {
        &self.questions.expectations
    }

    pub(crate) fn charts(&self) -> &[ChartRequest] {
        &self.questions.charts
    }

    pub(crate) fn tuning(&self) -> Option<&Tuning> {
        self.tuning.as_ref()
    }

    /// Whether a question reads a statistic of `output` other than its mean.
    pub(crate) fn reads_spread_of(&self, output: OutputId) -> bool {
        self.questions.spreads_read.contains(&output)
    }

    /// Adds each file that it tries to read to `files`, whether or not the scenario loads.
    pub(crate) fn load_noting_files(
        path: &Path,
        overrides: &Overrides,
        files: &mut Vec<PathBuf>,
    ) -> Result<Self> {
        files.push(path.into());
        Self::read(&Place::read(path, FILE_BYTES)?, path, overrides, files)
    }

    /// One point of these rules, with every input at its default.
    pub(crate) fn of_rules(name: &str, overrides: &Overrides) -> Result<Self> {
        let rules = RulesFile::load(name, Path::new(""))?;
        Self::assemble(
            &document::parse(&Place::whole(name, ""))?,
            Path::new(name),
            (name, rules),
            overrides,
            &mut Vec::new(),
        )
    }

    /// Drops the other points, and the questions that look across them.
    pub(crate) fn keep_first_point(&mut self) {
        for axis in &mut self.grid.axes {
            axis.keep_first_step();
        }
        self.questions.compare = None;
        self.questions.expectations.clear();
    }

    fn read(file: &Place, path: &Path, overrides: &Overrides, files: &mut Vec<PathBuf>) -> Result<Self> {
        let document = document::parse(file)?;
        document.allow(&[&KEYS[..], &SECTIONS].concat())?;
        let named = document
            .require("rules")
            .map_err(|error| error.help("start with a line such as `rules = \"d20\"`"))?;
        let folder = path.parent().unwrap_or(path);
        files.extend(rules_file::path_of(named.text()?, folder));
        let rules = RulesFile::load(named.text()?, folder).map_err(|error| error.at(&named.place))?;
        Self::assemble(&document, path, (named.text()?, rules), overrides, files)
    }

    fn assemble(
        document: &Item,
        path: &Path,
        (rules_name, RulesFile { mut rules, mut warnings, .. }): (&str, RulesFile),
        overrides: &Overrides,
        files: &mut Vec<PathBuf>,
    ) -> Result<Self> {
        if document.get("outputs").is_some() {
            let names: Vec<&String> = rules.outputs.iter().map(|output| &output.name).collect();
            let kept = document
                .list("outputs")?
                .iter()
                .map(|name| name.one_of("output", &names).map(Into::into))
                .collect::<Result<Vec<_>>>()?;
            rules.keep_outputs(&kept);
        }

        let (mut stats, mut tables) = (Stats::of(&rules), Vec::new());
        let mut base = sweep::read_sections(document, &mut stats)?;
        let read_sweep =
            |item| sweep::read_sweep(item, path.parent().unwrap_or(path), &mut stats, &mut tables, files);
        let mut sweeps = document.list("sweep")?.iter().map(read_sweep).collect::<Result<Vec<Sweep>>>()?;
        sweeps.extend(sweep::read_builds(document.list("build")?, &mut stats)?);
        let formulas = precedence::Formulas::of(&base, &stats);
        warnings.extend(formulas.beat_columns(&mut sweeps));
        formulas.reject_clashes(&sweeps)?;
        overrides
            .settings
            .iter()
            .try_for_each(|text| sweep::apply_override(text, &stats, &mut base, &mut sweeps))?;
        // The searched stat is typed, checked and counted as one more sweep, the outermost.
        if let Some((stat, range, place)) =
            overrides.tuning.as_ref().map(|search| search.sweep(&stats)).transpose()?
        {
            sweeps.iter_mut().filter(|sweep| sweep.stat() == Some(stat)).for_each(Sweep::keep_first_step);
            sweeps.push(Sweep {
                name: stats[stat].name.clone(),
                kind: AxisKind::Stat(stat),
                place,
                steps: Steps::Range { stat, range },
            });
        }
        let (mut grid, doubts) = resolve::grid(stats, &base, &sweeps)?;
        warnings.extend(rules.warnings.iter().cloned().chain(doubts));
        let searched = overrides.tuning.as_ref().and_then(|_| grid.axes.pop());

        let mut reader = questions::Reader::read(document, &rules, &grid)?;
        let tuning = match (&overrides.tuning, searched.map(|axis| axis.steps)) {
            (Some(TuningRequest { until, .. }), Some(axis::Steps::Numbers { stat, values })) => {
                Some(Tuning {
                    stat,
                    values,
                    until: reader.formula(until, &Place::whole("--until", until), &Type::Bool)?,
                })
            }
            _ => None,
        };
        let (mut questions, doubts) = reader.finish();
        warnings.extend(doubts);
        for setting in base
            .iter()
            .chain(sweeps.iter().flat_map(Sweep::settings))
            .filter(|setting| setting.may_be_formula)
        {
            if let Literal::Text(text) = &setting.literal {
                questions.stats_read.extend(grid.stats.mentioned_in(text));
            }
        }
        for table in tables {
            warnings.extend(table.review(&questions.stats_read, &grid.stats)?);
        }

        let part_of_path =
            |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
        let (name, file_name) = (part_of_path(path.file_stem()), part_of_path(path.file_name()));
        let title = document.get("title").map_or(Ok(name.clone()), Item::spelling)?;
        let seed = document.get("seed").map_or(Ok(0), |seed| seed.count(0))?;
        Ok(Self {
            name,
            title,
            file_name,
            files: files.iter().filter_map(|file| file.canonicalize().ok()).collect(),
            rules_name: part_of_path(Path::new(rules_name).file_name()),
            rules,
            effort: effort(document, overrides)?,
            seed: overrides.seed.unwrap_or(seed),
            grid,
            questions,
            tuning,
            overrides: overrides.clone(),
            warnings,
        })
    }
}

fn effort(document: &Item, overrides: &Overrides) -> Result<Effort> {
    let in_file = match (document.get("trials"), document.get("precision")) {
        (Some(trials), Some(precision)) => {
            return Err(precision
                .place
                .error("give `trials` or `precision`, not both")
                .and_at(&trials.place, "`trials` is here"));
        }
        (None, Some(precision)) => match precision.number()? {
            half_width if half_width > 0.0 && half_width < 0.5 => Effort::Precision(half_width),
            _ => return Err(precision.place.error("`precision` lies between 0 and 0.5, such as 0.0005")),
        },
        (trials, None) => Effort::Trials(trials.map_or(Ok(DEFAULT_TRIALS), |trials| trials.count(1))?),
    };
    match overrides.trials {
        Some(0) => Err(Error::new("the number of trials must be at least 1")),
        trials => Ok(trials.map_or(in_file, Effort::Trials)),
    }
}
