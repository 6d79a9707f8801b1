//! `top`, against plain loops over every set.

use std::ops::ControlFlow;
use std::sync::Mutex;

use hitcurve::{MemoryFiles, Overrides, Progress, RunOptions, Scenario};

use crate::sandbox::{Sandbox, assert_exact};

/// Aim is capped, and too much power backfires.
const RULES: &str = "outcomes miss, hit
    input attacker.aim: int = 0 in 0 to 60
    input attacker.power: int = 0
    input defender.dv: int = 0
    output damage: int
    if below(100) >= min(60 + attacker.aim - defender.dv, 90) { result miss }
    damage = if attacker.power > 30 { 10 } else { 20 + attacker.power }
    result hit";

/// Aim, power and weight.
const WEAPONS: [[i32; 3]; 4] = [[0, 0, 9], [21, 3, 2], [2, 14, 6], [9, 8, 4]];
const RINGS: [[i32; 3]; 5] = [[7, 0, 1], [0, 5, 2], [3, 3, 1], [13, 1, 3], [1, 9, 4]];

fn table(name: &str, rows: &[[i32; 3]]) -> String {
    let row = |(number, [aim, power, weight]): (usize, &[i32; 3])| {
        format!("{name}{number},{aim},{power},{weight}\n")
    };
    format!("name,aim,power,weight\n{}", rows.iter().enumerate().map(row).collect::<String>())
}

fn gear(compare: &str) -> Sandbox {
    let scenario = format!(
        "trials = 2000
        attacker = {{ aim = 'weapon.aim + ring.aim', power = 'weapon.power + ring.power' }}
        [[sweep]]\ntable = 'weapon.csv'
        [[sweep]]\nstat = 'defender.dv'\nvalues = [0, 25]
        [[sweep]]\ntable = 'ring.csv'\ntake = 2
        [[sweep]]\nspend = 24\nstep = 4\non = ['attacker.aim', 'attacker.power']
        [compare]\nby = 'mean(damage over defender.dv)'\nacross = ['weapon', 'ring', 'points']\n{compare}"
    );
    let sandbox = Sandbox::with_rules(RULES, &scenario);
    sandbox.write("weapon.csv", table("W", &WEAPONS));
    sandbox.write("ring.csv", table("R", &RINGS));
    sandbox
}

/// Each set within the bounds, the best first: its mean damage, its weight and its labels.
fn every_set() -> Vec<(f64, i32, [String; 3])> {
    let mut sets = Vec::new();
    for spent in (0..=24).rev().step_by(4) {
        for (first, second) in (0..5).flat_map(|first| (first + 1..5).map(move |second| (first, second))) {
            for (number, weapon) in WEAPONS.iter().enumerate() {
                let [aim, power, weight] =
                    [0, 1, 2].map(|stat| weapon[stat] + RINGS[first][stat] + RINGS[second][stat]);
                let (aim, power) = (aim + spent, power + 24 - spent);
                let hits = (60 + aim).min(90) + (35 + aim).min(90);
                let damage = f64::from(hits * if power > 30 { 10 } else { 20 + power }) / 200.0;
                let labels = [
                    format!("W{number}"),
                    format!("R{first} + R{second}"),
                    format!("{spent} + {}", 24 - spent),
                ];
                sets.extend((aim <= 60).then_some((damage, weight, labels)));
            }
        }
    }
    sets.sort_by(|a, b| b.0.total_cmp(&a.0));
    sets
}

