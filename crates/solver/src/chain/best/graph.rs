//! Every state that some play can reach, with its choices: a Markov decision process, or with two sides a stochastic game.

use std::ops::Range;
use std::rc::Rc;

use hitcurve_program::fight::{PerTeam, Pick, Team};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::moment::Moment;
use crate::chain::party::ending::Length;
use crate::chain::party::sides::Numbered;

/// A state, as the numbers of each side's part and of its moment.
pub(super) type Key = [u32; 3];
/// The position of the moment in a [`Key`].
pub(super) const MOMENT: usize = 2;
/// In place of a number that there is none of.
pub(super) const NONE: u32 = u32::MAX;
/// The states that differ only in the low bits of one part share a page of the index.
const PAGE: u32 = 16;

/// A page's key. A tuple is quicker to hash than an array.
type PageKey = (u32, u32, u32);
/// A page's key, and where it begins.
type Page = (PageKey, u32);
pub(super) const NO_PAGE: Page = ((NONE, NONE, NONE), 0);

/// What is the same for all states in which a step goes alike. Each list has an entry for each branch.
#[derive(Default)]
pub(super) struct Row {
    /// The bits of each chance.
    pub chances: Rc<[u64]>,
    pub moments: Rc<[u32]>,
    /// Positions among the graph's `lengths`.
    pub lengths: Rc<[u32]>,
    /// The number of each deed that the step may do, and the bits of its chance.
    pub deeds: Rc<[(u32, u64)]>,
    /// What the step adds to the goal's figure, on average.
    pub reward: f64,
    /// `None` where nobody chooses.
    pub pick: Option<Pick>,
    /// Whether it is a wait, though an action could be taken.
    pub is_idle: bool,
}

/// One thing that can be done in a state.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub row: u32,
    /// For each side, the list of the parts that it is left as; [`NONE`] if the step cannot change it.
    pub parts: [u32; 2],
    /// Where its successors begin among the graph's `edges`; [`NONE`] if they are not kept.
    pub first_edge: u32,
}

/// Finds a state's number. It is dense along the part of the side that is due, which the step before has mostly spread.
#[derive(Default)]
pub(super) struct Index {
    pages: FxHashMap<PageKey, u32>,
    pub cells: Vec<u32>,
    /// For each moment, the position of that side.
    pub dense_sides: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Graph {
    /// The first is the start.
    pub keys: Vec<Key>,
    pub index: Index,
    /// Where each state's choices begin and end. A state in which the fight has ended has none.
    pub choices_of_states: Vec<[u32; 2]>,
    pub choices: Vec<Choice>,
    /// The successors of as many choices as there is room for. Those of the others are looked up each time.
    pub edges: Vec<u32>,
    pub rows: Vec<Row>,
    pub parts: IndexSet<Box<[u32]>, FxBuildHasher>,
    pub moments: IndexSet<Moment, FxBuildHasher>,
    /// For each moment, the side that chooses in it.
    pub choosers: Vec<Option<Team>>,
    /// The bits of each [`Length`].
    pub lengths: IndexSet<[u64; 3], FxBuildHasher>,
    /// Whether a fighter may wait though it could act.
    pub has_idling: bool,
    /// Whether a sum of lengths may differ in its last digits from the time that a sampled fight has.
    pub has_drift: bool,
}

impl Index {
    /// The key of the state's page, and its place there.
    #[inline(always)]
    fn locate(&self, key: Key) -> (PageKey, u32) {
        let [attackers, defenders, moment] = key;
        let (dense, other) = if self.dense_sides[moment as usize] == 0 {
            (attackers, defenders)
        } else {
            (defenders, attackers)
        };
        ((dense / PAGE, other, moment), dense % PAGE)
    }

    /// The position of the cell for the state's number, which holds [`NONE`] if it is new. `last` keeps a page for the next call.
    #[inline(always)]
    pub fn cell(&mut self, key: Key, last: &mut Page) -> u32 {
        let (page, offset) = self.locate(key);
        if page != last.0 {
            let start = *self.pages.entry(page).or_insert_with(|| {
                self.cells.extend([NONE; PAGE as usize]);
                self.cells.len() as u32 - PAGE
            });
            *last = (page, start);
        }
        last.1 + offset
    }

