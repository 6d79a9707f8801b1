//! All that can follow one state: the referee plays a part of a turn, and the timetable moves on.

use hitcurve_program::fight::{
    Fight, FightValue, FighterId, Objective, PerTeam, Pick, Team, TieBreak, snap_to_grid, time_after,
};

use super::best_team;
use super::moment::{Clock, Moment, Stage, Time, Times, Volley, is_tie};
use crate::chain::effort::{ChainResult, STATE_COST, WorkMeter};
use crate::chain::party::ending::Length;
use crate::chain::party::sides::{Distribution, State};
use crate::chain::party::starts::{by_order, first_teams, rested};
use crate::chain::party::steps::merged;
use crate::chain::party::turn::{Cause, Referee};
use crate::chain::states::OrderedMap;

/// One way that a step can go.
pub(super) struct Branch {
    pub state: State,
    pub moment: Moment,
    pub chance: f64,
    /// What it adds to the fight.
    pub length: Length,
}

/// Takes single steps of a fight.
pub(super) struct Stepper<'f, 'm> {
    pub referee: Referee<'f, 'm>,
    pub reads_clock: bool,
    /// Whether the last step may leave its fighter due again at once.
    pub was_instant: bool,
    pub times: Times,
    fight: &'f Fight<'f>,
    may_revive: bool,
    has_elapsed: bool,
}

impl<'f, 'm> Stepper<'f, 'm> {
    pub fn new(fight: &'f Fight<'f>, meter: &'m mut WorkMeter) -> Self {
        Self {
            referee: Referee::new(fight, 0.0, meter),
            reads_clock: fight.reads_clock(),
            was_instant: false,
            fight,
            times: Times::default(),
            may_revive: fight.may_revive(),
            has_elapsed: fight.goal.of == Objective::Value(FightValue::Elapsed)
                || fight.measured().any(|value| value == FightValue::Elapsed),
        }
    }

    fn enter(&mut self, moment: &Moment) {
        self.referee.sides.wave = moment.wave;
        self.referee.time = time_after(moment.wave_start.get(), moment.time.get());
    }

    /// All that the fighter who is due may pick, in the order that settles a tie. The last is the wait.
    pub fn picks(&mut self, state: &State, moment: &Moment) -> ChainResult<Vec<Pick>> {
        self.enter(moment);
        let turn = &self.fight.kind_of(moment.due[0]).turn;
        let mut picks = Vec::new();
        for (position, (one, offer)) in turn.moves.iter().zip(&turn.offers).enumerate() {
            match self.referee.open_targets(one, state, moment.due[0])? {
                Some(open) if offer.picks_target => {
                    picks.extend(open.into_iter().map(|target| Pick::new(position, Some(target))))
                }
                Some(_) => picks.push(Pick::new(position, None)),
                None => {}
            }
        }
        Ok(picks)
    }

    /// Each way that the next step can go. A fighter who plays best makes the `pick`.
    pub fn branches(
        &mut self,
        mut state: State,
        moment: &Moment,
        pick: Option<Pick>,
    ) -> ChainResult<Vec<Branch>> {
        self.enter(moment);
        self.was_instant = false;
        state.1 = moment.volley.as_ref().map_or([None; 2], |volley| volley.watched);
        let stepped = match moment.stage {
            Stage::Start => return self.start(state, moment),
            Stage::Merge => return self.merge(state, moment),
            Stage::Ended(_) => Vec::new(),
            Stage::Opening => self.open(state, moment.due[0])?,
            Stage::Move(left) => self.make_move(state, moment.due[0], pick, left)?,
        };
        self.referee.meter.spend(stepped.len() * 4 * STATE_COST)?;
        let go_on = |(state, chance, moves): (State, f64, i64)| {
            self.go_on(Branch { state, moment: moment.clone(), chance, length: Length::default() }, moves)
        };
        stepped.into_iter().map(go_on).collect()
    }

    fn open(&mut self, state: State, fighter: FighterId) -> ChainResult<Vec<(State, f64, i64)>> {
        let mut opened = self.referee.open(state, 1.0, fighter)?;
        // A duel ends with its first fall.
        for (state, _, moves) in opened.iter_mut().filter(|_| !self.fight.is_party) {
            *moves *= i64::from(self.referee.may_repeat(state, fighter));
        }
        Ok(opened)
    }

    fn make_move(
        &mut self,
        state: State,
        fighter: FighterId,
        pick: Option<Pick>,
        left: i64,
    ) -> ChainResult<Vec<(State, f64, i64)>> {
        let mut after: Vec<(State, f64)> = Vec::new();
        if let Some(pick) = pick {
            let one = &self.fight.kind_of(fighter).turn.moves[usize::from(pick.position)];
            let targets = match pick.target() {
                Some(target) => vec![target],
                None => self.referee.open_targets(one, &state, fighter)?.unwrap_or_default(),
            };
            self.referee.make(one, &targets, (&state, 1.0), Cause::of(fighter), &mut after)?;
        } else {
            self.referee.make_move(state, 1.0, fighter, &mut after)?;
        }
        let with_moves = |(state, chance): (State, f64)| {
            let moves = if self.referee.may_repeat(&state, fighter) { left - 1 } else { 0 };
            (state, chance, moves)
        };
        Ok(after.into_iter().map(with_moves).collect())
    }

