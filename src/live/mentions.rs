//! Where a scenario or rules name other files, so that a shared page can place a dropped file and redirect to it.

use std::path::Path;

use hitcurve_base::files::portable;
use hitcurve_base::source::Place;
use serde::Serialize;

use crate::scenario::PathMention;

/// A file that a text names.
#[derive(Debug, PartialEq, Serialize)]
pub(super) struct NamedFile {
    path: String,
    /// Where its name stands in the text, without its folders, in the UTF-16 units that JavaScript counts.
    start: usize,
    end: usize,
}

/// The files named in `text`, the contents of `path`, in order.
/// The text need not load: the reader may be halfway through an edit.
pub(super) fn named_files(path: &Path, text: &str) -> Vec<NamedFile> {
    let file = Place::whole("", text);
    let is_rules = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rules"));
    let mut mentions = if is_rules { PathMention::in_rules(&file) } else { PathMention::in_scenario(&file) };
    mentions.sort_by_key(|mention| mention.place.range().start);
    let named = |PathMention { written, place }: &PathMention| {
        let written = written.replace('\\', "/");
        let name = written.rsplit('/').next()?;
        let at = place.range().start + place.text().rfind(name)?;
        let start = text[..at].encode_utf16().count();
        let path = portable(&path.with_file_name(&written));
        Some(NamedFile { path, start, end: start + name.encode_utf16().count() })
    };
    mentions.iter().filter_map(named).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_file_still_names_its_tables_but_not_in_its_title() {
        let scenario = "title = '🗡 \"a.csv\"'\ntrials = \n[[sweep]]\ntable = '../x/a.csv'";
        let expected = NamedFile { path: "x/a.csv".into(), start: 55, end: 60 };
        assert_eq!(named_files(Path::new("game/s.toml"), scenario), [expected]);

        let rules = "# \"a.csv\"\nif {\ntable a = \"a.csv\"";
        let expected = NamedFile { path: "game/a.csv".into(), start: 26, end: 31 };
        assert_eq!(named_files(Path::new("game/r.rules"), rules), [expected]);
    }
}
