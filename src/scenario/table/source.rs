//! Opens the table that a sweep, `[tables]` or the rules name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::files::Files;
use crate::scenario::document::{Entry, Item};
use crate::scenario::inventory::{Contents, Inventory};
use crate::sheet::{Sheet, is_label_header, squashed};
use crate::table::Table;
use crate::value::Lexicon;

/// What a sweep and an entry of `[tables]` may both say.
pub(in crate::scenario) const KEYS: [&str; 5] = ["table", "sheet", "label", "where", "ignore"];

/// Where the files that a scenario or some rules name are found.
#[derive(Clone, Copy)]
pub(in crate::scenario) struct Shelf<'a> {
    pub folder: &'a Path,
    pub files: &'a dyn Files,
    pub inventory: Option<&'a Inventory>,
}

impl Shelf<'_> {
    pub fn path(&self, written: &str) -> PathBuf {
        self.folder.join(written.replace('\\', "/"))
    }

    /// Adds a file to the inventory, if one is being taken.
    pub fn note(&self, path: &Path, contents: impl FnOnce() -> Contents) {
        if let Some(inventory) = self.inventory {
            inventory.add(path, contents());
        }
    }
}

/// Those of a table that is given by its keys, or by its file alone.
pub(super) fn keys_of(entry: &Entry) -> Result<Item> {
    if entry.item.entries().is_err() {
        return Ok(entry.as_table_of("table"));
    }
    entry.item.allow(&KEYS).map(|()| entry.item.clone())
}

/// The keys of a build's `own` table, and for the rest those of the `replaced` one.
pub(super) fn standing_in(own: &Entry, replaced: &Item) -> Result<Item> {
    let own = keys_of(own)?;
    let extension =
        |item: &Item| Some(Path::new(item.get("table")?.text().ok()?).extension()?.to_ascii_lowercase());
    // A workbook's `sheet` means nothing to the CSV file that replaces it.
    let is_same_kind = own.get("table").is_none() || extension(&own) == extension(replaced);
    own.filled_from(replaced, |key| is_same_kind || !key.eq_ignore_ascii_case("sheet"))
}

/// How to make a table of a sheet.
#[derive(Default)]
pub(super) struct Layout<'a> {
    pub sheet: Option<&'a str>,
    pub label: &'a [Item],
    pub ignore: &'a [Item],
}

impl<'a> Layout<'a> {
    pub fn of(item: &'a Item) -> Result<Self> {
        let sheet = item.get("sheet").map(Item::text).transpose()?;
        Ok(Self { sheet, label: item.list("label")?, ignore: item.list("ignore")? })
    }

    /// Whether a row with this cell is the header.
    pub fn marks_header(&self, cell: &str) -> bool {
        is_label_header(cell) || (!cell.is_empty() && lists(self.label, cell))
    }

    pub fn ignores(&self, header: &str) -> bool {
        lists(self.ignore, header)
    }

    /// Leaves out the rows that are no data, and hands over the sheet's warnings.
    pub fn tidy(&self, sheet: &mut Sheet) -> Result<Vec<Error>> {
        sheet.drop_extra_rows(self.label_columns(sheet)?[0]);
        let mut warnings = std::mem::take(&mut sheet.warnings);
        // A teammate's copy of the table may lack a column of notes.
        for listed in self.ignore {
            listed.text()?;
            warnings
                .extend(column(listed, sheet).err().map(|error| error.note("so there is none to ignore")));
        }
        Ok(warnings)
    }

    pub fn table(&self, name: &str, sheet: Sheet, lexicon: &Arc<Lexicon>) -> Result<Arc<Table>> {
        let labels = self.label_columns(&sheet)?;
        let ignored: Vec<usize> =
            self.ignore.iter().filter_map(|listed| column(listed, &sheet).ok()).collect();
        Ok(Arc::new(Table::new(name, sheet, &labels, &ignored, lexicon)))
    }

    fn label_columns(&self, sheet: &Sheet) -> Result<Vec<usize>> {
        if self.label.is_empty() {
            Ok(vec![sheet.label_column()])
        } else {
            self.label.iter().map(|listed| column(listed, sheet)).collect()
        }
    }
}

fn lists(names: &[Item], header: &str) -> bool {
    names.iter().any(|item| item.text().is_ok_and(|name| squashed(name) == squashed(header)))
}

fn column(listed: &Item, sheet: &Sheet) -> Result<usize> {
    let name = listed.text()?;
    let headers = || sheet.header.iter().map(|cell| &cell.text);
    let unknown = || listed.place.error(format!("the table has no column `{name}`")).suggest(name, headers());
    headers().position(|header| squashed(header) == squashed(name)).ok_or_else(unknown)
}
