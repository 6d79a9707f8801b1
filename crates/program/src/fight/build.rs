//! Makes a point's [`Fight`] from the scenario's terms.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::{List, Slice};
use hitcurve_base::limits::{FIGHTERS_WITH_INITIATIVE, STRIKES};
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::ops::Binary;
use hitcurve_rules::range::Range;
use hitcurve_rules::{OutputId, Rules, StatId};

use super::fixpoint::Fixpoint;
use super::slots::{Domains, SlotAnalysis};
use super::terms::{DEFAULT_STRIKES, RoleViews, Term, Terms};
use super::{
    Attack, Cast, Delay, Domain, Down, Fight, FightOutcome, FighterId, GRID_STEPS, Kind, KindId, Load,
    Objective, Policy, Slot, SlotId, Team, TieBreak, Turn, WIDEST_TIE, outputs_yielded, snap_to_grid,
};
use crate::specialise::{LoopInput, Purpose, specialise_formula};
use crate::{Operand, Program, Step};

impl<'r> Fight<'r> {
    /// Specialises the fight that `terms` describe, among the `cast` of the point whose stats are `values`.
    pub fn new(
        rules: &'r Rules,
        terms: &'r Terms,
        values: &Slice<StatId, Value>,
        cast: &Cast,
    ) -> Result<Self> {
        let views: List<KindId, RoleViews<'_>> =
            cast.kinds.iter().map(|kind| RoleViews::new(rules, terms, &kind.values)).collect();
        let limit = time(&views.raw[0], terms.limit.as_ref(), "limit")?.unwrap_or(f64::INFINITY);
        let of_kind = |kind: KindId| strikes(&views[kind], terms.strikes[cast.kinds[kind].team].as_ref());
        let strikes: List<KindId, u64> = cast.kinds.keys().map(of_kind).collect::<Result<_>>()?;
        let mut analysis = SlotAnalysis::new(rules, terms, (cast, &views), values, limit)?;
        let thresholds: List<KindId, Option<Value>> =
            cast.kinds.keys().map(|kind| threshold(&analysis, kind)).collect::<Result<_>>()?;
        for (team, slot) in
            Team::BOTH.into_iter().filter_map(|team| Some((team, analysis.hp[team]?))).collect::<Vec<_>>()
        {
            let lowest = analysis
                .kinds(Some(team))
                .map(|kind| thresholds[kind])
                .min_by_key(|down| down.map(Value::rank));
            analysis.drafts[slot].down_at = lowest.flatten().or(analysis.drafts[slot].down_at);
        }
        let Fixpoint { turns, before, after } = analysis.fixpoint(&strikes)?;
        let after: Domains = after.iter().zip(&before).map(|(after, before)| after.union(before)).collect();
        let of_kind = |(kind, turn): (KindId, Turn<'r>)| {
            let down = down(&analysis, kind, thresholds[kind], &after)?;
            finished_kind(&analysis, kind, turn, &before, down, strikes[kind])
        };
        let mut numbers = (0..).map(FighterId::from);
        let mut numbered = |line: &Vec<KindId>| numbers.by_ref().take(line.len()).collect::<Vec<FighterId>>();
        let of_results = |&output: &OutputId| {
            (usize::from(output) + if rules.actions.is_empty() { 0 } else { rules.outputs.len() }).into()
        };
        let mut fight = Self {
            kinds: turns.into_iter_enumerated().map(of_kind).collect::<Result<_>>()?,
            fighters: Team::BOTH.into_iter().flat_map(|team| cast.line_up(team)).collect(),
            attackers: numbered(&cast.attackers),
            waves: cast.waves.iter().map(numbered).collect(),
            is_party: terms.party.is_some(),
            rules,
            endings: Vec::new(),
            sums: Vec::new(),
            slots: finished_slots(&analysis, &before, &after),
            damage: terms.damage,
            first: terms.first,
            limit,
            clock: terms.clock,
            goal: &terms.goal,
            policy: Policy::default(),
            drift: 0.0,
            measures: Vec::new(),
            averaged: terms.averaged.iter().map(of_results).collect(),
            dealt: analysis.damage(),
            place: &terms.place,
        };
        fight.endings =
            fight.attacks_of(Team::Attacker).flat_map(|attack| attack.endings.iter().copied()).collect();
        fight.endings.sort_unstable();
        fight.endings.dedup();
        let mut drifts: Vec<f64> = fight.kinds.iter().map(Kind::drift).collect();
        // Two times are compared, which may be of one kind in a party.
        drifts.sort_by(|a, b| b.total_cmp(a));
        fight.drift = drifts[0] + drifts[usize::from(!fight.is_party)];
        fight.reject_unplayable(terms)?;
        fight.add_measures(&analysis, &after)?;
        Ok(fight)
    }

