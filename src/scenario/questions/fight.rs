//! Reads `[fight]`, which makes each trial a whole fight, and adds its columns.

use hitcurve_base::error::Result;
use hitcurve_data::table::KeyKind;
use hitcurve_data::value::{Type, Unit};
use hitcurve_program::fight::{
    FightOutcome, FightValue, MeasureRequest, PerTeam, Team, Term, Terms, TieBreak,
};
use hitcurve_rules::fight::Role;
use hitcurve_rules::query::Query;
use hitcurve_rules::tree::{Expr, TrialValue};
use hitcurve_rules::{Formula, OutputId, StatId, formula, rolling_formula};

use super::sections::QuestionSections;
use super::{QuestionReader, falling, goal, party};
use crate::scenario::questions::names::{TrialName, TrialNames};
use crate::scenario::questions::quantity::{
    Caveat, DefaultChart, Description, Part, Prominence, Quantity, Statistic,
};
use crate::scenario::questions::{names, outputs};
use crate::scenario::settings::sides;
use crate::scenario::source::document::Item;
use crate::scenario::{Grid, Parties};

const KEYS: [&str; 15] = [
    "hp",
    "max_hp",
    "damage",
    "down",
    "every",
    "start",
    "strikes",
    "limit",
    "first",
    "clock",
    "context",
    "initiative",
    "rest",
    "goal",
    "suggest",
];

/// What a formula of `[fight]` may do, beside reading the stats.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    /// The other names that it may read.
    pub own: &'a [TrialName],
    pub may_roll: bool,
}

impl Scope<'_> {
    pub const STATS: Self = Self { own: &[], may_roll: false };
}

/// A `[fight]` section, checked.
pub(crate) struct FightSettings {
    /// The fight's terms. Their measures are the scenario's outputs, then its shares, and last each side's `DownAt` if
    /// [`has_down_times`](Self::has_down_times).
    pub terms: Terms,
    /// Whether a fighter can go down at all.
    pub can_end: bool,
    /// Whether the time at which each side goes down is measured.
    pub has_down_times: bool,
    /// Whether a best play is held against simple lists, and a short one is searched for.
    pub suggests: bool,
}

impl FightSettings {
    /// What one of the scenario's outputs measures.
    pub fn value_of(&self, output: OutputId) -> Option<FightValue> {
        if let MeasureRequest::Value(value) = self.terms.measures[usize::from(output)] {
            Some(value)
        } else {
            None
        }
    }

    pub(super) fn add_measures(&mut self, shares: &[Formula], grid: &Grid) {
        self.terms.party.iter_mut().for_each(|terms| terms.summed = party::summed(shares, grid));
        self.terms.measures.extend(shares.iter().cloned().map(MeasureRequest::Formula));
        if self.has_down_times {
            self.terms.measures.extend(Team::BOTH.map(MeasureRequest::DownAt));
        }
    }
}

pub(super) fn read(
    reader: &mut QuestionReader<'_>,
    item: &Item,
    sections: &QuestionSections,
) -> Result<FightSettings> {
    item.allow(&KEYS)?;
    let mut terms = Terms::new(&item.place);
    let mut of_attack = names::of_attack(reader.rules);
    of_attack.retain(|name| !matches!(name.read, Expr::Trial(TrialValue::Derived(_))));
    terms.every =
        for_each(reader, item.get("every"), Role::Attacker, Scope { own: &of_attack, may_roll: false })?;
    terms.start = for_each(reader, item.get("start"), Role::Attacker, Scope::STATS)?;
    terms.strikes = for_each(reader, item.get("strikes"), Role::Attacker, Scope::STATS)?;
    if let Some(limit) = item.get("limit") {
        terms.limit = Some(Term { formula: checked(reader, limit, Scope::STATS, &Type::Float)?, view: None });
    }
    if let Some(first) = item.get("first") {
        let all = [
            TieBreak::Always(Team::Attacker),
            TieBreak::Always(Team::Defender),
            TieBreak::Random,
            TieBreak::Together,
        ];
        terms.first = all[first.one_of("order", &["attacker", "defender", "random", "together"])?];
    }
    terms.clock = item.get("clock").map(|clock| clock_stat(reader, clock)).transpose()?;
    terms.context = sides::context_given(reader.grid);
    reader.questions.stats_measured.extend(terms.context.0.iter().flatten().map(|&(_, own)| own));
    falling::read(reader, item, &mut terms)?;
    let parties = reader.grid.parties.as_deref();
    terms.party = parties.map(|parties| party::read(reader, item, &terms, parties)).transpose()?;
    let mut values = outputs::of_fights(reader.rules, parties);
    values.retain(|(_, value)| !matches!(*value, FightValue::HpLeft(team) if terms.hp[team].is_none()));
    if let Some(goal) = item.get("goal") {
        terms.goal = goal::read(goal, &values)?;
    }
    add_columns(reader, &mut terms, values, sections)?;
    let suggests = item.get("suggest").map_or(Ok(true), Item::truth)?;

    let has_duration =
        terms.measures.iter().any(|wanted| matches!(wanted, MeasureRequest::Value(FightValue::Duration)));
    let can_end = terms.damage.is_some() || terms.down.0.iter().any(Option::is_some);
    let has_down_times = has_duration && can_end && !parties.is_some_and(Parties::has_waves);
    Ok(FightSettings { terms, can_end, has_down_times, suggests })
}

