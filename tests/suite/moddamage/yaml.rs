//! YAML as the plugin reads it. What each text loads as is from SnakeYAML 1.33.

use super::{assert_yields, with_config};

#[track_caller]
fn assert_yields_and_warns(config: &str, expected: f64, warning: &str) {
    assert_yields(config, 6.0, "", &[expected]);
    with_config(config).run("check x.toml").exits(0).warns(warning);
}

#[test]
fn a_comment_needs_no_space_after_a_quote_or_a_bracket() {
    for config in [
        "Damage:\n  - '*2'#double\n",
        "Damage: \"*2\"#it's double",
        "Damage: ['*2']#double",
        "Damage: {'if true': '*2'}#double",
        "Damage: [#first\n  '+2',#second\n  '+4'#last\n  ]",
    ] {
        assert_yields(config, 6.0, "", &[12.0]);
    }
    with_config("Damage: roll#six").run("check x.toml").refuses(&["config.yml:1:", "found `#six`"]);
}

#[test]
fn of_keys_that_differ_in_case_the_first_counts() {
    for (config, value) in [
        ("Damage:\n  - '*2'\ndamage:\n  - '*3'", 12.0),
        ("Damage:\ndamage: '*3'", 6.0),
        ("Damage: '*2'\ndamage: nonsense", 12.0),
        ("Damage: '*2'\ndamage: '*3'\nDamage: '*4'", 18.0),
        ("Damage: _a\nAliases: {Routine: {a: ['*2']}}\naliases: {Routine: {a: ['*3']}}", 12.0),
        ("Damage: _a\nAliases: {Routine: {a: ['*2']}, routine: {a: ['*3']}}", 12.0),
        ("Damage: [_a, '+1']\nAliases: {Routine: {}, routine: {a: ['*3']}}", 7.0),
        ("Damage: ['if target.type._a': '*3', '+1']\nAliases: {Type: {}, type: {a: player}}", 6.0),
    ] {
        assert_yields_and_warns(config, value, "takes the first");
    }
    assert_yields("Damage: '*2'\ndamage: 'attacker_level'", 6.0, "attacker.level=3", &[12.0]);
    assert_yields("Damage: [_a, _A]\nAliases: {Routine: {a: ['*2'], A: ['+1']}}", 6.0, "", &[13.0]);
    assert_yields_and_warns("Damage: {'if true': '*2', 'IF true': '*3'}", 6.0, "several keys");
}

#[test]
fn of_keys_that_are_the_same_the_last_counts() {
    for config in [
        "Damage:\n  - 'if chance.100': '*2'\n    'if chance.100': '*3'",
        "Damage: '*2'\n'Damage': '*3'",
        "Damage: {'switch.target.type': [{player: '*2', player: '*3'}]}",
        "Damage: _a\nAliases: {Routine: {a: ['*2'], a: ['*3']}}",
        "Damage: _a\nAliases: {Routine: {a: ['*2']}, Routine: {a: ['*3']}}",
        "Damage: _a\nAliases: {Routine: {a: [{else: '*2', else: '*3'}]}}\nAliases: {Routine: {a: ['*3']}}",
    ] {
        assert_yields_and_warns(config, 18.0, "only the last counts");
    }
}

#[test]
fn a_script_runs_every_block_of_an_event() {
    assert_yields("on Damage\n\tset.damage: damage*2\non Damage\n\tset.damage: damage+1", 6.0, "", &[13.0]);
}

#[test]
fn a_merge_yields_to_the_maps_own_keys_and_to_earlier_merges() {
    let anchors = "x: &x {a: ['*2']}\ny: &y {a: ['*3'], b: ['+1']}\nDamage: [_a, _b]\nAliases:\n  Routine: ";
    for (routines, value) in [
        ("{<<: *y}", 19.0),
        ("{<<: [*x, *y]}", 13.0),
        ("{<<: [*y, *x]}", 19.0),
        ("{<<: *x, <<: *y}", 13.0),
        ("{<<: *y, a: ['*4']}", 25.0),
        ("{a: ['*4'], <<: *y}", 25.0),
        ("{<<: {<<: *y, b: ['+2']}}", 20.0),
    ] {
        assert_yields(&format!("{anchors}{routines}"), 6.0, "", &[value]);
    }
    for config in [
        "Aliases:\n  Item: &i\n    a: IRON_AXE\n  Material:\n    <<: *i\nDamage:\n  - '*2'",
        "<<: {Damage: '*2'}",
        "Heal: &h {'if true': '*3'}\nDamage: {<<: *h, 'if true': '*2'}",
    ] {
        assert_yields(config, 6.0, "context.event=damage", &[12.0]);
    }
    for merged in ["a", "[a]", ""] {
        with_config(&format!("Damage: '*2'\n<<: {merged}"))
            .run("check x.toml")
            .refuses(&["yml:2:", "merges a map"]);
    }
}

#[test]
fn a_null_drops_its_whole_event() {
    for routine in [
        "",
        "~",
        "null",
        "''",
        "'if chance.100':",
        "'if false': [{'if true': ['+1', ~]}]",
        "'switch.target.type': [{pig: }, {player: '+1'}]",
        "'switch.target.type': [~, {player: '+1'}]",
        "'switch.target.type': [{pig: '+2', player: '+1'}]",
        "'set.damage':",
        "'cancel':",
        "'message.target':",
        "'delay.5': ['cancel', ~]",
        "'nearby.target.5': [{'nearby.hurt': '1'}, ~]",
    ] {
        let config = format!("Damage:\n  - '*2'\n  - {routine}\n  - '*3'\nHeal: '+1'");
        assert_yields(&config, 6.0, "", &[6.0]);
        assert_yields(&config, 6.0, "context.event=heal", &[7.0]);
        with_config(&config)
            .run("check x.toml")
            .warns("config.yml:3:")
            .warns("whole damage event is dropped");
    }
    assert_yields("Damage: ['attacker_level', ~]", 6.0, "attacker.level=3", &[6.0]);
}

#[test]
fn a_null_in_an_alias_costs_what_uses_it() {
    for (aliases, routine, value, warning) in [
        ("Routine: {a: ['+1', ~]}", "_a", 12.0, "`_a` does nothing"),
        ("Routine: {a: }", "_a", 12.0, "`_a` does nothing"),
        ("Routine: {a: ['+1', _b], b: ['+2', {'if true': }]}", "_a", 13.0, "`_b` does nothing"),
        ("Type: {a: [player, ~]}", "'if target.type._a': '+1'", 6.0, "event is dropped"),
        ("Group: {a: }", "'if !target.group._a': '+1'", 6.0, "event is dropped"),
    ] {
        assert_yields_and_warns(
            &format!("Aliases: {{{aliases}}}\nDamage: ['*2', {routine}]"),
            value,
            warning,
        );
    }
}

#[test]
fn what_the_plugin_lets_be_empty_drops_nothing() {
    for config in [
        "Spawn:\nJoin:\nAliases:\n  Item:\n  Type: {unused: [~]}\nDamage: '*2'\n---\n",
        "Damage: ['*2', [], {'if true': []}, {'message.target': ['', 'Hello']}]",
        "Damage: ['*2', {'if true': , 'if false': }]",
    ] {
        assert_yields(config, 6.0, "", &[12.0]);
    }
}
