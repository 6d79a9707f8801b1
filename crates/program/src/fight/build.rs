//! Makes a point's [`Fight`] from the scenario's terms.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::{List, Slice};
use hitcurve_base::limits::STRIKES;
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::ops::Binary;
use hitcurve_rules::range::Range;
use hitcurve_rules::{OutputId, Rules, StatId};

use super::slots::{Domains, Fixpoint, SlotAnalysis};
use super::terms::{DEFAULT_STRIKES, MeasureRequest, RoleViews, Term, Terms};
use super::{
    Delay, Domain, Down, Fight, FightOutcome, FightValue, Fighter, GRID_STEPS, Load, Measure, NEVER_DOWN,
    PerTeam, Slot, SlotId, Team, WIDEST_TIE, outputs_yielded, snap_to_grid,
};
use crate::specialise::{Attack, LoopInput, specialise_formula};
use crate::{Operand, Program, Step};

impl<'r> Fight<'r> {
    /// Specialises the fight that `terms` describe at the point whose stats are `values`.
    pub fn new(rules: &'r Rules, terms: &'r Terms, values: &Slice<StatId, Value>) -> Result<Self> {
        let views = RoleViews::new(rules, terms, values);
        let limit = time(&views, terms.limit.as_ref(), "limit")?.unwrap_or(f64::INFINITY);
        let strikes = PerTeam::try_each(|team| strikes(&views, terms.strikes[team].as_ref()))?;
        let mut analysis = SlotAnalysis::new(rules, terms, &views, limit)?;
        let thresholds = PerTeam::try_each(|team| threshold(&analysis, team))?;
        for (slot, value) in thresholds.0.into_iter().flatten() {
            analysis.drafts[slot].down_at = Some(value);
        }
        let Fixpoint { mut attacks, before, after } = analysis.fixpoint(strikes)?;
        let after: Domains = after.iter().zip(&before).map(|(after, before)| after.union(before)).collect();
        let fighter = |team: Team| -> Result<Fighter<'r>> {
            let attack = attacks[team].take();
            if let Some(attack) = &attack {
                reject_own_damage(&analysis, team, attack)?;
            }
            let every = delay(&analysis, team, attack.as_ref(), &before)?;
            let changes = attack.iter().flat_map(|attack| &attack.changes);
            Ok(Fighter {
                changes: changes.filter_map(|(load, _)| load.slot()).collect(),
                attack: attack.map(|attack| attack.program),
                hp: analysis.hp[team],
                down: match (thresholds[team], &terms.down[team]) {
                    (Some((slot, value)), _) => Down::AtMost(slot, value),
                    (None, Some(term)) => down(&analysis, term, &after)?,
                    (None, None) => Down::Never,
                },
                start: time(&views, terms.start[team].as_ref(), "start")?.unwrap_or(0.0),
                every,
                strikes: strikes[team],
            })
        };
        let of_results =
            |&output: &OutputId| (usize::from(output) + outputs_yielded(rules) - rules.outputs.len()).into();
        let mut fight = Self {
            fighters: PerTeam::try_each(fighter)?,
            slots: finished_slots(&analysis, &before, &after),
            damage: terms.damage,
            first: terms.first,
            limit,
            drift: 0.0,
            measures: Vec::new(),
            averaged: terms.averaged.iter().map(of_results).collect(),
            dealt: analysis.damage(),
            place: &terms.place,
        };
        fight.drift = fight.fighters.0.iter().map(Fighter::drift).sum();
        fight.measures = terms
            .measures
            .iter()
            .map(|wanted| fight.measure(wanted, &analysis, &after))
            .collect::<Result<_>>()?;
        Ok(fight)
    }

    /// The stats as this fighter's first attack sees them, if no other comes before it.
    pub fn first_attack_values(
        &self,
        rules: &Rules,
        terms: &Terms,
        values: &Slice<StatId, Value>,
        team: Team,
    ) -> List<StatId, Value> {
        let mut values = RoleViews::new(rules, terms, values).of(Some(team)).to_vec();
        if let Some(clock) = terms.clock {
            let start = self.fighters[team].start;
            let is_whole = rules.inputs[clock].ty == Type::Int;
            values[clock] =
                if is_whole { Value::Int((start + WIDEST_TIE) as i64) } else { Value::Float(start) };
        }
        values
    }

    fn measure(
        &self,
        wanted: &'r MeasureRequest,
        analysis: &SlotAnalysis<'r, '_>,
        domains: &Domains,
    ) -> Result<(Measure<'r>, Range)> {
        Ok(match wanted {
            MeasureRequest::Value(value) => (Measure::Value(*value), self.range_of(*value, analysis.rules)),
            MeasureRequest::DownAt(team) => {
                let times = self.range_of(FightValue::Duration, analysis.rules);
                (Measure::DownAt(*team), Range { low: Value::Float(NEVER_DOWN), ..times })
            }
            MeasureRequest::Formula(formula) => {
                let hp_left = Team::BOTH
                    .into_iter()
                    .filter(|&team| analysis.hp[team].is_some())
                    .map(FightValue::HpLeft);
                let totals = analysis.rules.outputs.keys().map(FightValue::Total);
                let values =
                    [FightValue::Outcome, FightValue::Strikes, FightValue::Duration, FightValue::Elapsed]
                        .into_iter();
                let ended = |value| {
                    LoopInput::unnamed(Load::Ended(value), self.range_of(value, analysis.rules).into())
                };
                let ends = domains.iter_enumerated().map(|(slot, domain)| LoopInput {
                    stat: self.slots[slot].stat,
                    ..LoopInput::unnamed(Load::Ended(FightValue::Slot(slot)), domain.clone())
                });
                let loop_inputs: Vec<LoopInput> =
                    values.chain(hp_left).chain(totals).map(ended).chain(ends).collect();
                let program =
                    specialise_formula(analysis.rules, formula, analysis.context(&loop_inputs, None), false)?;
                let range = program.yields[0];
                (Measure::Formula(program), range)
            }
        })
    }

    fn range_of(&self, value: FightValue, rules: &Rules) -> Range {
        let attacker = &self.fighters[Team::Attacker];
        let from_zero = |high: Value| Range { low: high.with_rank(0), high };
        match value {
            FightValue::Outcome => from_zero(Value::Int(FightOutcome::Undecided as i64)),
            FightValue::Strikes => from_zero(Value::Int(attacker.strikes as i64)),
            FightValue::Duration => {
                let latest = self.fighters.0.iter().map(Fighter::latest_time).fold(0.0, f64::max);
                from_zero(Value::Float(latest.min(self.limit).min(f64::MAX)))
            }
            FightValue::Elapsed => {
                from_zero(Value::Float(attacker.latest_time().min(self.limit).min(f64::MAX)))
            }
            FightValue::Slot(slot) => self.slots[slot].reach,
            FightValue::HpLeft(team) => {
                let most = self.slots[self.fighters[team].hp.expect("only hit points are left")].reach.high;
                from_zero(most.max(most.with_rank(0)))
            }
            FightValue::Total(output) => {
                let zero = Range::only(rules.outputs[output].ty.zero());
                let each = attacker.attack.as_ref().map_or(zero, |attack| attack.yields[usize::from(output)]);
                each.union(zero).map(|end| match end {
                    Value::Int(end) => Value::Int(end * attacker.strikes as i64),
                    // A sum's rounding may carry it a little past the product.
                    _ => {
                        Value::Float((end.float() * (attacker.strikes + 1) as f64).clamp(f64::MIN, f64::MAX))
                    }
                })
            }
        }
    }
}

