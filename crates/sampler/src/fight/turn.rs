//! One fighter's turn in a batch's fights: its moves, and what each attack changes.

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{ActionUse, Attack, FighterId, KindId, Load, Team};
use hitcurve_rules::Reach;
use hitcurve_rules::range::Range;

use super::columns;
use super::columns::{LaneSource, Update};
use super::compile::CompiledMove;
use super::layout::{REPEATS, Total};
use super::live_batches::Batch;
use super::loads::{Loader, Subject};
use super::player::Player;
use super::routine::Routine;
use crate::lanes::TapeOperand;
use crate::mask::Mask;

impl Player<'_> {
    /// Plays the fighter's turn in `lanes`, in which it stands. `time` is the time in the wave.
    pub fn take_turn(
        &mut self,
        batch: &mut Batch,
        fighter: FighterId,
        lanes: Mask,
        time: TapeOperand,
    ) -> Result<()> {
        let time = self.on_the_clock(batch, time);
        self.take_turn_at(batch, fighter, lanes, time)
    }

    /// As [`take_turn`](Self::take_turn), at a `time` on the fight's clock.
    pub fn take_turn_at(
        &mut self,
        batch: &mut Batch,
        fighter: FighterId,
        mut lanes: Mask,
        time: TapeOperand,
    ) -> Result<()> {
        let compiled = self.compiled;
        let (kind, routines) =
            (compiled.fight.kind_of(fighter), &compiled.kinds[compiled.fight.fighters[fighter]]);
        let subject = Subject::of(fighter, time);
        self.begin_turn(batch, fighter, &lanes);
        if let Some((opening, routine)) = kind.turn.opening.as_ref().zip(routines.opening.as_ref()) {
            self.attack(batch, (opening, routine), Reach::Nobody, &lanes, subject)?;
            let going_on =
                routine.program.endings.iter().position(|&ending| Some(ending) == compiled.fight.goes_on());
            lanes = going_on.map_or(Mask::NONE, |at| self.attacks[kind.team].masks[at])
                & self.standing(batch, fighter);
            if !compiled.fight.is_party {
                // A duel ends with its first fall.
                lanes = lanes & !(self.fallen[Team::Attacker] | self.fallen[Team::Defender]);
            }
        }
        if let Some(only) = routines.moves.first().filter(|_| compiled.fight.has_whole_turns(kind)) {
            // A duellist has no target to pick, and its one attack chooses its own action.
            let subject = Subject { targets: &[((1 - usize::from(fighter)).into(), lanes)], ..subject };
            return self.attack(batch, (&only.source.attack, &only.attack), Reach::Foe, &lanes, subject);
        }
        let make_move = |player: &mut Self, batch: &mut Batch, lanes: Mask, made: i64| {
            if kind.plays_best() {
                player.follow_policy(batch, &routines.moves, lanes, subject, made)
            } else {
                player.make_move(batch, &routines.moves, lanes, subject)
            }
        };
        let Some(repeat) = &routines.repeat else { return make_move(self, batch, lanes, 0) };
        let repeats = self.evaluate(repeat, &batch.columns, &lanes, subject)?;
        columns::copy(self.level, &mut self.scratch, REPEATS, self.formulas.source(repeats));
        for made in 0.. {
            lanes = lanes & !columns::at_most(self.level, &self.scratch, REPEATS, Value::Int(made));
            if !lanes.has_any() {
                break;
            }
            make_move(self, batch, lanes, made)?;
            lanes = self.any_standing(batch, kind.team.other(), &(lanes & self.standing(batch, fighter)));
        }
        Ok(())
    }

    /// Counts the turn, and forgets the fighter's last attack.
    fn begin_turn(&mut self, batch: &mut Batch, fighter: FighterId, lanes: &Mask) {
        let (fight, layout) = (self.compiled.fight, &self.compiled.layout);
        let team = fight.kind_of(fighter).team;
        if let Some(strikes) = layout.strikes.filter(|_| team == Team::Attacker) {
            columns::add_where(self.level, &mut batch.columns, strikes, lanes, 1);
        }
        let is_in_parts = !fight.has_whole_turns(fight.kind_of(fighter));
        for &(load, register) in layout.fighters[fighter].last_attack.iter().filter(|_| is_in_parts) {
            let none = match load {
                Load::Outcome => fight.rules.outcomes.len(),
                Load::Action => fight.rules.actions.len(),
                _ => 0,
            };
            columns::copy(
                self.level,
                &mut self.scratch,
                register,
                LaneSource::Constant(Value::Int(none as i64)),
            );
        }
        self.tracer.iter_mut().for_each(|tracer| tracer.trace.strikes[team] += 1);
    }

    /// Makes, in each of `lanes`, the first of the `moves` that finds a target there.
    pub fn make_move(
        &mut self,
        batch: &mut Batch,
        moves: &[CompiledMove<'_>],
        mut lanes: Mask,
        subject: Subject<'_>,
    ) -> Result<()> {
        let mut targets = std::mem::take(&mut self.targets);
        for one in moves {
            if !lanes.has_any() {
                break;
            }
            let team = self.compiled.fight.kind_of(subject.fighter).team;
            if self.scatters(one.source, team) {
                let tried = self.lanes_to_try(batch, one, lanes, subject, &mut targets)?;
                let made = self.any_standing(batch, team.other(), &tried);
                lanes = lanes ^ made;
                if made.has_any() {
                    let scattered = self.scatter(batch, team, &made);
                    let subject = Subject { scattered: Some(&scattered), ..subject };
                    self.attack(batch, (&one.source.attack, &one.attack), Reach::Foe, &made, subject)?;
                }
                continue;
            }
            let made = self.pick_targets(batch, one, lanes, subject, &mut targets)?;
            lanes = lanes ^ made;
            match one.source.setup.as_ref().zip(one.setup.as_ref()) {
                _ if !made.has_any() => {}
                Some(setup) => {
                    self.attack_each(batch, one, setup, &made, Subject { targets: &targets, ..subject })?
                }
                None => {
                    let subject = Subject { targets: &targets, ..subject };
                    self.attack(batch, (&one.source.attack, &one.attack), one.source.reach, &made, subject)?
                }
            }
        }
        self.targets = targets;
        Ok(())
    }

    /// Runs one attack in `lanes`, makes its changes, and judges who is then down.
    pub fn attack(
        &mut self,
        batch: &mut Batch,
        (attack, routine): (&Attack<'_>, &Routine<'_>),
        reach: Reach,
        lanes: &Mask,
        subject: Subject<'_>,
    ) -> Result<()> {
        self.attack_unjudged(batch, (attack, routine), reach, lanes, subject)?;
        if self.is_deferred { Ok(()) } else { self.judge_attack(batch, attack, reach, lanes, subject) }
    }

    pub fn attack_unjudged(
        &mut self,
        batch: &mut Batch,
        (attack, routine): (&Attack<'_>, &Routine<'_>),
        reach: Reach,
        lanes: &Mask,
        subject: Subject<'_>,
    ) -> Result<()> {
        let Self { compiled, level, wave, .. } = *self;
        let team = compiled.fight.kind_of(subject.fighter).team;
        if reach == Reach::Fallen {
            self.raise_to_zero(batch, subject.targets);
        }
        let loader =
            Loader { compiled, level, columns: &batch.columns, scratch: &self.scratch, wave, subject };
        self.attacks[team].run(routine, lanes, |load, to, register| loader.fill(load, to, register))?;
        self.note_work(routine.work)?;
        self.make_changes(batch, (attack, routine), reach, lanes, subject);
        if let Some(targets) = subject.scattered {
            self.strike_scattered(batch, (attack, routine), subject.fighter, targets)?;
        }
        if compiled.fight.is_party {
            subject.targets.iter().for_each(|&(target, _)| self.note_hurt(target));
            if compiled.fight.kind_of(subject.fighter).hp.is_some_and(|hp| attack.changes.contains(&hp)) {
                self.note_hurt(subject.fighter);
            }
        }
        self.keep_for_delay(routine, lanes, subject.fighter);
        if compiled.fight.is_party || !compiled.fight.rules.actions.is_empty() {
            self.add_to_records(routine, reach, lanes, subject);
        }
        if team == Team::Attacker {
            self.add_to_totals(batch, routine, lanes)?;
        }
        self.trace_blow(batch, routine, subject);
        Ok(())
    }

    /// The hit points of the fallen count from 0.
    fn raise_to_zero(&self, batch: &mut Batch, targets: &[(FighterId, Mask)]) {
        for &(target, lanes) in targets {
            let Some(hp) = self.compiled.fight.kind_of(target).hp else { return };
            let (column, zero) = (self.compiled.layout.column(target, hp), Value::Int(0));
            let below = columns::at_most(self.level, &batch.columns, column, zero) & lanes;
            columns::update_where(
                self.level,
                Update::Replace,
                &mut batch.columns,
                column,
                LaneSource::Constant(zero),
                Some(&below),
            );
        }
    }

    /// Stores the slots' new values, the fighter's own before its targets', and takes the damage off the foes.
    fn make_changes(
        &self,
        batch: &mut Batch,
        (attack, routine): (&Attack<'_>, &Routine<'_>),
        reach: Reach,
        lanes: &Mask,
        subject: Subject<'_>,
    ) {
        let (fight, layout) = (self.compiled.fight, &self.compiled.layout);
        let team = fight.kind_of(subject.fighter).team;
        let yields = &routine.tape.yields;
        // A lane whose duel has ended may hold anything.
        let is_masked = fight.is_party || (*lanes ^ batch.live).has_any();
        let mut update = |how: Update, (fighter, lanes): (FighterId, &Mask), slot, yielded| {
            let (column, value) = (layout.column(fighter, slot), self.attacks[team].source(yielded));
            let lanes = Some(lanes).filter(|_| is_masked);
            columns::update_where(self.level, how, &mut batch.columns, column, value, lanes);
        };
        let changes = || attack.changes.iter().zip(&yields[yields.len() - attack.changes.len()..]);
        for (&slot, &yielded) in changes().filter(|&(&slot, _)| fight.slots[slot].owner != Some(team.other()))
        {
            update(Update::Replace, (subject.fighter, lanes), slot, yielded);
        }
        for (target, lanes) in subject.targets {
            for (&slot, &yielded) in
                changes().filter(|&(&slot, _)| fight.slots[slot].owner == Some(team.other()))
            {
                update(Update::Replace, (*target, lanes), slot, yielded);
            }
            if let Some((hp, damage)) =
                fight.kind_of(*target).hp.zip(fight.damage).filter(|_| !reach.is_friendly())
            {
                update(Update::Wound, (*target, lanes), hp, yields[usize::from(damage)]);
            }
        }
    }

    /// Keeps what the fighter's delay reads of the attack that it has just made in `lanes`.
    fn keep_for_delay(&mut self, routine: &Routine<'_>, lanes: &Mask, fighter: FighterId) {
        let fight = self.compiled.fight;
        let runner = &self.attacks[fight.kind_of(fighter).team];
        // Where a turn is one attack, its other lanes hold nothing of use.
        let lanes = Some(lanes).filter(|_| !fight.has_whole_turns(fight.kind_of(fighter)));
        for &(load, register) in &self.compiled.layout.fighters[fighter].last_attack {
            let value = match load {
                Load::Output(output) => runner.source(routine.tape.yields[usize::from(output)]),
                _ => LaneSource::Constant(Value::Int(0)),
            };
            columns::update_where(self.level, Update::Replace, &mut self.scratch, register, value, lanes);
            for (number, lanes) in
                routine.numbers(load).zip(&runner.masks).filter(|_| !matches!(load, Load::Output(_)))
            {
                columns::add_where(self.level, &mut self.scratch, register, lanes, number as u16);
            }
        }
    }

    pub fn use_of(&mut self, kind: KindId, action: usize) -> &mut ActionUse {
        let actions = &mut self.records.of(kind).actions;
        actions.resize(self.compiled.fight.rules.actions.len(), ActionUse::default());
        &mut actions.raw[action]
    }

    /// Adds the attack that has just been made in `lanes` to the records of its fighter and of its targets.
    fn add_to_records(
        &mut self,
        routine: &Routine<'_>,
        reach: Reach,
        lanes: &Mask,
        Subject { fighter, targets, .. }: Subject<'_>,
    ) {
        let fight = self.compiled.fight;
        let (kind, team) = (fight.fighters[fighter], fight.kind_of(fighter).team);
        let sum = |player: &Self, position: Option<usize>, lanes: &Mask| {
            let position = position
                .filter(|&at| routine.program.yields[at].single().is_none_or(|only| only.float() != 0.0));
            position.map_or(0.0, |at| {
                columns::sum_where(
                    player.level,
                    player.attacks[team].registers(),
                    routine.tape.yields[at],
                    lanes,
                )
            })
        };
        let damage = fight.dealt.map(usize::from);
        let mut dealt_to_targets = 0.0;
        for alike in
            targets.chunk_by(|a, b| fight.fighters[a.0] == fight.fighters[b.0]).filter(|_| fight.is_party)
        {
            let dealt = match alike {
                [(_, lanes)] => sum(self, damage, lanes),
                _ => sum(self, damage, &alike.iter().fold(Mask::NONE, |all, (_, lanes)| all | *lanes)),
            };
            self.records.of(fight.fighters[alike[0].0]).damage_taken += dealt;
            dealt_to_targets += dealt;
        }
        if fight.is_party {
            self.records.of(kind).damage_dealt += dealt_to_targets;
            self.records.of(kind).healing += sum(self, fight.healed(), lanes);
        }
        let mut actions = routine.numbers(Load::Action);
        let only = actions.next().filter(|&first| actions.all(|other| other == first));
        for action in (0..fight.rules.actions.len()).filter(|&action| only.is_none_or(|only| only == action))
        {
            let lanes = if only.is_some() {
                *lanes
            } else {
                self.attacks[team].lanes_with(routine, Load::Action, action)
            };
            if lanes.has_any() {
                let uses = if reach.is_area() { 0 } else { columns::count(self.level, &lanes) };
                let is_summed = only.is_some() && fight.is_party && !targets.is_empty();
                let dealt = if is_summed { dealt_to_targets } else { sum(self, damage, &lanes) };
                let sums = self.use_of(kind, action);
                (sums.uses, sums.damage) = (sums.uses + uses as f64, sums.damage + dealt);
            }
        }
    }

    /// Adds an attacker's attack to the counts of endings, and to its fights' totals.
    fn add_to_totals(&mut self, batch: &mut Batch, routine: &Routine<'_>, lanes: &Mask) -> Result<()> {
        let (fight, layout, runner) =
            (self.compiled.fight, &self.compiled.layout, &self.attacks[Team::Attacker]);
        for (ending, count) in routine.program.endings.iter().zip(&runner.endings) {
            self.endings[fight.endings.partition_point(|listed| listed < ending)] += count;
        }
        let some_lanes = Some(lanes)
            .filter(|&lanes| !layout.totals.is_empty() && (fight.is_party || *lanes != batch.live));
        for &Total { output, column, may_overflow } in &layout.totals {
            let yielded = runner.source(routine.tape.yields[usize::from(output)]);
            columns::update_where(self.level, Update::Add, &mut batch.columns, column, yielded, some_lanes);
            if may_overflow
                && (columns::outside(self.level, &batch.columns, column, Range::ANY_FLOAT) & *lanes).has_any()
            {
                let error = fight.place.error("an output's total over a fight grows too large");
                return Err(error.help("leave that output out of `outputs`, or lower `strikes`"));
            }
        }
        for &(outcome, column) in &layout.outcomes {
            let lanes = runner.lanes_with(routine, Load::Outcome, outcome.into());
            columns::add_where(self.level, &mut batch.columns, column, &lanes, 1);
        }
        Ok(())
    }
}
