//! A random fight of parties, and its files.

use std::fmt::Write;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

pub const SIDES: [&str; 2] = ["attacker", "defender"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Strike,
    Heavy,
    Drink,
    Blast,
    Cure,
    Pray,
    Raise,
}

impl Action {
    pub const ALL: [Self; 7] =
        [Self::Strike, Self::Heavy, Self::Drink, Self::Blast, Self::Cure, Self::Pray, Self::Raise];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn declaration(self) -> &'static str {
        match self {
            Self::Strike => "",
            Self::Heavy => "action heavy costs 1 attacker.mana = strike with attacker.power += 2",
            Self::Drink => "action drink on self costs 1 attacker.mana { damage = -3 }",
            Self::Blast => {
                "action blast on foes costs 2 attacker.mana {\n once let blast = between(1, attacker.spread)\n damage = blast + 1 - defender.armour\n result hit\n}"
            }
            Self::Cure => {
                "action cure on ally costs 1 attacker.mana {\n damage = -1 - between(1, attacker.spread)\n defender.poison = 0\n}"
            }
            Self::Pray => "action pray on allies costs 1 attacker.mana { damage = -2 }",
            Self::Raise => "action raise on fallen costs 2 attacker.mana { damage = -3 }",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    First,
    Weakest,
    Strongest,
    LeastArmour,
    MostPower,
    Random,
    RandomByPower,
}

impl Target {
    fn text(self) -> &'static str {
        [
            "first",
            "weakest",
            "strongest",
            "least(defender.armour)",
            "most(defender.power)",
            "random",
            "random(defender.power)",
        ][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Always,
    OwnHpUnder(i64),
    TargetHpUnder(i64),
    Foes(usize),
    HurtAlly(i64),
    Coin,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub action: Action,
    pub condition: Condition,
    pub target: Option<Target>,
}

impl Entry {
    fn text(&self) -> String {
        let on = self.target.map_or(String::new(), |target| format!(" on {}", target.text()));
        let condition = match self.condition {
            Condition::Always => String::new(),
            Condition::OwnHpUnder(hp) => format!(" if attacker.hp < {hp}"),
            Condition::TargetHpUnder(hp) => format!(" if defender.hp < {hp}"),
            Condition::Foes(foes) => format!(" if foes >= {foes}"),
            Condition::HurtAlly(hp) => format!(" if allies(defender.hp < {hp}) > 0"),
            Condition::Coin => " if chance(50%)".into(),
        };
        format!("{}{on}{condition}", self.action.name())
    }
}

#[derive(Clone, Debug)]
pub struct Kind {
    pub side: usize,
    pub name: String,
    pub hp: i64,
    pub mana: i64,
    /// It hits on 1 or 2 of a die with so many faces.
    pub luck: i64,
    pub power: i64,
    pub spread: i64,
    pub armour: i64,
    pub venom: i64,
    pub init: i64,
    pub slow: i64,
    pub late: i64,
    /// The least and the most actions in a turn.
    pub repeat: (i64, i64),
    pub target: Target,
    pub play: Vec<Entry>,
    /// Whether it plays best, and not by its list.
    pub is_best: bool,
}

impl Kind {
    fn stats(&self, has_actions: bool) -> Vec<(&'static str, String)> {
        let names = ["hp", "mana", "luck", "power", "spread", "armour", "venom", "init", "slow", "late"];
        let Self { hp, mana, luck, power, spread, armour, venom, init, slow, late, .. } = *self;
        let mut stats: Vec<_> = names
            .into_iter()
            .zip([hp, mana, luck, power, spread, armour, venom, init, slow, late].map(|n| n.to_string()))
            .collect();
        stats.push((
            "repeat",
            if self.repeat.0 == self.repeat.1 { self.repeat.0.to_string() } else { "1d2".into() },
        ));
        stats.push(("target", self.target.text().into()));
        let list = has_actions.then(|| self.play.iter().map(Entry::text).collect::<Vec<_>>().join("; "));
        stats.extend(if self.is_best { Some("best".into()) } else { list }.map(|play| ("play", play)));
        stats
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum First {
    Attacker,
    Defender,
    Random,
    Together,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// Whether it has one kind a side, and is written as a duel.
    pub is_duel: bool,
    pub goal: Option<&'static str>,
    /// Whether nothing is rolled, so that one fight is the answer.
    pub is_certain: bool,
    pub kinds: Vec<Kind>,
    /// The attackers' line-up, and then each wave's: a kind, and how many of it.
    pub lines: Vec<Vec<(usize, usize)>>,
    /// Empty if the rules are a plain attack.
    pub actions: Vec<Action>,
    /// Whether poison bites as a turn starts.
    pub has_poison: bool,
    /// Whether each hit makes all later ones harder, on both sides.
    pub has_rage: bool,
    pub first: First,
    /// The faces of the initiative die.
    pub initiative: Option<i64>,
    /// Whether the wounded act less often.
    pub limps: bool,
    pub strikes: Option<i64>,
    pub limit: Option<i64>,
    /// The most hit points that a rest adds; it rolls for 1 up to that.
    pub rest: Option<i64>,
    pub has_roster: [bool; 2],
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let rng = &mut Xoshiro128PlusPlus::seed_from_u64(seed);
        let is_certain = seed.is_multiple_of(3);
        let is_large = is_certain || rng.random_bool(0.2);
        let mut actions: Vec<Action> = Vec::new();
        if rng.random_bool(0.75) {
            actions.extend(
                Action::ALL.into_iter().filter(|&action| action == Action::Strike || rng.random_bool(0.5)),
            );
        }
        let first = *[First::Attacker, First::Defender, First::Together, First::Random]
            [..4 - usize::from(is_certain)]
            .choose(rng)
            .unwrap();
        let mut kinds = Vec::new();
        for side in 0..2 {
            for number in 0..rng.random_range(1..=if is_large { 3 } else { 2 }) {
                kinds.push(Kind::random(
                    rng,
                    side,
                    ["ant", "bat", "cat"][number],
                    &actions,
                    is_certain,
                    is_large,
                ));
            }
        }
        let line = |rng: &mut Xoshiro128PlusPlus, side: usize| -> Vec<(usize, usize)> {
            let own: Vec<usize> = (0..kinds.len()).filter(|&kind| kinds[kind].side == side).collect();
            let counts: &[usize] = if is_large { &[0, 1, 1, 2, 2, 3, 4, 9] } else { &[1] };
            (0..rng.random_range(1..=2 + usize::from(is_large)))
                .map(|_| (*own.choose(rng).unwrap(), *counts.choose(rng).unwrap()))
                .collect()
        };
        // A crowd of foes who are picked at random is struck in a way of its own.
        let crowd = if !is_certain && seed.is_multiple_of(8) { 25 } else { 0 };
        let waves = *[1, 1, 2, 3].choose(rng).unwrap();
        let mut lines: Vec<_> = (0..=waves).map(|line_number| line(rng, line_number.min(1))).collect();
        lines[..2].iter_mut().for_each(|line| line[0].1 += crowd);
        kinds.iter_mut().step_by(2).filter(|_| crowd > 0).for_each(|kind| kind.target = Target::Random);
        if rng.random_bool(0.5) {
            kinds.iter_mut().for_each(|kind| (kind.slow, kind.late) = (1, 0));
        }
        let faces = |rng: &mut Xoshiro128PlusPlus| if is_certain { 1 } else { rng.random_range(1..=2) };
        Self {
            is_duel: false,
            goal: None,
            is_certain,
            lines,
            has_poison: !actions.is_empty() && rng.random_bool(0.4),
            has_rage: rng.random_bool(0.2),
            first,
            initiative: (first != First::Together && crowd == 0 && rng.random_bool(0.5)).then(|| faces(rng)),
            limps: !actions.contains(&Action::Raise) && rng.random_bool(0.2),
            strikes: rng.random_bool(0.25).then(|| rng.random_range(1..=4)),
            limit: (crowd > 0 || rng.random_bool(0.5))
                .then(|| rng.random_range(2..=if crowd > 0 { 3 } else { 6 })),
            rest: (waves > 1 && rng.random_bool(0.7)).then(|| faces(rng)),
            has_roster: [rng.random_bool(0.3), rng.random_bool(0.3)],
            kinds,
            actions,
        }
    }

    /// Each file's name and text, the scenario first.
    pub fn files(&self) -> Vec<(String, String)> {
        let mut files = vec![("x.toml".into(), self.scenario()), ("x.rules".into(), self.rules())];
        for side in (0..2).filter(|&side| self.has_roster[side]) {
            let kinds = || self.kinds.iter().filter(|kind| kind.side == side);
            let stats = |kind: &Kind| kind.stats(!self.actions.is_empty());
            let header: Vec<&str> = stats(&self.kinds[0]).into_iter().map(|(name, _)| name).collect();
            let row = |kind: &Kind| {
                format!(
                    "{},{}\n",
                    kind.name,
                    stats(kind).into_iter().map(|(_, value)| value).collect::<Vec<_>>().join(",")
                )
            };
            files.push((
                format!("{}s.csv", SIDES[side]),
                format!("name,{}\n{}", header.join(","), kinds().map(row).collect::<String>()),
            ));
        }
        files
    }

    fn rules(&self) -> String {
        let mut text = String::from(
            "outcomes miss, hit\nfight hp = defender.hp\noutput damage: int\nstate defender.hp: int = 5\n",
        );
        for name in ["luck", "power", "spread", "venom", "init", "slow", "late"] {
            writeln!(text, "input attacker.{name}: int = 1").unwrap();
        }
        text += "input defender.armour: int = 0\nstate attacker.mana: int = 0 in 0 to 9\nstate defender.poison: int = 0 in 0 to 9\n";
        text += "state context.rage: int = 0 in 0 to 9\n";
        let rage = if self.has_rage {
            "damage += min(context.rage, 1)\ncontext.rage = min(context.rage + 1, 2)\n"
        } else {
            ""
        };
        let venom =
            if self.has_poison { "defender.poison = min(2, defender.poison + attacker.venom)\n" } else { "" };
        let strike = format!(
            "if between(1, attacker.luck) > 2 {{ result miss }}\ndamage = attacker.power + between(1, attacker.spread) - defender.armour\n{rage}{venom}result hit\n"
        );
        if self.actions.is_empty() {
            return text + &strike;
        } else if self.has_poison {
            text += "if attacker.poison > 0 {\n attacker.poison -= 1\n attacker.hp -= 1\n}\n";
        }
        writeln!(text, "action strike {{\n{strike}}}").unwrap();
        self.actions.iter().for_each(|action| writeln!(text, "{}", action.declaration()).unwrap());
        text
    }

    fn scenario(&self) -> String {
        let ants =
            if self.is_duel { "" } else { "ants = 'start(defender.ant.count) - end(defender.ant.count)'\n" };
        let mut text = format!("rules = 'x.rules'\n[metrics]\nmana = 'end(attacker.mana)'\n{ants}[fight]\n");
        let every =
            if self.limps { "if attacker.hp < 3 { 2 } else { attacker.slow }" } else { "attacker.slow" };
        writeln!(
            text,
            "first = '{}'\nevery = '{every}'\nstart = 'attacker.late'",
            format!("{:?}", self.first).to_lowercase()
        )
        .unwrap();
        let optional = [
            self.goal.map(|goal| format!("goal = '{goal}'\n")),
            self.initiative.map(|faces| format!("initiative = 'between(1, {faces}) + attacker.init'\n")),
            self.strikes.map(|strikes| format!("strikes = {strikes}\n")),
            self.limit.map(|limit| format!("limit = {limit}\n")),
            self.rest.map(|most| format!("[fight.rest]\nhp = 'attacker.hp + between(1, {most})'\nmana = 'min(start(attacker.mana), attacker.mana + cleared)'\n")),
        ];
        text.extend(optional.into_iter().flatten());
        let line = |line: &Vec<(usize, usize)>| {
            line.iter()
                .map(|&(kind, count)| format!("{count} {}", self.kinds[kind].name))
                .collect::<Vec<_>>()
                .join(" + ")
        };
        for (side, lines) in [&self.lines[..1], &self.lines[1..]].into_iter().enumerate() {
            let name = SIDES[side];
            if self.is_duel {
                let stats = self.kinds[side].stats(!self.actions.is_empty());
                let stats = stats.iter().filter(|(key, _)| !["repeat", "target"].contains(key));
                writeln!(text, "[{name}]").unwrap();
                stats.for_each(|(key, value)| writeln!(text, "{key} = '{value}'").unwrap());
                continue;
            }
            writeln!(
                text,
                "[{name}]\nline_up = '{}'",
                lines.iter().map(line).collect::<Vec<_>>().join(" then ")
            )
            .unwrap();
            if self.has_roster[side] {
                writeln!(text, "roster = '{name}s'\n[tables.{name}s]\ntable = '{name}s.csv'").unwrap();
                continue;
            }
            for kind in self.kinds.iter().filter(|kind| kind.side == side) {
                writeln!(text, "[{name}.{}]", kind.name).unwrap();
                kind.stats(!self.actions.is_empty())
                    .iter()
                    .for_each(|(key, value)| writeln!(text, "{key} = '{value}'").unwrap());
            }
        }
        text
    }
}

impl Kind {
    fn random(
        rng: &mut Xoshiro128PlusPlus,
        side: usize,
        name: &str,
        actions: &[Action],
        is_certain: bool,
        is_large: bool,
    ) -> Self {
        use Target::*;
        let targets = &[First, Weakest, Strongest, LeastArmour, MostPower, Random, RandomByPower]
            [..if is_certain { 5 } else { 7 }];
        let entry = |rng: &mut Xoshiro128PlusPlus| {
            let hp = rng.random_range(2..=6);
            let conditions = [
                Condition::Always,
                Condition::OwnHpUnder(hp),
                Condition::TargetHpUnder(hp),
                Condition::Foes(2),
                Condition::HurtAlly(hp),
                Condition::Coin,
            ];
            let action = *actions.choose(rng)?;
            let may_pick = !matches!(action, Action::Blast | Action::Pray) && rng.random_bool(0.3);
            let condition = *conditions[..6 - usize::from(is_certain)].choose(rng)?;
            Some(Entry { action, condition, target: may_pick.then(|| *targets.choose(rng).unwrap()) })
        };
        let mut play: Vec<Entry> = (0..rng.random_range(0..=3)).filter_map(|_| entry(rng)).collect();
        play.push(Entry { action: Action::Strike, condition: Condition::Always, target: None });
        Self {
            side,
            name: name.into(),
            hp: rng.random_range(1..=if is_large { 14 } else { 6 }) + if side == 0 { 2 } else { 0 },
            mana: rng.random_range(0..=if is_large { 5 } else { 2 }),
            luck: rng.random_range(1..=if is_certain { 1 } else { 4 }),
            power: rng.random_range(1..=3),
            spread: rng.random_range(1..=if is_certain { 1 } else { 2 }),
            armour: rng.random_range(0..=1),
            venom: rng.random_range(0..=2),
            init: rng.random_range(0..=2),
            slow: *[1, 1, 1, 2].choose(rng).unwrap(),
            late: *[0, 0, 0, 1].choose(rng).unwrap(),
            repeat: *[(1, 1), (1, 1), (1, 1), (2, 2), (1, 2)][..5 - usize::from(is_certain)]
                .choose(rng)
                .unwrap(),
            target: *targets.choose(rng).unwrap(),
            play,
            is_best: false,
        }
    }
}