    /// The stats as the `team`'s first fighter sees them in its first attack, on the first foe, if no other comes before.
    pub fn first_attack_values(&self, terms: &Terms, cast: &Cast, team: Team) -> List<StatId, Value> {
        let mut values =
            RoleViews::new(self.rules, terms, &cast.first_pair(self.rules)).of(Some(team)).to_vec();
        if let Some(clock) = terms.clock {
            let start = self.kinds[cast.first_kind(team)].start;
            let is_whole = self.rules.inputs[clock].ty == Type::Int;
            values[clock] =
                if is_whole { Value::Int((start + WIDEST_TIE) as i64) } else { Value::Float(start) };
        }
        values
    }

    /// Whether each fight needs clocks of its own. A policy reads them.
    pub fn has_clocks(&self) -> bool {
        self.has_own_times() || self.has_best_play()
    }

    /// Whether a delay varies, or a fighter goes again at once where each fight has its own order.
    fn has_own_times(&self) -> bool {
        self.kinds.iter().any(|kind| match kind.every {
            Delay::Varying(_) => true,
            Delay::Fixed(delay) => kind.initiative.is_some() && self.ties(0.0, delay),
        })
    }

    fn reject_unplayable(&self, terms: &Terms) -> Result<()> {
        if let Some(initiative) =
            terms.party.iter().flat_map(|party| party.initiative.0.iter().flatten()).next()
        {
            let most = self.attackers.len() + self.waves.iter().map(Vec::len).max().unwrap_or(0);
            FIGHTERS_WITH_INITIATIVE.check(most).map_err(|error| error.at(&initiative.formula.place))?;
        }
        self.rules
            .best_play()
            .filter(|_| self.has_best_play())
            .map_or(Ok(()), |place| self.reject_best_play(place))?;
        match terms.every.0.iter().flatten().next().filter(|_| self.has_own_times() && self.may_revive()) {
            Some(every) => Err(every
                .formula
                .place
                .error("this changes as the fight goes on, so nothing says when a fighter who is raised acts again")
                .help("beside an action `on fallen`, give `every` one value above 0 for each fighter")),
            None => Ok(()),
        }
    }

    /// Refuses a best play that would mean nothing. `place` is where the scenario asks for it.
    fn reject_best_play(&self, place: &Place) -> Result<()> {
        let plays_best = |team: Team| self.kinds.iter().any(|kind| kind.team == team && kind.plays_best());
        let never_falls = |team: Team| {
            self.kinds.iter().filter(|kind| kind.team == team).all(|kind| matches!(kind.down, Down::Never))
        };
        if self.first == TieBreak::Together && Team::BOTH.into_iter().all(plays_best) {
            let error = place.error("both sides cannot play best while they strike `together`");
            let error = error.note("each would have to guess what the other chooses");
            Err(error.help("give one side a list, or have one go `first`"))
        } else if self.first == TieBreak::Together && self.is_party && self.has_own_times() {
            let error =
                place.error("a party that strikes `together` can play best only if no `every` changes");
            Err(error.help("give `every` one value for each fighter"))
        } else if self.goal.of == Objective::Outcome(FightOutcome::Win) && never_falls(Team::Defender) {
            let error = place.error("the best play goes by wins, but the defender never falls");
            Err(error.help("say what is wanted under `[fight]`, such as `goal = \"least(strikes)\"` or `\"most(damage_total)\"`"))
        } else {
            Ok(())
        }
    }
}