#[test]
fn the_best_sets_and_the_baseline_become_the_points() {
    let sandbox = gear("top = 5");
    let sets = every_set();
    let ran = sandbox.run("run x.toml").exits(0);
    ran.prints(&format!("proven the best of all 280 sets ({} past a stat's bounds).", 280 - sets.len()));
    let ranking = sandbox.table("ranking");
    assert_eq!(ranking.header[..4], ["weapon", "ring", "points", "rank"]);
    for (row, (damage, _, labels)) in sets.iter().take(5).enumerate() {
        assert_eq!(ranking.rows[row][..3], *labels);
        assert_exact(&[ranking.numbers("value")[row]], &[*damage]);
    }
    let baseline = sets.iter().find(|set| set.2 == ["W0", "R0 + R1", "24 + 0"]).unwrap();
    let rank = 1 + sets.iter().filter(|set| set.0 > baseline.0).count();
    assert_eq!(ranking.rows[5][..4], ["W0", "R0 + R1", "24 + 0", &rank.to_string()]);
    assert_eq!(ranking.texts("proven"), ["true"; 6]);
    let results = sandbox.table("results");
    assert_eq!(results.header[..4], ["defender.dv", "weapon", "ring", "points"]);
    assert_eq!(results.rows.len(), 2 * 6);
}

#[test]
fn where_bars_sets_and_each_slot_is_held_against_those_that_may_compete() {
    let sandbox =
        gear("top = 2\nwhere = 'weapon.weight + ring.weight <= 8 and max(miss over defender.dv) < 1'");
    let ran = sandbox.run("run x.toml").exits(0);
    let mut sets = every_set();
    sets.retain(|set| set.1 <= 8);
    let ranking = sandbox.table("ranking");
    assert_eq!(ranking.rows[0][..3], sets[0].2);
    assert_eq!(ranking.texts("rank"), ["1", "2", ""]);
    let (best, _, labels) = &sets[0];
    let (next, _, rival) = sets[1..].iter().find(|set| set.2[..2] == labels[..2]).unwrap();
    let gain = ((best - next) * 100.0).round() / 100.0;
    let named = |points: &str| points.replace(" + ", " aim + ") + " power";
    let ran = ran.prints(&format!("points {} beats {} by {gain}", named(&labels[2]), named(&rival[2])));
    assert!(!sets[1..].iter().any(|set| set.2[1..] == labels[1..]));
    ran.prints(&format!("weapon {} has no rival that may compete", labels[0]));

    let ran = gear("top = 2\nwhere = 'ring.weight > 3 and weapon.weight < 2'").run("run x.toml");
    ran.refuses(&["no set passes `where`", " ^^^^^^^^^^^^^^^^^\n", "`ring.weight > 3` barred"]);
}

#[test]
fn a_sampled_search_finds_the_best_and_claims_no_proof() {
    let sandbox = gear("top = 3");
    let ran = sandbox.run("run x.toml --method sample --trials 100000 --format csv").exits(0);
    ran.prints("the best of all 280 sets as far as a sample can tell");
    let ranking = sandbox.table("ranking");
    let sets = every_set();
    for row in &ranking.rows[..3] {
        let (damage, ..) = sets.iter().find(|set| row[..3] == set.2).unwrap();
        assert!(*damage > sets[2].0 - 0.2, "{row:?}");
    }
    assert_eq!(ranking.texts("proven"), ["false"; 4]);
}

/// Twelve dials of ten steps each, of which each has its own best setting.
fn dials() -> Sandbox {
    let names: Vec<String> = (0..12).map(|dial| format!("vars.v{dial}")).collect();
    let gaps: Vec<String> = (0..12).map(|dial| format!("abs(vars.v{dial} - {})", dial * 7 % 10)).collect();
    let mut scenario = format!("attacker.power = '30 - ({})'\n", gaps.join(" + "));
    names.iter().for_each(|name| scenario += &format!("{name} = 0\n"));
    names.iter().for_each(|name| scenario += &format!("[[sweep]]\nstat = '{name}'\nfrom = 0\nto = 9\n"));
    Sandbox::with_rules(
        RULES,
        &format!("{scenario}[compare]\nby = 'damage'\nacross = {names:?}\ntop = 2\ntries = 3000"),
    )
}