impl Fighter<'_> {
    /// How far rounding may carry its times, for each unit of time.
    fn drift(&self) -> f64 {
        /// The relative error allowed for a long sum of floats.
        const SUMMING: f64 = 1e-11;
        /// Delays that vary are taken to be no shorter on the whole, unless all are.
        const SHORT: f64 = 1e-3;
        match &self.every {
            Delay::Fixed(delay) if delay.fract() == 0.0 => 0.0,
            Delay::Fixed(delay) => SUMMING + (snap_to_grid(*delay) - delay).abs() / delay,
            Delay::Varying(program) => {
                let Range { low, high } = program.yields[0];
                SUMMING + 0.5 / GRID_STEPS / low.float().max(SHORT.min(high.float() / 10.0))
            }
        }
    }

    /// An upper bound on the fighter's times, with room for the rounding of each delay.
    fn latest_time(&self) -> f64 {
        let longest = match &self.every {
            Delay::Fixed(delay) => *delay,
            Delay::Varying(program) => program.yields[0].high.float(),
        };
        (self.start + self.strikes as f64 * (longest + 1e-9)).ceil()
    }
}

impl Load {
    pub fn slot(self) -> Option<SlotId> {
        if let Self::Slot(slot) = self { Some(slot) } else { None }
    }
}

