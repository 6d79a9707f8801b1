//! Searches for a short `play` list, greedily.
//!
//! A list's values say what each other choice would gain in each state, and its visits how much that matters. So every
//! new entry, at every threshold, has a first-order estimate at the cost of a histogram. The most promising lists are
//! then solved exactly, and the best of them is the next to be improved.

use std::ops::Range;

use hitcurve_base::error::Result;
use hitcurve_base::limits::LISTED_STATES;
use hitcurve_program::fight::{KindId, Objective};
use rustc_hash::FxHashMap;

use super::BestPlay;
use super::graph::NONE;
use super::lists::{Entry, Rule, Situations, Test};
use super::values::{MOST_WORK, Strategy};
use super::visits::Visits;

const MOST_ENTRIES: usize = 5;
/// So many lists are solved in a round, and in all so many that they come to this number of states, within these counts.
const SOLVED_IN_ROUND: usize = 6;
const SOLVED_STATES: usize = 15_000_000;
const FEWEST_SOLVED: usize = 40;
const MOST_SOLVED: usize = 600;
/// A list whose values take more work to settle is passed over.
const WORK: u64 = MOST_WORK / 200;
/// The estimates rest on about so many states.
const MOST_CASES: f64 = 6000.0;
/// An entry must be worth this part of the best play's value, or for a chance this much.
const LEAST_GAIN: f64 = 2e-4;
/// The gain of an option that never ends the fight, or of a wait that is not on offer.
const UNPLAYABLE: f64 = -1e6;

/// A list for the one kind that plays best.
pub struct ShortList {
    pub kind: KindId,
    pub rules: Vec<Rule>,
    /// The mean of the goal's figure, exactly.
    pub value: f64,
}

type List = Vec<Entry>;

/// A state in which the estimates are made.
struct Case {
    situation: usize,
    /// What each option would gain over the one that is taken, times the visits that the state stands for.
    gains: Vec<f64>,
}

struct Search<'s, 'f> {
    best: &'s BestPlay<'f>,
    situations: Situations,
    sign: f64,
    /// What each list is worth to its side.
    known: FxHashMap<List, f64>,
    solves_left: usize,
    /// For each state, the choice of the list at hand; [`NONE`] where it is not the kind's turn.
    choices: Vec<u32>,
    least_gain: f64,
    /// What each option loses to the best play, which shows gains that are out of one step's reach.
    cases_of_best: Vec<Case>,
}

impl BestPlay<'_> {
    /// The one kind that plays best, if there is no other.
    pub fn only_kind(&self) -> Option<KindId> {
        let mut kinds = self.deciders().iter().map(|decider| self.game.fight.fighters[decider.fighter]);
        kinds.next().filter(|&first| kinds.all(|kind| kind == first))
    }

    /// `None` unless one kind plays best, and some list of its can be measured.
    pub fn short_list(&self) -> Result<Option<ShortList>> {
        let (fight, states) = (self.game.fight, self.game.graph.len());
        let Some(kind) = self.only_kind().filter(|_| LISTED_STATES.check(self.states()).is_ok()) else {
            return Ok(None);
        };
        let is_chance = matches!(fight.goal.of, Objective::Outcome(_));
        let (situations, sign) = (Situations::of(self, kind), fight.goal.sign(fight.kinds[kind].team));
        let mut search = Search {
            best: self,
            cases_of_best: cases(self, &situations, &self.strategy, &self.visits, sign),
            situations,
            sign,
            known: FxHashMap::default(),
            solves_left: (SOLVED_STATES / states).clamp(FEWEST_SOLVED, MOST_SOLVED),
            choices: vec![NONE; states],
            least_gain: LEAST_GAIN
                * if is_chance {
                    (10.0 * self.value().min(1.0 - self.value())).min(1.0)
                } else {
                    self.value().abs()
                },
        };
        let Some((list, worth)) = search.run()? else { return Ok(None) };
        let rules = list.into_iter().map(|entry| search.situations.rule(entry)).collect();
        Ok(Some(ShortList { kind, rules, value: search.sign * worth }))
    }
}

impl Search<'_, '_> {
    fn run(&mut self) -> Result<Option<(List, f64)>> {
        let actions = self.situations.moves.len() as u8 - 1;
        let plain = |position: u8| Entry { position, aim: 0, test: None };
        let first_of_all = |first: u8| -> List {
            [first].into_iter().chain((0..actions).filter(|&other| other != first)).map(plain).collect()
        };
        let mut starts = Vec::new();
        for list in (0..actions.max(1)).map(first_of_all) {
            let mut list = self.tidied(list);
            list.truncate(MOST_ENTRIES);
            let worth = self.worth(&list)?;
            starts.extend(
                (worth.is_finite() && !starts.contains(&(list.clone(), worth))).then_some((list, worth)),
            );
        }
        starts.sort_by(|a, b| b.1.total_cmp(&a.1));
        // A greedy search may stop short, so it starts anew from each action while there is time.
        let mut found: Option<(List, f64)> = None;
        for (list, worth) in starts {
            let is_near =
                |(_, worth): &(List, f64)| *worth + self.least_gain >= self.sign * self.best.value();
            if found.as_ref().is_some_and(|found| self.solves_left < 2 * SOLVED_IN_ROUND || is_near(found)) {
                break;
            }
            let (list, worth) = self.improved(list, worth)?;
            if found.as_ref().is_none_or(|(_, most)| worth > most + self.least_gain) {
                found = Some((list, worth));
            }
        }
        Ok(found)
    }

