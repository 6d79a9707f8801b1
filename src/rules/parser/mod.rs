//! A hand-written parser. This file reads declarations and statements; `expression` reads the rest.
//!
//! ```text
//! file      = { "outcomes" name {"," name} | input | ("derived" | "output") name ":" type | function | statement }
//! input     = "input" name ":" type ["percent"] "=" expr ["in" expr "to" expr]
//! function  = "fn" name "(" [name ":" type {"," name ":" type}] ")" "->" type block
//! type      = "int" | "float" | "bool" | "text" | name "|" name {"|" name}
//! statement = "let" name [":" type] "=" expr | name ("=" | "+=" | "-=" | "*=") expr
//!           | "for" name "in" expr "to" expr block | "break" | "return" expr | "result" name [text]
//!           | "warn" text | expr
//! block     = "{" {statement} "}"
//! ```

mod expression;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Doc, Kind, Lexed, Locate, Token, lex};
use super::ops::Binary;
use super::percent::Unit;
use super::syntax::{Block, Declared, Expr, ExprKind, File, Function, Input, Name, Statement, StatementKind};
use crate::error::{Error, Result, nearest};
use crate::limits::{NAMES, NESTING};
use crate::source::Place;
use crate::value::Type;

/// Words that cannot name anything. Every other keyword is one only where it stands.
pub(crate) const RESERVED: [&str; 16] = [
    "if", "else", "match", "for", "fn", "let", "return", "break", "result", "and", "or", "not", "div", "mod",
    "true", "false",
];
const DECLARATIONS: [&str; 5] = ["outcomes", "input", "derived", "output", "fn"];

pub(super) fn parse_file(text: &str, locate: Locate<'_>) -> Result<File> {
    let mut parser = Parser::new(text, locate)?;
    let mut file = File { doc: parser.file_doc(), ..File::default() };
    while parser.skip_line_ends() != Kind::End {
        parser.item(&mut file)?;
        parser.end_of_statement()?;
    }
    Ok(File { reassigned: parser.reassigned, ..file })
}

pub(super) fn parse_formula(text: &str, locate: Locate<'_>) -> Result<Expr> {
    let mut parser = Parser::new(text, locate)?;
    let formula = parser.expr()?;
    match parser.skip_line_ends() {
        Kind::End => Ok(formula),
        _ => Err(parser.expected("the end of the formula")),
    }
}

