//! The one way in which a scenario, its rules and its tables are read.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};

use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::source::{Decoded, Place};

/// Where a scenario's files come from: the `Disk`, [`MemoryFiles`], or a store of your own.
pub trait Files {
    /// Opens `path`: the scenario's own, or one that it names joined to its folder.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// Where the file lies on disk, if it does, so that no report is written over it.
    fn real_path(&self, _path: &Path) -> Option<PathBuf> {
        None
    }
}

/// Files held in memory, by path.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    /// Adds a file, or replaces the one at `path`.
    #[must_use]
    pub fn with(mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) -> Self {
        self.0.insert(normalised(path.as_ref()), contents.into());
        self
    }
}

impl Files for MemoryFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let contents = self.0.get(&normalised(path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(contents.as_slice()))
    }
}

/// Normalises a path lexically, without asking the disk: `a/../b` and `./b` become `b`.
pub fn normalised(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if direct.file_name().is_some() => {
                direct.pop();
            }
            _ => direct.push(part),
        }
    }
    direct
}

/// The path as a shared page names it: normalised, and with `/` on any system.
pub fn portable(path: &Path) -> String {
    normalised(path).to_string_lossy().replace('\\', "/")
}

/// Wraps [`Files`] to record each path that is opened, whether or not there is such a file.
pub struct RecordingFiles<'a> {
    files: &'a dyn Files,
    asked_for: RefCell<Vec<PathBuf>>,
}

impl<'a> RecordingFiles<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, asked_for: RefCell::default() }
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        self.asked_for.into_inner()
    }

    /// The real paths of `first` and of the files asked for.
    pub fn on_disk(&self, first: &Path) -> Vec<PathBuf> {
        let others = self.asked_for.borrow();
        let all = [first].into_iter().chain(others.iter().map(PathBuf::as_path));
        all.filter_map(|path| self.real_path(path)).collect()
    }
}

impl Files for RecordingFiles<'_> {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.asked_for.borrow_mut().push(path.into());
        self.files.open(path)
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.files.real_path(path)
    }
}

/// Reads a whole file, but stops with an error as soon as it is past the `limit`.
pub fn read_bytes(files: &dyn Files, path: &Path, limit: Limit) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    files
        .open(path)
        .and_then(|file| file.take(limit.most + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, &cause))?;
    limit.check(bytes.len()).map_err(|error| error.note(format!("in {}", path.display())))?;
    Ok(bytes)
}

/// Reads a file as text, with U+FFFD for malformed bytes. A byte order mark outranks the `encoding`.
pub fn read_lossily(
    files: &dyn Files,
    path: &Path,
    encoding: &'static Encoding,
    limit: Limit,
) -> Result<Decoded> {
    let bytes = read_bytes(files, path, limit)?;
    let (text, _, is_lossy) = encoding.decode(&bytes);
    Ok(Decoded { file: Place::whole(path.display().to_string(), text), is_lossy })
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(files: &dyn Files, path: &Path, limit: Limit) -> Result<Place> {
    let decoded = read_lossily(files, path, UTF_8, limit)?;
    decoded.whole(UTF_8).map_err(|error| error.help("save the file with the UTF-8 encoding"))
}