    fn improved(&mut self, mut list: List, mut worth: f64) -> Result<(List, f64)> {
        while self.solves_left > 0 {
            self.follow(&list);
            let Some(strategy) = self.best.game.solve(|state| self.allowed(state), true, WORK)? else {
                break;
            };
            let cases =
                cases(self.best, &self.situations, &strategy, &self.best.game.visits(&strategy), self.sign);
            let mut candidates = self.promising(&list, &cases, SOLVED_IN_ROUND);
            candidates.extend(self.promising(&list, &self.cases_of_best, SOLVED_IN_ROUND / 2));
            let mut next = self.best_of(candidates, list.len(), worth)?;
            if next.is_none() {
                next = self.best_of(self.neighbours(&list), list.len(), worth)?;
            }
            let Some(next) = next else { break };
            (list, worth) = next;
        }
        Ok((list, worth))
    }

    /// The best of the `lists`, if it beats one of this `length` and `worth`. Each entry has its price.
    fn best_of(&mut self, lists: Vec<List>, length: usize, worth: f64) -> Result<Option<(List, f64)>> {
        let price = self.least_gain;
        let (mut most, mut best) = (worth - price * (length as f64 - 0.01), None);
        for list in lists {
            let worth = self.worth(&list)?;
            if worth - price * list.len() as f64 > most {
                (most, best) = (worth - price * list.len() as f64, Some((list, worth)));
            }
        }
        Ok(best)
    }

    /// The lists that lack one entry or its test, or have one threshold a little higher or lower.
    fn neighbours(&self, list: &List) -> Vec<List> {
        let mut lists = Vec::new();
        for (at, entry) in list.iter().enumerate() {
            lists.push([&list[..at], &list[at + 1..]].concat());
            let Some(test) = entry.test else { continue };
            let levels = self.situations.gauges[test.gauge].values.len() as u16 - 1;
            let far = (levels / 16).max(2) as i16;
            let moved = [-1, 1, -far, far].into_iter().filter_map(|by| test.level.checked_add_signed(by));
            for test in
                moved.filter(|&level| level < levels).map(|level| Some(Test { level, ..test })).chain([None])
            {
                lists.push([&list[..at], &[Entry { test, ..*entry }], &list[at + 1..]].concat());
            }
        }
        lists.into_iter().map(|list| self.tidied(list)).collect()
    }

    /// The list without the entries that no state takes, and without a last wait after others.
    fn tidied(&self, mut list: List) -> List {
        let (mut is_taken, mut untaken) = (vec![false; list.len() + 1], list.len());
        for situation in 0..self.situations.states.len() {
            if let Some((at, _)) = self.situations.taken(&list, situation) {
                untaken -= usize::from(!std::mem::replace(&mut is_taken[at], true) && at < list.len());
            }
            if untaken == 0 {
                break;
            }
        }
        let mut is_taken = is_taken.into_iter();
        list.retain(|_| is_taken.next() == Some(true));
        let wait = self.situations.moves.len() as u8 - 1;
        while list.pop_if(|entry| entry.position == wait).is_some() {}
        if list.is_empty() { vec![Entry { position: wait, aim: 0, test: None }] } else { list }
    }

    /// What a list is worth to its side; minus infinity if it cannot be measured, or there is no time left to.
    fn worth(&mut self, list: &List) -> Result<f64> {
        if let Some(&known) = self.known.get(list) {
            return Ok(known);
        } else if self.solves_left == 0 {
            return Ok(f64::NEG_INFINITY);
        }
        let value = if self.follow(list) {
            self.best.game.value_with(|state| self.allowed(state), WORK)?
        } else {
            None
        };
        let worth = value.map_or(f64::NEG_INFINITY, |value| self.sign * value);
        self.known.insert(list.clone(), worth);
        Ok(worth)
    }

    /// Has each state make the choice of a list that is about to be solved. Returns whether all of them can.
    fn follow(&mut self, list: &List) -> bool {
        self.solves_left = self.solves_left.saturating_sub(1);
        for (situation, &state) in self.situations.states.iter().enumerate() {
            let Some((_, option)) = self.situations.taken(list, situation) else { return false };
            let offset = (option - self.situations.options(situation).start) as u32;
            self.choices[state as usize] = self.best.game.graph.choices_of(state).start + offset;
        }
        true
    }

    #[inline]
    fn allowed(&self, state: u32) -> Range<u32> {
        match self.choices[state as usize] {
            NONE => self.best.game.graph.choices_of(state),
            choice => choice..choice + 1,
        }
    }