struct Parser<'t> {
    text: &'t str,
    locate: Locate<'t>,
    tokens: Vec<Token<'t>>,
    docs_by_line: FxHashMap<usize, Doc<'t>>,
    next: usize,
    depth: usize,
    reassigned: FxHashSet<String>,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, locate: Locate<'t>) -> Result<Self> {
        let Lexed { tokens, docs_by_line } = lex(text, locate)?;
        Ok(Self { text, locate, tokens, docs_by_line, next: 0, depth: 0, reassigned: FxHashSet::default() })
    }

    fn peek(&self) -> Kind<'t> {
        self.tokens[self.next].kind
    }

    fn peek_second(&self) -> Kind<'t> {
        self.tokens.get(self.next + 1).map_or(Kind::End, |token| token.kind)
    }

    fn here(&self) -> Place {
        (self.locate)(self.tokens[self.next].range.clone())
    }

    /// From the token at `first` to the last one read.
    fn since(&self, first: usize) -> Place {
        (self.locate)(self.tokens[first].range.start..self.tokens[self.next - 1].range.end)
    }

    fn eat(&mut self, spelling: &str) -> bool {
        let found = matches!(self.peek(), Kind::Word(text) | Kind::Sign(text) if text == spelling);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, spelling: &str) -> Result<()> {
        if self.eat(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    fn expected(&self, what: &str) -> Error {
        let token = &self.tokens[self.next];
        let found = match token.kind {
            Kind::LineEnd => "the end of the line".into(),
            Kind::End => "the end of the text".into(),
            _ => format!("`{}`", &self.text[token.range.clone()]),
        };
        let error = self.here().error(format!("expected {what}, found {found}"));
        match token.kind {
            Kind::Sign("=") if self.next > 0 && self.tokens[self.next - 1].kind == Kind::Sign("/") => {
                error.help("write `x = x / y`, or `x = x div y`")
            }
            Kind::Sign("/") => error.help("a comment starts with `#`"),
            Kind::Sign("=") if !what.contains('=') => error.help("write `==` to compare"),
            Kind::Dice { .. } if what.contains("name") => {
                error.help("`d` followed by digits is always a die")
            }
            Kind::Dice { .. } => {
                error.help("for a number of dice that is not a literal, write `dice(count, sides)`")
            }
            _ => error,
        }
    }

    fn skip_line_ends(&mut self) -> Kind<'t> {
        while self.peek() == Kind::LineEnd {
            self.next += 1;
        }
        self.peek()
    }

    fn end_of_statement(&mut self) -> Result<()> {
        match self.peek() {
            Kind::LineEnd | Kind::End => Ok(()),
            Kind::Sign("}") if self.depth > 0 => Ok(()),
            _ => Err(self.expected("the end of the line")),
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        NESTING.check(self.depth).map_err(|error| error.at(&self.here()))?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn dotted_name(&mut self) -> Result<Name> {
        match self.peek() {
            Kind::Word(word) if !RESERVED.contains(&word) => {
                let place = self.here();
                self.next += 1;
                Ok(Name { text: word.into(), place })
            }
            _ => Err(self.expected("a name")),
        }
    }

    fn name(&mut self) -> Result<Name> {
        let name = self.dotted_name()?;
        if name.text.contains('.') {
            return Err(name.place.error("only an input's name has a dot"));
        }
        Ok(name)
    }

    fn names(&mut self, separator: &str, what: &str) -> Result<Vec<Name>> {
        let mut names = vec![self.name()?];
        let mut seen = FxHashSet::from_iter([names[0].text.to_lowercase()]);
        while self.eat(separator) {
            let name = self.name()?;
            NAMES.check(names.len() + 1).map_err(|error| error.at(&name.place))?;
            if !seen.insert(name.text.to_lowercase()) {
                return Err(name.place.error(format!("the {what} `{}` is listed twice", name.text)));
            }
            names.push(name);
        }
        Ok(names)
    }

    /// The first run of `##` lines, unless it sits on top of a declaration that it describes.
    fn file_doc(&mut self) -> String {
        let first_code = &self.tokens[0];
        let Some(start) = (0..first_code.line).find(|line| self.docs_by_line.contains_key(line)) else {
            return String::new();
        };
        let end = (start..first_code.line).find(|line| !self.docs_by_line.contains_key(line));
        if end.is_none() && matches!(first_code.kind, Kind::Word("input" | "derived" | "output" | "fn")) {
            return String::new();
        }
        let lines =
            (start..end.unwrap_or(first_code.line)).filter_map(|line| self.docs_by_line.remove(&line));
        lines.map(|doc| doc.text).collect::<Vec<_>>().join("\n")
    }

    /// The `##` lines above the declaration that began at token `first`, and those beside it.
    fn doc(&self, first: usize) -> String {
        let (top, bottom) = (self.tokens[first].line, self.tokens[self.next - 1].line);
        let stands_alone = |line: &usize| self.docs_by_line.get(line).is_some_and(|doc| doc.alone_on_line);
        let start = (0..top).rev().take_while(stands_alone).last().unwrap_or(top);
        let lines = (start..=bottom).filter_map(|line| self.docs_by_line.get(&line));
        lines.map(|doc| doc.text).collect::<Vec<_>>().join(" ")
    }

    fn declaration_ahead(&self) -> Option<&'t str> {
        match (self.peek(), self.peek_second()) {
            (Kind::Word(keyword), Kind::Word(_) | Kind::Dice { .. }) if DECLARATIONS.contains(&keyword) => {
                Some(keyword)
            }
            _ => None,
        }
    }

    fn item(&mut self, file: &mut File) -> Result<()> {
        let Some(keyword) = self.declaration_ahead() else {
            file.body.push(self.statement()?);
            return Ok(());
        };
        let (first, place) = (self.next, self.here());
        self.next += 1;
        match keyword {
            "outcomes" if !file.outcomes.is_empty() => {
                let error = place.error("the outcomes are declared twice");
                return Err(error.and_at(&file.outcomes[0].place, "first declared here"));
            }
            "outcomes" => file.outcomes = self.names(",", "outcome")?,
            "input" => file.inputs.push(self.input(first)?),
            "fn" => file.functions.push(self.function()?),
            _ => {
                let declared = Declared { doc: self.doc(first), ..self.typed_name()? };
                (if keyword == "derived" { &mut file.derived } else { &mut file.outputs }).push(declared);
            }
        }
        let counts = [file.inputs.len(), file.functions.len(), file.derived.len(), file.outputs.len()];
        NAMES.check(counts.into_iter().fold(0, usize::max)).map_err(|error| error.at(&place))
    }

    fn typed_name(&mut self) -> Result<Declared> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Declared { name, ty: self.ty()?, doc: String::new() })
    }

    fn input(&mut self, first: usize) -> Result<Input> {
        let name = self.dotted_name()?;
        self.expect(":")?;
        let ty = self.ty()?;
        let after_type = self.here();
        let unit = if self.eat("percent") { Unit::Percent } else { Unit::Plain };
        if unit == Unit::Percent && !ty.is_number() {
            return Err(after_type.error("only a number can count percent"));
        }
        if !self.eat("=") {
            return Err(self.expected("`=` and a default value"));
        }
        let default = self.expr()?;
        let bounds = if self.eat("in") { Some(self.range()?) } else { None };
        Ok(Input { declared: Declared { name, ty, doc: self.doc(first) }, unit, default, bounds })
    }

    fn range(&mut self) -> Result<(Expr, Expr)> {
        let from = self.expr()?;
        self.expect("to")?;
        Ok((from, self.expr()?))
    }

    fn ty(&mut self) -> Result<Type> {
        let names = self.names("|", "choice")?;
        let [only] = &names[..] else {
            return Ok(Type::Choice(names.into_iter().map(|name| name.text).collect()));
        };
        match only.text.as_str() {
            "int" => Ok(Type::Int),
            "float" => Ok(Type::Float),
            "bool" => Ok(Type::Bool),
            "text" => Ok(Type::Text),
            "percent" => Err(only
                .place
                .error("`percent` follows a type")
                .help("write `int percent` or `float percent`")),
            other => Err(only
                .place
                .error(format!("unknown type `{other}`"))
                .suggest(other, ["int", "float", "bool", "text", "choices such as a | b"])),
        }
    }

    fn function(&mut self) -> Result<Function> {
        let name = self.name()?;
        let parameters = self.list(Self::typed_name)?;
        self.expect("->")?;
        Ok(Function { name, parameters, returns: self.ty()?, body: self.block()? })
    }

    /// Items in parentheses, separated by commas.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            items.push(item(self)?);
            if !self.eat(",") && self.peek() != Kind::Sign(")") {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(items)
    }

    fn block(&mut self) -> Result<Block> {
        let mut statements = Vec::new();
        let end = self.braced(|parser| {
            statements.push(parser.statement()?);
            parser.end_of_statement()
        })?;
        Ok(Block { statements, end })
    }

    /// Reads `{`, then entries up to the matching `}`, whose place it returns.
    fn braced(&mut self, mut entry: impl FnMut(&mut Self) -> Result<()>) -> Result<Place> {
        let opening = self.here();
        self.skip_line_ends();
        self.expect("{")?;
        self.nested(|parser| {
            loop {
                match parser.skip_line_ends() {
                    Kind::Sign("}") => break,
                    Kind::End => return Err(opening.error("this `{` is never closed")),
                    _ => entry(parser)?,
                }
            }
            parser.next += 1;
            Ok(parser.since(parser.next - 1))
        })
    }

    fn statement(&mut self) -> Result<Statement> {
        let first = self.next;
        if let Some(keyword) = self.declaration_ahead() {
            return Err(self.here().error(format!("`{keyword}` belongs at the top level of the file")));
        }
        let kind = if self.eat("let") {
            let name = self.name()?;
            let ty = if self.eat(":") { Some(self.ty()?) } else { None };
            self.expect("=")?;
            StatementKind::Let { name, ty, value: self.expr()? }
        } else if self.eat("for") {
            let counter = self.name()?;
            self.expect("in")?;
            let (from, to) = self.range()?;
            StatementKind::For { counter, from, to, body: self.block()? }
        } else if self.eat("break") {
            StatementKind::Break
        } else if self.eat("return") {
            StatementKind::Return(self.expr()?)
        } else if self.eat("result") {
            let outcome = self.name()?;
            let reason = if let Kind::Text(reason) = self.peek() { Some(reason) } else { None };
            self.next += usize::from(reason.is_some());
            StatementKind::Result { outcome, reason: reason.unwrap_or_default().into() }
        } else if let (Kind::Word("warn"), Kind::Text(message)) = (self.peek(), self.peek_second()) {
            self.next += 2;
            StatementKind::Warn(message.into())
        } else if let Kind::Sign(sign @ ("=" | "+=" | "-=" | "*=")) = self.peek_second() {
            self.assignment(sign)?
        } else {
            self.reject_mistyped_keyword()?;
            StatementKind::Expr(self.expr()?)
        };
        Ok(Statement { kind, place: self.since(first) })
    }

    fn assignment(&mut self, sign: &str) -> Result<StatementKind> {
        let first = self.next;
        let name = self.dotted_name()?;
        self.next += 1;
        self.reassigned.insert(name.text.clone());
        let value = self.expr()?;
        let op = match sign {
            "+=" => Binary::Add,
            "-=" => Binary::Subtract,
            "*=" => Binary::Multiply,
            _ => return Ok(StatementKind::Assign { name, value }),
        };
        let old = Expr { kind: ExprKind::Name(name.text.clone()), place: name.place.clone(), height: 1 };
        let value = self.finish(ExprKind::Binary(op, Box::new([old, value])), first)?;
        Ok(StatementKind::Assign { name, value })
    }

    /// Two names in a row start no statement, so the first was meant as a keyword.
    fn reject_mistyped_keyword(&self) -> Result<()> {
        let word = match (self.peek(), self.peek_second()) {
            (Kind::Word(word @ "continue"), Kind::LineEnd | Kind::Sign("}")) => word,
            (Kind::Word(word), Kind::Word(second))
                if !RESERVED.contains(&word) && !RESERVED.contains(&second) =>
            {
                word
            }
            (
                Kind::Word(word @ ("while" | "elif" | "elseif")),
                Kind::Dice { .. } | Kind::Int(_) | Kind::Word("true" | "not"),
            ) => word,
            _ => return Ok(()),
        };
        let error = self.here().error(format!("unknown statement `{word}`"));
        Err(match (word, nearest(word, &[&RESERVED[..9], &DECLARATIONS[..]].concat())) {
            ("elif" | "elseif", _) => error.help("write `else if`"),
            ("while", _) => error.help("write `for turn in 1 to 100 { … }`, and leave it with `break`"),
            ("continue", _) => error.help("put the rest of the turn in an `if`"),
            (_, Some(keyword)) => error.help(format!("did you mean `{keyword}`?")),
            _ => error,
        })
    }
}
