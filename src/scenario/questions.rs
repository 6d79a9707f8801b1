//! What a scenario asks of its results: `[kill]`, `[metrics]`, `[compare]`, `[[expect]]`, `[[chart]]`.

use rustc_hash::FxHashSet;

use super::columns::{Column, Columns, KillFigure, Part, PointNames, Quantity, TrialNames};
use super::document::{Entry, Item};
use super::grid::Grid;
use crate::error::{Error, Kind, Result};
use crate::limits::NAMES;
use crate::rules::ops::Binary;
use crate::rules::tree::Expr;
use crate::rules::{ColumnId, Formula, OutputId, RESERVED, Rules, StatId, Unit, formula, is_name};
use crate::source::Place;
use crate::value::Type;

const BOUNDS: [Part; 2] = [Part::Low, Part::High];

#[derive(Default)]
pub(crate) struct Questions {
    pub columns: Columns,
    /// The conditions of every `share(…)`, which each trial tests as it ends.
    pub shares: Vec<Formula>,
    pub kill: Option<Kill>,
    pub metrics: Vec<Formula>,
    pub compare: Option<Compare>,
    pub expectations: Vec<Expectation>,
    pub charts: Vec<ChartRequest>,
    /// The outputs of which any of these reads a statistic other than the mean.
    pub spreads_read: FxHashSet<OutputId>,
    /// For each metric, the shares that it adds up, if that is all that it does.
    summed_by_metrics: Vec<Option<Vec<Quantity>>>,
    /// The stats that any of these read.
    pub(super) stats_read: FxHashSet<StatId>,
}

pub(crate) struct Kill {
    pub hp: Formula,
    pub output: OutputId,
    pub within: Vec<u64>,
}

pub(crate) struct Compare {
    pub by: Column,
    pub lower_is_better: bool,
    /// The axes whose combinations compete; none if only weights are asked for.
    pub across: Vec<usize>,
    /// Each stat, with its span if one is given.
    pub weights: Vec<(StatId, Option<f64>)>,
}

pub(crate) struct Expectation {
    pub that: Formula,
    pub only_where: Option<Formula>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChartKind {
    Lines,
    Stacked,
    Heatmap,
    Bars,
    Histogram,
}

impl ChartKind {
    const ALL: [Self; 5] = [Self::Lines, Self::Stacked, Self::Heatmap, Self::Bars, Self::Histogram];
    pub const NAMES: [&str; 5] = ["lines", "stacked", "heatmap", "bars", "histogram"];
}

pub(crate) struct ChartRequest {
    pub kind: ChartKind,
    pub y: Vec<Column>,
    pub x: Option<usize>,
    pub title: Option<String>,
}

pub(super) struct Reader<'a> {
    pub rules: &'a Rules,
    pub grid: &'a Grid,
    pub questions: Questions,
    pub warnings: &'a mut Vec<Error>,
}

