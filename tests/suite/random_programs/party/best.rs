//! Random fights in which some play best, against plain value iteration over all that the referee can do.

use std::collections::BTreeMap;
use std::panic::catch_unwind;

use hitcurve::{Format, MemoryFiles, Method, Overrides, Results, RunOptions, Scenario};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::case::{Action, Case, Condition, First, SIDES};
use super::referee::{OF_FIGHT, Referee, State, Sums};
use crate::random_programs::luck::Luck;

const CASES: u64 = 150;
/// A case whose trees have more leaves is skipped.
const MOST_LEAVES: usize = 40_000;

#[test]
fn the_best_play_has_the_value_of_plain_iteration_and_no_list_beats_it() {
    let cases = crate::random_programs::cases_asked(CASES);
    let (mut held, mut wrong) = (0, Vec::new());
    for seed in 0..cases {
        let case = with_choices(seed);
        match catch_unwind(|| hold(&case)) {
            Ok(is_held) => held += u64::from(is_held),
            Err(_) => wrong.push((seed, case.files().into_iter().map(|(_, text)| text).collect::<String>())),
        }
    }
    if let Some((seed, files)) = wrong.iter().min_by_key(|(_, files)| files.len()) {
        let seeds: Vec<u64> = wrong.iter().map(|(seed, _)| *seed).collect();
        panic!("Of {cases} cases, {seeds:?} are wrong. The shortest has seed {seed}:\n{files}");
    }
    assert!(held > cases / 2, "only {held} cases were small enough");
}

/// A small case with rolls, of which every other is a duel.
fn with_choices(seed: u64) -> Case {
    let rng = &mut Xoshiro128PlusPlus::seed_from_u64(seed);
    let is_small =
        |case: &Case| !case.is_certain && case.lines.iter().flatten().all(|&(_, count)| count == 1);
    let mut case = (1000 * seed..).map(Case::new).find(is_small).unwrap();
    if seed.is_multiple_of(2) {
        let is_for_duel = |action: &Action| !matches!(action, Action::Cure | Action::Pray | Action::Raise);
        case.kinds = case.lines[..2].iter().map(|line| case.kinds[line[0].0].clone()).collect();
        case.actions.retain(is_for_duel);
        for kind in &mut case.kinds {
            kind.play.retain(|entry| {
                is_for_duel(&entry.action) && !matches!(entry.condition, Condition::HurtAlly(_))
            });
            (kind.hp, kind.repeat) = (kind.hp + 4, (1, 1));
        }
        (case.is_duel, case.lines, case.initiative, case.rest) =
            (true, vec![vec![(0, 1)], vec![(1, 1)]], None, None);
    }
    let is_together = case.first == First::Together;
    case.limps &= case.is_duel || !is_together;
    case.has_roster =
        case.has_roster.map(|has_roster| has_roster && !case.is_duel && !case.actions.is_empty());
    let sides: &[usize] =
        [&[0][..], &[1], &[0], &[0, 1]][..4 - usize::from(is_together)].choose(rng).unwrap();
    for &side in sides {
        case.kinds[case.lines[side][0].0].is_best = true;
        case.kinds
            .iter_mut()
            .filter(|kind| kind.side == side)
            .for_each(|kind| kind.is_best |= rng.random_bool(0.5));
    }
    // Where both sides may wait for ever, only an outcome has a mean.
    let goals: &[&str] = match sides.len() == 1 || case.limit.is_some() || case.strikes.is_some() {
        true => {
            &["most(win)", "most(win)", "least(lose)", "most(hp_left)", "most(damage_total)", "most(strikes)"]
        }
        false => &["most(win)", "least(lose)"],
    };
    case.goal = goals.choose(rng).copied();
    case
}

/// Follows a script through a step, and notes the first fork that it does not cover.
struct Script<'a> {
    rest: &'a [usize],
    /// The side that chooses there, if any, and the chance of each way.
    fork: Option<(Option<usize>, Vec<f64>)>,
}

impl Script<'_> {
    fn next(&mut self, side: Option<usize>, chances: Vec<f64>) -> usize {
        if chances.len() == 1 {
            return 0;
        }
        self.rest.split_off_first().copied().unwrap_or_else(|| {
            self.fork.get_or_insert((side, chances));
            0
        })
    }
}

impl Luck for Script<'_> {
    fn between(&mut self, low: i64, high: i64) -> i64 {
        let faces = (high - low + 1) as usize;
        low + self.next(None, vec![1.0 / faces as f64; faces]) as i64
    }

    fn chance(&mut self, p: f64) -> bool {
        self.next(None, vec![p, 1.0 - p]) == 0
    }

    fn fraction(&mut self) -> f64 {
        unreachable!("a party rolls no real")
    }

    fn choice(&mut self, side: usize, options: usize) -> usize {
        self.next(Some(side), vec![1.0; options])
    }
}

/// All that one step can do.
enum Tree {
    /// What it adds to the goal, and the state that follows.
    Leaf(f64, Option<usize>),
    Roll(Vec<(f64, Tree)>),
    /// Whether more is wanted, and the options.
    Choice(bool, Vec<Tree>),
}

struct Forest<'a> {
    case: &'a Case,
    figure: usize,
    is_most: bool,
    numbers: BTreeMap<State, usize>,
    states: Vec<State>,
    leaves: usize,
}

