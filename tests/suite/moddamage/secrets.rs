//! The password of the plugin's web server.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::with_config;

fn files_under(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.into()];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| files_under(&entry.unwrap().path())).collect()
}

/// The name and text of everything that some commands print or write for this config.
fn everything_shown(config: &str) -> Vec<(String, String)> {
    let sandbox = with_config(config);
    let given = files_under(&sandbox.path(""));
    let mut shown = Vec::new();
    for command in [
        "run x.toml --format csv,html,json,svg",
        "explain x.toml",
        &format!("rules {} --source", super::file_name(config)),
        &format!("new y --rules {}", super::file_name(config)),
    ] {
        let ran = sandbox.run(command);
        shown.push((command.into(), ran.stdout + &ran.stderr));
    }
    for file in files_under(&sandbox.path("")).iter().filter(|file| !given.contains(file)) {
        let name = file.file_name().unwrap().to_string_lossy().into_owned();
        shown.push((name, String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()));
    }
    shown
}

fn showing_the_word(shown: &[(String, String)]) -> Vec<&str> {
    let showing = shown.iter().filter(|(_, text)| text.to_lowercase().contains("hunter"));
    showing.map(|(name, _)| name.as_str()).collect()
}

#[test]
fn the_search_for_the_password_finds_a_word_that_is_no_secret() {
    let shown = everything_shown("Damage:\n  - 'if attacker.group.hunter2': '+1'");
    let showing = showing_the_word(&shown);
    for name in ["rules config.yml --source", "y.toml", "index.html"] {
        assert!(showing.contains(&name), "no `{name}` in {showing:?}");
    }
}

#[test]
fn the_password_is_never_printed() {
    let configs = [
        "server-password: hunter2\nDamage: '+1'",
        "server-password: 'hunter2\nDamage: '+1'",
        "server-password: @hunter2\nDamage: '+1'",
        "server-password: *hunter2",
        "server-password hunter2\nDamage: '+1'",
        "server-password:\n  hunter2: [\nDamage: '+1'",
        "server-password: &secret hunter2\nDamage: *secret",
        "Server-Password: hunter2\nserver-password: hunter2\nDamage: nonsense",
        "{ server-password: hunter2, Damage: nonsense }",
        "Damage:\n  - '+1'\n  - server-password: hunter2",
        "on Damage\n\tserver-password = hunter2",
        "Damage: roll\n  server-password:hunter2",
        "server-password: &secret hunter2\nDamage: '+1'\nDeath: *secret",
        "server-password: 'hunter2'#mine\nDamage: 'roll(6)'",
        "Damage: 'roll(6)'\nDeath:\n  - server-password: hunter2",
        "Damage:\nAliases:\n  server-password:hunter2: x",
    ];
    let mut searched = BTreeSet::new();
    for config in configs {
        let shown = everything_shown(config);
        assert_eq!(showing_the_word(&shown), [""; 0], "{config}");
        searched.extend(shown.into_iter().map(|(name, _)| name));
    }
    for file in ["index.html", "results.csv", "results.json", "y.toml"] {
        assert!(searched.contains(file), "no `{file}` in {searched:?}");
    }
}

#[test]
fn the_page_has_a_configs_translation_and_not_the_config() {
    let sandbox = with_config("server-password: hunter2\n# Ask Sam first.\nDamage: '+1234'");
    sandbox.run("run x.toml --format html").exits(0);
    let page = sandbox.read("reports/x/index.html");
    let rules = page.split("<section id=\"rules\">").nth(1).unwrap().split("</section>").next().unwrap();
    assert!(rules.contains("outcomes ") && rules.contains("1234"), "{rules}");
    assert!(!page.contains("hunter2") && !page.contains("Ask Sam"));
}