    #[inline(always)]
    fn find(&self, key: Key, last: &mut Page) -> u32 {
        let (page, offset) = self.locate(key);
        if page != last.0 {
            *last = (page, self.pages[&page]);
        }
        self.cells[(last.1 + offset) as usize]
    }

    fn bytes(&self) -> usize {
        self.pages.capacity() * 20 + self.cells.len() * 4
    }
}

/// The number of each side's part.
pub(super) fn parts_of([attackers, defenders, _]: Key) -> Numbered {
    PerTeam([attackers as usize, defenders as usize])
}

/// The key of each state that a choice leads to, from the one with this `key`.
#[inline(always)]
pub(super) fn keys_after<'g>(
    key: Key,
    choice: &Choice,
    rows: &'g [Row],
    parts: &'g IndexSet<Box<[u32]>, FxBuildHasher>,
) -> impl Iterator<Item = Key> + use<'g> {
    let list = |side: usize| parts.get_index(choice.parts[side] as usize).map_or(&[][..], |list| list);
    let (attackers, defenders) = (list(0), list(1));
    rows[choice.row as usize].moments.iter().enumerate().map(move |(at, &moment)| {
        [*attackers.get(at).unwrap_or(&key[0]), *defenders.get(at).unwrap_or(&key[1]), moment]
    })
}

impl Graph {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn moment(&self, state: u32) -> &Moment {
        &self.moments[self.keys[state as usize][MOMENT] as usize]
    }

    /// The side that chooses in a state.
    #[inline(always)]
    pub fn chooser(&self, state: u32) -> Option<Team> {
        self.choosers[self.keys[state as usize][MOMENT] as usize]
    }

    /// The positions of the state's choices. Those of one action are neighbours.
    #[inline(always)]
    pub fn choices_of(&self, state: u32) -> Range<u32> {
        let [first, end] = self.choices_of_states[state as usize];
        let is_barred = !self.has_idling && end - first > 1 && self.row(end - 1).is_idle;
        first..end - u32::from(is_barred)
    }

    #[inline(always)]
    pub fn row(&self, choice: u32) -> &Row {
        &self.rows[self.choices[choice as usize].row as usize]
    }

    /// What a fighter picks in taking this choice.
    pub fn pick(&self, choice: u32) -> Pick {
        self.row(choice).pick.expect("only a fighter who plays best is asked")
    }

    /// The states that one of a `state`'s choices leads to. `found` is only memory.
    #[inline(always)]
    pub fn successors<'g>(&'g self, state: u32, choice: u32, found: &'g mut Vec<u32>) -> &'g [u32] {
        let choice = &self.choices[choice as usize];
        if choice.first_edge != NONE {
            return &self.edges[choice.first_edge as usize..][..self.rows[choice.row as usize].moments.len()];
        }
        let mut last = NO_PAGE;
        found.clear();
        let keys = keys_after(self.keys[state as usize], choice, &self.rows, &self.parts);
        found.extend(keys.map(|key| self.index.find(key, &mut last)));
        found
    }

    /// As [`successors`](Self::successors), each with its chance.
    #[inline(always)]
    pub fn transitions<'g>(
        &'g self,
        state: u32,
        choice: u32,
        found: &'g mut Vec<u32>,
    ) -> impl Iterator<Item = (u32, f64)> + use<'g> {
        let chances = self.row(choice).chances.iter().map(|&bits| f64::from_bits(bits));
        self.successors(state, choice, found).iter().copied().zip(chances)
    }

    /// What a step with this row adds to a fight, on average.
    pub fn mean_length(&self, row: &Row) -> Length {
        let mut mean = Length::default();
        for (&length, &chance) in row.lengths.iter().zip(row.chances.iter()) {
            mean.add(Length::from_bits(self.lengths[length as usize]), f64::from_bits(chance));
        }
        mean
    }

    /// About how much memory the graph takes, with what solving it needs for each state.
    pub fn bytes(&self) -> usize {
        self.index.bytes()
            + self.len() * 60
            + self.choices.len() * size_of::<Choice>()
            + self.edges.len() * 4
            + self.rows.len() * (size_of::<Row>() + 40)
            + self.moments.len() * 400
    }
}