    /// The lists that have one entry more than this one, or one replaced: the `most` promising by these `cases`.
    fn promising(&self, list: &List, cases: &[Case], most: usize) -> Vec<List> {
        let shorter = (0..list.len()).map(|at| [&list[..at], &list[at + 1..]].concat());
        let mut estimates: Vec<(f64, List)> = Vec::new();
        for base in shorter.chain((list.len() < MOST_ENTRIES).then(|| list.clone())) {
            for (position, (aims, _)) in (0..).zip(&self.situations.moves) {
                for aim in 0..aims.len() as u8 {
                    self.estimate(&base, Entry { position, aim, test: None }, cases, &mut estimates);
                }
            }
        }
        let own = |Case { situation, gains }: &Case| {
            let taken = self.situations.taken(list, *situation);
            taken.map_or(0.0, |(_, option)| gains[option - self.situations.options(*situation).start])
        };
        let net = |gain: f64, list: &List| gain - self.least_gain * list.len() as f64;
        let least = net(cases.iter().map(own).sum(), list);
        estimates.retain(|(gain, list)| net(*gain, list) > least);
        estimates.sort_by(|a, b| net(b.0, &b.1).total_cmp(&net(a.0, &a.1)));
        // Lists with the same estimate make the same choices.
        estimates.dedup_by(|later, earlier| (later.0 - earlier.0).abs() <= 1e-9 * earlier.0.abs());
        let lists = estimates.into_iter().map(|(_, list)| self.tidied(list));
        lists.filter(|list| !self.known.contains_key(list)).take(most).collect()
    }

    /// Adds an estimate for the `entry` at each place in the `base`: without a test, and with the best on each gauge.
    fn estimate(&self, base: &[Entry], entry: Entry, cases: &[Case], estimates: &mut Vec<(f64, List)>) {
        let situations = &self.situations;
        // For each case in which the entry finds a candidate: the entry that the base takes, the option, and the gain.
        let mut changes: Vec<(usize, usize, f64)> = Vec::new();
        let mut of_base = 0.0;
        for Case { situation, gains } in cases {
            let gain = |option: usize| gains[option - situations.options(*situation).start];
            let (at, own) = situations
                .taken(base, *situation)
                .map_or((base.len(), UNPLAYABLE), |(at, option)| (at, gain(option)));
            of_base += own;
            changes.extend(
                situations.taken_by(entry, *situation).map(|option| (at, option, gain(option) - own)),
            );
        }
        let mut add = |at: usize, test: Option<Test>, gain: f64| {
            estimates.push((of_base + gain, [&base[..at], &[Entry { test, ..entry }], &base[at..]].concat()));
        };
        for at in 0..=base.len() {
            add(at, None, changes.iter().filter(|change| change.0 >= at).map(|change| change.2).sum());
        }
        for (gauge, its) in
            situations.gauges.iter().enumerate().filter(|(_, its)| situations.may_test(entry.position, its))
        {
            let mut gains = vec![0.0; its.values.len()];
            for at in (0..=base.len()).rev() {
                for &(_, option, gain) in changes.iter().filter(|change| change.0 == at) {
                    gains[usize::from(its.levels[option])] += gain;
                }
                let all: f64 = gains.iter().sum();
                let below = gains[..gains.len() - 1].iter().scan(0.0, |sum, gain| {
                    *sum += gain;
                    Some(*sum)
                });
                for holds_below in [true, false] {
                    let gained = below.clone().map(|below| if holds_below { below } else { all - below });
                    let best = (0..).zip(gained).max_by(|a: &(u16, f64), b| a.1.total_cmp(&b.1));
                    best.into_iter()
                        .for_each(|(level, gain)| add(at, Some(Test { gauge, holds_below, level }), gain));
                }
            }
        }
    }
}

/// The states that a `strategy` often comes to, and a systematic sample of the others.
fn cases(
    best: &BestPlay<'_>,
    situations: &Situations,
    strategy: &Strategy,
    visits: &Visits,
    sign: f64,
) -> Vec<Case> {
    let (game, visits, mut found) = (&best.game, &visits.of_states, Vec::new());
    let least = situations.states.iter().map(|&state| visits[state as usize]).sum::<f64>() / MOST_CASES;
    let (mut cases, mut passed) = (Vec::new(), 0.0);
    for (situation, &state) in situations.states.iter().enumerate() {
        let mut weight = visits[state as usize];
        if weight < least && situations.states.len() as f64 > MOST_CASES {
            passed += weight;
            weight = if passed < least { 0.0 } else { std::mem::take(&mut passed) };
        }
        let own = strategy.values[state as usize];
        if weight > 0.0 && own.is_finite() {
            let gain =
                |choice: u32| weight * sign * (game.worth(state, choice, &strategy.values, &mut found) - own);
            let gains = game.graph.choices_of(state).map(gain).map(|gain| gain.max(UNPLAYABLE));
            cases.push(Case { situation, gains: gains.collect() });
        }
    }
    cases
}
