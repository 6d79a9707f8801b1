//! Lets a comment follow a quote or a bracket with no space between, as the plugin's SnakeYAML does.

use granit_parser::input::{SkipTabs, WhitespaceResult};
use granit_parser::{BorrowedInput, Input, StrInput};

/// The parser's input, which counts a `#` after a token as if a space came first.
pub(super) struct AdjacentComments<'a>(pub StrInput<'a>);

impl Input for AdjacentComments<'_> {
    /// The parser asks this only between tokens, so a `#` within a scalar stays text.
    fn skip_ws_to_eol_blanks(&mut self, skip_tabs: SkipTabs) -> (usize, WhitespaceResult) {
        let (skipped, found) = self.0.skip_ws_to_eol_blanks(skip_tabs);
        let has_space = found.has_valid_yaml_ws() || self.look_ch() == '#';
        (skipped, WhitespaceResult::new(found.found_tabs(), has_space))
    }

    fn lookahead(&mut self, count: usize) {
        self.0.lookahead(count)
    }

    fn buflen(&self) -> usize {
        self.0.buflen()
    }

    fn bufmaxlen(&self) -> usize {
        self.0.bufmaxlen()
    }

    fn raw_read_ch(&mut self) -> char {
        self.0.raw_read_ch()
    }

    fn raw_read_non_breakz_ch(&mut self) -> Option<char> {
        self.0.raw_read_non_breakz_ch()
    }

    fn skip(&mut self) {
        self.0.skip()
    }

    fn skip_n(&mut self, count: usize) {
        self.0.skip_n(count)
    }

    fn peek(&self) -> char {
        self.0.peek()
    }

    fn peek_nth(&self, n: usize) -> char {
        self.0.peek_nth(n)
    }

    fn byte_offset(&self) -> Option<usize> {
        self.0.byte_offset()
    }

    fn slice_bytes(&self, start: usize, end: usize) -> Option<&str> {
        self.0.slice_bytes(start, end)
    }
}

impl<'a> BorrowedInput<'a> for AdjacentComments<'a> {
    fn slice_borrowed(&self, start: usize, end: usize) -> Option<&'a str> {
        self.0.slice_borrowed(start, end)
    }
}
