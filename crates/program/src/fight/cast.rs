//! Who fights at one point.

use hitcurve_base::index::{List, Slice};
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::fight::Role;
use hitcurve_rules::{Rules, StatId};

use super::{KindId, Team};

/// The kinds of fighter at one point, and the order in which they stand.
pub struct Cast {
    /// Each team has at least one, though no fighter may be of it.
    pub kinds: List<KindId, KindStats>,
    /// The kind of each of the attackers.
    pub attackers: Vec<KindId>,
    /// The kind of each defender, in each wave. There is at least one wave.
    pub waves: Vec<Vec<KindId>>,
}

/// What the scenario says of one kind of fighter.
pub struct KindStats {
    pub team: Team,
    pub name: String,
    /// Its position among all that its side may have, which is the same at every point.
    pub member: usize,
    /// The point's values, in which its own team's stats are this kind's.
    pub values: List<StatId, Value>,
    pub place: Place,
}

impl Cast {
    /// One fighter a side, with the point's `values`.
    pub fn duel(values: &Slice<StatId, Value>, place: &Place) -> Self {
        let kind = |team: Team| KindStats {
            team,
            name: team.name().into(),
            member: 0,
            values: values.to_vec(),
            place: place.clone(),
        };
        Self {
            kinds: Team::BOTH.map(kind).into_iter().collect(),
            attackers: vec![0.into()],
            waves: vec![vec![1.into()]],
        }
    }

    /// The kind of each of the `team`'s fighters, over all waves.
    pub fn line_up(&self, team: Team) -> impl Iterator<Item = KindId> {
        let lines = if team == Team::Attacker { std::slice::from_ref(&self.attackers) } else { &self.waves };
        lines.iter().flatten().copied()
    }

    /// The kind of the `team`'s first fighter, or with none its first kind.
    pub fn first_kind(&self, team: Team) -> KindId {
        self.line_up(team)
            .next()
            .or(self.kinds.position(|kind| kind.team == team))
            .expect("each team has a kind")
    }

    /// The values of a duel between the first fighters.
    pub fn first_pair(&self, rules: &Rules) -> List<StatId, Value> {
        let [attacker, defender] = Team::BOTH.map(|team| &self.kinds[self.first_kind(team)].values);
        let mut values = attacker.clone();
        defenders_stats(rules).for_each(|stat| values[stat] = defender[stat]);
        values
    }
}

/// The rules' inputs whose names start with `defender.`.
pub(super) fn defenders_stats(rules: &Rules) -> impl Iterator<Item = StatId> {
    rules
        .inputs
        .keys()
        .filter(|&stat| matches!(Role::of_stat(&rules.inputs[stat].name), Some((Role::Defender, _))))
}
