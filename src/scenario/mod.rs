//! Scenario files: TOML (`document`) → settings and sweeps (`sections`, `table`) → a typed `grid`
//! (`resolve`), and the `questions` to ask at each of its points. `loader` takes a file through these steps.

mod grid;
mod patch;
mod questions;
mod revision;
pub(crate) mod settings;
pub(crate) mod source;
mod table;

use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};
use hitcurve_base::files::{self, Files, MemoryFiles, Noting};
use hitcurve_base::index::{List, Slice};
use hitcurve_base::limits::FILE_BYTES;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::{ColumnId, Formula, OutputId, Rules, StatId};

use patch::Editions;
use questions::Questions;
use source::document::Item;
use source::loader::Loader;

pub(crate) use grid::axis::{Assignment, Axis, AxisId, AxisKind, AxisSet, Given};
pub(crate) use grid::stat::StatKind;
pub use grid::stat_info::{StatInfo, StatType};
pub(crate) use grid::{Grid, Nudge, joined_labels};
pub(crate) use patch::{EditionId, Sources};
pub(crate) use questions::columns::{Column, Columns};
pub(crate) use questions::metric::{Aggregate, Dependencies, Metric, PointFilter, Stage};
pub(crate) use questions::quantity::{
    Caveat, CsvPresence, DefaultChart, Family, KillFigure, MetricId, Part, Prominence, Quantity,
    QuantityKind, ShareId, Statistic,
};
pub(crate) use questions::tuning::{Tuning, TuningGoal, TuningRequest};
pub(crate) use questions::{
    ChartKind, ChartRequest, Compare, Expectation, FightPlan, Kill, Placing, Top, Weighed, share_in_words,
};
pub(crate) use settings::effort::Effort;
pub use settings::effort::Method;
pub(crate) use source::inventory::{LoadedContents, Mention};
pub(crate) use source::overrides::FLAG;
pub use source::overrides::Overrides;
pub(crate) use source::rules_file::RulesFile;
pub(crate) use table::FieldsRead;

/// A scenario file, read and checked: its rules, its points and what to measure at each.
pub struct Scenario {
    name: String,
    title: String,
    file_name: String,
    files: Vec<PathBuf>,
    document: Item,
    sources: Sources,
    rules: Rules,
    method: Method,
    effort: Effort,
    seed: u64,
    grid: Grid,
    controls: Vec<String>,
    questions: Questions,
    tuning: Option<Tuning>,
    overrides: Overrides,
    warnings: Vec<Error>,
    editions: Editions,
}

impl Scenario {
    /// The stats that `[fight]` and `[kill]` take for hit points.
    pub(crate) fn hit_points(&self) -> Vec<StatId> {
        questions::dependence::hit_points(&self.questions)
    }

    /// Where the file gives each stat a value: in a section, a build or a sweep.
    pub(crate) fn settings_written(&self) -> Vec<(StatId, Place)> {
        let list = |key: &str| self.document.list(key).unwrap_or_default();
        let owners = [&self.document].into_iter().chain(list("build"));
        let entries = owners
            .flat_map(|owner| owner.entries().unwrap_or_default())
            .flat_map(source::document::Entry::flattened);
        let swept = list("sweep")
            .iter()
            .filter_map(|sweep| sweep.get("stat"))
            .filter_map(|stat| Some((stat.text().ok()?.into(), stat)));
        let named = entries.map(|(name, entry)| (name, &entry.item)).chain(swept);
        named
            .filter_map(|(name, item): (String, &Item)| {
                Some((self.grid.stats.find(&name)?, item.place.clone()))
            })
            .collect()
    }

    /// The rules, as the file names them.
    pub(crate) fn rules_written(&self) -> Option<&str> {
        self.document.get("rules")?.text().ok()
    }

    /// See [`questions::dependence::defaults_in_force`].
    pub(crate) fn defaults_in_force(&self) -> Vec<StatId> {
        questions::dependence::defaults_in_force(&self.rules, &self.grid, &self.questions)
    }