impl Kind<'_> {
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
}

impl Load {
    pub fn slot(self) -> Option<SlotId> {
        if let Self::Slot(slot) = self { Some(slot) } else { None }
    }
}

fn finished_kind<'r>(
    analysis: &SlotAnalysis<'r, '_>,
    kind: KindId,
    turn: Turn<'r>,
    before: &Domains,
    down: Down<'r>,
    strikes: u64,
) -> Result<Kind<'r>> {
    let (terms, stats, views) = (analysis.terms, &analysis.cast.kinds[kind], &analysis.views[kind]);
    let team = stats.team;
    turn.attacks().try_for_each(|(attack, _)| reject_own_damage(analysis, team, attack))?;
    let initiative = terms.party.as_ref().and_then(|party| party.initiative[team].as_ref());
    Ok(Kind {
        team,
        name: stats.name.clone(),
        firsts: analysis.drafts.iter().map(|draft| draft.first_of(kind)).collect(),
        as_target: if terms.party.is_some() { views.of(Some(team.other())).to_vec() } else { List::new() },
        hp: analysis.hp[team],
        heals_to: analysis.heals_to(kind),
        down,
        start: time(views, terms.start[team].as_ref(), "start")?.unwrap_or(0.0),
        every: delay(analysis, kind, &turn, before)?,
        strikes,
        has_own_strikes: terms.strikes[team].is_some(),
        turn,
        initiative: initiative.map(|term| analysis.term(kind, term, before, Purpose::Plain)).transpose()?,
    })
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

/// The hit points at or below which the `kind` is down, if that is all there is to it.
fn threshold(analysis: &SlotAnalysis<'_, '_>, kind: KindId) -> Result<Option<Value>> {
    let team = analysis.cast.kinds[kind].team;
    let Some(hp) = analysis.hp[team] else { return Ok(None) };
    let Some(term) = &analysis.terms.down[team] else {
        return Ok(Some(analysis.drafts[hp].first().with_rank(0)));
    };
    let reads = term.formula.expr.stats();
    if analysis.rules.state_inputs().any(|(stat, input, _)| !input.ty.is_number() && reads.contains(&stat)) {
        return Ok(None);
    }
    let any_number = |(slot, first): (SlotId, Domain)| match analysis.drafts[slot].first() {
        _ if !analysis.drafts[slot].ty.is_number() => first,
        Value::Int(_) => Range::around_zero(1 << 60).into(),
        _ => Range { low: Value::Float(-1e18), high: Value::Float(1e18) }.into(),
    };
    let domains: Domains = analysis.initial_domains().into_iter_enumerated().map(any_number).collect();
    let program = analysis.term(kind, term, &domains, Purpose::Plain)?;
    let steps: Vec<&Step> =
        program.nodes.iter().map(|node| &node.step).filter(|step| !matches!(step, Step::Removed)).collect();
    Ok(match steps[..] {
        [&Step::Load(Load::Slot(slot)), &Step::Binary(op, _, Operand::Known(bound)), Step::Finish { .. }]
            if slot == hp =>
        {
            match op {
                Binary::AtMost => Some(bound),
                Binary::Less => Some(bound.with_rank(bound.rank() - 1)),
                _ => None,
            }
        }
        _ => None,
    })
}