impl Reader<'_> {
    pub fn read(&mut self, document: &Item) -> Result<()> {
        self.warnings.extend(self.rules.warnings.iter().chain(&self.grid.warnings).cloned());
        self.questions.columns = Columns::of(self.rules, &self.grid.stats)?;
        self.questions.kill = document.get("kill").map(|item| self.kill(item)).transpose()?;
        let metrics = document.get("metrics").map_or(Ok(&[][..]), Item::entries)?;
        metrics.iter().try_for_each(|entry| self.metric(entry))?;
        self.questions.compare = document.get("compare").map(|item| self.compare(item)).transpose()?;
        for item in document.list("expect")? {
            item.allow(&["that", "where"])?;
            let mut condition = |item: &Item| self.formula(item.text()?, &item.place, &Type::Bool);
            let expectation = Expectation {
                that: condition(item.require("that")?)?,
                only_where: item.get("where").map(condition).transpose()?,
            };
            self.questions.expectations.push(expectation);
        }
        self.questions.charts =
            document.list("chart")?.iter().map(|item| self.chart(item)).collect::<Result<_>>()?;
        let drawn = self.questions.charts.iter().flat_map(|chart| &chart.y);
        let ranked = self.questions.compare.iter().map(|compare| &compare.by);
        self.questions.spreads_read.extend(drawn.chain(ranked).filter_map(Column::spread_of));
        Ok(())
    }

    pub fn formula(&mut self, text: &str, place: &Place, wanted: &Type) -> Result<Formula> {
        let (stats, questions) = (&self.grid.stats, &mut self.questions);
        let names = PointNames {
            columns: &questions.columns,
            trial: TrialNames { stats, rules: self.rules },
            shares: Vec::new().into(),
        };
        let formula = formula(text, place, &names, Some(wanted), Unit::Plain)?;
        self.warnings.extend(formula.warnings.iter().cloned());
        if !wanted.accepts(&formula.ty) {
            let what = if *wanted == Type::Bool { "a condition" } else { "a number" };
            return Err(formula.place.error(format!("expected {what}, found `{}`", formula.ty)));
        }
        questions.stats_read.extend(formula.expr.stats());
        for share in names.shares.into_inner() {
            let (name, quantity) =
                (format!("share({})", share.text), Quantity::Share(questions.shares.len()));
            questions.columns.all.push(Column {
                name,
                quantity,
                part: Part::Plain,
                is_share: true,
                rests_on_kill: false,
            });
            questions.stats_read.extend(share.expr.stats());
            questions.shares.push(share);
        }
        let mut spreads = Vec::new();
        formula.expr.walk(&mut |part| spreads.extend(self.column_read(part).and_then(Column::spread_of)));
        self.questions.spreads_read.extend(spreads);
        self.warn_of_missing_percent(&formula.expr);
        Ok(formula)
    }

    /// `miss <= 35` holds whatever happens.
    fn warn_of_missing_percent(&mut self, formula: &Expr) {
        let mut warnings = Vec::new();
        formula.walk(&mut |expr| {
            let Expr::Binary(op, pair, place) = expr else { return };
            let ([share, Expr::Constant(bound)] | [Expr::Constant(bound), share]) = &**pair else { return };
            if op.is_comparison() && bound.float() > 1.0 && self.is_share(share) {
                warnings.push(
                    place.error("a share lies between 0 and 1").help(format!("did you mean `{bound}%`?")),
                );
            }
        });
        self.warnings.append(&mut warnings);
    }

    fn add_column(&mut self, name: &str, quantity: Quantity, is_share: bool, place: &Place) -> Result<()> {
        self.questions.columns.add(name, quantity, is_share, &BOUNDS, place, &self.grid.stats)
    }

    fn kill(&mut self, item: &Item) -> Result<Kill> {
        item.allow(&["hp", "within", "damage"])?;
        let outputs: Vec<&str> = self.rules.outputs.iter().map(|output| output.name.as_str()).collect();
        let output =
            match (item.get("damage"), outputs.iter().position(|&name| name == "damage"), outputs.len()) {
                (Some(named), ..) => named.one_of("output", &outputs)?,
                (None, Some(damage), _) => damage,
                (None, None, 1) => 0,
                (None, None, 0) => {
                    return Err(item.place.error("`[kill]` needs an output, and this scenario has none"));
                }
                _ => {
                    return Err(item
                        .place
                        .error(format!("say which output is the `damage`: {}", outputs.join(", "))));
                }
            };
        let hp = item.require("hp")?;
        let hp = self.formula(&hp.literal()?.text(), &hp.place, &Type::Float)?;
        let is_result =
            |column: ColumnId| !matches!(self.questions.columns.all[column].quantity, Quantity::Derived(_));
        if hp.expr.columns().into_iter().any(is_result) {
            return Err(hp
                .place
                .error("`hp` may read inputs, vars, table columns and derived values, but no result"));
        }
        for (name, figure) in [
            ("attacks", KillFigure::Mean),
            ("attacks_p50", KillFigure::Median),
            ("attacks_p95", KillFigure::P95),
        ] {
            self.add_column(name, Quantity::Kill(figure), false, &item.place)?;
        }
        let mut within = Vec::new();
        for attacks in item.list("within")? {
            let count = attacks.count(1)?;
            self.add_column(
                &format!("kill_within_{count}"),
                Quantity::Kill(KillFigure::Within(within.len())),
                true,
                &attacks.place,
            )?;
            within.push(count);
        }
        Ok(Kill { hp, output: output.into(), within })
    }

    fn metric(&mut self, Entry { key, key_place, item }: &Entry) -> Result<()> {
        if !is_name(key) || RESERVED.contains(&key.as_str()) {
            return Err(key_place.error("a metric's name is letters, digits and `_`, and no keyword"));
        }
        let formula = self.formula(&item.literal()?.text(), &item.place, &Type::Float);
        let formula = formula.map_err(|error| match error.kind() {
            Kind::UnknownName => error.note("a metric reads the metrics above it, not those below"),
            _ => error,
        })?;
        let mut rests_on_kill = false;
        formula
            .expr
            .walk(&mut |part| rests_on_kill |= self.column_read(part).is_some_and(|read| read.rests_on_kill));
        let first = self.questions.columns.all.next_key();
        self.add_column(
            key,
            Quantity::Metric(self.questions.metrics.len()),
            self.is_share(&formula.expr),
            key_place,
        )?;
        self.questions.columns.all[first..]
            .iter_mut()
            .for_each(|column| column.rests_on_kill = rests_on_kill);
        let mut summed = self.summed(&formula.expr);
        summed.iter_mut().for_each(|shares| shares.truncate(NAMES.most as usize));
        self.questions.summed_by_metrics.push(summed);
        self.questions.metrics.push(formula);
        Ok(())
    }

    /// Whether a formula gives a share, and so reads best in percent.
    fn is_share(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Column(_) => self.column_read(expr).is_some_and(|column| column.is_share),
            Expr::Binary(Binary::Subtract, pair, _) if is_one(&pair[0]) => self.is_share(&pair[1]),
            // `crit / (hit + crit)` is a part of a whole; `hit / crit` is only a ratio.
            Expr::Binary(Binary::Divide, pair, _) => match (self.summed(&pair[0]), self.summed(&pair[1])) {
                (Some(part), Some(whole)) => part.iter().all(|share| whole.contains(share)),
                _ => false,
            },
            Expr::Binary(_, pair, _) => pair.iter().all(|operand| self.is_share(operand)),
            _ => false,
        }
    }

    /// The shares that `expr` adds up, if that is all that it does. `1 - miss` adds up the other outcomes.
    fn summed(&self, expr: &Expr) -> Option<Vec<Quantity>> {
        match expr {
            Expr::Binary(Binary::Add, pair, _) => {
                Some([self.summed(&pair[0])?, self.summed(&pair[1])?].concat())
            }
            Expr::Binary(Binary::Subtract, pair, _) if is_one(&pair[0]) => {
                let excluded = self.summed(&pair[1])?;
                let outcomes = self.rules.outcomes.keys().map(Quantity::Outcome);
                let are_outcomes = excluded.iter().all(|share| matches!(share, Quantity::Outcome(_)));
                are_outcomes.then(|| outcomes.filter(|outcome| !excluded.contains(outcome)).collect())
            }
            _ => match self.column_read(expr).filter(|column| column.is_share)?.quantity {
                Quantity::Metric(metric) => self.questions.summed_by_metrics[metric].clone(),
                share => Some(vec![share]),
            },
        }
    }

    fn column_read(&self, expr: &Expr) -> Option<&Column> {
        let Expr::Column(column) = *expr else { return None };
        Some(&self.questions.columns.all[column])
    }

    fn column(&self, item: &Item) -> Result<Column> {
        let is_number = |column: &&Column| match column.quantity {
            Quantity::Derived(index) => self.rules.derived[index].ty.is_number(),
            _ => column.is_listed(),
        };
        let columns: Vec<&Column> = self.questions.columns.all.iter().filter(is_number).collect();
        let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
        let found = item
            .one_of("column", &names)
            .map_err(|error| error.note("a formula needs a name under `[metrics]` first"))?;
        Ok(columns[found].clone())
    }

    fn axis(&self, item: &Item) -> Result<usize> {
        item.one_of("axis", &self.grid.axes.iter().map(|axis| &axis.name).collect::<Vec<_>>())
    }

    fn compare(&mut self, item: &Item) -> Result<Compare> {
        item.allow(&["by", "lower_is_better", "across", "weights", "span"])?;
        let by = self.column(item.require("by")?)?;
        let mut across: Vec<usize> = match item.get("across") {
            Some(_) => item.list("across")?.iter().map(|axis| self.axis(axis)).collect::<Result<_>>()?,
            None => self.grid.axes.iter().position(|axis| axis.name == "build").into_iter().collect(),
        };
        let mut seen = FxHashSet::default();
        across.retain(|&axis| seen.insert(axis));
        let weights = self.weights(item)?;
        if across.is_empty() && weights.is_empty() {
            return Err(item
                .place
                .error("there is nothing to compare")
                .help("add `[[build]]`s, or list axes in `across`"));
        }
        if !across.is_empty() {
            self.questions.columns.add("rank", Quantity::Rank, false, &[], &item.place, &self.grid.stats)?;
            self.add_column("delta", Quantity::Delta, by.is_share, &item.place)?;
        }
        if matches!(by.quantity, Quantity::Kill(KillFigure::Mean | KillFigure::Median | KillFigure::P95))
            && !across.is_empty()
            && item.get("lower_is_better").is_none()
        {
            self.warnings.push(
                item.require("by")?
                    .place
                    .error("the most attacks will rank first")
                    .help("add `lower_is_better = true`"),
            );
        }
        let lower_is_better = item.get("lower_is_better").map_or(Ok(false), Item::truth)?;
        Ok(Compare { by, lower_is_better, across, weights })
    }

    /// `span` is one number for every stat, or a table of them by stat.
    fn weights(&self, compare: &Item) -> Result<Vec<(StatId, Option<f64>)>> {
        let stats = &self.grid.stats;
        let mut weights = Vec::new();
        for item in compare.list("weights")? {
            let stat = stats.settable(item.text()?, &item.place)?;
            if !stats.list[stat].ty.is_number() {
                return Err(item
                    .place
                    .error(format!("`{}` is not a number, so it has no weight", item.text()?)));
            }
            weights.push((stat, None));
        }
        let Some(span) = compare.get("span") else { return Ok(weights) };
        let mut spans = Vec::new();
        match span.entries() {
            Ok(entries) => {
                for (name, leaf) in entries.iter().flat_map(Entry::flattened) {
                    let stat = stats.settable(&name, &leaf.key_place)?;
                    let listed = weights.iter().position(|weight| weight.0 == stat);
                    spans.push((
                        listed
                            .ok_or_else(|| leaf.key_place.error(format!("`{name}` is not in `weights`")))?,
                        &leaf.item,
                    ));
                }
            }
            Err(_) => spans.extend((0..weights.len()).map(|index| (index, span))),
        }
        for (index, item) in spans {
            let (stat, span) = (&stats.list[weights[index].0], item.number()?);
            if span <= 0.0 || (stat.ty == Type::Int && span.fract() != 0.0) {
                return Err(item
                    .place
                    .error(format!("the span of `{}` must be a positive `{}`", stat.name, stat.ty)));
            }
            weights[index].1 = Some(span);
        }
        Ok(weights)
    }

    fn chart(&self, item: &Item) -> Result<ChartRequest> {
        item.allow(&["kind", "y", "x", "title"])?;
        let kind = item.get("kind").map_or(Ok(0), |kind| kind.one_of("kind of chart", &ChartKind::NAMES))?;
        let kind = ChartKind::ALL[kind];
        let suits = |column: &Column| match kind {
            ChartKind::Histogram => matches!(column.quantity, Quantity::Output(_, super::Statistic::Mean)),
            _ => matches!(column.quantity, Quantity::Outcome(_)),
        };
        let mut y: Vec<Column> =
            item.list("y")?.iter().map(|name| self.column(name)).collect::<Result<_>>()?;
        if y.is_empty() {
            y.extend(
                self.questions
                    .columns
                    .all
                    .iter()
                    .filter(|column| column.part == Part::Plain && suits(column))
                    .cloned(),
            );
        }
        if kind == ChartKind::Histogram && (y.is_empty() || !y.iter().all(suits)) {
            return Err(item
                .get("y")
                .unwrap_or(item)
                .place
                .error("a histogram shows an output, such as `damage`"));
        }
        if kind == ChartKind::Heatmap && self.grid.axes.len() < 2 {
            return Err(item.place.error("a heatmap needs two axes"));
        }
        let title = item.get("title").map(Item::text).transpose()?.map(str::to_owned);
        Ok(ChartRequest { kind, y, x: item.get("x").map(|axis| self.axis(axis)).transpose()?, title })
    }
}

fn is_one(expr: &Expr) -> bool {
    matches!(expr, Expr::Constant(value) if value.float() == 1.0)
}
