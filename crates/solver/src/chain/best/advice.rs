//! The best play of each fighter: as a table for the sampler, and as what people are told of it.

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, Feature, FighterId, Kind, Pick, Policy, PolicyTable, Team, imprint};
use hitcurve_rules::ActionId;

use super::features::{Column, columns};
use super::graph::{MOMENT, NONE};
use super::moment::Moment;
use super::ties::are_tied;
use super::values::MOST_WORK;
use super::{BestPlay, best_team};
use crate::chain::states::OrderedMap;

/// The decisions that are told hold at least this share of all that are made, if there is room for them.
const SHARE_TOLD: f64 = 0.999;

/// The states in which one fighter chooses, in one wave.
pub(super) struct Decider {
    pub wave: usize,
    pub fighter: FighterId,
    pub states: Vec<u32>,
    pub columns: Vec<Column>,
}

/// What one fighter does in the states that it meets most often, in one wave.
pub struct Decisions {
    pub wave: usize,
    pub fighter: FighterId,
    /// The features that tell those states apart.
    pub features: Vec<Feature>,
    /// In the order of their states.
    pub rows: Vec<Decision>,
}

pub struct Decision {
    /// The value of each feature.
    pub state: Vec<Value>,
    pub pick: Pick,
    /// The mean of the goal's figure that is still to come.
    pub value: f64,
    /// How much worse the next best choice is.
    pub margin: f64,
    /// How often a fight comes here, on average.
    pub visits: f64,
}

/// The play that takes one action whenever it can, and else the first that is available, each on its best target.
pub struct Rival {
    pub action: ActionId,
    /// The mean of the goal's figure.
    pub value: f64,
}

