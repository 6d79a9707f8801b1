//! Plays a fight of parties one step at a time, as the manual tells it.

use super::case::{Action, Case, Condition, Entry, First, Kind, Target};
use crate::random_programs::luck::Luck;

/// The columns of `results.csv` that the first sums stand for.
pub const OF_FIGHT: [&str; 14] = [
    "win",
    "lose",
    "draw",
    "undecided",
    "strikes",
    "duration",
    "damage_total",
    "cleared",
    "standing",
    "defender_standing",
    "hp_left",
    "defender_hp_left",
    "mana",
    "ants",
];
/// The columns of `fighters.csv` that each kind's sums stand for. The uses of each action follow them.
pub const OF_KIND: [&str; 5] = ["down", "hp_left", "damage_dealt", "damage_taken", "healing"];

/// What a step adds to each figure.
pub struct Sums(pub Vec<f64>);

impl Sums {
    pub fn new(case: &Case) -> Self {
        Self(vec![0.0; Self::of_kind(case.kinds.len())])
    }

    /// Where a kind's sums begin.
    pub fn of_kind(kind: usize) -> usize {
        OF_FIGHT.len() + kind * (OF_KIND.len() + Action::ALL.len())
    }

    fn add(&mut self, name: &str, amount: i64) {
        self.0[OF_FIGHT.iter().position(|other| *other == name).unwrap()] += amount as f64;
    }

    fn add_for(&mut self, kind: usize, name: &str, amount: f64) {
        self.0[Self::of_kind(kind) + OF_KIND.iter().position(|other| *other == name).unwrap()] += amount;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fighter {
    kind: usize,
    hp: i64,
    mana: i64,
    poison: i64,
    next: i64,
    strikes_left: i64,
    initiative: i64,
}

/// A fight that goes on: the attackers, and then the defenders of one wave.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    /// The line of the defenders, from 1; 0 before the fight begins.
    line: usize,
    fighters: Vec<Fighter>,
    first_side: usize,
    rage: i64,
    time: i64,
}

impl State {
    /// The same state with its times counted from now.
    pub fn timeless(mut self) -> Self {
        let now = std::mem::take(&mut self.time);
        self.fighters.iter_mut().for_each(|fighter| fighter.next -= now);
        self
    }
}

pub struct Referee<'a> {
    pub case: &'a Case,
    pub luck: &'a mut dyn Luck,
    pub sums: &'a mut Sums,
}

impl<'a> Referee<'a> {
    /// The state after one turn, one volley or the change of a wave; `None` once the fight has ended.
    pub fn step(&mut self, mut state: State) -> Option<State> {
        let case = self.case;
        if state.line == 0 {
            state.fighters = self.fresh(0);
            state.first_side = match case.first {
                First::Random => self.luck.between(0, 1) as usize,
                first => usize::from(first == First::Defender),
            };
            return Some(self.next_wave(state));
        }
        let is_beaten = [0, 1].map(|side| self.standing(&state, side).is_empty());
        if is_beaten == [false, true] && state.line + 1 < case.lines.len() {
            self.sums.add("duration", state.time);
            state.fighters.retain(|fighter| case.kinds[fighter.kind].side == 0);
            for fighter in state.fighters.iter_mut().filter(|fighter| fighter.hp > 0) {
                let (kind, Some(most)) = (&case.kinds[fighter.kind], case.rest) else { break };
                fighter.hp = kind.hp.min(fighter.hp + self.luck.between(1, most));
                fighter.mana = kind.mana.min(fighter.mana + state.line as i64);
            }
            return Some(self.next_wave(state));
        }
        let able = || state.fighters.iter().filter(|fighter| fighter.hp > 0 && fighter.strikes_left > 0);
        let earliest = able().map(|fighter| fighter.next).min().filter(|_| is_beaten == [false, false]);
        let Some(earliest) = earliest.filter(|&time| case.limit.is_none_or(|limit| time < limit)) else {
            self.end(&state, is_beaten, earliest.and(case.limit).unwrap_or(state.time));
            return None;
        };
        let mut order: Vec<usize> =
            (0..state.fighters.len()).filter(|&one| state.fighters[one].strikes_left > 0).collect();
        order.sort_by_key(|&one| {
            let fighter = state.fighters[one];
            (fighter.next, -fighter.initiative, self.kind(&state, one).side != state.first_side)
        });
        let soonest = state.fighters[order[0]].next;
        order.retain(|&one| state.fighters[one].next == soonest);
        order.truncate(if case.first == First::Together { order.len() } else { 1 });
        if order.iter().any(|&one| state.fighters[one].hp > 0) {
            state.time = earliest;
            state = self.volley(&state, &order);
        }
        for one in order {
            let slow = self.kind(&state, one).slow;
            let fighter = &mut state.fighters[one];
            fighter.next += if case.limps && fighter.hp < 3 { 2 } else { slow };
            fighter.strikes_left -= i64::from(case.strikes.is_some());
        }
        Some(state)
    }

