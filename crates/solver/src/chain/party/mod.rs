//! Solves a fight of many, by pushing its state distribution forward one step of the timetable at a time.
//!
//! A state is a pair of numbers, one for each side's `sides`. It has no time in it, so a transition is found once and
//! serves every round.
//!
//! | File | Job |
//! |---|---|
//! | `sides` | The slots of a side's fighters, and the numbering of those that are met. |
//! | `walks` | What a program can do with given loads, and how often the fight has it do so. |
//! | `turn`, `targets` | All that one fighter's turn can make of a state, and whom its moves pick. |
//! | `steps` | The transitions of a turn or a volley, kept for the next time. |
//! | `volleys` | A volley that only harms the foe, built shot by shot. |
//! | `starts` | The rest before a wave, and its order. |
//! | `wave` | The timetable, and the distribution that it moves. |
//! | `ending` | Counts the fights that end. |

pub(super) mod ending;
pub(super) mod sides;
pub(super) mod starts;
pub(super) mod steps;
mod targets;
pub(super) mod turn;
mod volleys;
pub(super) mod walks;
mod wave;

use hitcurve_program::fight::{Delay, Fight, FightValue, Team};
use hitcurve_rules::tactics::TargetRule;

use super::FightSolution;
use super::effort::{Abandoned, ChainResult, WorkMeter, hold};
use crate::{NoAnswer, Unsolved};
use ending::Endings;
use sides::{Distribution, Sides};
use starts::{by_order, first_teams, rested};
use steps::Steps;
use turn::Referee;
use wave::Wave;

/// A guess at each fighter's attacks, by which the work that a fight may take is set.
const USUAL_STRIKES: f64 = 4.0;
/// The least chances that are followed. The next is tried if what was dropped could move a mean, as it can a tiny one.
const FLOORS: [f64; 3] = [1e-29, 1e-50, 1e-120];

pub(super) fn solve(fight: &Fight<'_>, meter: &mut WorkMeter) -> ChainResult<FightSolution> {
    let reads_clock = fight.reads_clock();
    if fight.kinds.iter().any(|kind| matches!(kind.every, Delay::Varying(_)))
        || reads_clock && fight.waves.len() > 1
    {
        return Err(Abandoned::Attack(Unsolved { why: NoAnswer::TooManyTimes, place: fight.place.clone() }));
    }
    hold((0..fight.waves.len()).map(|wave| likely_states(fight, wave)).fold(0.0, f64::max) as u64)?;
    meter.expect_attacks(USUAL_STRIKES * fight.fighters.len() as f64);
    let mut solution = solve_down_to(FLOORS[0], fight, reads_clock, meter)?;
    for floor in &FLOORS[1..] {
        if solution.fights.gap.as_ref().is_some_and(|gap| gap.why == NoAnswer::HeavyFightTail) {
            solution = solve_down_to(*floor, fight, reads_clock, meter).unwrap_or(solution);
        }
    }
    Ok(solution)
}

/// Follows the states whose chance is above the `floor`.
fn solve_down_to(
    floor: f64,
    fight: &Fight<'_>,
    reads_clock: bool,
    meter: &mut WorkMeter,
) -> ChainResult<FightSolution> {
    let mut referee = Referee::new(fight, floor, meter);
    let mut endings = Endings::new(fight, |value| match value {
        FightValue::Strikes | FightValue::Total(_) => false,
        FightValue::Duration => fight.waves.len() == 1,
        _ => true,
    });
    let firsts = first_teams(fight.first);
    for &first in &firsts {
        referee.sides = Sides::new(fight, 0);
        let mut starts: Distribution =
            [(referee.sides.at_first(), 1.0 / firsts.len() as f64)].into_iter().collect();
        for wave in 0..fight.waves.len() {
            let mut steps = Steps::new(fight, reads_clock);
            let mut survivors = Distribution::default();
            referee.time = 0.0;
            for (order, starts) in by_order(&mut referee, starts, first)? {
                Wave {
                    referee: &mut referee,
                    steps: &mut steps,
                    endings: &mut endings,
                    survivors: &mut survivors,
                }
                .play(&order, starts)?;
            }
            endings.mean.strikes += steps.finish(&mut referee.walks);
            starts = if wave + 1 < fight.waves.len() {
                referee.sides = Sides::new(fight, wave + 1);
                rested(&mut referee, survivors)?
            } else {
                survivors
            };
        }
    }
    Ok(endings.into_solution(&referee.walks))
}

/// About how many states a wave has, by its hit points alone. Blows that are spread leave every fighter at any.
fn likely_states(fight: &Fight<'_>, wave: usize) -> f64 {
    let of_side = |team: Team| {
        let mut moves = fight.side(team.other(), wave).iter().flat_map(|&foe| &fight.kind_of(foe).turn.moves);
        let is_spread = moves.any(|one| one.reach.is_area() || one.rule == TargetRule::Random);
        let least = fight.damage.iter().flat_map(|&damage| {
            fight.attacks_of(team.other()).map(move |attack| attack.yields[usize::from(damage)])
        });
        let step = least
            .map(|range| range.low.float().max(range.high.float() / 10.0))
            .fold(f64::INFINITY, f64::min)
            .max(1.0);
        let kinds = fight.side(team, wave).iter().map(|&fighter| fight.kind_of(fighter));
        let values = kinds.map(|kind| kind.hp.map_or(0.0, |hp| kind.firsts[hp].float().max(0.0) / step));
        if is_spread { values.map(|values| values + 1.0).product() } else { values.sum::<f64>() + 1.0 }
    };
    Team::BOTH.map(of_side).iter().product()
}
