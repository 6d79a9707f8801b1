//! How a wave begins: the rest after the last one, and the order of its fighters.

use hitcurve_data::value::Value;
use hitcurve_program::fight::{FighterId, Team, TieBreak};

use super::sides::{Distribution, State};
use super::turn::{Cause, Referee};
use crate::chain::effort::{ChainResult, WorkMeter};
use crate::chain::states::OrderedMap;

/// The work of ranking one way that initiative can fall.
const ORDER_COST: usize = 60;

/// The sides that may go first at a tie, each as likely as the other.
pub(in crate::chain) fn first_teams(tie_break: TieBreak) -> Vec<Team> {
    match tie_break {
        TieBreak::Always(team) => vec![team],
        TieBreak::Random => Team::BOTH.into(),
        TieBreak::Together => vec![Team::Attacker],
    }
}

/// The states in which a wave begins, judged, and grouped by the order in which its fighters then act.
pub(in crate::chain) fn by_order(
    referee: &mut Referee<'_, '_>,
    starts: Distribution,
    first: Team,
) -> ChainResult<OrderedMap<Vec<FighterId>, Distribution>> {
    let (fight, wave) = (referee.fight, referee.sides.wave);
    let usual: Vec<FighterId> =
        [first, first.other()].into_iter().flat_map(|team| fight.side(team, wave)).copied().collect();
    let mut grouped: OrderedMap<Vec<FighterId>, Distribution> = OrderedMap::default();
    let mut known: OrderedMap<Vec<Ranks>, OrderedMap<Vec<FighterId>, f64>> = OrderedMap::default();
    for (mut state, chance) in starts {
        referee.judge_all(&mut state)?;
        let mut rolls = Vec::new();
        for &fighter in &usual {
            let program =
                fight.kind_of(fighter).initiative.as_ref().filter(|_| referee.sides.stands(&state, fighter));
            let values =
                program.map(|program| referee.values(program, &state, Cause::of(fighter))).transpose()?;
            let values = values.unwrap_or(vec![(Value::Float(f64::MIN), 1.0)]);
            rolls.push(
                values
                    .into_iter()
                    .map(|(value, chance)| (Value::Float(value.float()).rank(), chance.to_bits()))
                    .collect(),
            );
        }
        if !known.contains_key(&rolls) {
            known.insert(rolls.clone(), orders(&usual, &rolls, referee.meter)?);
        }
        for (order, weight) in &known[&rolls] {
            *grouped.entry(order.clone()).or_default().entry(state.clone()).or_default() += chance * weight;
        }
    }
    Ok(grouped)
}

/// The rank of each initiative that a fighter may roll, with the bits of its chance.
type Ranks = Vec<(i64, u64)>;

/// The chance of each order of the `fighters`, where each has these `rolls`.
fn orders(
    fighters: &[FighterId],
    rolls: &[Ranks],
    meter: &mut WorkMeter,
) -> ChainResult<OrderedMap<Vec<FighterId>, f64>> {
    let ways = rolls.iter().map(Vec::len).fold(1, usize::saturating_mul);
    meter.spend(ways.saturating_mul(ORDER_COST + 10 * fighters.len()))?;
    let mut orders: OrderedMap<Vec<FighterId>, f64> = OrderedMap::default();
    for mut way in 0..ways {
        let (mut ranked, mut chance) = (Vec::new(), 1.0);
        for (&fighter, own) in fighters.iter().zip(rolls) {
            let (rank, bits) = own[way % own.len()];
            way /= own.len();
            chance *= f64::from_bits(bits);
            ranked.push((std::cmp::Reverse(rank), fighter));
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        *orders.entry(ranked.into_iter().map(|(_, fighter)| fighter).collect()).or_default() += chance;
    }
    Ok(orders)
}

/// The states in which the `survivors` of the last wave meet the referee's, once those who stand have rested.
pub(in crate::chain) fn rested(
    referee: &mut Referee<'_, '_>,
    survivors: Distribution,
) -> ChainResult<Distribution> {
    let fight = referee.fight;
    let mut starts = Distribution::default();
    for (survived, chance) in survivors {
        let mut before: State = referee.sides.at_first();
        before.0[Team::Attacker.position()].clone_from(&survived.0[Team::Attacker.position()]);
        let mut ways: Distribution = [(before.clone(), chance)].into_iter().collect();
        for &fighter in &fight.attackers {
            for (slot, program) in fight
                .kind_of(fighter)
                .turn
                .rest
                .iter()
                .filter(|_| referee.sides.stands(&before, fighter))
                .collect::<Vec<_>>()
            {
                let values = referee.values(program, &before, Cause::of(fighter))?;
                referee.spend_states(ways.len() * values.len())?;
                for (state, chance) in std::mem::take(&mut ways) {
                    for &(value, weight) in &values {
                        let mut state = state.clone();
                        referee.sides.set(&mut state, fighter, *slot, value);
                        *ways.entry(state).or_default() += chance * weight;
                    }
                }
            }
        }
        ways.into_iter().for_each(|(state, chance)| *starts.entry(state).or_default() += chance);
    }
    Ok(starts)
}
