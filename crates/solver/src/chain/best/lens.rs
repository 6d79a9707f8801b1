//! What a step reads of each side, so that the referee need play it only once for all states that look alike.
//!
//! Given the *view* of each side, which is the values that are read, a step has the same branches with the same chances.
//! What it leaves of one side then depends on that side, and only on the view of the other.

use hitcurve_program::Program;
use hitcurve_program::fight::{Attack, Delay, Down, FighterId, Move, Pick, Score, SlotId, Team};
use hitcurve_rules::Reach;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::graph::{Key, NONE};
use crate::chain::party::sides::Sides;

/// What is asked about, for one fighter's turn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Question {
    /// How the turn opens.
    Opening,
    /// What a fighter does who follows its list.
    List,
    /// Which moves are open to one who plays best.
    Picks,
    /// What one of those does.
    Pick(Pick),
}

pub(super) struct Lens {
    /// For each side, the positions in its part that are read.
    reads: [Vec<usize>; 2],
    /// Whether each side may change.
    pub changes: [bool; 2],
    /// For each side, what is known of each part.
    parts: [Vec<SeenPart>; 2],
    views: IndexSet<Vec<i64>, FxBuildHasher>,
    /// For each side, the list of what the step leaves of a part in a setting, where that is not the part's first.
    lists: [FxHashMap<(u32, u64), u32>; 2],
}

#[derive(Clone, Copy)]
struct SeenPart {
    view: u32,
    /// The first *setting* that it was in, which is the other side's view and the time, and the list that this gave. Most
    /// parts have no other.
    setting: u64,
    list: u32,
}

const UNSEEN: SeenPart = SeenPart { view: NONE, setting: u64::MAX, list: NONE };

impl Lens {
    /// `None` if the step may be several attacks, each of which sees what the last one has left.
    pub fn new(sides: &Sides<'_>, fighter: FighterId, question: Question) -> Option<Self> {
        let (fight, turn) = (sides.fight, &sides.fight.kind_of(fighter).turn);
        let team = fight.kind_of(fighter).team;
        let (reads, changes, parts, views, lists) = Default::default();
        let mut lens = Self { reads, changes, parts, views, lists };
        let everyone: Vec<FighterId> =
            Team::BOTH.into_iter().flat_map(|team| fight.side(team, sides.wave)).copied().collect();
        everyone.iter().map(|&one| sides.start_of(one)).for_each(|(side, at)| lens.reads[side].push(at));
        let foes = fight.side(team.other(), sides.wave);

        let (moves, target) = match question {
            Question::Opening => (&[][..], None),
            Question::List | Question::Picks => (&turn.moves[..], None),
            Question::Pick(pick) => (&turn.moves[usize::from(pick.position)..][..1], pick.target()),
        };
        for one in moves {
            let candidates = if one.reach.is_on_allies() { fight.side(team, sides.wave) } else { foes };
            let candidates = target.as_ref().map_or(candidates, std::slice::from_ref);
            if matches!(question, Question::List | Question::Picks) {
                lens.read_choosing(sides, one, fighter, candidates);
            }
            if question == Question::Picks {
                continue;
            } else if one.reach.is_area() {
                return None;
            } else if target.is_none() {
                one.test.iter().for_each(|test| lens.read(sides, test, fighter, candidates));
            }
            lens.read(sides, &one.attack.program, fighter, candidates);
            lens.change(sides, &one.attack, team, one.reach);
        }
        if question == Question::Opening {
            turn.opening.iter().for_each(|opening| lens.change(sides, opening, team, Reach::Nobody));
            let programs = turn.opening.iter().map(|opening| &opening.program).chain(&turn.repeat);
            programs.for_each(|program| lens.read(sides, program, fighter, foes));
        }
        if question != Question::Picks {
            lens.read_aftermath(sides, fighter, &everyone);
        }
        for reads in &mut lens.reads {
            reads.sort_unstable();
            reads.dedup();
        }
        Some(lens)
    }

    /// Notes what says whether a move is made, and on whom.
    fn read_choosing(
        &mut self,
        sides: &Sides<'_>,
        one: &Move<'_>,
        fighter: FighterId,
        candidates: &[FighterId],
    ) {
        let (fight, team) = (sides.fight, sides.fight.kind_of(fighter).team);
        for count in &one.counts {
            let counted = fight.side(if count.is_of_foes { team.other() } else { team }, sides.wave);
            count.test.iter().for_each(|test| self.read(sides, test, fighter, counted));
        }
        one.test.iter().for_each(|test| self.read(sides, test, fighter, candidates));
        match &one.score {
            Some(Score::Formula(score)) => self.read(sides, score, fighter, candidates),
            Some(Score::HitPoints) => {
                let hit_points =
                    candidates.iter().filter_map(|&other| Some((other, fight.kind_of(other).hp?)));
                hit_points.for_each(|(other, hp)| self.read_slot(sides, other, hp));
            }
            None => {}
        }
    }

