//! Finds the rules that a scenario or a command names.

use std::path::Path;

use crate::error::{Error, Result};
use crate::files::{Files, read_lossily, read_text};
use crate::limits::FILE_BYTES;
use crate::moddamage::{self, Syntax, Translation};
use crate::rules::{Rules, builtin};

pub(crate) struct RulesFile {
    pub rules: Rules,
    /// In the rules language: the file itself, or a config's translation.
    pub source: String,
    pub warnings: Vec<Error>,
}

impl RulesFile {
    /// `name` is a built-in's, or a path from `folder`.
    pub fn load(name: &str, folder: &Path, files: &dyn Files) -> Result<Self> {
        let path = folder.join(name.replace('\\', "/"));
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let file = match (builtin::source(name), extension.as_deref()) {
            (Some(builtin), _) => builtin,
            (None, Some("rules")) => read_text(files, &path, FILE_BYTES)?,
            (None, Some(kind @ ("yml" | "yaml" | "mdscript"))) => {
                let syntax = if kind == "mdscript" { Syntax::Script } else { Syntax::Yaml };
                let Translation { text, rules, warnings } =
                    moddamage::translate(&read_lossily(files, &path, FILE_BYTES)?, syntax)?;
                return Ok(Self { rules, source: text, warnings });
            }
            _ => {
                return Err(Error::new(format!("unknown rules `{name}`"))
                    .note("rules are built in, or a path to a .rules, .yml or .mdscript file")
                    .suggest(name, builtin::names()));
            }
        };
        Ok(Self { rules: Rules::parse(&file)?, source: file.text().into(), warnings: Vec::new() })
    }
}