/// Checks a formula that reads no result.
pub(super) fn checked(
    reader: &mut QuestionReader<'_>,
    item: &Item,
    scope: Scope<'_>,
    wanted: &Type,
) -> Result<Formula> {
    let names = TrialNames { stats: &reader.grid.stats, parties: None, own: scope.own, has_ended: false };
    let check = if scope.may_roll { rolling_formula } else { formula };
    let formula = check(&item.literal()?.text(), &item.place, &names, Some(wanted), Unit::Plain)?;
    if !wanted.accepts(&formula.ty) {
        let what = match wanted {
            Type::Bool => "a condition".into(),
            Type::Float => "a number".into(),
            other => format!("`{other}`"),
        };
        let error = formula.place.error(format!("expected {what}, found `{}`", formula.ty));
        return Err(if formula.ty == Type::Float && *wanted == Type::Int {
            error.help("use `div` or `round(…)`")
        } else {
            error
        });
    }
    reader.warnings.extend(formula.warnings.iter().cloned());
    reader.questions.stats_measured.extend(formula.expr.stats());
    reader.questions.formulas.push(formula.clone());
    Ok(formula)
}

/// Reads one formula for both sides, each of which in turn takes the `role` that it is written for.
pub(super) fn for_both(
    reader: &mut QuestionReader<'_>,
    item: &Item,
    role: Role,
    scope: Scope<'_>,
    wanted: &Type,
) -> Result<PerTeam<Option<Term>>> {
    let formula = checked(reader, item, scope, wanted)?;
    let is_of_row = |query: &Query| query.cell().is_some_and(|cell| cell.row == KeyKind::Position);
    if formula.expr.queries().into_iter().any(is_of_row) {
        let error =
            formula.place.error("this formula serves both fighters, so it cannot read a table's column");
        return Err(
            error.help("give the column to a stat and read that, or write `{ attacker = …, defender = … }`")
        );
    }
    let read = formula.expr.stats().into_iter().collect();
    reader.questions.stats_measured.extend(reader.rules.of_both_fighters(read));
    Ok(PerTeam::each(|team| Some(Term { formula: formula.clone(), view: Some(team.striker_if(role)) })))
}

/// Reads a number for both sides, or a table with one for either.
pub(super) fn for_each(
    reader: &mut QuestionReader<'_>,
    item: Option<&Item>,
    role: Role,
    scope: Scope<'_>,
) -> Result<PerTeam<Option<Term>>> {
    let Some(item) = item else { return Ok(PerTeam::default()) };
    if item.entries().is_err() {
        return for_both(reader, item, role, scope, &Type::Float);
    }
    item.allow(&Team::BOTH.map(Team::name))?;
    PerTeam::try_each(|team| {
        let formula =
            item.get(team.name()).map(|item| checked(reader, item, scope, &Type::Float)).transpose()?;
        Ok(formula.map(|formula| Term { formula, view: None }))
    })
}

fn clock_stat(reader: &QuestionReader<'_>, item: &Item) -> Result<StatId> {
    let name = item.text()?;
    let stat = reader.grid.stats.settable(name, &item.place)?;
    match reader.rules.inputs.get(stat) {
        Some(input)
            if Team::of_stat(&input.name).is_none() && input.ty.is_number() && input.state.is_none() =>
        {
            Ok(stat)
        }
        _ => Err(item
            .place
            .error(format!("`{name}` cannot be the clock"))
            .help("it takes a `context` input that is a number")),
    }
}

