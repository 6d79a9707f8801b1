//! Reads `config.yml`.

use std::rc::Rc;

use granit_parser::{Event, Options, Parser, ScalarStyle, ScanError, Span, StrInput};
use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::{CONFIG_ITEMS, CONFIG_NESTING};
use hitcurve_base::source::Place;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::outline::{ConfigLine, LineForm, repeated};
use super::yaml_input::AdjacentComments;

/// A YAML node as lines, with its size and depth once its aliases are expanded.
#[derive(Clone)]
struct YamlNode {
    lines: Rc<Vec<ConfigLine>>,
    items: u64,
    depth: usize,
    shape: YamlShape,
}

/// What kind of node it is, as far as the merge key `<<` needs to know.
#[derive(Clone, Copy, PartialEq)]
enum YamlShape {
    Scalar,
    /// A plain `<<`.
    MergeKey,
    Map,
    ListOfMaps,
    List,
}

/// Builds the outline from the parser's events, by recursive descent.
struct YamlOutlineReader<'a, Events> {
    text: &'a str,
    shown: &'a Place,
    events: Events,
    anchors: FxHashMap<usize, YamlNode>,
    items: u64,
    warnings: &'a mut Vec<Error>,
}

/// Parses a YAML config to its top-level lines. `shown` is `text` with its secrets masked.
pub(super) fn read(text: &str, shown: &Place, warnings: &mut Vec<Error>) -> Result<Vec<ConfigLine>> {
    let mut options = Options::default();
    options.emit_comments = false;
    let events = Parser::with_options(AdjacentComments(StrInput::new(text)), options);
    let mut reader =
        YamlOutlineReader { text, shown, events, anchors: FxHashMap::default(), items: 0, warnings };
    let mut document = None;
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(document.map(Rc::unwrap_or_clone).unwrap_or_default()),
            (Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. }, _) => {}
            (event, place) => {
                let lines = reader.node(event, &place, 0, true)?.lines;
                if lines.iter().all(ConfigLine::is_empty) {
                    continue;
                }
                if document.is_some() {
                    return Err(place.error("a config is one YAML document, and this is a second"));
                }
                document = Some(lines);
            }
        }
    }
}

