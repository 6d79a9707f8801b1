//! What all the points of a run have in common, worked out once.

use hitcurve_base::error::Result;
use hitcurve_base::index::{List, Slice};
use hitcurve_data::value::{Value, mix};
use hitcurve_program::fight::{Delay, Fight, Terms};
use hitcurve_program::{CallMemory, Program};
use hitcurve_rules::{Rules, StatId};

use crate::scenario::{EditionId, Scenario};

pub(crate) struct Common<'s> {
    scenario: &'s Scenario,
    /// With the inputs that no sweep, weight or tuning moves worked in.
    rules: Rules,
    calls: CallMemory,
    /// The other inputs.
    moving: Vec<StatId>,
    /// What the fixed inputs add to a seed.
    fixed_hashes: u64,
    /// How many are to be measured.
    pub points: usize,
    /// For each of the scenario's other editions.
    others: List<EditionId, Self>,
}

impl<'s> Common<'s> {
    pub fn of(scenario: &'s Scenario) -> Self {
        Self::of_some(scenario, scenario.grid().len())
    }

    pub fn of_some(scenario: &'s Scenario, points: usize) -> Self {
        let mut constants = scenario.grid().constants();
        let weighed = scenario.weighed().iter().map(|weighed| weighed.stat);
        for stat in weighed.chain(scenario.tuning().map(|tuning| tuning.stat)) {
            constants[stat] = None;
        }
        let mut moving = Vec::new();
        let mut fixed_hashes = scenario.sources().salt;
        for (input, _) in scenario.rules().inputs.iter_enumerated().filter(|(_, input)| !input.is_borrowed) {
            match constants[input] {
                Some(value) => fixed_hashes = fixed_hashes.wrapping_add(hash_of(scenario, input, value)),
                None => moving.push(input),
            }
        }
        let rules = scenario.rules().with_fixed(&constants);
        let calls = CallMemory::new(&rules, points);
        let others = scenario.other_editions().iter().map(|edition| Self::of_some(edition, points)).collect();
        Self { scenario, calls, rules, moving, fixed_hashes, points, others }
    }

    /// As [`Scenario::at`].
    pub fn at(&self, point: usize) -> &Self {
        self.scenario.other_edition_at(point).map_or(self, |edition| &self.others[edition])
    }

    pub fn program(&self, values: &Slice<StatId, Value>) -> Result<Program<'_>> {
        self.calls.specialise(&self.rules, self.scenario.shares_of_attacks(), values)
    }

    /// It cannot be sampled.
    pub fn program_to_solve(&self, values: &Slice<StatId, Value>) -> Result<Program<'_>> {
        self.calls.specialise_to_solve(&self.rules, self.scenario.shares_of_attacks(), values)
    }

    /// Depends on the inputs that differ from their defaults, and not on the point's place in a sweep.
    pub fn seed(&self, values: &Slice<StatId, Value>) -> u64 {
        let hashes = self.moving.iter().map(|&input| hash_of(self.scenario, input, values[input]));
        mix(self.scenario.seed(), hashes.fold(self.fixed_hashes, u64::wrapping_add))
    }
}

/// A fight also depends on what the rules do not see, such as a var for its `limit`.
pub(super) fn seed_of_fight(
    of_attack: u64,
    fight: &Fight<'_>,
    terms: &Terms,
    values: &Slice<StatId, Value>,
) -> u64 {
    let firsts = fight.slots.iter().map(|slot| slot.first.bits());
    let of_sides = terms.context.0.iter().flatten().map(|&(_, stat)| values[stat].bits());
    let timing = fight.fighters.0.iter().flat_map(|fighter| {
        let delay = if let Delay::Fixed(delay) = fighter.every { delay } else { 0.0 };
        [fighter.start.to_bits(), delay.to_bits(), fighter.strikes]
    });
    firsts.chain(of_sides).chain(timing).fold(mix(of_attack, fight.limit.to_bits()), mix)
}

fn hash_of(scenario: &Scenario, input: StatId, value: Value) -> u64 {
    let stat = &scenario.grid().stats[input];
    if stat.default == value { 0 } else { mix(stat.name_hash, value.bits()) }
}
