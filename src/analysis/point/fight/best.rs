//! What a point keeps of its best play, with fighters, stats and actions by name.

use hitcurve_base::error::Result;
use hitcurve_base::number::{shortest, significant};
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Feature, Fight, FighterId, Pick, Team};
use hitcurve_rules::{ActionId, Rules};
use hitcurve_solver::{Aim, BestPlay, Decisions, PolicyMap, Reading, Rule, ShortList, Threshold};

/// The decisions that a run keeps, and the most for one point.
const DECISIONS: usize = 200_000;
const MOST_DECISIONS_EACH: usize = 1000;

/// What is told of one point's best play.
pub(crate) struct Advice {
    /// The mean of the goal's figure.
    pub value: f64,
    pub states: usize,
    pub weighs_waiting: bool,
    /// The side that is held against simpler play.
    pub team: Team,
    /// Whether the other side plays best too.
    pub is_mutual: bool,
    pub is_of_one_kind: bool,
    /// Each action that can be taken, and whether it is ever the best.
    pub actions: Vec<(String, bool)>,
    /// The value where that side puts each action first.
    pub rivals: Vec<(String, f64)>,
    pub short_list: Option<SuggestedPlay>,
    pub tables: Vec<DecisionTable>,
    pub maps: Vec<ActionMap>,
}

pub(crate) struct SuggestedPlay {
    /// As a `play` is written.
    pub text: String,
    /// Whose it is, in a party.
    pub fighter: Option<String>,
    /// Whether some hit points are no stat, so that no list can read them.
    pub is_blind: bool,
    pub value: f64,
}

/// A feature's value as people read it.
#[derive(Clone)]
pub(crate) enum Known {
    Value(Value),
    Word(String),
}

/// One fighter's most common decisions in one wave.
pub(crate) struct DecisionTable {
    pub team: Team,
    pub fighter: String,
    /// The names of what tells its states apart.
    pub features: Vec<String>,
    pub rows: Vec<DecisionRow>,
    /// Each action that its rows take, with its target or none.
    pub picks: Vec<(String, String)>,
}

pub(crate) struct DecisionRow {
    pub state: Vec<Known>,
    /// A position among the table's picks.
    pub pick: usize,
    pub value: f64,
    pub margin: f64,
    pub visits: f64,
}

/// A [`PolicyMap`], in words.
pub(crate) struct ActionMap {
    pub team: Team,
    /// Who chooses, and in which wave if there are several.
    pub fighter: String,
    pub wave: Option<usize>,
    /// The name and the steps of the columns, and of any rows.
    pub axes: Vec<(String, Vec<Known>)>,
    /// Each pick's name, and the position of its action in the rules.
    pub picks: Vec<(String, usize)>,
    pub cells: Vec<Option<u8>>,
    pub is_whole: bool,
}

/// How many decisions each of so many `points` keeps.
pub(crate) fn decisions_kept(points: usize) -> usize {
    (DECISIONS / points.max(1)).clamp(1, MOST_DECISIONS_EACH)
}

impl Advice {
    /// The advice at one of so many `points`. Only if it `suggests` are simple lists measured.
    pub fn of(best: &BestPlay<'_>, fight: &Fight<'_>, points: usize, suggests: bool) -> Result<Self> {
        let (actions, name) = (best.actions(), |action: ActionId| fight.rules.actions[action].name.clone());
        let rivals = best.rivals(actions.iter().map(|&(action, _)| action).filter(|_| suggests))?;
        let short_list = if suggests { best.short_list()? } else { None };
        let tables =
            best.decisions(decisions_kept(points)).into_iter().filter(|decisions| !decisions.rows.is_empty());
        Ok(Self {
            value: best.value(),
            states: best.states(),
            weighs_waiting: best.weighs_waiting(),
            team: best.team(),
            is_of_one_kind: best.only_kind().is_some(),
            is_mutual: fight.kinds.iter().any(|kind| kind.plays_best() && kind.team != best.team()),
            actions: actions.into_iter().map(|(action, is_best)| (name(action), is_best)).collect(),
            rivals: rivals.into_iter().map(|rival| (name(rival.action), rival.value)).collect(),
            short_list: short_list.map(|list| SuggestedPlay::of(&list, fight)),
            tables: tables.map(|decisions| DecisionTable::of(decisions, fight)).collect(),
            maps: Team::BOTH
                .into_iter()
                .filter_map(|team| Some(ActionMap::of(best.map(team)?, fight)))
                .collect(),
        })
    }
}

impl DecisionTable {
    /// Renames each feature whose name `is_taken` by the point's own columns, which hold its first value.
    pub fn avoid(&mut self, is_taken: impl Fn(&str) -> bool) {
        self.features.iter_mut().filter(|name| is_taken(name)).for_each(|name| *name += "_now");
    }
}

impl Known {
    fn of(value: Value, feature: Feature, Fight { rules, slots, .. }: &Fight<'_>) -> Self {
        match (feature, value) {
            (Feature::Slot(_, slot) | Feature::Before(_, slot), Value::Int(_)) if !slots[slot].is_number => {
                let stat = slots[slot].stat.expect("only a stat holds words");
                Self::Word(rules.inputs[stat].ty.show(value, rules.schema().lexicon))
            }
            (Feature::Rank(_), _) => Self::Value(Value::Int(value.int() + 1)),
            (_, Value::Float(number)) => Self::Value(Value::Float(significant(number, 9))),
            _ => Self::Value(value),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Value(Value::Float(number)) => shortest(significant(*number, 4)),
            Self::Value(value) => value.to_string(),
            Self::Word(word) => word.clone(),
        }
    }
}

