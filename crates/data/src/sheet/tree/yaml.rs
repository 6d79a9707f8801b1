//! Reads YAML, with its aliases and merge keys.

use granit_parser::{Event, Options, Parser, ScalarStyle, ScanError, Span, StrInput};
use hitcurve_base::error::Result;
use hitcurve_base::limits::TABLE_BYTES;
use hitcurve_base::source::Place;
use rustc_hash::{FxHashMap, FxHashSet};

use super::node::{TreeContent, TreeMember, TreeNode, check_size};

/// What a node comes to once its aliases are expanded. Limiting it stops a "billion laughs" file.
#[derive(Clone, Copy, Default)]
struct ExpandedSize {
    values: u64,
    bytes: usize,
}

/// Builds [`TreeNode`]s from the parser's events, by recursive descent.
struct YamlTreeReader<'a, Events> {
    file: &'a Place,
    events: Events,
    /// Each anchored node with its size and its depth, by the parser's id.
    anchors: FxHashMap<usize, (TreeNode, ExpandedSize, usize)>,
    /// The size of all that has been read.
    size: ExpandedSize,
}

/// Reads a YAML file as one node. Several documents make a list.
pub(super) fn read(file: &Place) -> Result<TreeNode> {
    let mut options = Options::default();
    options.emit_comments = false;
    let events = Parser::with_options(StrInput::new(file.text()), options);
    let mut reader =
        YamlTreeReader { file, events, anchors: FxHashMap::default(), size: ExpandedSize::default() };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => break,
            (Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. }, _) => {}
            (event, place) => {
                documents.push(TreeMember { key: None, value: reader.node(event, place, 0)?.0 })
            }
        }
    }
    documents
        .retain(|document| !matches!(&document.value.content, TreeContent::Text(text) if text.is_empty()));
    Ok(match &documents[..] {
        [only] => only.value.clone(),
        _ => TreeNode { place: file.clone(), content: TreeContent::List(documents.into()) },
    })
}

impl<'a, Events: Iterator<Item = Result<(Event<'a>, Span), ScanError>>> YamlTreeReader<'_, Events> {
    fn next(&mut self) -> Result<(Event<'a>, Place)> {
        let malformed = |cause: ScanError| {
            let at = cause.marker().byte_offset().unwrap_or(0);
            self.file.part(at..at + 1).error(format!("cannot read this YAML: {}", cause.info()))
        };
        let next = self.events.next().ok_or_else(|| self.file.error("this YAML ends too soon"))?;
        let (event, span) = next.map_err(malformed)?;
        Ok((event, self.file.part(span.byte_range().unwrap_or(0..0))))
    }

    /// Adds to the size so far, and checks the limits.
    fn grow(&mut self, more: ExpandedSize, depth: usize, place: &Place) -> Result<()> {
        self.size =
            ExpandedSize { values: self.size.values + more.values, bytes: self.size.bytes + more.bytes };
        check_size(depth, self.size.values, place)?;
        TABLE_BYTES.check(self.size.bytes).map_err(|error| error.at(place))
    }

    /// Reads the node that starts with `event`, under `above` levels. Also returns how many levels it has itself.
    fn node(&mut self, event: Event<'a>, place: Place, above: usize) -> Result<(TreeNode, usize)> {
        let before = self.size;
        let (node, depth, anchor) = match event {
            Event::Alias { anchor_id, .. } => {
                let known = self.anchors.get(&anchor_id).cloned();
                let (node, size, depth) = known.ok_or_else(|| place.error("this alias contains itself"))?;
                return self.grow(size, above + depth, &place).map(|()| (node, depth));
            }
            Event::Scalar { value, style, anchor_id, .. } => {
                self.grow(ExpandedSize { values: 1, bytes: value.len() }, above, &place)?;
                let is_null = matches!(style, ScalarStyle::Plain { .. })
                    && ["~", "null", "Null", "NULL"].contains(&&*value);
                (TreeNode::scalar(if is_null { "" } else { &value }, place), 0, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                self.grow(ExpandedSize { values: 1, bytes: 0 }, above, &place)?;
                let is_map = matches!(event, Event::MappingStart { .. });
                let (members, depth) = self.members(is_map, above + 1)?;
                let place = members.last().map_or(place.clone(), |last| place.through(&last.value.place));
                let content = if is_map {
                    TreeContent::Map(merged(members).into())
                } else {
                    TreeContent::List(members.into())
                };
                (TreeNode { place, content }, depth + 1, anchor_id)
            }
            _ => return Err(place.error("expected text, a list or a map")),
        };
        if anchor != 0 {
            let size = ExpandedSize {
                values: self.size.values - before.values,
                bytes: self.size.bytes - before.bytes,
            };
            self.anchors.insert(anchor, (node.clone(), size, depth));
        }
        Ok((node, depth))
    }

    /// Reads to the end of a list or a map. Also returns the depth of its deepest value.
    fn members(&mut self, have_keys: bool, above: usize) -> Result<(Vec<TreeMember>, usize)> {
        let mut members = Vec::new();
        let mut deepest = 0;
        loop {
            let (mut event, mut place) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                return Ok((members, deepest));
            }
            let mut key = None;
            if have_keys {
                key = Some(self.node(event, place, above)?.0.as_cell());
                // A key is no cell.
                self.size.values -= 1;
                (event, place) = self.next()?;
            }
            let (value, depth) = self.node(event, place, above)?;
            deepest = deepest.max(depth);
            members.push(TreeMember { key, value });
        }
    }
}

/// A map's own entries, and then those that its `<<` adds.
fn merged(members: Vec<TreeMember>) -> Vec<TreeMember> {
    let (merges, mut own): (Vec<TreeMember>, Vec<TreeMember>) =
        members.into_iter().partition(|member| member.name() == "<<");
    if merges.is_empty() {
        return own;
    }
    let mut names: FxHashSet<String> = own.iter().map(|member| member.name().into()).collect();
    for merge in &merges {
        let maps = if merge.value.is_list() { merge.value.members() } else { std::slice::from_ref(merge) };
        let entries = maps.iter().flat_map(|map| map.value.members());
        own.extend(entries.filter(|entry| names.insert(entry.name().into())).cloned());
    }
    own
}
