//! The password of the plugin's web server.

use super::with_config;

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
        "Damage:\nAliases:\n  server-password:hunter2: x",
    ];
    for config in configs {
        let sandbox = with_config(config);
        for command in ["run x.toml --format csv,html,json", "explain x.toml", "rules config.yml --source"] {
            let ran = sandbox.run(command);
            assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("hunter"), "{config}\n{}", ran.stderr);
        }
    }
}
