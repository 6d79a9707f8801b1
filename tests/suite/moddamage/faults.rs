//! Configs that are refused, or warned of.

use super::{assert_yields, file_name, with_config};
use crate::sandbox::Sandbox;

fn latin_1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

fn with_latin_1(config: &str) -> Sandbox {
    let sandbox = with_config(config);
    sandbox.write(file_name(config), latin_1(config));
    sandbox
}

#[test]
fn what_the_plugin_drops_is_dropped_with_a_warning() {
    let config = "Damage: '+1'\nJoin:\n  - 'message.player': 'Hello'\nDamage:\n  - '+2'\n  - 'if true': '+4'\n    'if !false': '+8'";
    assert_yields(config, 1.0, "", &[3.0]);
    with_config(config)
        .run("check x.toml")
        .warns("given again")
        .warns("several keys")
        .warns("1 other event (Join)");
}

#[test]
fn cycles_bombs_and_deep_nesting_are_refused() {
    let levels = |each: &dyn Fn(usize) -> String| (1..30).map(each).collect::<String>();
    let cases = [
        (
            "Damage: {'if target.wielding._b': '1'}\nAliases:\n  Item: { a: _b, b: [STICK, _a] }".into(),
            "contains itself",
        ),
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
fn a_fault_stops_only_the_points_that_simulate_its_event() {
    let cases = [
        ("Damage: '*2'\nDeath:\n  - 'if target.type.creper': '1'", "unknown type `creper`"),
        ("Death:\n  - '+1'\n  - 'while true': '+1'\nDamage: '*2'", "`while` cannot be simulated"),
        ("Damage: '*2'\nDeath:\n  - 'set.attacker_health': ['else': '1', 5]", "must directly follow"),
        ("Damage: '*2'\nDeath: _a\nAliases: { Routine: { a: _b, b: _a } }", "contains itself"),
        ("on Death\n\tset.experience: 1\n\t\tcancel\non Damage\n\tset.damage: damage*2", "its body already"),
        ("on Death\n\tcancel\n  cancel\non Damage\n\tset.damage: damage*2", "mixes tabs and spaces"),
    ];
    for (config, cause) in cases {
        assert_yields(config, 6.0, "context.event=damage", &[12.0]);
        let sandbox = with_config(config);
        sandbox.run("check x.toml --set context.event=damage").exits(0).warns(cause);

        let file = file_name(config);
        let sweep = "[[sweep]]\nstat = 'context.event'\nvalues = ['damage', 'death']";
        sandbox.write("swept.toml", format!("rules = '{file}'\ntrials = 100\n{sweep}"));
        sandbox.write("bare.toml", format!("rules = '{file}'\noutputs = []\ncontext.event = 'death'"));
        for command in [
            "run x.toml --set context.event=death --method sample",
            "explain x.toml --set context.event=death",
            "run swept.toml --method exact",
            "check bare.toml",
        ] {
            let stderr = sandbox.run(command).exits(2).stderr;
            let (_, error) = stderr.split_once("error: ").unwrap();
            assert!(error.contains(cause) && error.contains(&format!("{file}:3:")), "{command}\n{stderr}");
        }
    }
}

#[test]
fn an_event_with_a_fault_is_never_passed_over_for_a_value() {
    let config =
        "Death:\n  - 'if nonsense': { 'if attacker.issneaking': '1' }\n  - 'attacker_level'\nDamage: '*2'";
    let sandbox = with_config(config);
    sandbox
        .run("run x.toml --set attacker.sneaking=true --set attacker.level=3")
        .refuses(&["error: the death event has no `nonsense`"]);
    sandbox.write("x.rules", sandbox.run("rules config.yml --source").exits(0).stdout);
    sandbox.run("explain x.rules").refuses(&["The config has a fault in this event"]);
}

#[test]
fn a_fault_outside_the_four_events_is_at_most_a_warning() {
    let script = "on Join\n\tmessage.player: 'a'\n\t\t'b'\non Damage\n\tset.damage: damage*2";
    assert_yields(script, 6.0, "", &[12.0]);
    with_config(script).run("check x.toml").warns("its body already");
    assert_yields("Damage: '*2'\nAliases: { Item: { unused: _unused } }", 6.0, "", &[12.0]);
}

#[test]
fn a_byte_that_is_not_utf_8_is_harmless_where_nothing_is_simulated() {
    for config in [
        "Damage: ['*2', 'message.target': '§cOuch', 'message.target.§c'] # §",
        "Damage: '*2'\nJoin: {'if player.group.Café': '§'}\nAliases: {Message: {a: §c}, Group: {b: Café}}",
        "Damage: '*2'\nDeath: {'if target.group.Café': '1'}",
        "on Damage # §\n\twith \"§c\" as red\n\t\tset.damage: damage*2\n\tset.target_name: \"§c\"",
    ] {
        let sandbox = with_latin_1(config);
        sandbox.results("--set context.value=6");
        assert_eq!(sandbox.distribution(), [(12.0, 1.0)], "{config}");
    }
}

#[test]
fn a_byte_that_is_not_utf_8_is_refused_in_a_name_that_is_simulated() {
    for config in [
        "Damage:\n  - 'if attacker.group.Café': '*2'",
        "Damage:\n  - 'attacker_tag_café'",
        "Damage:\n  - 'switch.attacker.group': [Café: '*2']",
        "Damage: {'if attacker.group._a': '*2'}\nAliases: {Group: {a: Café}}",
        "Aliases: {Routine: {é: ['*2'], è: ['*3']}}\nDamage: _é",
        "on Damage\n\tset.$é: 2",
    ] {
        with_latin_1(config).run("check x.toml").refuses(&[":2:", "error: this is not UTF-8"]);
    }
    for (file, text) in [("x.toml", "rules = 'x.rules' # §"), ("x.rules", "outcomes a # §\nresult a")] {
        let sandbox = Sandbox::with_rules("outcomes a\nresult a", "");
        sandbox.write(file, latin_1(text));
        sandbox.run("check x.toml").refuses(&[&format!("{file}:1: this is not UTF-8")]);
    }
}

#[test]
fn an_input_that_only_a_faulty_line_reads_is_refused_with_that_fault() {
    let config = "Damage:\n  - '3'\nSpawn:\n  - 'set.health': 'entity_air +'\n";
    let sandbox =
        Sandbox::with(&[("config.yml", config), ("x.toml", "rules = 'config.yml'\ndefender.air = 5")]);
    sandbox
        .run("check x.toml")
        .refuses(&["unknown input `defender.air`", "this may be why, at config.yml:4"]);
}
