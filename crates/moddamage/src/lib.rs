//! Translates a ModDamage config to the rules language, so that the one engine serves it.
//!
//! ModDamage is a Minecraft server plugin. "The plugin" here is what its code does, and "the wiki page" is what its
//! documentation says; where they differ, the input `context.source` chooses.
//!
//! `yaml` and `script` read the two syntaxes into an `outline`, from which `config` takes the events
//! and `aliases`. Each `routine` becomes lines of `code`, its `condition`s and `arithmetic` noting in
//! the `scene` which inputs they read. `events` puts the file together.

mod aliases;
mod arithmetic;
mod assignment;
mod code;
mod condition;
mod config;
mod cursor;
mod equality;
mod events;
mod expression;
mod fact;
mod outline;
mod redact;
mod routine;
mod scene;
mod script;
mod secrets;
mod translator;
mod types;
mod yaml;
mod yaml_input;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::source::{Decoded, Place};
use hitcurve_rules::Rules;

use outline::ConfigLine;

pub use redact::redacted;

/// How a config is written: as `config.yml` or as `config.mdscript`.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Yaml,
    Script,
}

/// A config in the rules language.
pub struct Translation {
    /// The source of the generated rules.
    pub text: String,
    /// The checked rules, whose errors point into the config.
    pub rules: Rules,
    pub warnings: Vec<Error>,
}

/// Translates a config, and checks the rules that result.
pub fn translate(Decoded { file, is_lossy }: &Decoded, syntax: Syntax) -> Result<Translation> {
    let shown = secrets::masked(file);
    let mut warnings = Vec::new();
    let lines = outline_of(file, &shown, syntax, &mut warnings)?;
    let config = config::Config::of(&lines, &shown, syntax, &mut warnings)?;
    let code = events::translate(&config, syntax, *is_lossy, &mut warnings)?;
    let (text, rules) = code.into_rules(file.file_name())?;
    Ok(Translation { text, rules, warnings })
}

/// Parses a config in either syntax to its top-level lines. `shown` is `file` with its secrets masked.
fn outline_of(
    file: &Place,
    shown: &Place,
    syntax: Syntax,
    warnings: &mut Vec<Error>,
) -> Result<Vec<ConfigLine>> {
    match syntax {
        Syntax::Yaml => yaml::read(file.text(), shown, warnings),
        Syntax::Script => script::read(file.text(), shown),
    }
}