#[test]
fn among_too_many_it_gives_the_best_found_at_any_thread_count() {
    let sandbox = dials();
    let ran = sandbox.run("run x.toml --trials 100 --threads 1 --format csv").exits(0);
    ran.prints("the best found, not proven: the search looked at 3,000 of 1,000,000,000,000 sets");
    let ranking = sandbox.table("ranking");
    assert_eq!(ranking.rows[0][..12], (0..12).map(|dial| (dial * 7 % 10).to_string()).collect::<Vec<_>>());
    assert_exact(&ranking.numbers("value")[..2], &[0.6 * 50.0, 0.6 * 49.0]);
    assert_eq!(ranking.texts("proven"), ["false"; 3]);
    let files = sandbox.files("reports/x");
    sandbox.results("--trials 100 --threads 3");
    assert!(sandbox.files("reports/x") == files);
}

#[test]
fn what_the_ranking_does_not_read_is_not_worked_out() {
    // The metric and the kill fail for any weapon but the baseline and the winner.
    let winner = &every_set()[0].2[0];
    let questions = "top = 1\n[tables]\nprice = 'price.csv'\n[metrics]\ncost = 'share(damage > price[weapon].gold)'\n[kill]\nhp = 'price[weapon].gold'";
    let sandbox = gear(questions);
    sandbox.write("price.csv", format!("name,gold\nW0,5\n{winner},7"));
    assert_eq!(sandbox.results("").texts("weapon"), ["W0", "W0", winner, winner]);
}

/// The sets looked at, and the best so far.
type Telling = (u64, Option<(String, f64)>);

