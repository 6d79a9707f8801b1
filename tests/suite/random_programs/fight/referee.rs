//! The rules of a fight, one moment at a time. They share no code with the product.

use std::collections::BTreeSet;

use super::terms::{Term, Terms};
use crate::random_programs::evaluate::{Attack, Known, Scene};
use crate::random_programs::feature::{Feature, InFight};
use crate::random_programs::state::{SIDES, Stat, Stats, swapped};
use crate::random_programs::tree::Group::{Attacker, Context, Defender};
use crate::random_programs::tree::Value::{Float, Int};
use crate::random_programs::tree::*;

/// Every time is a whole number of sixtieths, so here a tie is exact.
pub const TICKS: f64 = 60.0;
const DEFAULT_STRIKES: i64 = 10_000;

/// A fight between two attacks. Its pairs are in the order of `SIDES`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Moment {
    /// As the scenario names them. Those that `hp` stands for keep their first values here.
    stats: Stats,
    hp: [Option<Value>; 2],
    due: [i64; 2],
    struck: [i64; 2],
    last_attack: i64,
    /// Of each of `OUTPUTS`, where anything reads them.
    totals: [Value; OUTPUTS.len()],
    first: First,
}

pub enum Next {
    Strike(Vec<Group>),
    End(Ending),
}

pub struct Ending {
    pub outcome: FightOutcome,
    /// In the order of `Measure::ALL`.
    pub measures: [f64; Measure::ALL.len()],
}

pub struct Referee<'a> {
    case: &'a Case,
    terms: &'a Terms,
    /// The inputs as the rules see them when each side strikes.
    inputs: [Vec<Value>; 2],
    pub seen: BTreeSet<Feature>,
    has_totals: bool,
    most_strikes: [i64; 2],
}

fn ticks(time: Value) -> i64 {
    (time.real() * TICKS).round() as i64
}

/// Turns the scenario's view into that of `side` as it strikes, or back.
fn turned(stats: &Stats, side: Group) -> Stats {
    if side == Attacker { stats.clone() } else { swapped(stats) }
}

impl<'a> Referee<'a> {
    pub fn new(case: &'a Case, terms: &'a Terms, own: &[Value]) -> Self {
        let mut inputs = [own.to_vec(), case.inputs.iter().map(|input| input.default).collect()];
        for &value in &terms.others {
            inputs[Defender as usize][value.ty() as usize] = value;
        }
        for (inputs, element) in inputs.iter_mut().zip(terms.elements) {
            inputs[Type::Text as usize] = element.unwrap_or(own[Type::Text as usize]);
        }
        let has_totals = terms.measures.iter().any(|measure| measure.is_total());
        let mut referee =
            Self { case, terms, inputs, seen: BTreeSet::new(), has_totals, most_strikes: [0; 2] };
        referee.most_strikes = SIDES
            .map(|side| referee.at_first(&terms.strikes, side, Attacker).map_or(DEFAULT_STRIKES, Value::int));
        referee
    }

    fn note(&mut self, feature: InFight) {
        self.seen.insert(Feature::Fight(feature));
    }

