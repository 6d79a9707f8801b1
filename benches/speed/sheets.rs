//! Rows on tables: dice in cells beside plain numbers, and a long lookup table beside a short one.

use crate::job::Job;
use crate::timing::side_by_side;

fn table(header: &str, rows: u32, row: impl Fn(u32) -> String) -> String {
    (1..=rows).fold(format!("{header}\n"), |text, number| text + &row(number) + "\n")
}

/// Both rosters have the same weapons, as dice text or as three columns. Few trials leave the reading to show.
pub fn roster() -> String {
    const ROWS: u32 = 7000;
    const TRIALS: u64 = 1000;
    let job = |header: &str, weapon: fn(u32, u32, u32) -> String| {
        let row = |row: u32| format!("Mob {row},{}", weapon(1 + row % 4, 4 + 2 * (row % 5), row % 37));
        Job::new("rules = 'd20'\n[[sweep]]\ntable = 'mobs.csv'\ninto = 'attacker'\n")
            .with_file("mobs.csv", &table(header, ROWS, row))
    };
    let plain = job("name,dice,sides,damage_bonus", |count, sides, flat| format!("{count},{sides},{flat}"));
    let dice = job("name,weapon", |count, sides, flat| format!("{count}d{sides}+{flat}"));
    let (plain_seconds, dice_seconds) = side_by_side(|| plain.sample(TRIALS, 1), || dice.sample(TRIALS, 1));
    let widths = [&plain, &dice].map(|job| job.result("damage_high") - job.result("damage_low"));
    let gap = plain.result("damage") - dice.result("damage");
    assert!(gap.abs() < widths[0] + widths[1], "the two rosters differ");
    format!(
        "**{:.2}** times as long as with plain numbers: {dice_seconds:.2} s against {plain_seconds:.2} s",
        dice_seconds / plain_seconds
    )
}

/// Each of 50,000 points finds one row by a number and one by a word. The time includes reading the table.
pub fn lookup() -> String {
    const TRIALS: u64 = 100;
    let job = |rows: u32| {
        let scenario = format!(
            "rules = 'd20'\noutputs = []\ntables.mobs = 'mobs.csv'\nvars.n = 0\n\
             defender.ac = 'mobs[mobs[1 + vars.n mod {rows}].rival].ac'\n\
             [[sweep]]\nstat = 'vars.n'\nfrom = 0\nto = 49_999\n"
        );
        let row = |row: u32| format!("{row},Mob {row},Mob {},{}", rows + 1 - row, 10 + row % 10);
        Job::new(&scenario).with_file("mobs.csv", &table("id,name,rival,ac", rows, row))
    };
    let short = job(100);
    let long = job(10_000);
    let (short_seconds, long_seconds) = side_by_side(|| short.sample(TRIALS, 1), || long.sample(TRIALS, 1));
    // The first row's rival is the last, whose armour class is 10.
    assert_eq!([short.result("needed"), long.result("needed")], [5.0, 5.0]);
    format!("**{:.2}** times as long as in one of 100, over 50,000 points", long_seconds / short_seconds)
}