impl BestPlay<'_> {
    pub(super) fn deciders(&self) -> &[Decider] {
        self.deciders.get_or_init(|| {
            let graph = &self.game.graph;
            let mut states: OrderedMap<(usize, FighterId), Vec<u32>> = OrderedMap::default();
            let of_moment = |(moment, chooser): (&Moment, &Option<Team>)| {
                let Some(_) = chooser else { return NONE };
                let entry = states.entry((moment.wave, moment.due[0]));
                let position = entry.index() as u32;
                entry.or_default();
                position
            };
            let deciders: Vec<u32> = graph.moments.iter().zip(&graph.choosers).map(of_moment).collect();
            for (state, key) in (0..).zip(&graph.keys) {
                let own = states.get_index_mut(deciders[key[MOMENT] as usize] as usize);
                own.into_iter().for_each(|(_, states)| states.push(state));
            }
            states.retain(|_, states| !states.is_empty());
            states.sort_keys();
            let decider = |((wave, fighter), states): ((usize, FighterId), Vec<u32>)| {
                let columns = columns(graph, &mut self.game.sides.borrow_mut(), wave, &states);
                Decider { wave, fighter, states, columns }
            };
            states.into_iter().map(decider).collect()
        })
    }

    /// What the sampler follows.
    pub fn policy(&self) -> Policy {
        let graph = &self.game.graph;
        let table = |Decider { wave, fighter, states, columns }: &Decider| {
            let of_column = |(position, column): (usize, &Column)| {
                column.levels.iter().map(|&value| imprint(position, value)).collect()
            };
            let imprints: Vec<Vec<u64>> = columns.iter().enumerate().map(of_column).collect();
            let entry = |&state: &u32| {
                let key = graph.keys[state as usize];
                let parts =
                    columns.iter().zip(&imprints).map(|(column, imprints)| imprints[column.level(key)]);
                (parts.fold(0, u64::wrapping_add), graph.pick(self.strategy.choices[state as usize]))
            };
            let timed = columns.iter().filter(|column| column.feature.is_time());
            let mut times: Vec<f64> =
                timed.flat_map(|column| &column.levels).map(|time| time.float()).collect();
            times.sort_by(f64::total_cmp);
            let features = columns.iter().map(|column| column.feature).collect();
            // A rare state has no visits left after rounding, and no sample meets it.
            let met = states.iter().filter(|&&state| {
                self.visits.of_states[state as usize] > 0.0 || self.strategy.never_ends(state)
            });
            ((*wave, *fighter), PolicyTable { features, times, picks: met.map(entry).collect() })
        };
        Policy(self.deciders().iter().map(table).collect())
    }

    /// How much worse the next best choice is in a state; `None` if it has only one.
    pub(super) fn margin(&self, state: u32, team: Team, found: &mut Vec<u32>) -> Option<f64> {
        let (taken, sign) = (self.strategy.choices[state as usize], self.game.fight.goal.sign(team));
        let mut worth = |choice: u32| sign * self.game.worth(state, choice, &self.strategy.values, found);
        let own = worth(taken);
        let next = self
            .game
            .graph
            .choices_of(state)
            .filter(|&choice| choice != taken)
            .map(worth)
            .reduce(f64::max)?;
        Some(if are_tied(own, next) { 0.0 } else { own - next })
    }

    /// At most so many decisions, the rarest left out.
    pub fn decisions(&self, most: usize) -> Vec<Decisions> {
        let (graph, visits) = (&self.game.graph, &self.visits.of_states);
        let is_made = |&&state: &&u32| visits[state as usize] > 0.0 && graph.choices_of(state).len() > 1;
        let of_decider = |(position, decider): (usize, &'_ Decider)| {
            decider.states.iter().filter(is_made).map(|&state| (position, state)).collect::<Vec<_>>()
        };
        let mut told: Vec<(usize, u32)> = self.deciders().iter().enumerate().flat_map(of_decider).collect();
        let mut untold = SHARE_TOLD * told.iter().map(|&(_, state)| visits[state as usize]).sum::<f64>();
        let by_visits = |a: &(usize, u32), b: &(usize, u32)| {
            visits[b.1 as usize].total_cmp(&visits[a.1 as usize]).then(a.cmp(b))
        };
        if told.len() > most {
            told.select_nth_unstable_by(most, by_visits);
            told.truncate(most);
        }
        told.sort_unstable_by(by_visits);
        told.retain(|&(_, state)| {
            let is_needed = untold > 0.0;
            untold -= visits[state as usize];
            is_needed
        });
        let mut found = Vec::new();
        let of_decider = |(position, decider): (usize, &Decider)| {
            let (columns, team) = (self.telling(decider), self.game.fight.kind_of(decider.fighter).team);
            let decision = |&(_, state): &(usize, u32)| Decision {
                state: columns.iter().map(|column| column.value(graph.keys[state as usize])).collect(),
                pick: graph.pick(self.strategy.choices[state as usize]),
                value: self.strategy.values[state as usize],
                margin: self.margin(state, team, &mut found).unwrap_or(f64::NAN),
                visits: visits[state as usize],
            };
            let mut rows: Vec<Decision> =
                told.iter().filter(|(its, _)| *its == position).map(decision).collect();
            rows.sort_by_cached_key(|row| row.state.iter().map(|value| value.rank()).collect::<Vec<i64>>());
            let features = columns.iter().map(|column| column.feature).collect();
            Decisions { wave: decider.wave, fighter: decider.fighter, features, rows }
        };
        self.deciders().iter().enumerate().map(of_decider).collect()
    }

    /// The decider's columns, without any of the timetable or of who stands that follows from one before it.
    pub(super) fn telling<'d>(&self, decider: &'d Decider) -> Vec<&'d Column> {
        let keys = || decider.states.iter().map(|&state| self.game.graph.keys[state as usize]);
        let follows = |column: &Column, earlier: &Column| {
            let mut levels = vec![None; earlier.levels.len()];
            keys()
                .all(|key| *levels[earlier.level(key)].get_or_insert(column.level(key)) == column.level(key))
        };
        let mut telling: Vec<&Column> = Vec::new();
        // Where all act once a round, their order says who is still due.
        let times = |kind: &Kind<'_>| {
            if let Delay::Fixed(delay) = kind.every { Some((kind.start, delay)) } else { None }
        };
        let kinds = &self.game.fight.kinds;
        let is_in_rounds =
            kinds.iter().all(|kind| times(kind).is_some() && times(kind) == times(&kinds.raw[0]));
        for column in decider
            .columns
            .iter()
            .filter(|column| !(is_in_rounds && matches!(column.feature, Feature::Wait(_))))
        {
            let is_own = matches!(column.feature, Feature::Slot(..) | Feature::Time);
            if is_own || !telling.iter().any(|earlier| follows(column, earlier)) {
                telling.push(column);
            }
        }
        telling
    }

    /// Each action that a fighter who plays best can ever take, and whether some state has none better, and some worse.
    pub fn actions(&self) -> Vec<(ActionId, bool)> {
        let (graph, fight) = (&self.game.graph, self.game.fight);
        let (mut is_ever_best, mut found) = (vec![None; fight.rules.actions.len()], Vec::new());
        for Decider { fighter, states, .. } in self.deciders() {
            let kind = fight.kind_of(*fighter);
            let action =
                |choice: u32| usize::from(kind.turn.offers[usize::from(graph.pick(choice).position)].action);
            let offered = &kind.turn.offers[..kind.turn.offers.len() - 1];
            for &state in states {
                if offered.iter().all(|offer| is_ever_best[usize::from(offer.action)] == Some(true)) {
                    break;
                }
                let choices = graph.choices_of(state).filter(|&choice| !graph.row(choice).is_idle);
                if choices.clone().all(|choice| is_ever_best[action(choice)] == Some(true)) {
                    continue;
                }
                let best = self.strategy.values[state as usize];
                let is_best = |choice: u32| {
                    are_tied(self.game.worth(state, choice, &self.strategy.values, &mut found), best)
                };
                let are_best: Vec<bool> = choices.clone().map(is_best).collect();
                let matters = are_best.len() == 1 || are_best.contains(&false);
                for (choice, is_best) in choices.zip(are_best) {
                    let is_taken = choice == self.strategy.choices[state as usize];
                    *is_ever_best[action(choice)].get_or_insert(false) |= is_taken || is_best && matters;
                }
            }
        }
        let declared = is_ever_best.into_iter().take(fight.rules.declared_actions().len()).enumerate();
        declared.filter_map(|(action, is_best)| Some((action.into(), is_best?))).collect()
    }

    /// The side that is held against simpler play: the attacker's, if it plays best.
    pub fn team(&self) -> Team {
        best_team(self.game.fight)
    }

    /// What each of these `actions` is worth if the [`team`](Self::team) puts it first. A foe who plays best answers that.
    pub fn rivals(&self, actions: impl Iterator<Item = ActionId>) -> Result<Vec<Rival>> {
        let (graph, fight, team) = (&self.game.graph, self.game.fight, self.team());
        let is_offered = |&action: &ActionId| {
            let offers =
                fight.kinds.iter().filter(|kind| kind.team == team).flat_map(|kind| &kind.turn.offers);
            offers.map(|offer| offer.action).any(|offered| offered == action)
        };
        let mut rivals = Vec::new();
        for action in actions.filter(is_offered) {
            let allowed = |state: u32| {
                let choices = graph.choices_of(state);
                if graph.chooser(state) != Some(team) {
                    return choices;
                }
                let offers = &fight.kind_of(graph.moment(state).due[0]).turn.offers;
                let action_of = |choice: u32| offers[usize::from(graph.pick(choice).position)].action;
                let first =
                    choices.clone().find(|&choice| action_of(choice) == action).unwrap_or(choices.start);
                first
                    ..(first..choices.end)
                        .find(|&choice| action_of(choice) != action_of(first))
                        .unwrap_or(choices.end)
            };
            rivals
                .extend(self.game.value_with(allowed, MOST_WORK / 16)?.map(|value| Rival { action, value }));
        }
        Ok(rivals)
    }
}