    pub fn scene(&self, striker: Group) -> Scene<'_> {
        Scene { case: self.case, inputs: &self.inputs[striker as usize], striker }
    }

    /// The value of `side`'s term. If it serves both, it is written for `role`.
    fn term(&self, term: &Term, side: Group, role: Group, stats: &Stats, known: Known<'_>) -> Option<Value> {
        let view = if matches!(term, Term::Both(_)) && side != role { Defender } else { Attacker };
        term.of(side).map(|expr| self.scene(view).formula(expr, &turned(stats, view), known))
    }

    fn at_first(&self, term: &Term, side: Group, role: Group) -> Option<Value> {
        self.term(term, side, role, &self.case.state.first(), Known::Nothing)
    }

    /// Each is as likely as the other.
    pub fn openings(&self) -> Vec<Moment> {
        let opening = |first: First| Moment {
            stats: self.case.state.first(),
            hp: SIDES.map(|side| self.at_first(&self.terms.hp, side, Defender).map(|hp| Float(hp.real()))),
            due: SIDES.map(|side| self.at_first(&self.terms.start, side, Attacker).map_or(0, ticks)),
            struck: [0; 2],
            last_attack: 0,
            totals: [Float(0.0); OUTPUTS.len()],
            first,
        };
        match self.terms.first.unwrap_or(First::Attacker) {
            First::Random => vec![opening(First::Attacker), opening(First::Defender)],
            first => vec![opening(first)],
        }
    }

    /// Whether the rules see `side`'s hit points fall.
    fn shows_hp(&self, side: Group) -> bool {
        self.terms.names_hp(side)
    }

    /// The stats as they stand, by the scenario's names.
    fn standing(&self, moment: &Moment) -> Stats {
        let mut stats = moment.stats.clone();
        for side in SIDES.into_iter().filter(|&side| self.shows_hp(side)) {
            let hp = moment.hp[side as usize].unwrap().real();
            let stat = stats.get_mut(&Stat(side, StatName::Hp)).unwrap();
            *stat = if stat.ty() == Type::Int { Int(hp.ceil() as i64) } else { Float(hp) };
        }
        stats
    }

    /// What the rules read as `side` strikes.
    pub fn view(&self, moment: &Moment, side: Group) -> Stats {
        turned(&self.timed(self.standing(moment), moment.due[side as usize]), side)
    }

    fn timed(&self, mut stats: Stats, time: i64) -> Stats {
        if self.terms.has_clock {
            let time = time as f64 / TICKS;
            let clock = stats.get_mut(&Stat(Context, StatName::Now)).unwrap();
            *clock = if clock.ty() == Type::Int { Int(time.floor() as i64) } else { Float(time) };
        }
        stats
    }

    fn is_down(&self, moment: &Moment, side: Group) -> bool {
        let Some(down) = &self.terms.down else {
            return moment.hp[side as usize].is_some_and(|hp| hp.real() <= 0.0);
        };
        let view = side.other();
        self.scene(view).formula(down, &turned(&self.standing(moment), view), Known::Nothing).truth()
    }

    fn has_strikes_left(&self, moment: &Moment, side: Group) -> bool {
        moment.struck[side as usize] < self.most_strikes[side as usize]
    }

    pub fn next(&mut self, moment: &Moment) -> Next {
        let outcome = match SIDES.map(|side| self.is_down(moment, side)) {
            [false, false] => FightOutcome::Undecided,
            [false, true] => FightOutcome::Win,
            [true, false] => FightOutcome::Lose,
            [true, true] => FightOutcome::Draw,
        };
        if outcome != FightOutcome::Undecided {
            if moment.struck == [0; 2] {
                self.note(InFight::DownAtOnce);
            }
            return self.end(moment, outcome, moment.last_attack);
        }
        let mut able = SIDES.to_vec();
        able.retain(|&side| self.has_strikes_left(moment, side));
        let Some(time) = able.iter().map(|&side| moment.due[side as usize]).min() else {
            self.note(InFight::OutOfStrikes);
            return self.end(moment, outcome, moment.last_attack);
        };
        if let Some(limit) = self.terms.limit.map(ticks).filter(|&limit| time >= limit) {
            self.note(InFight::OutOfTime);
            return self.end(moment, outcome, limit);
        }
        able.retain(|&side| moment.due[side as usize] == time);
        if able.len() == 1 {
            return Next::Strike(able);
        }
        self.note(InFight::Tie(self.terms.first.unwrap_or(First::Attacker)));
        Next::Strike(match moment.first {
            First::Attacker => vec![Attacker],
            First::Defender => vec![Defender],
            _ => able,
        })
    }

    fn end(&mut self, moment: &Moment, outcome: FightOutcome, time: i64) -> Next {
        self.note(InFight::Outcome(outcome));
        let hp_left = |side: Group| moment.hp[side as usize].map_or(0.0, |hp| hp.real().max(0.0));
        let measures = std::array::from_fn(|index| match Measure::ALL[index] {
            Measure::Strikes => moment.struck[Attacker as usize] as f64,
            Measure::Duration => time as f64 / TICKS,
            Measure::HpLeft => hp_left(Attacker),
            Measure::DefenderHpLeft => hp_left(Defender),
            Measure::XTotal => moment.totals[0].real(),
            Measure::YTotal => moment.totals[1].real(),
        });
        Next::End(Ending { outcome, measures })
    }

    /// The moment after these attacks, which are made at once. `None` is a fault.
    pub fn after(&mut self, before: &Moment, attacks: &[(Group, &Attack)]) -> Option<Moment> {
        let mut after = before.clone();
        for &(side, attack) in attacks {
            self.apply(before, &mut after, side, attack);
            after.struck[side as usize] += 1;
            after.last_attack = before.due[side as usize];
            if side == Attacker && self.has_totals {
                after.totals =
                    [0, 1].map(|index| Float(before.totals[index].real() + attack.outputs[index].real()));
            }
        }
        if !SIDES.iter().any(|&side| self.is_down(&after, side)) {
            for &(side, attack) in attacks {
                if self.has_strikes_left(&after, side) {
                    after.due[side as usize] += self.delay(&after, side, attack)?;
                }
            }
        }
        let is_excused =
            |stat: Stat| stat.1 == StatName::Hp && self.shows_hp(stat.0) && self.is_down(&after, stat.0);
        let stats = self.standing(&after);
        let is_sound =
            stats.into_iter().all(|(stat, value)| self.case.state.allows(stat, value) || is_excused(stat));
        is_sound.then_some(after)
    }

    /// Makes in `after` the changes of an attack that read the stats of `before`.
    fn apply(&mut self, before: &Moment, after: &mut Moment, side: Group, attack: &Attack) {
        let old = self.standing(before);
        for (stat, new) in turned(&attack.stats, side) {
            if stat.1 == StatName::Now || new == old[&stat] {
                continue;
            }
            if stat.1 == StatName::Hp && self.shows_hp(stat.0) {
                self.note(InFight::RulesChangeHp);
                add(&mut after.hp[stat.0 as usize], new.real() - old[&stat].real());
                continue;
            }
            self.note(InFight::Carried(stat.1));
            let value = after.stats.get_mut(&stat).unwrap();
            if *value != old[&stat] {
                self.note(InFight::BothChange);
            }
            *value = match new {
                Int(new) => Int(value.int().saturating_add(new.saturating_sub(old[&stat].int()))),
                Float(new) => Float(value.real() + (new - old[&stat].real())),
                _ => new,
            };
        }
        let target = side.other();
        let damage = attack.outputs[self.terms.damage as usize].real();
        add(&mut after.hp[target as usize], -damage);
        if damage < 0.0 && after.hp[target as usize].is_some() {
            self.note(InFight::Healing);
        }
        if damage.fract() != 0.0 && self.shows_hp(target) {
            self.note(InFight::FractionOff(old[&Stat(target, StatName::Hp)].ty()));
        }
    }

    /// It reads the stats after the attack and its damage, or after both of a pair.
    fn delay(&self, after: &Moment, side: Group, attack: &Attack) -> Option<i64> {
        let stats = self.timed(self.standing(after), after.last_attack);
        let delay = self.term(&self.terms.every, side, Attacker, &stats, Known::Attack(attack));
        Some(ticks(delay.unwrap_or(Int(1)))).filter(|&delay| delay >= 0)
    }
}

fn add(hp: &mut Option<Value>, change: f64) {
    *hp = hp.map(|hp| Float(hp.real() + change));
}
