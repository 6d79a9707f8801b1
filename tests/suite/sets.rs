//! Sweeps with `take` and `spend`.

use crate::sandbox::{Sandbox, assert_exact};

/// Its damage shows the stats: a hundred for each point of strength, and one for each of dexterity.
pub const RULES: &str = "outcomes hit
    input attacker.str: int = 0 in 0 to 20
    input attacker.dex: int = 0
    input attacker.extra: dice = 0
    output damage: int
    damage = 100 * attacker.str + attacker.dex + roll(attacker.extra)
    result hit";

const RINGS: &str = "Name,Str,Dex,Extra,Stock,Metal\nMight,2,,,2,iron\nAgility,,5,1d4,,gold\nFortune,1,1,1d6+1,1,gold\nLost,9,9,,0,gold";
const TAKE: &str = "[[sweep]]\ntable = 'ring.csv'\ninto = 'attacker'\ntake = 2\nignore = ['metal']\n";
const SPEND: &str = "[[sweep]]\nspend = 4\nstep = 2\non = ['attacker.str', 'vars.luck']\n";

fn game(scenario: &str) -> Sandbox {
    let sandbox = Sandbox::with_rules(RULES, &format!("method = 'exact'\n{scenario}"));
    sandbox.write("ring.csv", RINGS);
    sandbox
}

#[test]
fn take_adds_up_each_two_rows_that_are_in_stock() {
    let sandbox = game(TAKE);
    assert_eq!(sandbox.run("run x.toml").exits(0).stderr, "");
    let table = sandbox.table("results");
    assert_eq!(
        table.texts("ring"),
        ["Might + Might", "Might + Agility", "Might + Fortune", "Agility + Fortune"]
    );
    assert_exact(&table.numbers("damage"), &[400.0, 207.5, 305.5, 113.0]);
}

#[test]
fn formulas_read_the_sums_and_where_reads_one_row() {
    let sweep = "[[sweep]]\ntable = 'ring.csv'\ntake = 2\nwhere = 'ring.metal == \"gold\"'";
    let stats =
        "attacker.dex = 'if has(ring.dex) { 2 * ring.dex } else { -1 }'\nattacker.extra = 'ring.extra + 1d2'";
    let table = game(&format!("{stats}\nmetrics.str = 'ring.str'\n{sweep}")).results("");
    assert_eq!(table.texts("ring"), ["Agility + Fortune"]);
    assert_exact(&[table.first("damage"), table.first("str")], &[12.0 + 7.0 + 1.5, 1.0]);
}

#[test]
fn spend_adds_each_split_to_the_stats_and_formulas_see_it() {
    let table = game(&format!("vars.luck = 1\nattacker = {{ str = 3, dex = 'vars.luck * 10' }}\n{SPEND}"))
        .results("");
    assert_eq!(table.texts("points"), ["4 + 0", "2 + 2", "0 + 4"]);
    assert_exact(&table.numbers("damage"), &[710.0, 530.0, 350.0]);
}

#[test]
fn a_split_that_breaks_a_bound_is_dropped() {
    let splits = |stats: &str| {
        game(&format!("vars.luck = 0\n{stats}\n{SPEND}")).results("").texts("points").join(", ")
    };
    assert_eq!(splits("attacker.str = 17"), "2 + 2, 0 + 4");
    assert_eq!(splits("attacker.str = '16 + 3 * vars.luck div 2'"), "4 + 0");

    let sandbox = game(&format!("vars.luck = 0\nattacker.str = 'ring.str + 14'\n{TAKE}{SPEND}"));
    sandbox.run("run x.toml").exits(0).warns("1 split of 3 left out everywhere");
    assert_eq!(sandbox.table("results").rows.len(), 4 * 2);
}

#[test]
fn set_picks_a_pair_and_a_split() {
    let sandbox = game(&format!("vars.luck = 0\n{TAKE}{SPEND}"));
    let table = sandbox.results("--set 'ring=fortune + Might' --set points=2+2");
    assert_eq!([table.texts("ring"), table.texts("points")], [["Might + Fortune"], ["2 + 2"]]);
    assert_exact(&table.numbers("damage"), &[505.5]);
    sandbox.run("run x.toml --set ring=Agility+Agility").refuses(&["the stock of `Agility` is 1"]);
    sandbox.run("run x.toml --set ring=Might").refuses(&["name 2 rows"]);
    sandbox.run("run x.toml --set points=1+3").refuses(&["no split `1+3`", "`4 + 0`"]);
}

#[test]
fn a_name_with_a_plus_of_its_own_goes_in_brackets() {
    let sandbox = game("[[sweep]]\ntable = 'ring.csv'\ninto = 'attacker'\ntake = 2");
    sandbox.write("ring.csv", "name,dex\nA + B,1\nC,2\nA,4\nB + C,8");
    for (label, damage) in [("(A + B) + C", 3.0), ("A + (B + C)", 12.0)] {
        let table = sandbox.results(&format!("--set 'ring={label}'"));
        assert_eq!((table.texts("ring")[0], table.first("damage")), (label, damage));
    }
}
