//! Cuts a program at its rolls, and finds the pieces that are alike, as the turns of an unrolled loop are.

use std::collections::BTreeSet;

use hitcurve_base::index::{List, Slice, filled, index_types};
use hitcurve_program::{Node, Program, Step, StepId};
use hitcurve_rules::ops::Roll;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::canonical::canonical_form;
use super::rolls::Rolls;
use crate::budget::{Budget, CONTINUOUS, Solving, TOO_MUCH};
use crate::walk::liveness::{Live, falls_through, is_needed};

/// A path of more steps without a site may be one that skips every roll of a loop's turn, again and again.
const LONG_PATH: usize = 48;
/// A class of fewer sites does not repay its rows.
const FEWEST_ALIKE: usize = 4;

index_types! {
    /// The sites that have the same steps, and so the same states.
    ClassId;
    /// The sites of a class whose exits are of the same classes too, and so have the same transitions.
    MatrixId;
}

/// A step at which the program is cut: its start, most rolls, and some labels. No pool is live there.
#[derive(Clone)]
pub(super) struct Site {
    pub class: ClassId,
    pub matrix: MatrixId,
    /// The sites that a trial may reach next, in order.
    pub exits: SmallVec<[StepId; 4]>,
}

/// All of a program's sites, by their steps.
pub(super) struct Sites {
    by_step: FxHashMap<StepId, Site>,
    pub classes: usize,
    pub matrices: usize,
}

fn is_random(step: &Step) -> bool {
    matches!(step, Step::Roll(..) | Step::Pool(..))
}

/// A quick test that rules out most programs: whether there are enough rolls for a loop.
pub(crate) fn may_repeat(program: &Program<'_>) -> bool {
    program.nodes.iter().filter(|node| is_random(&node.step)).nth(2 * FEWEST_ALIKE - 1).is_some()
}

impl Sites {
    /// Gives up if a roll is continuous, or if most sites are unlike the others.
    pub fn of(
        program: &Program<'_>,
        live: &Slice<StepId, Live>,
        rolls: &Rolls,
        budget: &mut Budget,
    ) -> Solving<Self> {
        if program.nodes.iter().any(|node| matches!(node.step, Step::Roll(Roll::Uniform, _))) {
            return Err(CONTINUOUS);
        }
        let mut is_site = cut_at_rolls(program, live, rolls);
        // Where a label holds more values than the roll that was skipped, it has more states. It is the last resort.
        for most_extra_values in [0, usize::MAX] {
            cut_long_paths(program, live, &mut is_site, most_extra_values);
        }
        let is_site = |id: StepId| is_site[id];
        let mut by_step: FxHashMap<StepId, Site> = FxHashMap::default();
        let mut classes: FxHashMap<Vec<u64>, ClassId> = FxHashMap::default();
        let mut matrices: FxHashMap<SmallVec<[ClassId; 4]>, MatrixId> = FxHashMap::default();
        let mut members: Vec<usize> = Vec::new();
        // From the end, so that a site's exits already have their classes.
        for start in program.nodes.keys().rev().filter(|&id| is_site(id)) {
            let (steps, exits) = reached_from(program, start, is_site);
            budget.spend(2 + steps.len() / 2)?;
            let unused = ClassId::from(classes.len());
            let class =
                *classes.entry(canonical_form(program, live, rolls, &steps, &exits)).or_insert(unused);
            members.resize(classes.len(), 0);
            members[usize::from(class)] += 1;
            let linked = exits.iter().map(|exit| by_step[exit].class).chain([class]).collect();
            let unused = MatrixId::from(matrices.len());
            by_step.insert(start, Site { class, matrix: *matrices.entry(linked).or_insert(unused), exits });
        }
        let repeated: usize = members.iter().filter(|&&alike| alike >= FEWEST_ALIKE).sum();
        if 2 * repeated < by_step.len() {
            return Err(TOO_MUCH);
        }
        Ok(Self { by_step, classes: classes.len(), matrices: matrices.len() })
    }

    pub fn at(&self, step: StepId) -> &Site {
        &self.by_step[&step]
    }
}

