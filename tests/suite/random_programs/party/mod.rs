//! Random fights of parties. The `referee` plays each every way, or takes a sample of its own where the ways are too many.

mod best;
mod case;
mod referee;

use std::collections::BTreeMap;
use std::panic::catch_unwind;

use case::{Action, Case, SIDES};
use hitcurve::{Format, MemoryFiles, Method, Overrides, RunOptions, Scenario};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro128PlusPlus;
use referee::{OF_FIGHT, OF_KIND, Referee, State, Sums};

use super::luck::Odometer;
use crate::sandbox::Table;

const CASES: u64 = 160;
const TRIALS: f64 = 8000.0;
const REFEREES_FIGHTS: usize = 250;
/// The steps that the referee may take to try every way.
const MOST_STEPS: usize = 12_000;

#[test]
fn sampler_solver_and_referee_agree_on_parties() {
    let cases = crate::random_programs::cases_asked(CASES);
    let (mut solved_exactly, mut wrong) = (0, Vec::new());
    for seed in 0..cases {
        let case = Case::new(seed);
        match catch_unwind(|| hold(&case)) {
            Ok(is_exact) => solved_exactly += u64::from(is_exact && !case.is_certain),
            Err(_) => {
                eprintln!("That was seed {seed}.");
                wrong.push((
                    seed,
                    case.files().into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n"),
                ));
            }
        }
    }
    if let Some((seed, files)) = wrong.iter().min_by_key(|(_, files)| files.len()) {
        panic!("{} of {cases} cases are wrong. The shortest has seed {seed}:\n{files}", wrong.len());
    }
    assert!(
        solved_exactly > cases / 5,
        "only {solved_exactly} cases with rolls were held to their exact answers"
    );
}

/// What the referee makes of each figure.
struct Truth {
    means: Vec<f64>,
    variances: Vec<f64>,
    /// The most that was seen of each.
    scales: Vec<f64>,
    is_exact: bool,
}

impl Truth {
    fn of(case: &Case) -> Self {
        let mut rng = Xoshiro128PlusPlus::seed_from_u64(1);
        let mut fight = || {
            let (mut sums, mut state) = (Sums::new(case), Some(State::default()));
            while let Some(before) = state {
                state = Referee { case, luck: &mut rng, sums: &mut sums }.step(before);
            }
            sums.0
        };
        let fights: Vec<Vec<f64>> =
            (0..if case.is_certain { 1 } else { REFEREES_FIGHTS }).map(|_| fight()).collect();
        let over_fights = |of: &dyn Fn(usize, f64) -> f64| -> Vec<f64> {
            let mean = |figure: usize| {
                fights.iter().map(|sums| of(figure, sums[figure])).sum::<f64>() / fights.len() as f64
            };
            (0..fights[0].len()).map(mean).collect()
        };
        let sampled = over_fights(&|_, value| value);
        let variances = over_fights(&|figure, value| (value - sampled[figure]).powi(2));
        // A rare loss leaves the foes any of their hit points, which a sample of wins does not show.
        let all_hp: i64 =
            case.lines.iter().flatten().map(|&(kind, count)| case.kinds[kind].hp * count as i64).sum();
        let unseen =
            |figure: usize| if figure_name(figure).ends_with("hp_left") { all_hp as f64 / 2.0 } else { 4.0 };
        let scales = (0..sampled.len())
            .map(|figure| fights.iter().map(|sums| sums[figure].abs()).fold(unseen(figure), f64::max))
            .collect();
        let exact = if case.is_certain { Some(sampled.clone()) } else { every_way(case) };
        Self { is_exact: exact.is_some(), means: exact.unwrap_or(sampled), variances, scales }
    }

    /// Panics unless `found` is the `figure`. It is a mean of so many `trials`, or exact if they are infinite.
    fn hold(&self, figure: usize, name: &str, found: f64, trials: f64) {
        let noise = 1.0 / trials + if self.is_exact { 0.0 } else { 1.0 / REFEREES_FIGHTS as f64 };
        // The referee's variance is that of a small sample, which may have missed a rare event.
        let variance = self.variances[figure] + self.scales[figure].powi(2) / REFEREES_FIGHTS as f64;
        let allowed = 1e-9 + 5.0 * (variance * noise).sqrt();
        let expected = self.means[figure];
        assert!(
            (found - expected).abs() <= allowed,
            "`{name}` is {found} over {trials} trials, and not {expected}"
        );
    }
}

