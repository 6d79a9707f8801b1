//! Rows on the search for the best sets.

mod problems;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use hitcurve::{Cell, MemoryFiles, Method, Overrides, Progress, Results, RunOptions, Scenario};
pub use problems::searched_as_if_too_large;
use rand::{RngExt, SeedableRng};

use crate::job::Job;
use crate::tally::Generator;
use crate::timing::{seconds, side_by_side};

/// What a run's progress told.
struct Effort {
    sets: u64,
    trials: u64,
}

impl Effort {
    fn of(scenario: &Scenario, options: RunOptions) -> (Results<'_>, Self) {
        let [sets, trials] = [0, 0].map(AtomicU64::new);
        let results = scenario.run_observed(&options, |progress| {
            match progress {
                Progress::Trials(more) => _ = trials.fetch_add(more, Ordering::Relaxed),
                Progress::Search(search) => sets.store(search.looked_at(), Ordering::Relaxed),
                _ => {}
            }
            ControlFlow::Continue(())
        });
        (results.expect("it runs"), Self { sets: sets.into_inner(), trials: trials.into_inner() })
    }
}

fn table<const N: usize>(columns: &[&str; N], rows: &[[i64; N]]) -> String {
    let row = |(number, row): (usize, &[i64; N])| {
        format!("Item {number},{}\n", row.map(|cell| cell.to_string()).join(","))
    };
    format!("name,{}\n", columns.join(",")) + &rows.iter().enumerate().map(row).collect::<String>()
}

fn ranked<'a>(results: &'a Results<'_>, column: &str) -> Vec<Cell<'a>> {
    let tables = results.tables();
    let ranking = tables.iter().find(|table| table.name() == "ranking").expect("sets compete");
    ranking.column(column).expect("the column exists")
}

fn numbers(results: &Results<'_>, column: &str) -> Vec<f64> {
    let number = |cell: Cell<'_>| if let Cell::Number(number) = cell { number } else { f64::NAN };
    ranked(results, column).into_iter().map(number).collect()
}

fn values(results: &Results<'_>) -> Vec<f64> {
    numbers(results, "value")
}

/// Ten items in each slot. Few sets have equal inputs, so nearly every one is solved.
fn elin_sets(slots: usize) -> Job {
    const COLUMNS: [&str; 4] = ["hit_bonus", "dexterity", "weapon_skill", "critical"];
    let names: Vec<String> = (0..slots).map(|slot| format!("slot{slot}")).collect();
    let mut text = "rules = 'elin'\ndefender.dv = 220\n".to_owned();
    for column in COLUMNS {
        let terms: Vec<String> = names.iter().map(|name| format!("{name}.{column}")).collect();
        text += &format!("attacker.{column} = '{}'\n", terms.join(" + "));
    }
    text += &format!("[compare]\nby = 'hit + crit'\nacross = {names:?}\ntop = 10\n");
    names.iter().for_each(|name| text += &format!("[[sweep]]\ntable = '{name}.csv'\n"));
    let rng = &mut Generator::seed_from_u64(1);
    names.iter().fold(Job::new(&text), |job, name| {
        let most = [60, 60, 40, 8].map(|most| most * 6 / slots as i64);
        let items: Vec<[i64; 4]> = (0..10).map(|_| most.map(|most| rng.random_range(1..=most))).collect();
        job.with_file(&format!("{name}.csv"), &table(&COLUMNS, &items))
    })
}

/// The seconds for each point of a plain exact sweep over the same span of stats, on all cores.
fn elin_point() -> f64 {
    const POINTS: u32 = 100_000;
    let text = "rules = 'elin'\noutputs = []\ndefender.dv = 220\nattacker = { dexterity = 180, critical = 27 }\n\
        [[sweep]]\nstat = 'attacker.hit_bonus'\nfrom = 1\nto = 400\n\
        [[sweep]]\nstat = 'attacker.weapon_skill'\nfrom = 1\nto = 250\n";
    let scenario = Scenario::parse(text, "points.toml", &Overrides::default()).expect("it is valid");
    let options = RunOptions::default().method(Method::Exact);
    seconds(|| drop(scenario.run(&options).expect("it runs"))) / f64::from(POINTS)
}

