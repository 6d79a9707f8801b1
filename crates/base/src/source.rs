//! The text that users wrote, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::error::Error;

/// A file's name and contents, shared by all places in it.
struct NamedText {
    name: String,
    text: String,
    /// The error that replaces any raised in this text; see [`Place::standing_for`].
    cause: Option<Error>,
}

/// A source span: a range of bytes in a named text. A whole file is a `Place` too.
#[derive(Clone)]
pub struct Place {
    source: Arc<NamedText>,
    start: usize,
    end: usize,
}

/// A text file, with U+FFFD for any bytes that are not text.
pub struct Decoded {
    pub file: Place,
    /// Whether any bytes were replaced.
    pub is_lossy: bool,
}

impl Decoded {
    /// The text, or an error if some bytes were malformed. `encoding` is only for the message.
    pub fn whole(self, encoding: &'static encoding_rs::Encoding) -> Result<Place, Error> {
        if !self.is_lossy {
            return Ok(self.file);
        }
        let line = self.file.find("\u{fffd}").line_number();
        Err(Error::new(format!("{}:{line}: this is not {} text", self.file.file_name(), encoding.name())))
    }
}

impl Place {
    /// The place that covers all of a new text.
    pub fn whole(name: impl Into<String>, text: impl Into<String>) -> Self {
        let source = NamedText { name: name.into(), text: text.into(), cause: None };
        Self { start: 0, end: source.text.len(), source: Arc::new(source) }
    }

    /// The place of generated code that stands in for text with a fault. Any error there is that fault.
    pub fn standing_for(cause: Error) -> Self {
        let source = NamedText { name: String::new(), text: String::new(), cause: Some(cause) };
        Self { start: 0, end: 0, source: Arc::new(source) }
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.start..self.end]
    }

    /// The place's range in its file, in bytes.
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn file_name(&self) -> &str {
        &self.source.name
    }

    /// The part at `range`, counted from this place's start and widened to whole characters.
    pub fn part(&self, range: Range<usize>) -> Self {
        let text = &self.source.text;
        let start = text.floor_char_boundary((self.start + range.start).min(self.end));
        let end = text.ceil_char_boundary((self.start + range.end).clamp(start, self.end));
        Self { source: self.source.clone(), start, end }
    }

    /// Where `text` stands within this place; all of the place if it is spelled otherwise there.
    pub fn find(&self, text: &str) -> Self {
        self.text().find(text).map_or_else(|| self.clone(), |at| self.part(at..at + text.len()))
    }

    /// From the start of this place to the end of `last`.
    pub fn through(&self, last: &Self) -> Self {
        Self { end: last.end.max(self.end), ..self.clone() }
    }

    /// The number of the line on which this place starts, from 1.
    pub fn line_number(&self) -> usize {
        self.source.text[..self.start].matches('\n').count() + 1
    }

    /// The line on which this place starts, and the place's range within that line.
    pub fn line(&self) -> (&str, Range<usize>) {
        let text = &self.source.text;
        let from = text[..self.start].rfind('\n').map_or(0, |at| at + 1);
        let line = text[from..].split('\n').next().unwrap_or_default().trim_end_matches('\r');
        (line, (self.start - from).min(line.len())..(self.end - from).min(line.len()))
    }

    /// An error that points here, or the fault that this place [stands for](Self::standing_for).
    pub fn error(&self, message: impl Into<String>) -> Error {
        self.source.cause.clone().unwrap_or_else(|| Error::new(message).at(self))
    }
}

/// `elin.rules:12`. The folder is left out, so that a report may quote it.
impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = Path::new(self.file_name()).file_name().unwrap_or_default();
        write!(f, "{}:{}", name.display(), self.line_number())
    }
}