    fn start(&mut self, state: State, moment: &Moment) -> ChainResult<Vec<Branch>> {
        let fight = self.fight;
        let mut starts: Distribution = [(state, 1.0)].into_iter().collect();
        if moment.wave > 0 {
            starts = rested(&mut self.referee, starts)?;
        }
        let firsts = if moment.wave > 0 { vec![moment.first] } else { first_teams(fight.first) };
        let clock = |&fighter: &FighterId| {
            let kind = fight.kind_of(fighter);
            Clock { fighter, wait: (kind.strikes > 0).then_some(Time::of(kind.start)), strikes: 0 }
        };
        let elapsed = if self.has_elapsed { fight.elapsed(fight.kinds.raw[0].start) } else { 0.0 };
        let mut branches = Vec::new();
        for &first in &firsts {
            for (order, states) in by_order(&mut self.referee, starts.clone(), first)? {
                let first = if moment.wave + 1 < fight.waves.len() { first } else { Team::Attacker };
                let moment = Moment { first, clocks: order.iter().map(clock).collect(), ..moment.clone() };
                for (state, chance) in states {
                    let (chance, length) =
                        (chance / firsts.len() as f64, Length { elapsed, ..Length::default() });
                    branches.push(self.end_turns(Branch {
                        state,
                        moment: moment.clone(),
                        chance,
                        length,
                    })?);
                }
            }
        }
        Ok(branches)
    }

    /// Plays the other side's volley on the state from before, and merges each result with the `own` copy.
    fn merge(&mut self, own: State, moment: &Moment) -> ChainResult<Vec<Branch>> {
        let (fight, volley) = (self.fight, moment.volley.as_ref().expect("only a volley is merged"));
        let (team, before) = (best_team(fight).other(), self.referee.sides.state(PerTeam(volley.before)));
        // By how many turns have been taken.
        let mut copies: OrderedMap<u32, Distribution> = OrderedMap::default();
        copies.insert(0, [(before.clone(), 1.0)].into_iter().collect());
        for &fighter in volley.shooters.iter().filter(|&&fighter| fight.kind_of(fighter).team == team) {
            for (turns, states) in std::mem::take(&mut copies) {
                for (state, chance) in states {
                    if [&before, &state].into_iter().all(|state| self.referee.sides.stands(state, fighter)) {
                        self.referee.turn(state, chance, fighter, copies.entry(turns + 1).or_default())?;
                    } else {
                        *copies.entry(turns).or_default().entry(state).or_default() += chance;
                    }
                }
            }
        }
        let own: Distribution = [(own, 1.0)].into_iter().collect();
        let moment = Moment { due: volley.shooters.clone(), volley: None, ..moment.clone() };
        let mut branches = Vec::new();
        for (turns, other) in copies {
            let (pair, strikes) =
                if team == Team::Attacker { ([&other, &own], turns) } else { ([&own, &other], 0) };
            for (state, chance) in merged(&mut self.referee, &before, pair)? {
                let length = Length { strikes: strikes.into(), ..Length::default() };
                branches.push(self.end_turns(Branch { state, moment: moment.clone(), chance, length })?);
            }
        }
        Ok(branches)
    }

    /// Goes on to the first of so many further `moves`, or else to what follows the turn.
    fn go_on(&mut self, mut branch: Branch, moves: i64) -> ChainResult<Branch> {
        match &mut branch.moment.volley {
            Some(volley) => volley.watched = branch.state.1,
            None if moves == 0 => return self.end_turns(branch),
            None => self.forget_fallen(&mut branch),
        }
        if moves > 0 {
            branch.moment.stage = Stage::Move(moves);
        } else {
            branch.moment.due.remove(0);
            self.begin_turn(&mut branch);
        }
        Ok(branch)
    }

    /// A duel keeps what the fallen were left with, since a measure may read it.
    fn forget_fallen(&self, Branch { state, moment, .. }: &mut Branch) {
        if self.fight.is_party && !self.may_revive {
            let sides = &self.referee.sides;
            sides.forget_fallen(state);
            for clock in moment.clocks.iter_mut().filter(|clock| !sides.stands(state, clock.fighter)) {
                (clock.wait, clock.strikes) = (None, 0);
            }
        }
    }

