//! What is kept of a ModDamage config.

use super::{files_of, round_trip, try_pack};

/// The config as it is packed.
#[track_caller]
fn packed(name: &str, config: &str) -> String {
    let files = files_of(&[("x.toml", &format!("rules = '{name}'")), (name, config)]);
    round_trip(&files, &["x.toml"]).files.remove(name).unwrap()
}

#[test]
fn only_the_events_and_aliases_stay() {
    let config = "# The login is secret\nserver-bindaddr: secret.example\nserver-port: 8765\nserver-username: secret\n\
        server-password: secret\nJoin: 'message.secret'\nDamage:\n  - 'roll(6)'  # secret\n  - if chance.50: ['*2', '+1']";
    assert_eq!(
        packed("config.yml", config),
        "Damage:\n  - 'roll(6)'\n  - 'if chance.50':\n      - '*2'\n      - '+1'\n"
    );

    let script =
        "Server\n\tport = 8765\n\tpassword = secret\non Damage # secret\n\tif chance.50: set.damage: 3\n";
    assert_eq!(packed("config.mdscript", script), "on Damage\n\tif chance.50: set.damage: 3\n");
}

#[test]
fn no_password_stays_wherever_it_stands() {
    let configs = [
        "# server-password: secret\n#   secret\nDamage: '+1'",
        "server-password: |\n  secret\n\n  secret\nDamage: '+1'",
        "server-password: \"secret\n  secret\"\nDamage: '+1'",
        "server-password:\n- secret\nDamage: '+1'",
        "? server-password\n: secret\nDamage: '+1'",
        "\"server-pass\\x77ord\": secret\nDamage: '+1'",
        "{ server-password: secret, Damage: '+1' }",
        "{ Damage: '+1', server-password:\n  secret }",
        "server-password: &word secret\nDamage: '+1'",
        "Damage: '+1'\nDeath: &word secret\nserver-password: *word",
        "server-password: 'secret'#mine\nDamage: 'roll(6)'",
        "Damage: 'roll(6)'\nDeath:\n  - server-password: secret",
        "Damage: 'roll(6)'\nDeath:\n  - '+1'\n  - server-username secret",
        "Damage: 'roll(6)'\nDeath: roll\n  server-password:secret",
        "Damage:\n  - '+1'\n  - 'message.attacker.The password is secret'",
    ];
    for config in configs {
        packed("config.yml", config);
    }
    for script in [
        "server-password = secret\n\tsecret\non Damage\n\tset.damage: 3",
        "on Damage\n\tset.damage: 3\non Death\n\tserver-password = secret",
        "on Damage\n\tset.damage: 3\non Death\n\tserver-password:\n\t\tsecret",
    ] {
        packed("config.mdscript", script);
    }
}

#[test]
fn every_form_of_the_shipped_config_is_written_back() {
    let config = include_str!("../../../scenarios/moddamage/config.yml");
    assert!(packed("config.yml", &format!("{config}\nserver-password: secret")).contains("Damage:\n"));
}

#[test]
fn a_config_with_no_word_of_a_server_keeps_its_comments() {
    let config = "# Doubled.\nDamage: '*2'\n";
    assert_eq!(packed("config.yml", config), config);
}

#[test]
fn a_config_whose_rules_may_rest_on_a_password_is_refused() {
    let config = "Damage:\n  - 'if attacker.world.password': '+1'";
    let error =
        try_pack(&files_of(&[("x.toml", "rules = 'c.yml'"), ("c.yml", config)]), &["x.toml"]).err().unwrap();
    assert_eq!(error.message(), "c.yml would give other rules without its passwords");
}