fn has_pool(program: &Program<'_>, live: &Live) -> bool {
    live.iter().any(|&id| matches!(program.nodes[id].step, Step::Pool(..)))
}

/// Whether each step is a site, leaving labels aside.
fn cut_at_rolls(program: &Program<'_>, live: &Slice<StepId, Live>, rolls: &Rolls) -> List<StepId, bool> {
    let mut live_at_last_roll = usize::MAX;
    let is_site = |(id, node): (StepId, &Node<'_>)| {
        if !is_random(&node.step) || !is_needed(program, live, id) {
            return id == StepId::from(0);
        }
        // A coin that is tossed while an earlier roll is still held would have a state for each value of that roll.
        // It is cheaper to follow both its sides from there.
        let is_coin = matches!(node.step, Step::Roll(Roll::Chance, _)) || rolls.thresholds(id).is_some();
        let holds_more = live[id].len() > std::mem::replace(&mut live_at_last_roll, live[id].len());
        !(is_coin && holds_more || has_pool(program, &live[id]))
    };
    program.nodes.iter_enumerated().map(is_site).collect()
}

/// Adds a site wherever a jump lands that skips a site and starts a long path. Without these, the steps of each site
/// might reach to the loop's end, and no two would be alike.
fn cut_long_paths(
    program: &Program<'_>,
    live: &Slice<StepId, Live>,
    is_site: &mut Slice<StepId, bool>,
    most_extra_values: usize,
) {
    let first_acting = first_acting(program, live);
    let mut longest_path: List<StepId, usize> = filled(0, program.nodes.len() + 1);
    let mut next_site = None;
    let mut cuts = Vec::new();
    for (id, node) in program.nodes.iter_enumerated().rev() {
        if is_site[id] {
            next_site = Some(id);
            continue;
        }
        let mut onward = if falls_through(&node.step) { longest_path[id.next()] } else { 0 };
        if let Step::Jump { to, .. } = node.step {
            onward = onward.max(longest_path[to]);
            let landing = first_acting[to];
            if let Some(skipped) = next_site.filter(|&site| site < to && longest_path[to] > LONG_PATH)
                && live[landing].len().saturating_sub(live[skipped].len()) <= most_extra_values
                && !has_pool(program, &live[landing])
            {
                cuts.push(landing);
            }
        }
        longest_path[id] = onward + usize::from(first_acting[id] == id);
    }
    cuts.into_iter().for_each(|id| is_site[id] = true);
}

/// For each step, the first from it on that steers or makes a value that is needed.
pub(super) fn first_acting(program: &Program<'_>, live: &Slice<StepId, Live>) -> List<StepId, StepId> {
    let mut first: List<StepId, StepId> = filled(program.nodes.next_key(), program.nodes.len() + 1);
    for (id, node) in program.nodes.iter_enumerated().rev() {
        let acts = match node.step {
            Step::Jump { .. } | Step::Finish { .. } | Step::Fail(_) => true,
            Step::Label | Step::Merged | Step::Removed => false,
            _ => is_needed(program, live, id),
        };
        first[id] = if acts { id } else { first[id.next()] };
    }
    first
}

/// The steps that a trial may take from `start` until it meets another site, and those sites; both in order.
fn reached_from(
    program: &Program<'_>,
    start: StepId,
    is_site: impl Fn(StepId) -> bool,
) -> (Vec<StepId>, SmallVec<[StepId; 4]>) {
    let mut steps = Vec::new();
    let mut exits = SmallVec::new();
    let mut blocks = BTreeSet::from([start]);
    while let Some(first) = blocks.pop_first() {
        for (node, id) in program.nodes[first..].iter().zip((usize::from(first)..).map(StepId::from)) {
            if id != start && is_site(id) {
                exits.push(id);
                break;
            }
            if id == start || !matches!(node.step, Step::Removed) {
                steps.push(id);
            }
            if let Step::Jump { to, .. } = node.step {
                blocks.insert(to);
            }
            if !falls_through(&node.step) {
                break;
            }
        }
    }
    (steps, exits)
}
