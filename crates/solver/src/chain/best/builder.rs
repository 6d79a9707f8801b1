//! Finds a state's choices. Most are put together from what the referee has found in other states, as their [`Lens`]
//! allows. States are taken depth-first, so that they lie in memory much as they are later solved.

use std::hash::Hash;
use std::rc::Rc;

use hitcurve_base::limits::BEST_STATES;
use hitcurve_program::fight::{Fight, FightValue, FighterId, Objective, Pick, Team};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::graph::{Choice, Graph, Key, MOMENT, NO_PAGE, NONE, Row, keys_after, parts_of};
use super::lens::{Lens, Question};
use super::moment::{Moment, Stage, Time};
use super::steps::{Branch, Stepper};
use crate::chain::effort::{ChainResult, WorkMeter};
use crate::chain::party::sides::State;
use crate::chain::states::OrderedMap;

/// The successors that are kept, for each state of the limit.
const EDGES_A_STATE: usize = 3;
/// Marks the number of a state that has only been met, in its cell of the index.
const UNEXPANDED: u32 = 1 << 31;
/// Keeps a place for a wait that is not yet weighed. Its row is the first, and has no branches.
const ROOM_TO_IDLE: Choice = Choice { row: 0, parts: [NONE; 2], first_edge: NONE };

/// How the states of one moment are asked about.
#[derive(Clone, Copy)]
struct Asking {
    /// A position among the builder's lenses; [`NONE`] where no fighter acts.
    lens: u32,
    /// The number of the time that the rules see.
    clock: u32,
    is_in_volley: bool,
}

/// Lists that are kept once each.
struct Pool<T>(FxHashSet<Rc<[T]>>);

/// Adds states and their choices to a graph.
pub(super) struct Builder<'f, 'm> {
    fight: &'f Fight<'f>,
    pub stepper: Stepper<'f, 'm>,
    may_idle: bool,
    pub graph: Graph,
    /// The index's cell of each state that is still to be expanded, the next one last. One may stand here several times.
    open: Vec<u32>,
    askings: Vec<Asking>,
    clocks: IndexSet<[Time; 2], FxBuildHasher>,
    lenses: OrderedMap<(usize, FighterId, Question), Option<Lens>>,
    /// The lens of each pick that is open, by the lens of the picks, the clock and each side's view.
    menus: FxHashMap<(u64, u64), Rc<[u32]>>,
    /// For each list of a side's parts, the number of who stands in each of its parts, which says who is due next.
    falls: Vec<u32>,
    known_falls: IndexSet<Vec<u32>, FxBuildHasher>,
    standings: IndexSet<Vec<bool>, FxBuildHasher>,
    /// Each row, by the lens, the moment, each side's view and each side's falls; [`NONE`] for one that is not offered.
    rows: FxHashMap<(u64, u64, u64), u32>,
    chances: Pool<u64>,
    numbers: Pool<u32>,
    deeds: Pool<(u32, u64)>,
    /// The bytes in all lists.
    listed: usize,
}