fn down<'r>(
    analysis: &SlotAnalysis<'r, '_>,
    kind: KindId,
    threshold: Option<Value>,
    domains: &Domains,
) -> Result<Down<'r>> {
    let team = analysis.cast.kinds[kind].team;
    Ok(match (analysis.hp[team].zip(threshold), &analysis.terms.down[team]) {
        (Some((slot, most)), _) => Down::AtMost(slot, most),
        (None, Some(term)) => {
            let program = analysis.term(kind, term, domains, Purpose::Plain)?;
            if constant(&program) == Some(Value::Bool(false)) { Down::Never } else { Down::When(program) }
        }
        (None, None) => Down::Never,
    })
}

fn delay<'r>(
    analysis: &SlotAnalysis<'r, '_>,
    kind: KindId,
    turn: &Turn<'_>,
    domains: &Domains,
) -> Result<Delay<'r>> {
    let rules = analysis.rules;
    let every = analysis.terms.every[analysis.cast.kinds[kind].team].as_ref();
    let Some(Term { formula, view }) = every.filter(|_| !turn.moves.is_empty()) else {
        return Ok(Delay::Fixed(1.0));
    };
    let mut loop_inputs = analysis.loop_inputs(domains, kind, *view);
    for (output, declared) in rules.outputs.iter_enumerated() {
        // In a party, a turn may make no attack.
        let none = analysis.terms.party.as_ref().map(|_| Range::only(declared.ty.zero()));
        let ranges = turn.attacks().map(|(attack, _)| attack.program.yields[usize::from(output)]).chain(none);
        loop_inputs.extend(
            ranges.reduce(Range::union).map(|range| LoopInput::unnamed(Load::Output(output), range.into())),
        );
    }
    for (load, count) in [(Load::Outcome, rules.outcomes.len()), (Load::Action, rules.actions.len())] {
        loop_inputs.push(LoopInput::unnamed(
            load,
            Range { low: Value::Int(0), high: Value::Int(count as i64) }.into(),
        ));
    }
    let program =
        specialise_formula(rules, formula, analysis.context(&loop_inputs, kind, *view), Purpose::Delay)?;
    Ok(constant(&program).map_or(Delay::Varying(program), |delay| Delay::Fixed(delay.float())))
}

/// The value that a formula's program always yields, if it has one and cannot fail.
pub(super) fn constant(program: &Program<'_>) -> Option<Value> {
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
            Some(down) if draft.bounds.low.rank() <= down.rank() + 1 => Range { low: draft.first(), ..reach },
            _ => reach,
        };
        Slot {
            owner: draft.owner,
            mirror: analysis.mirror(slot),
            name: draft.name.clone(),
            stat: draft.stat,
            first: draft.first(),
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
    Attack { program, changes, .. }: &Attack<'_>,
) -> Result<()> {
    let (Some(hp), Some(damage)) = (analysis.hp[team.other()], analysis.terms.damage) else { return Ok(()) };
    let Some(position) = changes.iter().position(|&slot| slot == hp) else { return Ok(()) };
    let as_seen =
        |stat: StatId| if team == Team::Defender { analysis.rules.inputs[stat].mirror } else { Some(stat) };
    let as_written =
        analysis.drafts[hp].stat.and_then(as_seen).and_then(|stat| analysis.rules.subtraction(damage, stat));
    // The same roll may reach both under another name.
    let as_rolled = program.nodes.iter().find_map(|node| {
        let Step::Finish { yields, .. } = &node.step else { return None };
        let change = &program.nodes[yields.get(outputs_yielded(analysis.rules) + position)?.id()?];
        let Step::Binary(Binary::Subtract, _, taken @ Operand::Rolled(_)) = change.step else { return None };
        (taken == yields[usize::from(damage)]).then(|| change.place.clone())
    });
    let Some(place) = as_written.or(as_rolled) else { return Ok(()) };
    let name = &analysis.rules.outputs[damage].name;
    let error = Error::new(format!("the rules take `{name}` off the hit points, and so does the fight"));
    Err(error.at(&place).help("leave this line out"))
}