    /// Notes what the fighter's delay reads, and any `down` that is a formula.
    fn read_aftermath(&mut self, sides: &Sides<'_>, fighter: FighterId, everyone: &[FighterId]) {
        let fight = sides.fight;
        // Only a duel's formulas read a foe.
        let foes = |one: FighterId| {
            if fight.is_party { &[][..] } else { fight.side(fight.kind_of(one).team.other(), sides.wave) }
        };
        if let Delay::Varying(delay) = &fight.kind_of(fighter).every {
            self.read(sides, delay, fighter, foes(fighter));
        }
        for &one in everyone {
            if let Down::When(down) = &fight.kind_of(one).down {
                self.read(sides, down, one, foes(one));
                self.changes = [true; 2];
            }
        }
    }

    /// Notes what a program loads, where the `fighter` runs it on any of the `targets`.
    fn read(&mut self, sides: &Sides<'_>, program: &Program<'_>, fighter: FighterId, targets: &[FighterId]) {
        let foes = Some(sides.fight.kind_of(fighter).team.other());
        for slot in program.loads().filter_map(|(_, load)| load.slot()) {
            let holders = if sides.fight.slots[slot].owner == foes { targets } else { &[fighter] };
            holders.iter().for_each(|&holder| self.read_slot(sides, holder, slot));
        }
    }

    fn read_slot(&mut self, sides: &Sides<'_>, holder: FighterId, slot: SlotId) {
        let (side, at) = sides.place_of(holder, slot);
        self.reads[side].push(at);
    }

    /// Notes the sides that an attack of the `team` may change.
    fn change(&mut self, sides: &Sides<'_>, attack: &Attack<'_>, team: Team, reach: Reach) {
        let target = if reach.is_on_allies() { team } else { team.other() };
        for &slot in &attack.changes {
            // The attackers' part has the slots that all share.
            let owner = sides.fight.slots[slot].owner;
            let side = owner.map_or(Team::Attacker, |owner| if owner == team { team } else { target });
            self.changes[side.position()] = true;
        }
        let damage = sides.fight.damage.map(|damage| attack.program.yields[usize::from(damage)]);
        let wounds = damage.is_some_and(|damage| damage.single().is_none_or(|only| only.float() != 0.0));
        self.changes[target.position()] |= reach == Reach::Fallen || reach == Reach::Foe && wounds;
    }

    /// The number of each side's view in a state.
    #[inline(always)]
    pub fn views(&mut self, sides: &Sides<'_>, key: Key) -> [u32; 2] {
        [self.view(sides, 0, key[0]), self.view(sides, 1, key[1])]
    }

    #[inline(always)]
    fn view(&mut self, sides: &Sides<'_>, side: usize, part: u32) -> u32 {
        match self.parts[side].get(part as usize) {
            Some(&SeenPart { view, .. }) if view != NONE => view,
            _ => self.new_view(sides, side, part as usize),
        }
    }

    #[cold]
    fn new_view(&mut self, sides: &Sides<'_>, side: usize, part: usize) -> u32 {
        let (values, known) = (sides.part(Team::BOTH[side], part), &mut self.parts[side]);
        known.resize(known.len().max(part + 1), UNSEEN);
        known[part].view =
            self.views.insert_full(self.reads[side].iter().map(|&at| values[at]).collect()).0 as u32;
        known[part].view
    }

    /// The list of what the step leaves of a part that has been viewed, if it is known for this `setting`. It is [`NONE`]
    /// for a side that cannot change.
    #[inline(always)]
    pub fn list(&self, side: usize, part: u32, setting: u64) -> Option<u32> {
        match &self.parts[side][part as usize] {
            _ if !self.changes[side] => Some(NONE),
            first if first.setting == setting => Some(first.list),
            _ => self.lists[side].get(&(part, setting)).copied(),
        }
    }

    pub fn keep_list(&mut self, side: usize, part: u32, setting: u64, list: u32) {
        let first = &mut self.parts[side][part as usize];
        if first.list == NONE {
            (first.setting, first.list) = (setting, list);
        } else if first.setting != setting {
            self.lists[side].insert((part, setting), list);
        }
    }

    pub fn bytes(&self) -> usize {
        [0, 1]
            .map(|side| size_of::<SeenPart>() * self.parts[side].len() + 32 * self.lists[side].capacity())
            .iter()
            .sum::<usize>()
            + self.views.len() * (56 + 4 * self.reads.iter().map(Vec::len).sum::<usize>())
    }
}