/// The trials that a sampled search of 500 sets takes before its run, and what it told of itself.
fn progress_of(power: &str) -> (u64, Vec<Telling>) {
    let text = format!(
        "rules = 'x.rules'\nmethod = 'sample'\ntrials = 256\nvars.n = 0\nattacker.power = '{power}'
        compare = {{ by = 'damage', across = ['vars.n'], top = 1 }}\n[[sweep]]\nstat = 'vars.n'\nfrom = 1\nto = 500"
    );
    let files = MemoryFiles::default().with("x.rules", RULES).with("x.toml", text);
    let scenario = Scenario::load_from(&files, "x.toml", &Overrides::default()).unwrap();
    let told = Mutex::new((0, Vec::new()));
    let stopped = scenario.run_observed(&RunOptions::default(), |progress| {
        let (trials, bests) = &mut *told.lock().unwrap();
        match progress {
            Progress::Trials(more) => *trials += more,
            Progress::Search(search) if search.is_over() => return ControlFlow::Break(()),
            Progress::Search(search) => bests.push((search.looked_at(), search.best(&scenario))),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    assert!(stopped.is_err_and(|error| error.is_cancelled()));
    told.into_inner().unwrap()
}

#[test]
fn sets_with_equal_inputs_are_measured_once_a_round_and_progress_has_the_best_so_far() {
    let (trials, told) = progress_of("if vars.n == 77 { 30 } else { 0 }");
    assert_eq!(trials, (2 + 1 + 1) * 256);
    assert_eq!(told[0], (0, None));
    assert_eq!((told[1].0, told[1].1.as_ref().unwrap().0.as_str()), (500, "vars.n 77"));
    assert!(progress_of("-vars.n").0 > 500 * 256);
}

#[test]
fn finalists_that_would_not_fit_are_refused_before_the_search() {
    let metrics: String = (0..40).map(|number| format!("metrics.m{number} = 'hit'\n")).collect();
    let sweep = "[[sweep]]\nstat = 'attacker.power'\nfrom = 1\nto = 1_900_000";
    let compare = "compare = { by = 'damage', across = ['attacker.power'], top = 1_900_000 }";
    let sandbox = Sandbox::with_rules(RULES, &format!("{metrics}{compare}\n{sweep}"));
    sandbox.run("check x.toml").refuses(&["result cells in a run", "top = 1_900_000"]);
}

#[test]
fn a_split_is_dropped_if_it_breaks_a_bound_at_a_point_that_by_does_not_read() {
    let sweeps = "sweep = [{ stat = 'vars.level', values = [0, 50] }, { spend = 20, on = ['vars.aim', 'attacker.power'] }]";
    let compare = "compare = { by = '1 * vars.aim', across = ['points'], top = 1 }";
    let stats = "vars = { level = 0, aim = 0 }\nattacker.aim = 'vars.level + vars.aim'";
    let sandbox = Sandbox::with_rules(RULES, &format!("{sweeps}\n{compare}\n{stats}"));
    assert_eq!(sandbox.results("--method exact").texts("points"), ["10 + 10"; 2]);
}

#[test]
fn sets_that_only_noise_lets_pass_do_not_crowd_out_those_that_do() {
    let rules = "outcomes miss, hit\ninput attacker.aim: int = 0\nif below(1000) < attacker.aim { result hit }\nresult miss";
    let compare = "compare = { by = 'hit', across = ['attacker.aim'], where = 'hit <= 50%', top = 5 }";
    let sandbox = Sandbox::with_rules(
        rules,
        &format!("{compare}\n[[sweep]]\nstat = 'attacker.aim'\nfrom = 401\nto = 700"),
    );
    sandbox.results("--method sample --trials 100000");
    // A share's standard error is 1.6 of these steps at the end, and 9 at first.
    let best = &sandbox.table("ranking").numbers("attacker.aim")[..5];
    assert!(best.iter().all(|aim| (480.0..=500.0).contains(aim)), "{best:?}");
}

#[test]
fn a_short_search_ends_on_a_set_that_no_other_weapon_or_neighbour_beats() {
    let sets = every_set();
    let sandbox = gear("top = 1\ntries = 6");
    for seed in 0..4 {
        let ran = sandbox.run(&format!("run x.toml --method exact --format csv --seed {seed}")).exits(0);
        assert!(!ran.stdout.contains("loses"), "{}", ran.stdout);
        let number_before = |words: &str| -> usize {
            let (before, _) = ran.stdout.split_once(words).unwrap();
            before.rsplit([' ', '(']).next().unwrap().parse().unwrap()
        };
        assert_eq!(number_before(" of 280 sets"), 6 + number_before(" past `tries`"));
        let winner = &sandbox.table("ranking").rows[0][..3];
        let (value, ..) = sets.iter().find(|set| *winner == set.2).unwrap();
        assert!(sets.iter().all(|set| set.2[1..] != winner[1..] || set.0 <= *value), "{winner:?}");
    }
}

#[test]
fn two_tries_are_enough_where_each_slot_has_its_own_best() {
    let sandbox = dials();
    sandbox.write("x.toml", sandbox.read("x.toml").replace("tries = 3000", "tries = 2"));
    sandbox.results("--method exact");
    assert_exact(&[sandbox.table("ranking").first("value")], &[0.6 * 50.0]);
}

#[test]
fn a_better_set_on_the_very_limit_of_a_sampled_where_is_named() {
    // A DV of 10 hits exactly half the time.
    let sweeps = "sweep = [{ stat = 'defender.dv', values = [30, 20, 10, 0] }, { stat = 'attacker.power', values = [0, 10] }]";
    let compare = "[compare]\nby = 'damage'\nacross = ['defender.dv', 'attacker.power']\ntop = 2";
    let run = |limit: u32| {
        let sandbox = Sandbox::with_rules(RULES, &format!("{sweeps}\n{compare}\nwhere = 'hit <= {limit}%'"));
        sandbox.run("run x.toml --method sample --trials 100000 --format csv").exits(0)
    };
    run(50)
        .prints("defender DV 20 + attacker power 10 is ahead")
        .prints("all 8 sets, leaving out those for which `where` is too close to call")
        .prints("\ndefender DV 10 + attacker power 10 measured 1")
        .prints(", better than the winner, but is left out");
    assert!(!run(55).stdout.contains("too close to call"));
}