    fn kind(&self, state: &State, one: usize) -> &'a Kind {
        &self.case.kinds[state.fighters[one].kind]
    }

    fn of_side(&self, state: &State, side: usize) -> Vec<usize> {
        (0..state.fighters.len()).filter(|&one| self.kind(state, one).side == side).collect()
    }

    fn standing(&self, state: &State, side: usize) -> Vec<usize> {
        self.of_side(state, side).into_iter().filter(|&one| state.fighters[one].hp > 0).collect()
    }

    fn fresh(&self, line: usize) -> Vec<Fighter> {
        let of_kind = |kind: usize| {
            let Kind { hp, mana, .. } = self.case.kinds[kind];
            Fighter { kind, hp, mana, poison: 0, next: 0, strikes_left: 0, initiative: 0 }
        };
        self.case.lines[line].iter().flat_map(|&(kind, count)| vec![of_kind(kind); count]).collect()
    }

    fn next_wave(&mut self, mut state: State) -> State {
        (state.line, state.time) = (state.line + 1, 0);
        state.fighters.extend(self.fresh(state.line));
        for fighter in &mut state.fighters {
            let kind = &self.case.kinds[fighter.kind];
            (fighter.next, fighter.strikes_left) = (kind.late, self.case.strikes.unwrap_or(1));
            fighter.initiative = match self.case.initiative {
                Some(faces) if fighter.hp > 0 => self.luck.between(1, faces) + kind.init,
                _ => 0,
            };
        }
        state
    }

    /// Each side plays those who are `due` on its own copy, and the changes add up.
    fn volley(&mut self, before: &State, due: &[usize]) -> State {
        let mut after = before.clone();
        // A side that plays best must not see the other's rolls.
        let best = self.case.kinds.iter().find(|kind| kind.is_best).map_or(0, |kind| kind.side);
        for side in [best, 1 - best] {
            let mut copy = before.clone();
            for &one in due {
                if self.kind(before, one).side == side
                    && before.fighters[one].hp > 0
                    && copy.fighters[one].hp > 0
                {
                    self.turn(&mut copy, one);
                }
            }
            after.rage += copy.rage - before.rage;
            for ((sum, new), old) in after.fighters.iter_mut().zip(&copy.fighters).zip(&before.fighters) {
                (sum.hp, sum.mana, sum.poison) = (
                    sum.hp + new.hp - old.hp,
                    sum.mana + new.mana - old.mana,
                    sum.poison + new.poison - old.poison,
                );
            }
        }
        after
    }

    fn turn(&mut self, state: &mut State, one: usize) {
        let kind = self.kind(state, one);
        self.sums.add("strikes", i64::from(kind.side == 0));
        let fighter = &mut state.fighters[one];
        if self.case.has_poison && fighter.poison > 0 {
            (fighter.poison, fighter.hp) = (fighter.poison - 1, fighter.hp - 1);
        }
        for made in 0..self.luck.between(kind.repeat.0, kind.repeat.1) {
            if state.fighters[one].hp <= 0 || (made > 0 && self.standing(state, 1 - kind.side).is_empty()) {
                return;
            }
            let chosen = if kind.is_best {
                // The last option is to wait.
                let options = self.options(state, one);
                options.get(self.luck.choice(kind.side, options.len() + 1)).cloned()
            } else {
                kind.play.iter().find_map(|entry| Some((entry.action, self.targets(state, one, entry)?)))
            };
            if let Some((action, targets)) = chosen {
                self.act(state, one, action, &targets);
            }
        }
    }

    /// Each action that a fighter can pay for, with each way to aim it.
    fn options(&self, state: &State, one: usize) -> Vec<(Action, Vec<usize>)> {
        let actions = if self.case.actions.is_empty() { &[Action::Strike][..] } else { &self.case.actions };
        let mut options = Vec::new();
        for &action in actions.iter().filter(|&&action| state.fighters[one].mana >= cost(action)) {
            let candidates = self.candidates(state, one, action);
            if matches!(action, Action::Blast | Action::Pray) {
                options.extend((!candidates.is_empty()).then_some((action, candidates)));
            } else {
                options.extend(candidates.into_iter().map(|target| (action, vec![target])));
            }
        }
        options
    }

    fn candidates(&self, state: &State, one: usize, action: Action) -> Vec<usize> {
        let side = self.kind(state, one).side;
        match action {
            Action::Cure | Action::Pray => self.standing(state, side),
            Action::Raise => {
                self.of_side(state, side).into_iter().filter(|&ally| state.fighters[ally].hp <= 0).collect()
            }
            _ => self.standing(state, 1 - side),
        }
    }

    fn targets(&mut self, state: &State, one: usize, entry: &Entry) -> Option<Vec<usize>> {
        let (kind, hp) = (self.kind(state, one), |one: usize| state.fighters[one].hp);
        let (allies, foes) = (self.standing(state, kind.side), self.standing(state, 1 - kind.side));
        let holds = state.fighters[one].mana >= cost(entry.action)
            && match entry.condition {
                Condition::Always | Condition::TargetHpUnder(_) => true,
                Condition::OwnHpUnder(most) => hp(one) < most,
                Condition::Foes(least) => foes.len() >= least,
                Condition::HurtAlly(most) => allies.iter().any(|&ally| hp(ally) < most),
                Condition::Coin => self.luck.chance(0.5),
            };
        let mut candidates = self.candidates(state, one, entry.action);
        let is_friendly = matches!(entry.action, Action::Cure | Action::Pray | Action::Raise);
        let usual = if is_friendly { Target::Weakest } else { kind.target };
        candidates.retain(|&other| {
            holds && !matches!(entry.condition, Condition::TargetHpUnder(most) if hp(other) >= most)
        });
        if candidates.is_empty() || matches!(entry.action, Action::Blast | Action::Pray) {
            return Some(candidates).filter(|all| !all.is_empty());
        }
        let target = entry.target.unwrap_or(usual);
        if matches!(target, Target::Random | Target::RandomByPower) {
            let tickets = |&other: &usize| {
                vec![other; if target == Target::Random { 1 } else { self.kind(state, other).power as usize }]
            };
            let tickets: Vec<usize> = candidates.iter().flat_map(tickets).collect();
            return Some(vec![tickets[self.luck.between(0, tickets.len() as i64 - 1) as usize]]);
        }
        let score = |&other: &usize| match target {
            Target::Weakest => hp(other),
            Target::Strongest => -hp(other),
            Target::LeastArmour => self.kind(state, other).armour,
            Target::MostPower => -self.kind(state, other).power,
            _ => 0,
        };
        Some(vec![candidates.into_iter().min_by_key(score)?])
    }

    fn act(&mut self, state: &mut State, one: usize, action: Action, targets: &[usize]) {
        let (kind, id) = (self.kind(state, one), state.fighters[one].kind);
        state.fighters[one].mana -= cost(action);
        self.sums.0[Sums::of_kind(id) + OF_KIND.len() + action as usize] += 1.0;
        let blast = if action == Action::Blast { self.luck.between(1, kind.spread) } else { 0 };
        for &target in targets {
            let armour = self.kind(state, target).armour;
            match action {
                Action::Strike | Action::Heavy if self.luck.between(1, kind.luck) > 2 => {}
                Action::Strike | Action::Heavy => {
                    let extra = 2 * i64::from(action == Action::Heavy) + state.rage.min(1);
                    let damage = kind.power + extra + self.luck.between(1, kind.spread) - armour;
                    self.wound(state, id, target, damage);
                    if self.case.has_rage {
                        state.rage = 2.min(state.rage + 1);
                    }
                    if self.case.has_poison {
                        state.fighters[target].poison = 2.min(state.fighters[target].poison + kind.venom);
                    }
                }
                Action::Blast => self.wound(state, id, target, blast + 1 - armour),
                Action::Drink => self.heal(state, id, one, 3),
                Action::Pray => self.heal(state, id, target, 2),
                Action::Raise => self.heal(state, id, target, 3),
                Action::Cure => {
                    let amount = 1 + self.luck.between(1, kind.spread);
                    self.heal(state, id, target, amount);
                    state.fighters[target].poison = 0;
                }
            }
        }
    }

    fn wound(&mut self, state: &mut State, by: usize, target: usize, damage: i64) {
        state.fighters[target].hp -= damage;
        self.sums.add("damage_total", if self.case.kinds[by].side == 0 { damage } else { 0 });
        self.sums.add_for(by, "damage_dealt", damage as f64);
        self.sums.add_for(state.fighters[target].kind, "damage_taken", damage as f64);
    }

    fn heal(&mut self, state: &mut State, by: usize, target: usize, amount: i64) {
        let before = state.fighters[target].hp.max(0);
        state.fighters[target].hp = self.kind(state, target).hp.min(before + amount);
        self.sums.add_for(by, "healing", (state.fighters[target].hp - before) as f64);
    }

    fn end(&mut self, state: &State, is_beaten: [bool; 2], time: i64) {
        let case = self.case;
        let cleared = state.line - 1 + usize::from(is_beaten[1]);
        let outcome = match (is_beaten[0], cleared + 1 == case.lines.len()) {
            (false, true) => "win",
            (true, false) => "lose",
            (true, true) => "draw",
            (false, false) => "undecided",
        };
        [(outcome, 1), ("duration", time), ("cleared", cleared as i64)]
            .into_iter()
            .for_each(|(name, amount)| self.sums.add(name, amount));
        let unmet: Vec<Fighter> =
            (state.line + 1..case.lines.len()).flat_map(|line| self.fresh(line)).collect();
        let count = |kind: usize| {
            case.lines.iter().flatten().filter(|one| one.0 == kind).map(|one| one.1).sum::<usize>() as f64
        };
        let is_ant = |kind: usize| case.kinds[kind].side == 1 && case.kinds[kind].name == "ant";
        for kind in (0..case.kinds.len()).filter(|&kind| count(kind) > 0.0) {
            self.sums.add_for(kind, "down", 1.0);
            self.sums.add("ants", if is_ant(kind) { count(kind) as i64 } else { 0 });
        }
        for fighter in state.fighters.iter().chain(&unmet).filter(|fighter| fighter.hp > 0) {
            let side = case.kinds[fighter.kind].side;
            self.sums.add(["standing", "defender_standing"][side], 1);
            self.sums.add(["hp_left", "defender_hp_left"][side], fighter.hp);
            self.sums.add("mana", if side == 0 { fighter.mana } else { 0 });
            self.sums.add("ants", -i64::from(is_ant(fighter.kind)));
            self.sums.add_for(fighter.kind, "down", -1.0 / count(fighter.kind));
            self.sums.add_for(fighter.kind, "hp_left", fighter.hp as f64);
        }
    }
}

fn cost(action: Action) -> i64 {
    match action {
        Action::Strike => 0,
        Action::Blast | Action::Raise => 2,
        _ => 1,
    }
}
