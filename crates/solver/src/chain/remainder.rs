//! The fights that were not followed to their end, and what they may still come to.

use hitcurve_data::value::Value::{Float, Int};
use hitcurve_program::fight::{
    Delay, Down, FightOutcome, FightValue, Measure, NEVER_DOWN, PerTeam, Team, TieBreak,
};
use hitcurve_rules::OutputId;
use hitcurve_rules::range::Range;

use super::layout::{StateLayout, width};
use crate::walk::tail::DroppedTail;

/// The fights that go on are followed at least until their chance is this small.
pub(super) const NEGLIGIBLE_MASS: f64 = 1e-18;
/// No figure has fights followed once their chance is below this.
pub(super) const LEAST_MASS: f64 = 1e-38;

/// The chance of the fights that were not absorbed, and lower bounds on their length.
#[derive(Clone, Copy)]
pub(super) struct Remainder {
    pub chance: f64,
    /// The attacker has made at least so many attacks in these fights.
    pub fewest_strikes: u64,
    /// Their last attack is at this time or later.
    pub earliest: f64,
}

impl Remainder {
    pub const NONE: Self = Self { chance: 0.0, fewest_strikes: u64::MAX, earliest: f64::INFINITY };

    pub fn and(self, other: Self) -> Self {
        Self {
            chance: self.chance + other.chance,
            fewest_strikes: self.fewest_strikes.min(other.fewest_strikes),
            earliest: self.earliest.min(other.earliest),
        }
    }

    /// The remainder as a dropped tail, whose yields are the fight's measures and then the totals of its `averaged`.
    pub fn tail(self, layout: &StateLayout<'_>) -> DroppedTail {
        let fight = layout.fight;
        let may_fall = PerTeam::each(|team| may_fall(layout, team));
        let fells_both = |striker| Team::BOTH.into_iter().all(|team| layout.may_fell(striker, team));
        let may_draw = fight.first == TieBreak::Together || Team::BOTH.into_iter().any(fells_both);
        let outcomes = FightOutcome::ALL.map(|outcome| match outcome {
            FightOutcome::Win => may_fall[Team::Defender],
            FightOutcome::Lose => may_fall[Team::Attacker],
            FightOutcome::Draw => may_draw && may_fall.0 == [true; 2],
            FightOutcome::Undecided => !Team::BOTH.into_iter().any(|team| must_fell(layout, team)),
        });
        // An attacker with no strikes left has stopped its clock.
        let is_attacker_tireless = self.fewest_strikes < fight.duellist(Team::Attacker).strikes
            && matches!(fight.duellist(Team::Attacker).every, Delay::Fixed(_));
        let from = |range: Range, low| Range { low: range.low.max(low).min(range.high), ..range };
        let measures = fight.measures.iter().map(|&(ref measure, range)| match *measure {
            Measure::Value(FightValue::Strikes) => from(range, Int(self.fewest_strikes as i64)),
            Measure::Value(FightValue::Duration) => from(range, Float(self.earliest)),
            Measure::Value(FightValue::Elapsed) if is_attacker_tireless => from(range, Float(self.earliest)),
            Measure::DownAt(team) if !may_fall[team] => Range::only(Float(NEVER_DOWN)),
            _ => range,
        });
        let averaged = fight.averaged.iter().map(|&output| total_range(layout, output));
        DroppedTail::reaching(self.chance, outcomes.to_vec(), measures.chain(averaged).collect())
    }
}

fn may_fall(layout: &StateLayout<'_>, team: Team) -> bool {
    let is_in_reach = match layout.fight.duellist(team).down {
        Down::AtMost(slot, most) => layout.fight.slots[slot].reach.low.order(most).is_le(),
        Down::Never | Down::When(_) => true,
    };
    is_in_reach && Team::BOTH.into_iter().any(|striker| layout.may_fell(striker, team))
}

/// Whether a fighter's least damage is sure to fell the other, unless the fight ends sooner in another fall.
fn must_fell(layout: &StateLayout<'_>, team: Team) -> bool {
    let fight = layout.fight;
    let Down::AtMost(slot, most) = fight.duellist(team.other()).down else { return false };
    let Some(damage) = fight.damage.and_then(|damage| layout.output_range(team, damage)) else {
        return false;
    };
    let needed = width(Range { low: most, high: fight.slots[slot].first });
    layout.target(team) == Some(slot)
        && fight.limit.is_infinite()
        && fight.kinds.iter().all(|fighter| !fighter.changes().contains(&slot))
        && damage.low.float() * fight.duellist(team).strikes as f64 > needed
}

fn total_range(layout: &StateLayout<'_>, output: OutputId) -> Range {
    let strikes = layout.fight.duellist(Team::Attacker).strikes as f64;
    let each = layout.output_range(Team::Attacker, output).unwrap_or(Range::only(Int(0)));
    Range {
        low: Float(each.low.float().min(0.0) * strikes),
        high: Float(each.high.float().max(0.0) * strikes),
    }
}