pub fn a_million() -> String {
    let job = elin_sets(6);
    let (search, point) = side_by_side(|| job.run_on_all_cores() / 1e6, elin_point);
    assert!(job.file("ranking.csv").ends_with(",true\n"), "the ranking is not proven");
    let memory =
        job.peak_memory_by_default().map_or("not measured".into(), |bytes| format!("{:.0} MB", bytes / 1e6));
    format!(
        "proven, in **{:.2}** times the solver's own time a point: {:.1} against {:.1} µs on all cores; {memory}",
        search / point,
        search * 1e6,
        point * 1e6
    )
}

pub fn a_million_million() -> String {
    let [few, many] = [6, 12].map(elin_sets);
    let (exhaustive, searched) = side_by_side(|| few.run_on_all_cores(), || many.run_on_all_cores());
    assert!(many.file("ranking.csv").ends_with(",false\n"), "the ranking claims a proof");
    format!(
        "the best found, in **{:.2}** times as long as a million exhaustive ones: {searched:.1} s against {exhaustive:.1} s",
        searched / exhaustive
    )
}

/// A thousand sets in a d20 duel, with `top` or without.
fn duels(top: &str) -> Scenario {
    let text = format!(
        "rules = 'd20'\nmethod = 'sample'\noutputs = []\ntrials = 20_000\nfight.hp = 'defender.hp'\n\
         attacker = {{ bonus = 'weapon.a', damage_bonus = 'weapon.b + ring.a', ac = '12 + armour.a', hp = '30 + 2 * (armour.b + ring.b)' }}\n\
         defender = {{ bonus = 7, damage_bonus = 6, ac = 17, hp = 70 }}\n\
         [compare]\nby = 'win'\nacross = ['weapon', 'armour', 'ring']\n{top}\n\
         [[sweep]]\ntable = 'weapon.csv'\n[[sweep]]\ntable = 'armour.csv'\n[[sweep]]\ntable = 'ring.csv'\n"
    );
    let rng = &mut Generator::seed_from_u64(1);
    let files = ["weapon", "armour", "ring"].iter().fold(MemoryFiles::default(), |files, name| {
        let items: Vec<[i64; 2]> = (0..10).map(|a| [a, 9 - a + rng.random_range(0..3)]).collect();
        files.with(format!("{name}.csv"), table(&["a", "b"], &items))
    });
    Scenario::load_from(&files.with("duels.toml", text), "duels.toml", &Overrides::default())
        .expect("it is valid")
}

pub fn sampled() -> String {
    const TOP: usize = 3;
    let [whole, searched] = ["", "top = 3"].map(duels);
    let (whole, all) = Effort::of(&whole, RunOptions::default());
    let (searched, some) = Effort::of(&searched, RunOptions::default());
    let sets = |results| {
        let [a, b, c] = ["weapon", "armour", "ring"].map(|slot| ranked(results, slot));
        (0..a.len()).map(|row| [a[row], b[row], c[row]]).collect::<Vec<_>>()
    };
    let order = sets(&whole);
    let places: Vec<usize> =
        sets(&searched)[..TOP].iter().filter_map(|set| order.iter().position(|other| other == set)).collect();
    let [lows, highs] = ["value_low", "value_high"].map(|column| numbers(&whole, column));
    let is_within_noise = places.iter().enumerate().all(|(own, &place)| highs[place] >= lows[own]);
    let places: Vec<String> = places.iter().map(|place| (place + 1).to_string()).collect();
    format!(
        "its top three are full sampling's {}, {} noise, from **1/{:.1}** of the trials",
        places.join(", "),
        if is_within_noise { "within" } else { "NOT within" },
        all.trials as f64 / some.trials as f64
    )
}