    /// Reads the scenario file at `path`, and the rules and tables that it names, all from `files`.
    ///
    /// ```
    /// use hitcurve::{MemoryFiles, Overrides, Scenario};
    ///
    /// let files = MemoryFiles::default()
    ///     .with("duel.toml", "rules = 'd20'\n[[sweep]]\ntable = 'foes.csv'\ninto = 'defender'")
    ///     .with("foes.csv", "name,ac\nRat,10\nKnight,18");
    /// let scenario = Scenario::load_from(&files, "duel.toml", &Overrides::default())?;
    /// assert_eq!(scenario.name(), "duel");
    /// # Ok::<(), hitcurve::Error>(())
    /// ```
    pub fn load_from(files: &dyn Files, path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self> {
        let path = path.as_ref();
        Self::read(&files::read_text(files, path, FILE_BYTES)?, path, overrides, files)
    }

    /// Reads `file` as the scenario at `path`.
    pub(crate) fn read(file: &Place, path: &Path, overrides: &Overrides, files: &dyn Files) -> Result<Self> {
        Loader { path, overrides, files: Noting::new(files), inventory: None }.scenario(file)
    }

    /// One point of these rules, with every input at its default.
    pub(crate) fn of_rules(name: &str, overrides: &Overrides, files: &dyn Files) -> Result<Self> {
        let rules = RulesFile::load(name, Path::new(""), files)?;
        Loader { path: Path::new(name), overrides, files: Noting::new(files), inventory: None }
            .bare_rules(name, rules)
    }

    /// The one point of rules that come from no file.
    pub(crate) fn of_given_rules(rules: Rules, overrides: &Overrides) -> Result<Self> {
        let rules = RulesFile { rules, source: String::new(), warnings: Vec::new() };
        let files = MemoryFiles::default();
        Loader { path: Path::new(""), overrides, files: Noting::new(&files), inventory: None }
            .bare_rules("", rules)
    }

    /// The file's stem, which names the report's folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `title`, or else the name.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Everything that the scenario may set or sweep: the rules' inputs in their order, then its vars.
    pub fn stats(&self) -> Vec<StatInfo> {
        grid::stat_info::all(&self.rules, &self.grid.stats)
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

    /// The rules and tables that it read from disk, and its own file: no report may replace them.
    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.sources
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.rules
    }

    pub(crate) fn method(&self) -> Method {
        self.method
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

    /// The stats, tables and `build` that a live page offers first.
    pub(crate) fn controls(&self) -> &[String] {
        &self.controls
    }

    /// Every stat's value at `point`, for the formulas of the edition that holds [there](Self::at).
    pub(crate) fn values_at(&self, point: usize, nudge: Option<Nudge>) -> Result<List<StatId, Value>> {
        self.at(point).grid.values(point, nudge)
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.questions.columns
    }

    /// The names of what each trial yields a distribution of: the rules' outputs, or those of a fight.
    pub(crate) fn outputs(&self) -> &Slice<OutputId, String> {
        &self.questions.outputs
    }

    pub(crate) fn fight(&self) -> Option<&FightPlan> {
        self.questions.fight.as_ref()
    }

    /// Whether a point takes attack after attack, with state or with two sides.
    pub(crate) fn plays_fights(&self) -> bool {
        self.fight().is_some()
            || self.editions().any(|edition| edition.kill().is_some_and(|kill| kill.is_played))
    }

    /// What each attack yields past its outputs. In a fight, it is whole fights that yield the [`shares`](Self::shares).
    pub(crate) fn shares_of_attacks(&self) -> &[Formula] {
        if self.fight().is_some() { &[] } else { &self.questions.shares.raw }
    }

    /// See [`Questions::shares`].
    pub(crate) fn shares(&self) -> &Slice<ShareId, Formula> {
        &self.questions.shares
    }

    pub(crate) fn kill(&self) -> Option<&Kill> {
        self.questions.kill.as_ref()
    }

    pub(crate) fn metrics(&self) -> &Slice<MetricId, Metric> {
        &self.questions.metrics
    }

    pub(crate) fn grounds(&self, read: impl IntoIterator<Item = ColumnId>) -> Dependencies {
        self.questions.grounds(read)
    }

    /// The varying axes that a column is shown along: all but those that aggregates have done away with.
    pub(crate) fn axes_of(&self, column: &Column) -> Vec<AxisId> {
        self.questions.axes_of(column, &self.grid)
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

    /// Drops the other points, and the questions that look across them.
    pub(crate) fn keep_first_point(&mut self) {
        for axis in self.grid.axes.keys() {
            self.grid.keep_steps(axis, &[0]);
        }
        self.editions = Editions::default();
        self.questions.compare = None;
        self.questions.expectations.clear();
        self.questions.charts.clear();
    }
}
