//! YAML as the plugin reads it. What each text loads as is from SnakeYAML 1.33.

use super::{assert_yields, with_config};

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