impl<'a, Events: Iterator<Item = Result<(Event<'a>, Span), ScanError>>> YamlOutlineReader<'_, Events> {
    fn next(&mut self) -> Result<(Event<'a>, Place)> {
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, self.shown.part(span.byte_range().unwrap_or(0..0)))),
            Some(Err(error)) => Err(self.malformed(&error)),
            None => Err(self.shown.part(self.text.len()..self.text.len()).error("the YAML ends too soon")),
        }
    }

    /// Whether the line of `place` has a secret blanked in it.
    fn is_masked(&self, place: &Place) -> bool {
        let line = place.line().0;
        self.text.lines().nth(place.line_number() - 1).is_some_and(|original| original != line)
    }

    fn malformed(&self, error: &ScanError) -> Error {
        let at = error.marker().byte_offset().unwrap_or(0);
        let place = self.shown.part(at..at + 1);
        // The library's message may quote what it found.
        let cause = if self.is_masked(&place) { "a malformed value".into() } else { error.info() };
        place
            .error(format!("this is not valid YAML: {cause}"))
            .help("indent with spaces, and put each routine in quotes: '*2'")
    }

    fn count(&mut self, items: u64, place: &Place) -> Result<()> {
        self.items += items;
        CONFIG_ITEMS.check(self.items).map_err(|error| error.at(place))
    }

    /// Reads the node that starts with `event`, under `above` levels.
    /// A list right under a key is only that key's body, so it adds no level.
    fn node(
        &mut self,
        event: Event<'a>,
        place: &Place,
        above: usize,
        is_under_key: bool,
    ) -> Result<YamlNode> {
        let within_limit = |depth: usize| CONFIG_NESTING.check(depth).map_err(|error| error.at(place));
        within_limit(above)?;
        let items_before = self.items;
        let (lines, depth, shape, anchor) = match event {
            Event::Alias { anchor_id, .. } => {
                let known = self.anchors.get(&anchor_id).cloned();
                let node =
                    known.ok_or_else(|| place.error("this YAML alias contains itself, or names a secret"))?;
                within_limit(above + node.depth)?;
                self.count(node.items, place)?;
                return Ok(node);
            }
            Event::Scalar { value, style, anchor_id, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let line = ConfigLine::new(&value, place.clone(), scalar_form(&value, is_plain));
                self.count(line.weight(), place)?;
                let shape = if is_plain && value == "<<" { YamlShape::MergeKey } else { YamlShape::Scalar };
                (vec![line], 0, shape, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => {
                let level = usize::from(!is_under_key);
                let (lines, depth, shape) = self.list(above + level)?;
                (lines, depth + level, shape, anchor_id)
            }
            Event::MappingStart { anchor_id, .. } => {
                let (lines, depth) = self.map(above + 1)?;
                (lines, depth + 1, YamlShape::Map, anchor_id)
            }
            _ => return Err(place.error("expected text, a list or a map")),
        };
        let node = YamlNode { lines: Rc::new(lines), items: self.items - items_before + 1, depth, shape };
        // A masked value gets no anchor, so that an alias cannot bring a secret into a message.
        if anchor != 0 && self.text[place.range()] == *place.text() {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn list(&mut self, above: usize) -> Result<(Vec<ConfigLine>, usize, YamlShape)> {
        let mut lines = Vec::new();
        let mut depth = 0;
        let mut shape = YamlShape::ListOfMaps;
        loop {
            let (event, place) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                return Ok((lines, depth, shape));
            }
            let item = self.node(event, &place, above, false)?;
            depth = depth.max(item.depth);
            if item.shape != YamlShape::Map {
                shape = YamlShape::List;
            }
            lines.extend(item.lines.iter().cloned());
        }
    }

    fn map(&mut self, above: usize) -> Result<(Vec<ConfigLine>, usize)> {
        let mut entries = Vec::new();
        let mut depth = 0;
        loop {
            let (event, place) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                break;
            }
            let key_node = self.node(event, &place, above, false)?;
            let key = match &key_node.lines[..] {
                [key] if !key.is_header() && !key.is_empty() => key.clone(),
                _ => return Err(place.error("expected text as a key")),
            };
            let (event, place) = self.next()?;
            // A value that is left out has no text of its own to point at.
            let is_left_out = matches!(&event, Event::Scalar { .. }) && place.text().is_empty();
            let body = self.node(event, if is_left_out { &key.place } else { &place }, above, true)?;
            depth = depth.max(body.depth);
            if key_node.shape != YamlShape::MergeKey {
                entries.push(MappingEntry::Own(ConfigLine {
                    body: body.lines,
                    form: LineForm::Header,
                    ..key
                }));
            } else if matches!(body.shape, YamlShape::Map | YamlShape::ListOfMaps) {
                entries.extend(body.lines.iter().cloned().map(MappingEntry::Merged));
            } else {
                return Err(key.place.error("`<<` merges a map, or a list of maps"));
            }
        }
        let mut lines = distinct(&entries, self.warnings);
        let has_several = lines.len() > 1;
        for (position, line) in lines.iter_mut().enumerate() {
            line.form = if has_several { LineForm::OneOfSeveralKeys(position) } else { LineForm::Header };
        }
        Ok((lines, depth))
    }
}

/// Classifies a scalar. A plain one has no quotes.
fn scalar_form(value: &str, is_plain: bool) -> LineForm {
    if is_plain && (value.is_empty() || value == "~" || value.eq_ignore_ascii_case("null")) {
        LineForm::Null
    } else if value.trim().is_empty() {
        LineForm::Blank
    } else if is_plain && value.parse().is_ok_and(f64::is_finite) {
        LineForm::Number
    } else {
        LineForm::Text
    }
}

/// A key that is written in a map, or that `<<` merges into it.
enum MappingEntry {
    Own(ConfigLine),
    Merged(ConfigLine),
}

/// A map's keys as SnakeYAML leaves them: the last of its own that are alike, or else the first merged one.
fn distinct(entries: &[MappingEntry], warnings: &mut Vec<Error>) -> Vec<ConfigLine> {
    let mut last_own = FxHashMap::default();
    for (position, entry) in entries.iter().enumerate() {
        if let MappingEntry::Own(line) = entry
            && let Some((_, earlier)) = last_own.insert(&line.text, (position, line))
        {
            warnings.push(repeated(line, earlier, "only the last counts"));
        }
    }
    let mut kept = IndexMap::new();
    for (position, entry) in entries.iter().enumerate() {
        match entry {
            MappingEntry::Own(line) if last_own[&line.text].0 == position => {
                _ = kept.insert(&line.text, line)
            }
            MappingEntry::Own(_) => {}
            MappingEntry::Merged(line) => _ = kept.entry(&line.text).or_insert(line),
        }
    }
    kept.into_values().cloned().collect()
}
