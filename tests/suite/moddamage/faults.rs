//! Configs that are refused, or warned of.

use super::{AXES, assert_yields, damage, with_config};

#[test]
fn what_the_plugin_drops_is_dropped_with_a_warning() {
    let config = "Damage: '+1'\nJoin:\n  - 'message.player': 'Hello'\ndamage:\n  - '+2'\n  - 'if true': '+4'\n    'if !false': '+8'";
    assert_yields(config, 1.0, "", &[3.0]);
    with_config(config)
        .run("check x.toml")
        .warns("given again")
        .warns("several keys")
        .warns("1 other event (Join)");
}

#[test]
fn an_error_names_the_configs_line() {
    let cases = [
        ("'while damage < 5': '+1'", "cannot be simulated"),
        ("'nearby.target.5': { 'set.damage': '+1' }", "cannot be simulated"),
        ("'if attacker.type.creper': '1'", "did you mean `creeper`?"),
        ("'if attacker.wielding._axes': '1'", "did you mean `_axe`?"),
        ("'target.region.spawn': '0'", "starts with `if`"),
        ("'_nothing'", "unknown Routine alias"),
        ("'else': '1'", "must directly follow"),
        ("'if damage + 1 > 5': '1'", "brackets"),
        ("'Damage * 2'", "lower case"),
        ("'if damage_type == FALL': '1'", "`damage_type == \"NAME\"`"),
        ("'if attacker_name == \"Al\"': '1'", "cannot be compared with text"),
        ("5", "without quotes"),
        ("*2", "not valid YAML"),
        ("'7%0'", "division by zero"),
        ("'div.roll(1)'", "division by zero"),
        ("'range(1,5,0)'", "empty range"),
        ("'2000000000*roll(2)'", "overflow"),
    ];
    for (routine, cause) in cases {
        with_config(&format!("{AXES}{}", damage(&[routine])))
            .run("check x.toml")
            .refuses(&["config.yml:5:", cause]);
    }
}

#[test]
fn cycles_bombs_and_deep_nesting_are_refused() {
    let levels = |each: &dyn Fn(usize) -> String| (1..30).map(each).collect::<String>();
    let cases = [
        ("Damage:\nAliases:\n  Item: { a: _b, b: [STICK, _a] }".into(), "contains itself"),
        ("Damage: _a\nAliases:\n  Routine: { a: { 'if true': _a } }".into(), "contains itself"),
        ("Damage: &a ['+1', *a]".into(), "contains itself"),
        (
            format!(
                "k0: &a0 []\n{}Damage: *a29",
                levels(&|n| format!("k{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
            ),
            "200,000 items",
        ),
        (
            format!(
                "Damage: _a29\nAliases:\n Routine:\n  a0: '+1'\n{}",
                levels(&|n| format!("  a{n}: [_a{0}, _a{0}]\n", n - 1))
            ),
            "200,000 items",
        ),
        (format!("Damage: {}'1'{}", "{'if true': ".repeat(60), "}".repeat(60)), "levels of nesting"),
        (format!("Damage: '{}1{}'", "(".repeat(9999), ")".repeat(9999)), "levels of nesting"),
        (
            format!(
                "on Damage\n{}",
                (1..99).map(|depth| format!("{:depth$}if true\n", "")).collect::<String>()
            ),
            "levels of nesting",
        ),
    ];
    for (config, cause) in cases {
        with_config(&config).run("check x.toml").refuses(&[cause]);
    }
}

#[test]
fn a_scripts_minus_sign_negates_and_its_stray_lines_are_refused() {
    assert_yields("on Damage\n\tset.$a: 5\n\tset.$a: -2\n\tset.damage: damage + $a", 10.0, "", &[8.0]);
    with_config("on Damage\n\tset.damage: 5\n\t set.damage: 6")
        .run("check x.toml")
        .refuses(&["mdscript:3:", "its body already"]);
    with_config("on Damage\nif true\n\tcancel")
        .run("check x.toml")
        .refuses(&["mdscript:2:", "expected an event"]);
}

#[test]
fn likely_slips_get_a_warning() {
    for (routine, warning) in [
        ("'if attacker.weilding.STICK': '1'", "`wielding`?"),
        ("'attacker_helth'", "`health`?"),
        ("'if true':", "no routines"),
    ] {
        with_config(&damage(&[routine])).run("check x.toml").exits(0).warns(warning);
    }
}