/// Two numbers as one, which is quicker to hash.
#[inline(always)]
fn paired(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl<T: Hash + Eq> Pool<T> {
    /// The kept list that equals `list`. A new one adds its bytes to `listed`.
    fn kept(&mut self, list: Vec<T>, listed: &mut usize) -> Rc<[T]> {
        self.0.get(&list[..]).cloned().unwrap_or_else(|| {
            *listed += 48 + size_of_val(&list[..]);
            let list: Rc<[T]> = list.into();
            self.0.insert(list.clone());
            list
        })
    }
}

impl<'f, 'm> Builder<'f, 'm> {
    /// A graph that has only the start, which is not yet expanded.
    pub fn new(fight: &'f Fight<'f>, meter: &'m mut WorkMeter) -> Self {
        let (askings, clocks, lenses, menus, falls, known_falls, standings, rows) = Default::default();
        let mut builder = Self {
            fight,
            stepper: Stepper::new(fight, meter),
            may_idle: !fight.rules.declares_wait(),
            graph: Graph { rows: vec![Row { is_idle: true, ..Row::default() }], ..Graph::default() },
            open: Vec::new(),
            askings,
            clocks,
            lenses,
            menus,
            falls,
            known_falls,
            standings,
            rows,
            chances: Pool(FxHashSet::default()),
            numbers: Pool(FxHashSet::default()),
            deeds: Pool(FxHashSet::default()),
            listed: 0,
        };
        let sides = &mut builder.stepper.referee.sides;
        let [attackers, defenders] = sides.numbered_as_is(sides.at_first()).0.map(|part| part as u32);
        let start = [attackers, defenders, builder.number_of(Moment::at(0, Stage::Start))];
        builder.graph.keys.push(start);
        builder.graph.choices_of_states.push([0; 2]);
        let cell = builder.graph.index.cell(start, &mut { NO_PAGE });
        builder.graph.index.cells[cell as usize] = UNEXPANDED;
        builder.open.push(cell);
        builder
    }

    /// Finds the choices of the next state that has none yet. Returns whether there was one.
    #[inline]
    pub fn expand_next(&mut self) -> ChainResult<bool> {
        while let Some(cell) = self.open.pop() {
            let cell = &mut self.graph.index.cells[cell as usize];
            if *cell & UNEXPANDED == 0 {
                continue;
            }
            *cell ^= UNEXPANDED;
            let state = *cell;
            let (first, open) = (self.graph.choices.len() as u32, self.open.len());
            self.expand(self.graph.keys[state as usize])?;
            self.graph.choices_of_states[state as usize] = [first, self.graph.choices.len() as u32];
            self.open[open..].reverse();
            return Ok(true);
        }
        Ok(false)
    }

    pub fn bytes(&self) -> usize {
        let sides = &self.stepper.referee.sides;
        let remembered = self.menus.capacity() + self.rows.capacity();
        self.graph.bytes()
            + self.listed
            + 4 * self.open.capacity()
            + 32 * remembered
            + self.lenses.values().flatten().map(Lens::bytes).sum::<usize>()
            + (sides.count(Team::Attacker) + sides.count(Team::Defender)) * (64 + 8 * sides.length())
    }

    fn expand(&mut self, key: Key) -> ChainResult {
        let moment = key[MOMENT] as usize;
        let asking = self.askings[moment];
        if self.graph.choosers[moment].is_some() {
            let menu = self.menu(key, asking)?;
            let (actions, wait) = menu.split_at((menu.len() - 1).max(1));
            actions.iter().try_for_each(|&lens| self.add_choice(key, Asking { lens, ..asking }, false))?;
            match wait.first().filter(|_| self.may_idle) {
                Some(&lens) if self.graph.has_idling => {
                    self.add_choice(key, Asking { lens, ..asking }, true)?
                }
                Some(_) => self.graph.choices.push(ROOM_TO_IDLE),
                None => {}
            }
        } else if asking.lens != NONE || !matches!(self.graph.moments[moment].stage, Stage::Ended(_)) {
            self.add_choice(key, asking, false)?;
        }
        Ok(())
    }

    /// Puts the wait in the room that a state has kept for it, if it has.
    pub fn fill_in_idling(&mut self, state: usize) -> ChainResult {
        let (key, [first, end]) = (self.graph.keys[state], self.graph.choices_of_states[state]);
        if end == first || self.graph.choices[end as usize - 1].row != ROOM_TO_IDLE.row {
            return Ok(());
        }
        let (asking, known) = (self.askings[key[MOMENT] as usize], self.graph.choices.len());
        let menu = self.menu(key, asking)?;
        self.add_choice(key, Asking { lens: menu[menu.len() - 1], ..asking }, true)?;
        let wait = self.graph.choices.drain(known..).next();
        match wait {
            Some(wait) => self.graph.choices[end as usize - 1] = wait,
            None => self.graph.choices_of_states[state][1] -= 1,
        }
        Ok(())
    }

    fn state(&self, key: Key) -> State {
        self.stepper.referee.sides.state(parts_of(key))
    }

    /// The lens of each pick that is open in a state.
    fn menu(&mut self, key: Key, Asking { lens, clock, .. }: Asking) -> ChainResult<Rc<[u32]>> {
        let of_picks = self.lenses[lens as usize].as_mut().expect("the picks have a lens");
        let [attackers, defenders] = of_picks.views(&self.stepper.referee.sides, key);
        let seen = (paired(lens, clock), paired(attackers, defenders));
        if let Some(menu) = self.menus.get(&seen) {
            return Ok(menu.clone());
        }
        let moment = &self.graph.moments[key[MOMENT] as usize];
        let (wave, fighter, picks) =
            (moment.wave, moment.due[0], self.stepper.picks(&self.state(key), moment)?);
        let lenses = picks.into_iter().map(|pick| self.lens(wave, fighter, Question::Pick(pick))).collect();
        let menu = self.numbers.kept(lenses, &mut self.listed);
        self.menus.insert(seen, menu.clone());
        Ok(menu)
    }

    fn lens(&mut self, wave: usize, fighter: FighterId, question: Question) -> u32 {
        let (entry, sides) = (self.lenses.entry((wave, fighter, question)), &mut self.stepper.referee.sides);
        let position = entry.index() as u32;
        entry.or_insert_with(|| {
            let current = std::mem::replace(&mut sides.wave, wave);
            let lens = Lens::new(sides, fighter, question);
            sides.wave = current;
            lens
        });
        position
    }

    fn add_choice(&mut self, key: Key, asking: Asking, is_idle: bool) -> ChainResult {
        let lens = self.lenses.get_index_mut(asking.lens as usize).and_then(|(_, lens)| lens.as_mut());
        let (mut views, mut known) = (None, None);
        if let Some(lens) = lens.filter(|_| !asking.is_in_volley) {
            let seen = lens.views(&self.stepper.referee.sides, key);
            if let Some(attackers) = lens.list(0, key[0], paired(asking.clock, seen[1]))
                && let Some(defenders) = lens.list(1, key[1], paired(asking.clock, seen[0]))
            {
                let parts = [attackers, defenders];
                known = self
                    .rows
                    .get(&self.key_of_row(key, asking, is_idle, seen, parts))
                    .map(|&row| (row, parts));
            }
            views = Some(seen);
        }
        let (row, parts) = known.map_or_else(|| self.learn(key, asking, is_idle, views), Ok)?;
        if row != NONE {
            self.graph.choices.push(Choice { row, parts, first_edge: NONE });
            self.add_successors(key, self.graph.choices.len() - 1);
        }
        Ok(())
    }

    #[inline(always)]
    fn key_of_row(
        &self,
        key: Key,
        asking: Asking,
        is_idle: bool,
        views: [u32; 2],
        parts: [u32; 2],
    ) -> (u64, u64, u64) {
        // An idle wait is told apart from one that is forced.
        let lens = if is_idle { !asking.lens } else { asking.lens };
        let falls = |side: usize| self.falls.get(parts[side] as usize).copied().unwrap_or(NONE);
        (paired(lens, key[MOMENT]), paired(views[0], views[1]), paired(falls(0), falls(1)))
    }

    /// Has a choice played, and keeps it for all states with these `views`, if it has any. Returns its row and its lists.
    #[inline(never)]
    fn learn(
        &mut self,
        key: Key,
        asking: Asking,
        is_idle: bool,
        views: Option<[u32; 2]>,
    ) -> ChainResult<(u32, [u32; 2])> {
        let (pick, changes) = match self.lenses.get_index(asking.lens as usize) {
            Some((&(.., question), lens)) => (
                if let Question::Pick(pick) = question { Some(pick) } else { None },
                lens.as_ref().filter(|_| views.is_some()).map_or([true; 2], |lens| lens.changes),
            ),
            None => (None, [true; 2]),
        };
        let (row, parts) = self.play(key, pick, changes, is_idle)?;
        let mut number = if row.is_some() { self.graph.rows.len() as u32 } else { NONE };
        if let Some(views) = views {
            let lens = self.lenses[asking.lens as usize].as_mut().expect("it gave the views");
            for side in [0, 1].into_iter().filter(|&side| changes[side]) {
                lens.keep_list(side, key[side], paired(asking.clock, views[1 - side]), parts[side]);
            }
            number = *self.rows.entry(self.key_of_row(key, asking, is_idle, views, parts)).or_insert(number);
        }
        let is_new = number as usize == self.graph.rows.len();
        self.graph.rows.extend(row.filter(|_| is_new));
        Ok((number, parts))
    }

    /// Numbers the states that a choice leads to, from the one with this `key`.
    #[inline(always)]
    fn add_successors(&mut self, key: Key, choice: usize) {
        let Graph { keys, index, choices_of_states, choices, edges, rows, parts, .. } = &mut self.graph;
        let is_kept = edges.len() < EDGES_A_STATE * BEST_STATES.most as usize;
        if is_kept {
            choices[choice].first_edge = edges.len() as u32;
        }
        let mut last = NO_PAGE;
        for successor in keys_after(key, &choices[choice], rows, parts) {
            let position = index.cell(successor, &mut last);
            let cell = &mut index.cells[position as usize];
            if *cell == NONE {
                *cell = keys.len() as u32 | UNEXPANDED;
                keys.push(successor);
                choices_of_states.push([0; 2]);
            }
            if *cell & UNEXPANDED != 0 {
                self.open.push(position);
            }
            if is_kept {
                edges.push(*cell & !UNEXPANDED);
            }
        }
    }

    /// Has the referee play a step. Returns its row, and the list of each side that it `changes`. An idle wait that takes
    /// no time has no row, since it could hold up the fight for ever.
    fn play(
        &mut self,
        key: Key,
        pick: Option<Pick>,
        changes: [bool; 2],
        is_idle: bool,
    ) -> ChainResult<(Option<Row>, [u32; 2])> {
        let moment = &self.graph.moments[key[MOMENT] as usize];
        let branches = self.stepper.branches(self.state(key), moment, pick)?;
        let deeds = std::mem::take(&mut self.stepper.referee.done);
        let reward = self.reward(&branches, &deeds);
        let (mut parts, mut chances, mut moments, mut lengths): (
            [Vec<u32>; 2],
            Vec<u64>,
            Vec<u32>,
            Vec<u32>,
        ) = Default::default();
        for Branch { state, moment, chance, length } in branches {
            let numbered = self.stepper.referee.sides.numbered_as_is(state);
            parts.iter_mut().zip(numbered.0).for_each(|(list, part)| list.push(part as u32));
            chances.push(chance.to_bits());
            moments.push(self.number_of(moment));
            lengths.push(self.graph.lengths.insert_full(length.to_bits()).0 as u32);
        }
        let parts = [0, 1].map(|side| if changes[side] { self.list_of(side, &parts[side]) } else { NONE });
        let deeds = deeds.into_iter().map(|(deed, chance)| (deed as u32, chance.to_bits())).collect();
        let row = Row {
            chances: self.chances.kept(chances, &mut self.listed),
            moments: self.numbers.kept(moments, &mut self.listed),
            lengths: self.numbers.kept(lengths, &mut self.listed),
            deeds: self.deeds.kept(deeds, &mut self.listed),
            reward,
            pick,
            is_idle,
        };
        Ok((Some(row).filter(|_| !(is_idle && self.stepper.was_instant)), parts))
    }

    /// What a step adds to the goal's figure, on average.
    fn reward(&self, branches: &[Branch], deeds: &[(usize, f64)]) -> f64 {
        let mean =
            |part: fn(&Branch) -> f64| branches.iter().map(|branch| branch.chance * part(branch)).sum();
        let walks = &self.stepper.referee.walks;
        match self.fight.goal.of {
            Objective::Value(FightValue::Strikes) => mean(|branch| branch.length.strikes),
            Objective::Value(FightValue::Duration) => mean(|branch| branch.length.duration),
            Objective::Value(FightValue::Elapsed) => mean(|branch| branch.length.elapsed),
            Objective::Value(FightValue::Total(output)) => {
                let deeds =
                    deeds.iter().filter_map(|&(deed, chance)| Some((walks.deeds.get_index(deed)?.0, chance)));
                let own = deeds.filter(|(deed, _)| self.fight.kinds[deed.kind].team == Team::Attacker);
                let ways =
                    own.flat_map(|(deed, chance)| walks.ways(deed.walk).iter().map(move |way| (way, chance)));
                ways.map(|(way, chance)| way.yields[usize::from(output)].float() * way.chance * chance).sum()
            }
            Objective::Value(_) | Objective::Outcome(_) => 0.0,
        }
    }

    /// The number of a list of one side's `parts`.
    fn list_of(&mut self, side: usize, parts: &[u32]) -> u32 {
        // The two sides number their parts apart, so a list ends with whose it is.
        let (number, is_new) =
            self.graph.parts.insert_full(parts.iter().copied().chain([side as u32]).collect());
        if is_new {
            let (sides, team) = (&self.stepper.referee.sides, Team::BOTH[side]);
            let standing = |&part: &u32| {
                let stands = sides.standing_in(team, sides.part(team, part as usize)).collect();
                self.standings.insert_full(stands).0 as u32
            };
            let falls = parts.iter().map(standing).collect();
            self.falls.push(self.known_falls.insert_full(falls).0 as u32);
            self.listed += 64 + 4 * parts.len();
        }
        number as u32
    }

    fn number_of(&mut self, moment: Moment) -> u32 {
        if let Some(known) = self.graph.moments.get_index_of(&moment) {
            return known as u32;
        }
        let fighter = moment.due.first().copied();
        let kind = fighter.map(|fighter| self.fight.kind_of(fighter));
        let question = match moment.stage {
            Stage::Opening => Question::Opening,
            _ if kind.is_some_and(|kind| kind.plays_best()) => Question::Picks,
            _ => Question::List,
        };
        let seen =
            if self.stepper.reads_clock { [moment.wave_start, moment.time] } else { Default::default() };
        let asking = Asking {
            lens: fighter.map_or(NONE, |fighter| self.lens(moment.wave, fighter, question)),
            clock: self.clocks.insert_full(seen).0 as u32,
            is_in_volley: moment.volley.is_some(),
        };
        self.askings.push(asking);
        self.graph.choosers.push(kind.filter(|_| question == Question::Picks).map(|kind| kind.team));
        self.graph.index.dense_sides.push(kind.map_or(0, |kind| kind.team.position() as u8));
        self.graph.moments.insert_full(moment).0 as u32
    }
}
