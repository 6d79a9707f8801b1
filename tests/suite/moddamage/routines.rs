//! What routines compute.

use super::{AXES, assert_yields, damage, flags, with_config};
use crate::sandbox::assert_exact;

#[track_caller]
fn under_both_sources(config: &str, start: f64, scene: &str, expected: &[f64]) {
    for source in ["wiki", "game"] {
        assert_yields(config, start, &format!("{scene} context.source={source}"), expected);
    }
}

fn one_in(count: usize, usual: f64, rare: f64) -> Vec<f64> {
    std::iter::repeat_n(usual, count - 1).chain([rare]).collect()
}

#[test]
fn the_pages_examples_of_set_and_add() {
    let creeper = damage(&["'if attacker.type.creeper': '-2'"]);
    under_both_sources(&creeper, 10.0, "attacker.type=Creeper", &[8.0]);
    under_both_sources(&creeper, 10.0, "attacker.type=zombie", &[10.0]);
    under_both_sources(&damage(&["'chance.10': '+2'"]), 5.0, "", &one_in(10, 5.0, 7.0));
    under_both_sources(
        &damage(&["'if attacker.type.Slime': '(attacker_health / 2)'"]),
        4.0,
        "attacker.type=slime attacker.health=5",
        &[2.5],
    );
}