fn time(views: &RoleViews<'_>, term: Option<&Term>, key: &str) -> Result<Option<f64>> {
    let Some(term) = term else { return Ok(None) };
    match views.evaluate(term)?.float() {
        time if time < 0.0 => {
            Err(term.formula.place.error(format!("`{key}` is {time}, but no time is negative")))
        }
        time => Ok(Some(snap_to_grid(time))),
    }
}

fn strikes(views: &RoleViews<'_>, term: Option<&Term>) -> Result<u64> {
    let Some(term) = term else { return Ok(DEFAULT_STRIKES) };
    let place = &term.formula.place;
    let count = views.evaluate(term)?;
    if count.float() < 0.0 || count.float().fract() != 0.0 {
        return Err(place.error(format!("`strikes` takes a whole number of at least 0, not `{count}`")));
    }
    STRIKES.check(count.int()).map_err(|error| error.at(place))?;
    Ok(count.int() as u64)
}

/// The slot and the value at or below which `team` is down, if that is all there is to it.
fn threshold(analysis: &SlotAnalysis<'_, '_>, team: Team) -> Result<Option<(SlotId, Value)>> {
    let Some(hp) = analysis.hp[team] else { return Ok(None) };
    let Some(Term { formula, view }) = &analysis.terms.down[team] else {
        return Ok(Some((hp, analysis.drafts[hp].first.with_rank(0))));
    };
    let reads = formula.expr.stats();
    if analysis.rules.state_inputs().any(|(stat, input, _)| !input.ty.is_number() && reads.contains(&stat)) {
        return Ok(None);
    }
    let any_number = |(slot, first): (SlotId, Domain)| match analysis.drafts[slot].first {
        _ if !analysis.drafts[slot].ty.is_number() => first,
        Value::Int(_) => Range::around_zero(1 << 60).into(),
        _ => Range { low: Value::Float(-1e18), high: Value::Float(1e18) }.into(),
    };
    let domains: Domains = analysis.initial_domains().into_iter_enumerated().map(any_number).collect();
    let loop_inputs = analysis.loop_inputs(&domains, *view);
    let program = specialise_formula(analysis.rules, formula, analysis.context(&loop_inputs, *view), false)?;
    let steps: Vec<&Step> =
        program.nodes.iter().map(|node| &node.step).filter(|step| !matches!(step, Step::Removed)).collect();
    Ok(match steps[..] {
        [&Step::Load(Load::Slot(slot)), &Step::Binary(op, _, Operand::Known(bound)), Step::Finish { .. }]
            if slot == hp =>
        {
            match op {
                Binary::AtMost => Some((hp, bound)),
                Binary::Less => Some((hp, bound.with_rank(bound.rank() - 1))),
                _ => None,
            }
        }
        _ => None,
    })
}

fn down<'r>(
    analysis: &SlotAnalysis<'r, '_>,
    Term { formula, view }: &'r Term,
    domains: &Domains,
) -> Result<Down<'r>> {
    let loop_inputs = analysis.loop_inputs(domains, *view);
    let program = specialise_formula(analysis.rules, formula, analysis.context(&loop_inputs, *view), false)?;
    Ok(if constant(&program) == Some(Value::Bool(false)) { Down::Never } else { Down::When(program) })
}

