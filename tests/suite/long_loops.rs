//! Loops with more turns than the solver can follow to the end.

use std::collections::BTreeMap;

use crate::sandbox::{Sandbox, Table, assert_within, in_project};

#[track_caller]
fn assert_digits(table: &Table, column: &str, expected: f64) {
    let found = table.first(column);
    assert!((found - expected).abs() <= expected.abs() * 6e-12, "{column} is {found}, not {expected}");
}

#[track_caller]
fn assert_barely_possible(table: &Table, column: &str) {
    let found = table.first(column);
    assert!(found > 0.0 && found < 1e-14, "{column} is {found}");
}

/// Every way that so many d6 can fall, from the highest die down, with its chance.
fn pools(dice: u32) -> BTreeMap<Vec<u32>, f64> {
    let mut pools = BTreeMap::new();
    for number in 0..6u32.pow(dice) {
        let mut faces: Vec<u32> = (0..dice).map(|die| number / 6u32.pow(die) % 6).collect();
        faces.sort_by(|a, b| b.cmp(a));
        *pools.entry(faces).or_default() += 1.0 / f64::from(6u32.pow(dice));
    }
    pools
}

/// The first side's chance to win a fight without a bound, and the mean of the dice that it has left.
fn attrition(first: u32, second: u32) -> [f64; 2] {
    if first == 0 || second == 0 {
        return [f64::from(first > 0), first.into()];
    }
    let mut next: BTreeMap<(u32, u32), f64> = BTreeMap::new();
    let others = pools(second);
    for (own, own_chance) in pools(first) {
        for (other, other_chance) in &others {
            let lost = own.iter().zip(other).filter(|(a, b)| a < b).count() as u32;
            let taken = own.iter().zip(other).filter(|(a, b)| a > b).count() as u32;
            *next.entry((first - lost, second - taken)).or_default() += own_chance * other_chance;
        }
    }
    let decisive = 1.0 - next.remove(&(first, second)).unwrap();
    next.into_iter().fold([0.0; 2], |[wins, left], ((first, second), chance)| {
        let then = attrition(first, second);
        [wins + then[0] * chance / decisive, left + then[1] * chance / decisive]
    })
}

#[test]
fn a_fight_has_the_same_exact_answer_whatever_its_bound() {
    let [wins, left] = attrition(4, 3);
    for bound in [40, 1200] {
        let rules = include_str!("attrition.rules").replace("1 to 40", &format!("1 to {bound}"));
        let table = Sandbox::with_rules(&rules, "").results("--method exact");
        assert_digits(&table, "first_wins", wins);
        assert_digits(&table, "left", left);
        assert_barely_possible(&table, "undecided");
    }
}

/// Three exploding d6, whose longest runs have too many combinations.
fn exploding(outputs: &str, then: &str) -> String {
    format!(
        "outcomes usual, rare\n{outputs}\nlet sum = 0
        for k in 1 to 3 {{ for i in 1 to 200 {{ let die = d6\nsum += die\nif die < 6 {{ break }} }} }}
        {then}\nresult usual"
    )
}

/// The chance of each total of three exploding d6, up to 1,000.
fn exploding_totals() -> Vec<f64> {
    let one = |total: usize| if total.is_multiple_of(6) { 0.0 } else { 6f64.powi(-1 - total as i32 / 6) };
    let mut totals: Vec<f64> = (0..=1000).map(one).collect();
    for _ in 0..2 {
        totals =
            (0..=1000).map(|total| (0..=total).map(|part| totals[part] * one(total - part)).sum()).collect();
    }
    totals
}

#[test]
fn outputs_keep_the_figures_that_the_tail_cannot_change() {
    let rules = exploding("output total: int\noutput capped: int", "total = sum\ncapped = min(sum, 20)");
    let sandbox = Sandbox::with_rules(&rules, "");
    let table = sandbox.results("--method exact");
    // One die has a mean of 4.2 and a variance of 10.64.
    assert_digits(&table, "total", 12.6);
    assert_digits(&table, "total_sd", f64::sqrt(3.0 * 10.64));
    assert_digits(&table, "total_min", 3.0);
    assert_digits(&table, "capped_max", 20.0);
    assert_eq!(table.texts("total_max"), [""]);
    let totals = exploding_totals();
    let median = (0..).find(|&total| totals[..=total].iter().sum::<f64>() >= 0.5).unwrap();
    assert_digits(&table, "total_p50", median as f64);
    for (value, chance) in sandbox.distribution().into_iter().take(50) {
        assert!((chance / totals[value as usize] - 1.0).abs() < 6e-12, "{value} has {chance}");
    }
}

#[test]
fn what_only_the_tail_reaches_is_neither_impossible_nor_a_false_alarm() {
    let rules = exploding(
        "output total: int\noutput flag: int",
        "total = sum\nif sum > 900 { flag = 1\nresult rare }",
    );
    let sandbox = Sandbox::with_rules(&rules, "trials = 20_000\nmetrics.huge = 'share(total > 800)'");
    let ran = sandbox.run("run x.toml --format csv").exits(0).prints("agree");
    assert_eq!(ran.stderr, "");
    let table = sandbox.table("results");
    for column in ["rare_exact", "flag_exact", "huge"] {
        assert_barely_possible(&table, column);
    }
    assert_eq!(table.texts("usual_exact"), ["0.999999999999"]);
}

