//! Finds the rules that a scenario or a command names.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::limits::FILE_BYTES;
use crate::moddamage::{self, Syntax, Translation};
use crate::rules::{Rules, builtin};
use crate::source::{Decoded, Place};

pub(crate) struct RulesFile {
    pub rules: Rules,
    /// In the rules language: the file itself, or a config's translation.
    pub source: String,
    pub warnings: Vec<Error>,
}

/// The file that `name` stands for, unless it is built in.
pub(crate) fn path_of(name: &str, folder: &Path) -> Option<PathBuf> {
    builtin::source(name).is_none().then(|| folder.join(name.replace('\\', "/")))
}

impl RulesFile {
    /// `name` is a built-in's, or a path from `folder`.
    pub fn load(name: &str, folder: &Path) -> Result<Self> {
        let path = path_of(name, folder).unwrap_or_default();
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let file = match (builtin::source(name), extension.as_deref()) {
            (Some(builtin), _) => builtin,
            (None, Some("rules")) => Place::read(&path, FILE_BYTES)?,
            (None, Some(kind @ ("yml" | "yaml" | "mdscript"))) => {
                let syntax = if kind == "mdscript" { Syntax::Script } else { Syntax::Yaml };
                let Translation { text, rules, warnings } =
                    moddamage::translate(&Decoded::read(&path, FILE_BYTES)?, syntax)?;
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