fn delay<'r>(
    analysis: &SlotAnalysis<'r, '_>,
    team: Team,
    attack: Option<&Attack<'_>>,
    domains: &Domains,
) -> Result<Delay<'r>> {
    let (Some(Term { formula, view }), Some(attack)) = (&analysis.terms.every[team], attack) else {
        return Ok(Delay::Fixed(1.0));
    };
    let of_attack = |load: Load, range: Range| LoopInput::unnamed(load, range.into());
    let mut loop_inputs = analysis.loop_inputs(domains, *view);
    let outputs = analysis.rules.outputs.keys().zip(&attack.program.yields);
    loop_inputs.extend(outputs.map(|(output, &range)| of_attack(Load::Output(output), range)));
    for (load, count) in
        [(Load::Outcome, analysis.rules.outcomes.len()), (Load::Action, analysis.rules.actions.len())]
    {
        loop_inputs.push(of_attack(load, Range { low: Value::Int(0), high: Value::Int(count as i64) }));
    }
    let program = specialise_formula(analysis.rules, formula, analysis.context(&loop_inputs, *view), true)?;
    Ok(constant(&program).map_or(Delay::Varying(program), |delay| Delay::Fixed(delay.float())))
}

/// The value that a formula's program always yields, if it has one and cannot fail.
fn constant(program: &Program<'_>) -> Option<Value> {
    let may_fail = program.nodes.iter().any(|node| node.may_fail || matches!(node.step, Step::Fail(_)));
    program.yields[0].single().filter(|_| !may_fail)
}

fn finished_slots<'r>(
    analysis: &SlotAnalysis<'r, '_>,
    before: &Domains,
    after: &Domains,
) -> List<SlotId, Slot<'r>> {
    let describe = |slot: SlotId| {
        let draft = &analysis.drafts[slot];
        let reach = after[slot].range;
        // Hit points that fall past a bound only as their fighter goes down need no check.
        let checked = match draft.down_at {
            Some(down) if draft.bounds.low.rank() <= down.rank() + 1 => Range { low: draft.first, ..reach },
            _ => reach,
        };
        Slot {
            name: draft.name.clone(),
            stat: draft.stat,
            first: draft.first,
            range: before[slot].range,
            reach,
            bounds: Some(draft.bounds).filter(|bounds| bounds.union(checked) != *bounds),
            stated: draft.stated,
            is_number: draft.ty.is_number(),
            place: draft.place,
        }
    };
    analysis.drafts.keys().map(describe).collect()
}

/// Refuses rules that take the damage off the hit points. The fight does so too, so it would count twice.
fn reject_own_damage(
    analysis: &SlotAnalysis<'_, '_>,
    team: Team,
    Attack { program, changes }: &Attack<'_>,
) -> Result<()> {
    let (Some(hp), Some(damage)) = (analysis.hp[team.other()], analysis.terms.damage) else {
        return Ok(());
    };
    let Some(position) = changes.iter().position(|(load, _)| *load == Load::Slot(hp)) else { return Ok(()) };
    let as_seen = |stat: StatId| {
        if team == Team::Defender { analysis.rules.inputs[stat].mirror } else { Some(stat) }
    };
    let as_written =
        analysis.drafts[hp].stat.and_then(as_seen).and_then(|stat| analysis.rules.subtraction(damage, stat));
    // The same roll may reach both under another name.
    let as_rolled = program.nodes.iter().find_map(|node| {
        let Step::Finish { yields, .. } = &node.step else { return None };
        let change = &program.nodes[yields[outputs_yielded(analysis.rules) + position].id()?];
        let Step::Binary(Binary::Subtract, _, taken @ Operand::Rolled(_)) = change.step else { return None };
        (taken == yields[usize::from(damage)]).then(|| change.place.clone())
    });
    let Some(place) = as_written.or(as_rolled) else { return Ok(()) };
    let name = &analysis.rules.outputs[damage].name;
    let error = Error::new(format!("the rules take `{name}` off the hit points, and so does the fight"));
    Err(error.at(&place).help("leave this line out"))
}