/// The position in the rules of a pick's action, and the name of its target in a party.
fn action_and_target(pick: Pick, fighter: FighterId, fight: &Fight<'_>) -> (usize, Option<String>) {
    let action = fight.kind_of(fighter).turn.offers[usize::from(pick.position)].action;
    (action.into(), pick.target().filter(|_| fight.is_party).map(|target| fight.name_of(target)))
}

impl DecisionTable {
    fn of(Decisions { wave, fighter, features, rows }: Decisions, fight: &Fight<'_>) -> Self {
        let mut picks: indexmap::IndexSet<Pick> = indexmap::IndexSet::new();
        let wave = (fight.waves.len() > 1).then_some(Known::Value(Value::Int(wave as i64 + 1)));
        let rows = rows.into_iter().map(|row| {
            let state =
                row.state.iter().zip(&features).map(|(&value, &feature)| Known::of(value, feature, fight));
            let (state, pick) =
                (wave.clone().into_iter().chain(state).collect(), picks.insert_full(row.pick).0);
            DecisionRow { state, pick, value: row.value, margin: row.margin, visits: row.visits }
        });
        let in_words = |pick: Pick| {
            let (action, target) = action_and_target(pick, fighter, fight);
            (fight.rules.actions.raw[action].name.clone(), target.unwrap_or_default())
        };
        let names = features.iter().map(|feature| feature.name(fight));
        Self {
            team: fight.kind_of(fighter).team,
            fighter: fight.name_of(fighter),
            features: wave.iter().map(|_| "wave".into()).chain(names).collect(),
            rows: rows.collect(),
            picks: picks.into_iter().map(in_words).collect(),
        }
    }
}

impl ActionMap {
    fn of(PolicyMap { wave, fighter, axes, picks, cells, is_whole }: PolicyMap, fight: &Fight<'_>) -> Self {
        let in_words = |pick: &Pick| {
            let (action, target) = action_and_target(*pick, fighter, fight);
            let name = &fight.rules.actions.raw[action].name;
            (target.map_or(name.clone(), |target| format!("{name} on {target}")), action)
        };
        let axes = axes.iter().map(|axis| {
            (
                axis.feature.name(fight),
                axis.steps.iter().map(|&value| Known::of(value, axis.feature, fight)).collect(),
            )
        });
        Self {
            team: fight.kind_of(fighter).team,
            fighter: fight.name_of(fighter),
            wave: (fight.waves.len() > 1).then_some(wave + 1),
            axes: axes.collect(),
            picks: picks.iter().map(in_words).collect(),
            cells,
            is_whole,
        }
    }
}

impl SuggestedPlay {
    fn of(ShortList { kind, rules, value }: &ShortList, fight: &Fight<'_>) -> Self {
        let kind = &fight.kinds[*kind];
        let entry = |Rule { position, aim, threshold }: &Rule| {
            let aim = aim.map_or("", |aim| match aim {
                Aim::First => " on first",
                Aim::Weakest => " on weakest",
                Aim::Strongest => " on strongest",
            });
            let condition =
                threshold.as_ref().map(|threshold| format!(" if {}", condition(threshold, fight)));
            format!(
                "{}{aim}{}",
                fight.rules.actions[kind.turn.offers[*position].action].name,
                condition.unwrap_or_default()
            )
        };
        let entries: Vec<String> = rules.iter().map(entry).collect();
        let is_blind = fight.kinds.iter().filter_map(|kind| kind.hp).any(|hp| fight.slots[hp].stat.is_none());
        Self {
            text: entries.join("; "),
            is_blind,
            fighter: fight.is_party.then(|| kind.name.clone()),
            value: *value,
        }
    }
}

/// A threshold as a `play` has it.
fn condition(&Threshold { reading, holds_below, between }: &Threshold, fight: &Fight<'_>) -> String {
    let rules: &Rules = fight.rules;
    let name = match reading {
        Reading::Own(slot) if fight.slots[slot].owner.is_none() => fight.slots[slot].name.clone(),
        Reading::Own(slot) => format!("attacker.{}", fight.slots[slot].key()),
        Reading::OfTarget(slot) => format!("defender.{}", fight.slots[slot].key()),
        Reading::Clock => fight.clock.map(|clock| rules.inputs[clock].name.clone()).unwrap_or_default(),
        Reading::Foes => "foes".into(),
        Reading::Allies => "allies".into(),
    };
    match (between, holds_below) {
        ([Value::Bool(_), _], true) => format!("not {name}"),
        ([Value::Bool(_), _], false) => name,
        ([Value::Int(most), _], true) => format!("{name} <= {most}"),
        ([_, Value::Int(least)], false) => format!("{name} >= {least}"),
        (ends, _) => {
            // The shortest number well between the two, so that no rounding crosses it.
            let [low, high] = ends.map(Value::float);
            let is_between = |number: &f64| (number - low.midpoint(high)).abs() <= 0.45 * (high - low);
            let middle = (1..17).map(|digits| significant(low.midpoint(high), digits)).find(is_between);
            format!(
                "{name} {} {}",
                if holds_below { "<" } else { ">" },
                shortest(middle.unwrap_or(low.midpoint(high)))
            )
        }
    }
}
