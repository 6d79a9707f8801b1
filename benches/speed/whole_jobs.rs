//! Rows on whole commands as users type them, on all cores.

use rand::{RngExt, SeedableRng};

use crate::job::Job;
use crate::tally::Generator;
use crate::timing::side_by_side;

const PARTY: &str = include_str!("jobs/party.rules");
const FLOOR: &str = include_str!("jobs/floor.rules");
const LONG_KILL: &str = include_str!("jobs/long-kill.rules");

pub fn by_default(job: &Job) -> String {
    let (sampling, both) = side_by_side(|| job.on_all_cores("sample"), || job.run_on_all_cores());
    format!("**{both:.2} s**, where twice `--method sample` and a second is {:.2} s", 2.0 * sampling + 1.0)
}

/// As [`by_default`], with how many points have a value in `column`.
fn solved_by_default(job: &Job, column: &str) -> String {
    let timed = by_default(job);
    job.run_on_all_cores();
    format!("{timed}; {} solved", job.filled_cells(column))
}

pub fn party() -> String {
    solved_by_default(&Job::with_rules(PARTY, ""), "win_exact")
}

pub fn floor() -> String {
    let sweep = "trials = 200_000\nsweep = { stat = 'attacker.potions', from = 0, to = 4 }";
    solved_by_default(&Job::with_rules(FLOOR, sweep), "died_exact")
}

pub fn long_kill() -> String {
    let job = Job::with_rules(LONG_KILL, "kill.hp = 'defender.hp'");
    let timed = by_default(&job);
    job.run_on_all_cores();
    // The bounds have columns only where some value is not exact.
    let is_exact = job.cell("attacks").is_some() && !job.file("results.csv").contains("attacks_low");
    format!("{timed}; {}", if is_exact { "solved" } else { "not solved" })
}

/// A table of so many rows, each with a value within each column's bounds.
fn table(rows: usize, seed: u64, columns: &[(&str, i32, i32)]) -> String {
    let mut rng = Generator::seed_from_u64(seed);
    let header: String = columns.iter().map(|(name, ..)| format!(",{name}")).collect();
    let row = |row: usize| {
        let cells: String =
            columns.iter().map(|&(_, low, high)| format!(",{}", rng.random_range(low..=high))).collect();
        format!("R{row}{cells}\n")
    };
    format!("name{header}\n") + &(1..=rows).map(row).collect::<String>()
}

fn matrix() -> Job {
    let columns = [
        ("hp", 20, 100),
        ("ac", 12, 19),
        ("bonus", 3, 9),
        ("dice", 1, 3),
        ("sides", 6, 10),
        ("damage_bonus", 1, 5),
    ];
    let scenario = "rules = 'd20'\nfight = {}\nsweep = [\
        { table = 'heroes.csv', name = 'hero', into = 'attacker' }, { table = 'mobs.csv', name = 'mob', into = 'defender' }]";
    Job::new(scenario)
        .with_file("heroes.csv", &table(30, 1, &columns))
        .with_file("mobs.csv", &table(30, 2, &columns))
}

fn beside_exact_run(words: &[&str]) -> String {
    let job = matrix();
    let (solving, exact) = side_by_side(|| job.time_command(words), || job.on_all_cores("exact"));
    format!(
        "**{:.1}** times as long as one exact run of all 900: {solving:.2} s against {exact:.2} s",
        solving / exact
    )
}

pub fn target() -> String {
    beside_exact_run(&["solve", "--for=mob.hp=1..500", "--target=mean(win over hero) = 70%"])
}

pub fn until() -> String {
    beside_exact_run(&["solve", "--set=hero=R1", "--for=defender.hp=1..500", "--until=win <= 50%"])
}

pub fn search_by_kill() -> String {
    let scenario = "rules = 'elin'\nkill.hp = 'defender.hp + 1'
        [attacker]
        strength = '20 + ring.str + helm.str'
        dexterity = '20 + ring.dex + helm.dex'
        weapon_attribute = 'attacker.strength'
        hit_bonus = 'weapon.hit + ring.hit + helm.hit'
        damage_bonus = 'weapon.dmg + ring.dmg + helm.dmg'
        dice = 'weapon.dice'
        sides = 'weapon.sides'
        [[sweep]]\ntable = 'enemy.csv'\ninto = 'defender'
        [[sweep]]\ntable = 'weapon.csv'
        [[sweep]]\ntable = 'ring.csv'
        [[sweep]]\ntable = 'helm.csv'
        [[sweep]]\nspend = 30\nstep = 3\non = ['attacker.strength', 'attacker.dexterity', 'attacker.perception']
        [compare]
        by = 'mean(attacks over enemy)'
        lower_is_better = true
        across = ['weapon', 'ring', 'helm', 'points']
        top = 10";
    let worn = [("str", 0, 8), ("dex", 0, 8), ("hit", 0, 12), ("dmg", 0, 4)];
    let job = Job::new(scenario)
        .with_file("enemy.csv", &table(3, 1, &[("hp", 60, 400), ("dv", 10, 60), ("pv", 5, 40)]))
        .with_file(
            "weapon.csv",
            &table(8, 2, &[("dice", 1, 4), ("sides", 4, 12), ("hit", 0, 20), ("dmg", 0, 8)]),
        )
        .with_file("ring.csv", &table(10, 3, &worn))
        .with_file("helm.csv", &table(9, 4, &worn));
    let by_hand =
        || crate::timing::seconds(|| drop(std::hint::black_box(crate::baselines::elin(100_000_000))));
    let (ours, theirs) = side_by_side(|| job.run_on_all_cores(), by_hand);
    format!("**{:.1}** times as long as 10^8 trials of Elin in hand-written Rust: {ours:.2} s", ours / theirs)
}
