//! Gives each file a path in the pack, which says nothing of the machine that it came from.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use hitcurve_base::files::{Files, normalised};
use hitcurve_base::source::Place;

use super::Original;
use crate::scenario::PathMention;

/// A scenario's folder, as it was typed and as it really is.
pub(super) struct ScenarioFolder {
    typed: PathBuf,
    real: PathBuf,
}

impl ScenarioFolder {
    pub fn of(scenario: &Path, files: &dyn Files) -> Self {
        let typed = folder_of(scenario).to_path_buf();
        Self { real: files.real_path(&Path::new(".").join(&typed)).unwrap_or_else(|| typed.clone()), typed }
    }

    /// The location of a file that the scenario reads: the same by whichever way it is reached.
    pub fn locate(&self, path: &Path) -> PathBuf {
        normalised(&self.way_to(path).map_or_else(|| path.into(), |way| self.real.join(way)))
    }

    /// `None` for a file that is named by an absolute path.
    fn way_to<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.strip_prefix(&self.typed).ok().filter(|way| !way.has_root())
    }
}

/// Each file's path in the pack, by its location.
pub(super) struct PackPaths(BTreeMap<PathBuf, PathBuf>);

impl PackPaths {
    /// Paths start at the common folder. Each folder outside it becomes `files`, `files-2` and so on.
    pub fn of(originals: &[Original<'_>]) -> Self {
        let home = common_folder(originals);
        let mut paths = BTreeMap::new();
        let mut outside: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
        for Original { scenario_folder, read, .. } in originals {
            for location in read.iter().map(|(path, _)| scenario_folder.locate(path)) {
                match location.strip_prefix(&home).ok().filter(|path| only_descends(path)) {
                    Some(path) => _ = paths.insert(location.clone(), path.to_path_buf()),
                    None => outside.entry(folder_of(&location).into()).or_default().push(location),
                }
            }
        }
        let mut names = (1..)
            .map(|count| PathBuf::from(if count == 1 { "files".into() } else { format!("files-{count}") }));
        for locations in outside.into_values() {
            let is_free = |name: &PathBuf| paths.values().all(|path| !path.starts_with(name));
            let folder = names.find(is_free).expect("the names never run out");
            for location in locations {
                let path = folder.join(location.file_name().unwrap_or_default());
                paths.insert(location, path);
            }
        }
        Self(paths)
    }

    /// Leaves every file at its location.
    #[cfg(target_family = "wasm")]
    pub fn unchanged(originals: &[Original<'_>]) -> Self {
        let locations = originals.iter().flat_map(|Original { scenario_folder, read, .. }| {
            read.iter().map(|(path, _)| scenario_folder.locate(path))
        });
        Self(locations.map(|location| (location.clone(), location)).collect())
    }

    pub fn path_of(&self, location: &Path) -> String {
        with_slashes(&self.0[location])
    }

    /// The `text` of the file at `location`, in which each path leads to its file in the pack.
    pub fn with_paths_mended(&self, location: &Path, text: &Place, mentions: &[PathMention]) -> String {
        let is_rules = location.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rules"));
        let mut mentions: Vec<&PathMention> = mentions.iter().collect();
        mentions.sort_by_key(|mention| mention.place.range().start);
        let mut mended = text.text().to_owned();
        // From the last back, so that a replacement does not move the places still to come.
        for PathMention { written, place } in mentions.into_iter().rev() {
            let Some(path) = self.mended(location, &written.replace('\\', "/")) else { continue };
            let quoted = if is_rules { format!("\"{path}\"") } else { toml::Value::String(path).to_string() };
            mended.replace_range(place.range(), &quoted);
        }
        mended
    }

    /// The path to put in place of what is `written` in the file at `location`; `None` if that may stay.
    fn mended(&self, location: &Path, written: &str) -> Option<String> {
        let from = folder_of(&self.0[location]);
        match self.0.get(&normalised(&folder_of(location).join(written))) {
            Some(target) if normalised(&from.join(written)) == *target => None,
            Some(target) => Some(with_slashes(&way(from, target))),
            // Another file stands in for this one, so that only its name matters.
            None => {
                let (_, name) = written.rsplit_once('/')?;
                let stays_inside = !written.contains(':') && only_descends(&normalised(&from.join(written)));
                (!stays_inside).then(|| name.into())
            }
        }
    }
}

/// The deepest folder that holds the scenarios and all that they reach by relative paths. Where that is the root, it is
/// the first scenario's folder instead.
fn common_folder(originals: &[Original<'_>]) -> PathBuf {
    let mut folders = Vec::new();
    for Original { scenario_folder, read, .. } in originals {
        let reached = read.iter().filter(|(path, _)| scenario_folder.way_to(path).is_some());
        folders.extend(reached.map(|(path, _)| folder_of(&scenario_folder.locate(path)).to_path_buf()));
    }
    let common =
        folders.into_iter().reduce(|common, folder| shared_start(&common, &folder)).unwrap_or_default();
    match originals.first() {
        Some(first) if common.has_root() && common.parent().is_none() => {
            normalised(&first.scenario_folder.real)
        }
        _ => common,
    }
}

fn shared_start(a: &Path, b: &Path) -> PathBuf {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
}

/// The relative path from the folder `from` to `to`.
fn way(from: &Path, to: &Path) -> PathBuf {
    let shared = shared_start(from, to).components().count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

fn only_descends(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