fn figure_name(figure: usize) -> &'static str {
    let of_kind =
        |past: usize| OF_KIND.get(past % (OF_KIND.len() + Action::ALL.len())).copied().unwrap_or("uses");
    figure.checked_sub(OF_FIGHT.len()).map_or_else(|| OF_FIGHT[figure], of_kind)
}

/// The exact means, by pushing each state's chance forward; `None` if that takes too long.
fn every_way(case: &Case) -> Option<Vec<f64>> {
    let mut means = Sums::new(case).0;
    let mut states = BTreeMap::from([(State::default(), 1.0)]);
    let mut steps = 0;
    while states.values().sum::<f64>() > 1e-14 {
        for (state, chance) in std::mem::take(&mut states) {
            let mut luck = Odometer::new();
            loop {
                let mut sums = Sums::new(case);
                let after = Referee { case, luck: &mut luck, sums: &mut sums }.step(state.clone());
                means.iter_mut().zip(&sums.0).for_each(|(mean, sum)| *mean += sum * chance * luck.weight);
                after.into_iter().for_each(|after| *states.entry(after).or_default() += chance * luck.weight);
                steps += 1;
                if steps > MOST_STEPS {
                    return None;
                } else if !luck.advance() {
                    break;
                }
            }
        }
    }
    Some(means)
}

/// Panics if the product is wrong. Returns whether the solver was held to exact answers.
fn hold(case: &Case) -> bool {
    let files =
        case.files().into_iter().fold(MemoryFiles::default(), |files, (name, text)| files.with(name, text));
    let scenario = Scenario::load_from(&files, "x.toml", &Overrides::default().trials(TRIALS as u64))
        .unwrap_or_else(|error| panic!("{error}"));
    let truth = Truth::of(case);
    let mut is_solved = false;
    for method in [Method::Sample, Method::Both] {
        let results =
            scenario.run(&RunOptions::default().method(method)).unwrap_or_else(|error| panic!("{error}"));
        assert!(results.passed(), "sample and exact answer disagree");
        let files = results.render(&[Format::Csv]).unwrap();
        let table = |name: &str| {
            files
                .iter()
                .find(|file| file.name == name)
                .map(|file| Table::parse(&String::from_utf8_lossy(&file.bytes)))
        };
        is_solved = method == Method::Both && !table("results.csv").unwrap().first("win_exact").is_nan();
        let trials = if is_solved || case.is_certain { f64::INFINITY } else { TRIALS };

        for (figure, name) in
            OF_FIGHT.into_iter().enumerate().filter(|&(_, name)| name != "cleared" || case.lines.len() > 2)
        {
            let exact = results.value(0, &format!("{name}_exact")).filter(|_| is_solved);
            truth.hold(figure, name, exact.or(results.value(0, name)).unwrap(), trials);
        }
        let (fighters, actions) = (table("fighters.csv").unwrap(), table("actions.csv"));
        for (id, kind) in case.kinds.iter().enumerate() {
            let cell = |table: &Table, column: &str, action: Option<&str>| {
                let is_its = |&row: &usize| {
                    table.texts("side")[row] == SIDES[kind.side]
                        && table.texts("fighter")[row] == kind.name
                        && action.is_none_or(|action| table.texts("action")[row] == action)
                };
                (0..table.texts("side").len()).find(is_its).map_or(0.0, |row| table.numbers(column)[row])
            };
            for (figure, name) in (Sums::of_kind(id)..).zip(OF_KIND) {
                truth.hold(figure, &format!("{name} of kind {id}"), cell(&fighters, name, None), trials);
            }
            for (figure, action) in (Sums::of_kind(id) + OF_KIND.len()..).zip(Action::ALL) {
                let uses = actions.iter().map(|actions| cell(actions, "uses", Some(&action.name())));
                uses.for_each(|uses| truth.hold(figure, &format!("{action:?} of kind {id}"), uses, trials));
            }
        }
    }
    is_solved && truth.is_exact
}