fn wording_of_mean(value: FightValue) -> &'static str {
    match value {
        FightValue::Strikes => "mean number of strikes",
        FightValue::Elapsed => "mean time elapsed",
        FightValue::HpLeft(Team::Attacker) => "mean hit points left",
        FightValue::HpLeft(Team::Defender) => "defender's mean hit points left",
        FightValue::Standing(Team::Attacker) => "mean number of attackers standing",
        FightValue::Standing(Team::Defender) => "mean number of defenders standing",
        FightValue::Cleared => "mean number of waves cleared",
        FightValue::Duration
        | FightValue::Total(_)
        | FightValue::Outcome
        | FightValue::Slot(_)
        | FightValue::Summed(_) => "mean {}",
    }
}

/// Whether an output of this name would clash with no column of the rules' or the scenario's own.
fn is_free(reader: &QuestionReader<'_>, sections: &QuestionSections, name: &str) -> bool {
    let suffixes = Statistic::ALL
        .map(Statistic::suffix)
        .into_iter()
        .chain(Part::BOUNDS_AND_EXACT.iter().map(|part| part.suffix()));
    let of_attack = names::of_attack(reader.rules);
    suffixes.map(|suffix| format!("{name}{suffix}")).all(|column| {
        !sections.metrics.iter().any(|metric| metric.key.eq_ignore_ascii_case(&column))
            && reader.grid.stats.find(&column).is_none()
            && reader.questions.columns.find(&column).is_none()
            && of_attack.iter().all(|own| own.name != column)
    })
}

fn add_columns(
    reader: &mut QuestionReader<'_>,
    terms: &mut Terms,
    mut values: Vec<(String, FightValue)>,
    sections: &QuestionSections,
) -> Result<()> {
    let rules = reader.rules;
    let place = terms.place.clone();
    values.retain(|(name, value)| *value != FightValue::Elapsed || is_free(reader, sections, name));
    let names = values
        .iter()
        .map(|(name, _)| name.as_str())
        .chain(rules.outputs.iter().map(|output| output.name.as_str()));
    let listed = outputs::listed(sections, &names.collect::<Vec<_>>())?;

    for outcome in FightOutcome::ALL {
        let quantity = Quantity::FightOutcome(outcome);
        reader.add_column(outcome.name(), quantity, quantity.describe(), &place)?;
        reader.trial_names.push(TrialName {
            name: outcome.name().into(),
            read: Expr::Trial(TrialValue::FightEndedIn(outcome)),
            ty: Type::Bool,
        });
    }
    for (name, value) in listed.iter().filter_map(|&position| values.get(position)) {
        let output = reader.questions.outputs.push_and_get_key(name.clone());
        terms.measures.push(MeasureRequest::Value(*value));
        for quantity in Statistic::ALL.map(|statistic| Quantity::Output(output, statistic)) {
            let mut about = quantity.describe();
            about.is_unwanted = matches!(
                value,
                FightValue::Strikes
                    | FightValue::Duration
                    | FightValue::Elapsed
                    | FightValue::HpLeft(Team::Defender)
                    | FightValue::Standing(Team::Defender)
            );
            if quantity == Quantity::Output(output, Statistic::Mean) {
                about.wording = wording_of_mean(*value).into();
            }
            reader.add_column(name, quantity, about, &place)?;
        }
    }
    for (id, outcome) in rules.outcomes.iter_enumerated() {
        let about = Description {
            prominence: Prominence::Hidden,
            chart: DefaultChart::None,
            caveat: Some(Caveat::OverAllAttacks),
            ..Quantity::Outcome(id).describe()
        };
        reader.add_column(&outcome.name, Quantity::Outcome(id), about, &outcome.place)?;
    }
    for id in listed.iter().filter_map(|position| position.checked_sub(values.len())).map(OutputId::from) {
        let output = &rules.outputs[id];
        reader.add_column(
            &output.name,
            Quantity::PerAttack(id),
            Quantity::PerAttack(id).describe(),
            &output.place,
        )?;
        terms.averaged.push(id);
    }
    for (name, value) in values {
        let ty = match value {
            FightValue::Strikes | FightValue::Outcome | FightValue::Standing(_) | FightValue::Cleared => {
                Type::Int
            }
            FightValue::Total(output) => rules.outputs[output].ty.clone(),
            FightValue::Duration
            | FightValue::Elapsed
            | FightValue::HpLeft(_)
            | FightValue::Slot(_)
            | FightValue::Summed(_) => Type::Float,
        };
        reader.trial_names.push(TrialName { name, read: Expr::Trial(TrialValue::OfFight(value)), ty });
    }
    Ok(())
}