#[test]
fn the_pages_examples_of_roll() {
    for six in ["roll(6)", "roll.6"] {
        let config =
            damage(&["'if attacker.wielding.air': 'roll'", &format!("'if !attacker.wielding.air': '{six}'")]);
        under_both_sources(&config, 2.0, "", &[0.0, 1.0, 2.0]);
        for scene in ["attacker.wielding=STICK", "attacker.type=zombie", "attacker.type=none"] {
            under_both_sources(&config, 2.0, scene, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        }
    }
    under_both_sources(&damage(&["'+roll.2'"]), 1.5, "", &[1.5, 2.5, 3.5]);
    under_both_sources(&damage(&["'-roll.-2'"]), 1.0, "", &[1.0, 2.0, 3.0]);
}

#[test]
fn the_pages_examples_of_divide_and_multiply() {
    for divide in ["div.", "divide.", "\\", "/"] {
        let fall = damage(&[&format!("'if target.type.human and damage_type.is.fall': '{divide}3'")]);
        under_both_sources(&fall, 10.0, "context.damage_type=fall", &[10.0 / 3.0]);
        let tear = damage(&[&format!("'if attacker.hasitem.GHAST_TEAR*1': '+{divide}2'")]);
        under_both_sources(&tear, 7.0, "attacker.item_ghast_tear=1", &[10.5]);
        under_both_sources(&tear, 7.0, "", &[7.0]);
    }
    for multiply in ["mult.", "multiply.", "*"] {
        let axe =
            AXES.to_owned() + &damage(&[&format!("'if attacker.wielding._axe and chance.5': '{multiply}2'")]);
        under_both_sources(&axe, 6.0, "attacker.wielding=IRON_AXE", &one_in(20, 6.0, 12.0));
    }
}

#[test]
fn the_pages_examples_of_ranges() {
    under_both_sources(
        "Spawn:\n  - 'if target.type.Pig': 'range(3,7)'",
        10.0,
        "defender.type=pig",
        &[3.0, 4.0, 5.0, 6.0, 7.0],
    );
    let nerf = damage(&["'-range(0,2)'"]);
    under_both_sources(&nerf, 5.0, "", &[3.0, 4.0, 5.0]);
    under_both_sources(&nerf, 1.0, "", &[0.0, 0.0, 1.0]);
    assert_exact(&with_config(&nerf).results("").numbers("cancelled_exact"), &[2.0 / 3.0]);
    let zombie = "Spawn:\n  - 'if target.type.Zombie': 'range(3,12,3)'";
    assert_yields(zombie, 20.0, "defender.type=zombie", &[3.0, 6.0, 9.0, 12.0]);
    assert_yields(zombie, 20.0, "defender.type=zombie context.source=game", &[3.0, 6.0, 9.0]);
    under_both_sources(&damage(&["'range(14,3,3)'"]), 1.0, "", &[3.0, 6.0, 9.0, 12.0]);
}

#[test]
fn precedence_follows_the_source_and_a_difference_is_warned_of_once() {
    let cases = [
        ("2*3+4", 10.0, 14.0),
        ("2+3*4", 14.0, 20.0),
        ("10-3-2", 5.0, 5.0),
        ("10-3-2-1", 4.0, 8.0),
        ("2^3^2", 512.0, 64.0),
        ("(2*3)+4", 10.0, 10.0),
        ("1+2+3+damage", 7.0, 7.0),
        ("9+(-2+1)", 8.0, 6.0),
        ("range(3,3,1)", 3.0, 3.0),
        ("(damage*150)+1%100", 151.0, 51.0),
    ];
    for (routine, wiki, game) in cases {
        let config = damage(&[&format!("'{routine}'")]);
        assert_yields(&config, 1.0, "", &[wiki]);
        assert_yields(&config, 1.0, "context.source=game", &[game]);
        assert_yields(&format!("on Damage\n\tset.damage: {routine}"), 1.0, "", &[game]);
        assert_eq!(
            with_config(&config).run("check x.toml").stderr.matches("config.yml:2:").count(),
            usize::from(wiki != game),
            "{routine}"
        );
    }
    under_both_sources(&damage(&["'-2+1'"]), 10.0, "", &[7.0]);
}

#[test]
fn logic_groups_to_the_right() {
    let cases = [
        ("false and false or true", 1.0),
        ("!false and false", 1.0),
        ("true xor true and false", 2.0),
        ("false nor true", 2.0),
        ("false nor false", 1.0),
    ];
    for (condition, value) in
        cases.into_iter().chain([("(damage + 1) = 2 xnor (true nand false)", 2.0), ("chance.50*2", 2.0)])
    {
        under_both_sources(&damage(&[&format!("'if {condition}': '2'")]), 1.0, "", &[value]);
    }
}

#[test]
fn chains_switches_and_aliases_run_in_order() {
    let config = "Aliases:\n  Routine: { twice: ['*2'] }\n  Type: { undead: [zombie, _bones], bones: skeleton }\nDamage:
  - 'if damage > 9': 'cancel'
  - 'elif damage > 4': ['_twice', '+1']
  - 'else': '3'
  - 'switch.attacker.type': [{ _undead: '+100' }, { mob: '+200' }]
  - 'switchall.target.type': [{ human: '+1000' }, { living: '+2000' }, { pig: '0' }]";
    assert_yields(config, 5.0, "attacker.type=wither_skeleton", &[3111.0]);
    assert_yields(config, 1.0, "attacker.type=ghast defender.type=cow", &[2203.0]);
    assert_yields(config, 10.0, "", &[0.0]);
}

#[test]
fn what_is_set_is_read_later() {
    let script = "on Damage
    with range(1,2) as die
        set.$bonus: die*die
    set.target_tag_burn
        value + 5
        value + target_tag_burn # still the old value
    if target.istagged.burn
        set.damage: (damage + $bonus) + target_tagvalue_burn
    untag.target.burn
    if target.istagged.burn or target_tag_burn != 0
        cancel
    message.attacker
        \"It's #1: done\"";
    assert_yields(script, 100.0, "defender.tag_burn=10", &[126.0, 129.0]);
    with_config(script).run("check x.toml").warns("skipped 1 message or effect");
}

#[test]
fn an_absent_attackers_properties_are_missing() {
    for (routine, value) in [
        ("'attacker_health'", 7.0),
        ("'+(attacker_health+1)'", 7.0),
        ("'1+attacker_health'", 1.0),
        ("'if attacker_health >= 0': '1'", 7.0),
    ] {
        under_both_sources(&damage(&[routine]), 7.0, "attacker.type=none", &[value]);
    }
}

#[test]
fn items_armour_and_groups_are_for_players_only() {
    let config = "Aliases:\n  Item: { kit: ['BREAD*2', 'WOOL@14'] }\n  Armor: { light: ['IRON_HELMET*IRON_BOOTS'] }\nDamage:
  - 'if attacker.hasanyitem._kit': '+1'
  - 'if attacker.hasallitems._kit': '+2'
  - 'if attacker.wearing.IRON_HELMET': '+4'
  - 'if attacker.wearingonly._light': '+8'
  - 'if attacker.group.Fire and attacker.issneaking': '+16'";
    let scene = "attacker.item_bread=2 attacker.wearing_iron_helmet=true attacker.wearing_iron_boots=true attacker.group_fire=true attacker.sneaking=true";
    assert_yields(config, 100.0, scene, &[129.0]);
    assert_yields(
        config,
        100.0,
        &format!("{scene} attacker.item_wool_14=1 attacker.wearing_other=true"),
        &[123.0],
    );
    assert_yields(config, 100.0, &format!("{scene} attacker.type=zombie"), &[100.0]);
}

#[test]
fn each_event_ends_in_its_own_way() {
    let config = "Damage:\nSpawn: '*10'\nHeal: '-3'\nDeath: ['*1.5', '-div.2', '+0.9']";
    assert_yields(config, 3.0, "", &[20.0]);
    assert_yields(config, 3.0, "defender.maxhealth=50", &[30.0]);
    assert_yields(config, 2.0, "context.event=heal", &[0.0]);
    assert_yields(config, 5.0, "context.event=death", &[4.0]);
    let cancelled = |event: &str| {
        with_config(config).results(&flags(0.0, &format!("context.event={event}"))).first("cancelled")
    };
    assert_eq!(["damage", "spawn", "heal", "death"].map(cancelled), [0.0, 1.0, 1.0, 0.0]);
}

#[test]
fn the_translation_is_a_rules_file_with_the_same_results() {
    let sandbox = with_config(
        &std::fs::read_to_string(crate::sandbox::in_project("scenarios/moddamage/config.yml")).unwrap(),
    );
    let before = sandbox.results("--set attacker.wielding=IRON_SWORD").rows;
    sandbox.run("rules config.yml").prints("attacker.item_blaze_rod = 0").prints("attacker.health = 20");
    sandbox.write("x.rules", sandbox.run("rules config.yml --source").exits(0).stdout);
    sandbox.write("x.toml", "rules = 'x.rules'\ntrials = 20_000");
    assert_eq!(sandbox.results("--set attacker.wielding=IRON_SWORD").rows, before);
}

#[test]
fn what_cannot_change_the_value_is_skipped() {
    let config = damage(&[
        "'nearby.target.5': [{ 'nearby.hurt': '1' }]",
        "'delay.5': 'cancel'",
        "'set.attacker_sneaking': 'true'",
        "'if attacker.issneaking': '+1'",
    ]);
    assert_yields(&config, 1.0, "", &[2.0]);
    with_config(&config).run("check x.toml").warns("skipped 2 messages and effects");
}

#[test]
fn an_enum_compares_with_text() {
    let cases = [
        ("Damage", "damage_type == \"FALL\"", "context.damage_type=fall", "context.damage_type=lava"),
        ("Damage", "'FALL'=damage_type and true", "context.damage_type=fall", ""),
        ("Death", "(damage_type != 'STARVATION')", "", "context.damage_type=starvation"),
        ("Damage", "!damage_type == 'NATURE'", "context.damage_type=fall", "context.damage_type=nature"),
        ("Damage", "attacker_type != 'ZOMBIE'", "", "attacker.type=zombie"),
        ("Damage", "attacker_type != 'ZOMBIE'", "attacker.type=pig", "attacker.type=none"),
        ("Damage", "projectile_type == 'ARROW'", "context.projectile_type=arrow", ""),
        ("Spawn", "'PIG' == entity_type", "defender.type=pig", ""),
        ("Spawn", "reason == 'SPAWNER_EGG'", "context.reason=spawner_egg", "context.reason=natural"),
        ("Heal", "reason != 'MAGIC'", "", "context.reason=MAGIC"),
    ];
    for (event, condition, holds, fails) in cases {
        let script = format!("on {event}\n\tif {condition}\n\t\tset.value: 7");
        assert_yields(&script, 6.0, holds, &[7.0]);
        assert_yields(&script, 6.0, fails, &[6.0]);
    }
    let yaml = damage(&["'if damage_type == \"FALL\"': '0'"]);
    assert_yields(&yaml, 6.0, "context.damage_type=fall", &[0.0]);
}

#[test]
fn text_that_names_no_member_of_an_enum_never_equals_it() {
    for text in ["fall", "FAL"] {
        let script = format!("on Damage\n\tif damage_type == '{text}'\n\t\tcancel");
        assert_yields(&script, 6.0, "context.damage_type=fall", &[6.0]);
        with_config(&script).run("check x.toml").warns("never equals").warns("did you mean `FALL`?");
    }
}

#[test]
fn death_has_the_variables_of_the_last_blow() {
    let script = "on Death\n\tif damage > 2\n\t\tset.experience: 7";
    assert_yields(script, 6.0, "context.last_damage=2.5", &[7.0]);
    assert_yields(script, 6.0, "context.last_damage=2", &[6.0]);
    let script = "on Death\n\tset.damage: damage*2\n\tset.experience: experience + damage";
    assert_yields(script, 6.0, "context.last_damage=1.75", &[9.0]);
    // The plugin's Death never reads `cancelled` back.
    assert_yields("on Death\n\tcancel\n\tif cancelled\n\t\tset.experience: 7", 6.0, "", &[7.0]);
    assert_yields("on Damage\n\tset.cancelled: true", 6.0, "", &[0.0]);
    assert_yields("on Damage\n\tcancel\n\tset.cancelled: false", 6.0, "", &[6.0]);
}
