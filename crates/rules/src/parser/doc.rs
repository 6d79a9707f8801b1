//! Finds the `##` comments that describe a file or a declaration.

use super::Parser;
use crate::lexer::TokenKind;

impl Parser<'_> {
    /// The first run of `##` lines, unless it sits on top of a declaration that it describes.
    pub(super) fn file_doc(&mut self) -> String {
        let first_code = &self.tokens[0];
        let Some(start) = (0..first_code.line).find(|line| self.docs_by_line.contains_key(line)) else {
            return String::new();
        };
        let end = (start..first_code.line).find(|line| !self.docs_by_line.contains_key(line));
        if end.is_none()
            && matches!(
                first_code.kind,
                TokenKind::Word("input" | "state" | "derived" | "output" | "fn" | "action" | "replace")
            )
        {
            return String::new();
        }
        let lines =
            (start..end.unwrap_or(first_code.line)).filter_map(|line| self.docs_by_line.remove(&line));
        lines.map(|doc| doc.text).collect::<Vec<_>>().join("\n")
    }

    /// The `##` lines above the declaration that began at token `first`, and those beside it.
    pub(super) fn doc(&self, first: usize) -> String {
        let top = self.tokens[first].line;
        let bottom = self.tokens[self.next - 1].line;
        let stands_alone = |line: &usize| self.docs_by_line.get(line).is_some_and(|doc| doc.alone_on_line);
        let start = (0..top).rev().take_while(stands_alone).last().unwrap_or(top);
        let lines = (start..=bottom).filter_map(|line| self.docs_by_line.get(&line));
        lines.map(|doc| doc.text).collect::<Vec<_>>().join(" ")
    }
}