#[test]
fn a_rare_outcome_and_a_rare_huge_value_keep_their_digits() {
    let totals = exploding_totals();
    let rules = exploding("", "if sum > 100 { result rare }");
    let table = Sandbox::with_rules(&rules, "").results("--method exact");
    assert_digits(&table, "rare", totals[101..].iter().sum());

    let rules = exploding("output prize: float", "prize = 1\nif sum > 330 { prize = 1e38 }");
    let table = Sandbox::with_rules(&rules, "").results("--method exact");
    assert_digits(&table, "prize", 1.0 + 1e38 * totals[331..].iter().sum::<f64>());
}

#[test]
fn a_mean_that_the_tail_may_move_is_not_called_exact() {
    let rules = exploding("output prize: float", "prize = 1\nif sum > 2400 { prize = 1e305 }");
    let sandbox = Sandbox::with_rules(&rules, "");
    sandbox.run("run x.toml --format csv --method exact").exits(0).warns("large enough to move a mean");
    assert_eq!(sandbox.table("results").texts("prize"), [""]);
}

#[test]
fn a_fault_in_a_loop_past_the_budget_stops_the_run() {
    let rules = exploding("output ratio: float", "ratio = 1 / (sum - 151)");
    Sandbox::with_rules(&rules, "trials = 1000").run("check x.toml").refuses(&["division by zero"]);
}

#[test]
fn a_pity_loop_needs_no_break() {
    let rules = "outcomes got, none\noutput pulls: int\nlet copies = 0\nlet since = 0
        for i in 1 to 2000 { if copies < 3 {
            pulls += 1\nsince += 1
            if chance(min(0.5, 0.05 * since)) { copies += 1\nsince = 0 }
        } }
        if copies == 3 { result got }\nresult none";
    let mut still_waiting = 1.0;
    let mut pulls_a_copy = 0.0;
    for since in 1..200 {
        pulls_a_copy += still_waiting;
        still_waiting *= 1.0 - f64::min(0.5, 0.05 * f64::from(since));
    }
    let table = Sandbox::with_rules(rules, "").results("--method exact");
    assert_digits(&table, "pulls", 3.0 * pulls_a_copy);
    assert_barely_possible(&table, "none");
}

#[test]
fn a_loop_that_is_followed_to_its_end_drops_nothing() {
    let rules = "outcomes ended, endless\noutput total: int
        for i in 1 to 200 { let die = d6\ntotal += die\nif die < 6 or total > 900 { result ended } }
        result endless";
    let table = Sandbox::with_rules(rules, "").results("--method exact");
    assert_eq!([table.first("endless"), table.first("ended"), table.first("total_max")], [0.0, 1.0, 906.0]);
}

fn job(name: &str, scenario: &str) -> Sandbox {
    let rules = std::fs::read_to_string(in_project(&format!("benches/speed/jobs/{name}.rules"))).unwrap();
    Sandbox::with_rules(&rules, scenario)
}

#[test]
fn a_party_written_as_a_loop_is_exact_by_default() {
    // From a separate script, which solves the 8,959 states between rounds.
    assert_within(
        &job("party", "trials = 10_000").results("").numbers("win_exact"),
        &[0.789_130_756_7],
        1e-10,
    );
}

#[test]
fn a_kill_that_reads_thousands_of_hit_points_is_exact_by_default() {
    let mut attacks = vec![0.0; 3001];
    for hp in 1..=3000usize {
        let share = (hp / 5).min(100);
        let after = |damage: usize| attacks[hp.saturating_sub(damage)];
        let plain: f64 = (1..=50).map(after).sum::<f64>() / 50.0;
        let stays = if share == 0 { 0.37 } else { 0.3 };
        attacks[hp] = (1.0 + 0.63 * plain + 0.07 * after(share)) / (1.0 - stays);
    }
    let results = job("long-kill", "trials = 10_000\nkill.hp = 'defender.hp'").results("");
    assert_digits(&results, "attacks", attacks[3000]);
}

#[test]
fn a_floor_of_five_fights_is_exact_by_default() {
    // The chance to come through, by room, potions, the foe's hit points and the hero's; from the last room back.
    let mut beyond: Vec<Vec<f64>> = vec![vec![1.0; 51]; 3];
    for room in (1..=5usize).rev() {
        let (full, aim) = (10 + 4 * room, 0.55 + 0.05 * room as f64);
        let mut through = vec![vec![vec![0.0; 51]; full + 1]; 3];
        for (potions, foe, hp) in
            (0..3).flat_map(|p| (1..=full).flat_map(move |f| (1..=50usize).map(move |h| (p, f, h))))
        {
            let struck = |row: &[f64], hp: usize| {
                let hit: f64 = (1..=4 + room).map(|blow| row[hp.saturating_sub(blow)]).sum();
                aim * hit / (4 + room) as f64 + (1.0 - aim) * row[hp]
            };
            through[potions][foe][hp] = if potions > 0 && hp <= 15 {
                struck(&through[potions - 1][foe], hp + 20)
            } else {
                let after = |blow: usize| {
                    if blow >= foe { beyond[potions][hp] } else { struck(&through[potions][foe - blow], hp) }
                };
                let landed: f64 = (3..=10).map(after).sum();
                // Where both miss the state stays, and its own entry is still 0.
                (0.1 * landed + 0.2 * struck(&through[potions][foe], hp)) / (1.0 - 0.2 * (1.0 - aim))
            };
        }
        beyond = through.iter().map(|by_foe| by_foe[full].clone()).collect();
    }
    assert_digits(&job("floor", "trials = 10_000").results(""), "through_exact", beyond[2][50]);
}
