//! Finds the rules that a scenario or a command names.

use std::path::Path;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::files::{Files, read_lossily, read_text};
use hitcurve_base::limits::FILE_BYTES;
use hitcurve_data::table::Tables;
use hitcurve_moddamage::{self, Syntax, Translation};
use hitcurve_rules::Rules;

use super::inventory::{LoadedContents, PathMention};
use crate::builtin;
use crate::scenario::table::{FileContext, read_declared};

/// Checked rules, with their text and the warnings from loading them.
pub(crate) struct RulesFile {
    pub rules: Rules,
    /// The text in the rules language: the file itself, or a config's translation.
    pub source: String,
    pub warnings: Vec<Error>,
}

impl RulesFile {
    /// Loads the rules called `name`: a built-in, or a path from `folder`.
    pub fn load(name: &str, folder: &Path, files: &dyn Files) -> Result<Self> {
        Self::load_with(name, FileContext { folder, files, inventory: None }, &Tables::default())
    }

    /// As [`load`](Self::load). The `given` tables stand in for those of the same names that the rules declare.
    pub(crate) fn load_with(name: &str, file_context: FileContext<'_>, given: &Tables) -> Result<Self> {
        let files = file_context.files;
        let path = file_context.path(name);
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let file = match (builtin::source(name), extension.as_deref()) {
            (Some(builtin), _) => builtin,
            (None, Some("rules")) => read_text(files, &path, FILE_BYTES)?,
            (None, Some(kind @ ("yml" | "yaml" | "mdscript"))) => {
                let syntax = if kind == "mdscript" { Syntax::Script } else { Syntax::Yaml };
                let Translation { text, mut rules, warnings } = hitcurve_moddamage::translate(
                    &read_lossily(files, &path, encoding_rs::UTF_8, FILE_BYTES)?,
                    syntax,
                )?;
                file_context.note(&path, || LoadedContents::Config(syntax));
                rules.tables = given.without_tables();
                return Ok(Self { rules, source: text, warnings });
            }
            _ => {
                return Err(Error::new(format!("unknown rules `{name}`"))
                    .note("rules are built in, or a path to a .rules, .yml or .mdscript file")
                    .suggest(name, builtin::names()));
            }
        };
        let beside_rules =
            FileContext { folder: path.parent().unwrap_or(file_context.folder), ..file_context };
        let mut warnings = Vec::new();
        let rules = Rules::parse_with_tables(&file, |lines| {
            if builtin::source(name).is_none() {
                file_context.note(&path, || {
                    LoadedContents::Text(file.clone(), lines.iter().map(PathMention::of_table_line).collect())
                });
            }
            read_declared(lines, given, beside_rules, &mut warnings)
        })?;
        Ok(Self { rules, source: file.text().into(), warnings })
    }
}