impl Forest<'_> {
    fn grow(&mut self, state: &State, script: &[usize]) -> Option<Tree> {
        let (mut luck, mut sums) = (Script { rest: script, fork: None }, Sums::new(self.case));
        let after = Referee { case: self.case, luck: &mut luck, sums: &mut sums }.step(state.clone());
        let Some((side, chances)) = luck.fork else {
            self.leaves += 1;
            let number = after
                .map(|after| if self.case.limit.is_some() { after } else { after.timeless() })
                .map(|after| {
                    *self.numbers.entry(after.clone()).or_insert_with(|| {
                        self.states.push(after);
                        self.states.len() - 1
                    })
                });
            return (self.leaves < MOST_LEAVES).then_some(Tree::Leaf(sums.0[self.figure], number));
        };
        let trees = (0..chances.len())
            .map(|way| self.grow(state, &[script, &[way]].concat()))
            .collect::<Option<Vec<_>>>()?;
        Some(match side {
            Some(side) => Tree::Choice(self.is_most == (side == 0), trees),
            None => Tree::Roll(chances.into_iter().zip(trees).collect()),
        })
    }
}

impl Tree {
    fn value(&self, values: &[f64]) -> f64 {
        match self {
            Self::Leaf(added, next) => added + next.map_or(0.0, |next| values[next]),
            Self::Roll(ways) => ways.iter().map(|(chance, tree)| chance * tree.value(values)).sum(),
            Self::Choice(is_most, trees) => trees
                .iter()
                .map(|tree| tree.value(values))
                .reduce(if *is_most { f64::max } else { f64::min })
                .unwrap(),
        }
    }
}

/// The goal's mean under the best play; `None` if the states are too many.
fn by_iteration(case: &Case, figure: &str, is_most: bool) -> Option<f64> {
    let figure = OF_FIGHT.iter().position(|name| *name == figure).unwrap();
    let mut forest =
        Forest { case, figure, is_most, numbers: BTreeMap::new(), states: vec![State::default()], leaves: 0 };
    let mut trees = Vec::new();
    while let Some(state) = forest.states.get(trees.len()).cloned() {
        trees.push(forest.grow(&state, &[])?);
    }
    let mut values = vec![0.0; trees.len()];
    loop {
        let mut change = 0.0_f64;
        for (state, tree) in trees.iter().enumerate().rev() {
            let value = tree.value(&values);
            change = change.max((value - std::mem::replace(&mut values[state], value)).abs());
        }
        if change < 1e-13 {
            return Some(values[0]);
        }
    }
}

fn run<T>(case: &Case, overrides: Overrides, read: impl FnOnce(&Results<'_>) -> T) -> T {
    let files =
        case.files().into_iter().fold(MemoryFiles::default(), |files, (name, text)| files.with(name, text));
    let scenario = Scenario::load_from(&files, "x.toml", &overrides.trials(8000))
        .unwrap_or_else(|error| panic!("{error}"));
    let results =
        scenario.run(&RunOptions::default().method(Method::Both)).unwrap_or_else(|error| panic!("{error}"));
    assert!(results.passed(), "sample and exact answer disagree");
    read(&results)
}

fn findings(results: &Results<'_>) -> String {
    let json: serde_json::Value =
        serde_json::from_slice(&results.render(&[Format::Json]).unwrap()[0].bytes).unwrap();
    json["findings"].to_string()
}

/// Panics if the product is wrong. Returns whether the case was small enough.
fn hold(case: &Case) -> bool {
    let (way, figure) = case.goal.unwrap().trim_end_matches(')').split_once('(').unwrap();
    let Some(expected) = by_iteration(case, figure, way == "most") else { return false };
    let exact = |results: &Results<'_>| results.value(0, &format!("{figure}_exact"));
    let (found, suggested, findings) = run(case, Overrides::default(), |results| {
        // Fights that never end are only sampled.
        let [low, high] = ["low", "high"].map(|end| results.value(0, &format!("{figure}_{end}")).unwrap());
        assert!(
            (expected - low.midpoint(high)).abs() <= 1.5 * (high - low) + 1e-9,
            "{low} to {high} lacks {expected}"
        );
        (exact(results), results.label(0, "suggested_play"), findings(results))
    });
    found.iter().for_each(|found| assert!((found - expected).abs() < 1e-9, "{found} is not {expected}"));

    let best: Vec<_> = case.kinds.iter().filter(|kind| kind.is_best).collect();
    if best.iter().any(|kind| kind.side != best[0].side) {
        return true;
    }
    let loss =
        |value: f64| (expected - value) * if (way == "most") == (best[0].side == 0) { 1.0 } else { -1.0 };
    let mut listed = case.clone();
    listed.kinds.iter_mut().for_each(|kind| kind.is_best = false);
    // A list may spare some targets of an area, which the best play cannot.
    let spares = best.iter().flat_map(|kind| &kind.play).any(|entry| {
        matches!((entry.action, entry.condition), (Action::Blast | Action::Pray, Condition::TargetHpUnder(_)))
    });
    if let Some(value) = run(&listed, Overrides::default(), exact).filter(|_| case.is_duel || !spares) {
        assert!(loss(value) > -1e-9, "the lists have {value}, and beat {expected}");
    }
    if let (Some(list), [kind]) = (suggested, &best[..]) {
        let whose = if case.is_duel {
            SIDES[kind.side].into()
        } else {
            format!("{}.{}", SIDES[kind.side], kind.name)
        };
        let Some(value) = run(case, Overrides::default().set(&format!("{whose}.play"), &list), exact) else {
            return true;
        };
        let told = findings.split_once("comes within ").map_or(0.0, |(_, rest)| {
            let (number, unit) = rest.split_once(' ').unwrap();
            number.trim_start_matches('<').parse::<f64>().unwrap()
                / if unit.starts_with("pp") { 100.0 } else { 1.0 }
        });
        assert!(
            (loss(value) - told).abs() <= 1e-4 + told / 100.0,
            "`{list}` loses {}:\n{findings}",
            loss(value)
        );
    }
    true
}