    /// Moves on the clocks of those who were due, and ends the wave if it is decided.
    fn end_turns(&mut self, mut branch: Branch) -> ChainResult<Branch> {
        let (fight, time) = (self.fight, branch.moment.time.get());
        let is_beaten = Team::BOTH.map(|team| self.referee.sides.is_beaten(&branch.state, team));
        for fighter in std::mem::take(&mut branch.moment.due) {
            let clock = branch.moment.clock_of(fighter);
            let goes_on = is_beaten == [false; 2]
                && clock.strikes < fight.kind_of(fighter).strikes
                && (self.may_revive || self.referee.sides.stands(&branch.state, fighter));
            let is_timed = self.has_elapsed && usize::from(fighter) == 0;
            let delay =
                if goes_on || is_timed { self.referee.delay(&branch.state, fighter, !goes_on)? } else { 0.0 };
            branch.length.elapsed +=
                if is_timed { fight.elapsed(time_after(time, delay)) - time } else { 0.0 };
            self.was_instant |= goes_on && is_tie(fight, 0.0, delay);
            clock.wait = goes_on.then_some(Time::of(snap_to_grid(delay)));
        }
        self.forget_fallen(&mut branch);
        let Moment { wave, first, wave_start, .. } = branch.moment;
        match is_beaten {
            [false, false] => self.find_due(&mut branch)?,
            [false, true] if wave + 1 < fight.waves.len() => {
                let began = if self.reads_clock { time_after(wave_start.get(), time) } else { 0.0 };
                let wave_start = self.times.settled(fight, began);
                branch.moment = Moment { first, wave_start, ..Moment::at(wave + 1, Stage::Start) };
            }
            _ => branch.moment = Moment::at(wave, Stage::Ended(is_beaten)),
        }
        Ok(branch)
    }

    /// Lets the time pass until one who stands is due, and begins its turn or its volley.
    fn find_due(&mut self, branch: &mut Branch) -> ChainResult {
        let (fight, Branch { state, moment, length, .. }) = (self.fight, &mut *branch);
        let (time, mut passed) = (moment.time.get(), 0.0);
        let most_due = if fight.first == TieBreak::Together { usize::MAX } else { 1 };
        loop {
            let sides = &self.referee.sides;
            let waits = || moment.clocks.iter().filter_map(|clock| Some((clock.fighter, clock.wait?.get())));
            let is_exhausted = !waits().any(|(fighter, _)| sides.stands(state, fighter));
            let earliest = waits().map(|(_, wait)| wait).fold(f64::INFINITY, f64::min);
            if is_exhausted || fight.is_past_limit(time + passed + earliest) {
                length.duration += if is_exhausted { 0.0 } else { fight.limit - time };
                *moment = Moment::at(moment.wave, Stage::Ended([false; 2]));
                return Ok(());
            }
            let due = waits().filter(|&(_, wait)| is_tie(fight, earliest, wait)).take(most_due);
            moment.due = due.map(|(fighter, _)| fighter).collect();
            passed = time_after(passed, earliest);
            self.times.settled(fight, 0.0);
            for Clock { fighter, wait, strikes } in &mut moment.clocks {
                *wait = wait.map(|wait| self.times.settled(fight, time_after(wait.get(), -earliest)));
                *strikes +=
                    u64::from(fight.kind_of(*fighter).has_own_strikes && moment.due.contains(fighter));
            }
            if moment.due.iter().any(|&fighter| sides.stands(state, fighter)) {
                break;
            }
            self.pass_turns(state, moment)?;
        }
        length.duration += passed;
        if fight.limit.is_finite() || self.reads_clock {
            moment.time = self.times.settled(fight, time_after(time, passed));
        }
        if fight.first == TieBreak::Together {
            let before = self.referee.sides.numbered_as_is(state.clone()).0;
            moment.volley =
                Some(Box::new(Volley { before, shooters: moment.due.clone(), watched: [None; 2] }));
            let (sides, team) = (&self.referee.sides, best_team(fight));
            moment.due.retain(|&fighter| fight.kind_of(fighter).team == team && sides.stands(state, fighter));
        }
        self.begin_turn(branch);
        Ok(())
    }

    /// Lets the turns of those who are due pass, since they are down.
    fn pass_turns(&mut self, state: &State, moment: &mut Moment) -> ChainResult {
        self.referee.meter.spend(STATE_COST)?;
        for fighter in std::mem::take(&mut moment.due) {
            let (delay, clock) = (self.referee.delay(state, fighter, false)?, moment.clock_of(fighter));
            // With no delay, all of its turns pass at once.
            let has_more =
                clock.strikes < self.fight.kind_of(fighter).strikes && !is_tie(self.fight, 0.0, delay);
            clock.wait = has_more.then_some(Time::of(snap_to_grid(delay)));
        }
        Ok(())
    }

    /// Begins the turn of the first who is due and stands. A volley has none once its side has fired.
    fn begin_turn(&self, Branch { state, moment, length, .. }: &mut Branch) {
        let down =
            moment.due.iter().take_while(|&&fighter| !self.referee.sides.stands(state, fighter)).count();
        moment.due.drain(..down);
        moment.stage = match moment.due.first().map(|&fighter| self.fight.kind_of(fighter)) {
            Some(kind) => {
                length.strikes += f64::from(kind.team == Team::Attacker);
                if kind.turn.opening.is_some() || kind.turn.repeat.is_some() {
                    Stage::Opening
                } else {
                    Stage::Move(1)
                }
            }
            None => Stage::Merge,
        };
    }
}
