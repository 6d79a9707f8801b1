//! What stands only at the top level of a file: outcomes, inputs, derived values, outputs and functions.

use hitcurve_base::error::Result;
use hitcurve_base::limits::NAMES;
use hitcurve_data::value::{Type, Unit};

use super::{Parser, ROUND};
use crate::lexer::TokenKind;
use crate::syntax::{AstExpr, AstFunction, Declared, FightDefaults, File, InputLine, TableLine, UseLine};

/// A word that starts a declaration.
#[derive(Clone, Copy)]
pub(super) enum Keyword {
    Outcomes,
    Table,
    Input,
    State,
    Derived,
    Output,
    Fight,
    Function,
    Action,
    Use,
    Replace,
}

impl Keyword {
    pub const ALL: [Self; 11] = [
        Self::Action,
        Self::Use,
        Self::Replace,
        Self::Outcomes,
        Self::Table,
        Self::Input,
        Self::State,
        Self::Derived,
        Self::Output,
        Self::Fight,
        Self::Function,
    ];

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Outcomes => "outcomes",
            Self::Table => "table",
            Self::Input => "input",
            Self::State => "state",
            Self::Derived => "derived",
            Self::Output => "output",
            Self::Fight => "fight",
            Self::Function => "fn",
            Self::Action => "action",
            Self::Use => "use",
            Self::Replace => "replace",
        }
    }
}

impl Parser<'_> {
    /// The keyword of the declaration that starts at the next token, if one does. It consumes nothing.
    pub(super) fn declaration_ahead(&self) -> Option<Keyword> {
        match (self.peek(), self.peek_second()) {
            (TokenKind::Word("use"), TokenKind::Text(_)) => Some(Keyword::Use),
            (
                TokenKind::Word("use" | "replace" | "action"),
                TokenKind::Word("and" | "or" | "div" | "mod" | "of"),
            ) => None,
            (TokenKind::Word(word), TokenKind::Word(_) | TokenKind::Dice { .. }) => {
                let keyword = Keyword::ALL.into_iter().find(|keyword| keyword.spelling() == word)?;
                match keyword {
                    // As names, these may stand before a word such as `and`.
                    Keyword::Table | Keyword::Fight => {
                        (self.peek_past(2) == TokenKind::Sign("=")).then_some(keyword)
                    }
                    Keyword::State => (self.peek_past(2) == TokenKind::Sign(":")).then_some(keyword),
                    _ => Some(keyword),
                }
            }
            _ => None,
        }
    }

    /// Reads one top-level declaration or statement into `file`.
    pub(super) fn item(&mut self, file: &mut File) -> Result<()> {
        let Some(mut keyword) = self.declaration_ahead() else {
            file.body.push(self.statement()?);
            return Ok(());
        };
        let first = self.next;
        let place = self.here();
        self.next += 1;
        let is_replacement = matches!(keyword, Keyword::Replace);
        if is_replacement {
            let may_be_replaced = |keyword: &Keyword| {
                matches!(keyword, Keyword::Input | Keyword::State | Keyword::Function | Keyword::Action)
            };
            keyword = self
                .declaration_ahead()
                .filter(may_be_replaced)
                .ok_or_else(|| self.expected("`fn`, `input`, `state` or `action`"))?;
            self.next += 1;
        }
        match keyword {
            Keyword::Replace => unreachable!("it stands before another keyword"),
            Keyword::Use => file.uses.push(self.use_line()),
            Keyword::Outcomes if !file.outcomes.is_empty() => {
                let error = place.error("the outcomes are declared twice");
                return Err(error.and_at(&file.outcomes[0].place, "first declared here"));
            }
            Keyword::Outcomes => file.outcomes = self.names(",", "outcome")?,
            Keyword::Table => file.tables.push(self.table(first)?),
            Keyword::Input | Keyword::State => {
                let is_state = matches!(keyword, Keyword::State);
                file.inputs.push(InputLine { is_state, is_replacement, ..self.input(first)? })
            }
            Keyword::Derived => file.derived.push(self.reported(first)?),
            Keyword::Output => file.outputs.push(self.reported(first)?),
            Keyword::Fight => self.fight_default(&mut file.fight)?,
            Keyword::Function => file.functions.push(self.function(is_replacement)?),
            Keyword::Action => file.actions.push(self.action(first, is_replacement)?),
        }
        let counts = [
            file.tables.len(),
            file.inputs.len(),
            file.functions.len(),
            file.actions.len(),
            file.derived.len(),
            file.outputs.len(),
        ];
        NAMES.check(counts.into_iter().fold(0, usize::max)).map_err(|error| error.at(&place))
    }

    /// Without quotes, the name is the rest of the line: `d20` is a die elsewhere, and `wow-classic` a subtraction.
    fn use_line(&mut self) -> UseLine {
        let first = self.next;
        if let Ok(name) = self.text("") {
            return UseLine { name, place: self.since(first) };
        }
        while !matches!(self.peek(), TokenKind::LineEnd | TokenKind::End) {
            self.next += 1;
        }
        UseLine { name: self.text[self.span_since(first)].into(), place: self.since(first) }
    }

    fn fight_default(&mut self, defaults: &mut FightDefaults) -> Result<()> {
        let key = self.name()?;
        let default = match key.text.as_str() {
            "hp" => &mut defaults.hp,
            "down" => &mut defaults.down,
            "max_hp" => &mut defaults.max_hp,
            other => {
                let error = key.place.error(format!("rules cannot give a fight its `{other}`"));
                return Err(error.suggest(other, ["hp", "down", "max_hp"]));
            }
        };
        self.expect("=")?;
        match default.replace(self.expr()?.place) {
            Some(earlier) => {
                Err(key.place.error("this is declared twice").and_at(&earlier, "first declared here"))
            }
            None => Ok(()),
        }
    }

    fn table(&mut self, first: usize) -> Result<TableLine> {
        let name = self.name()?.text;
        self.expect("=")?;
        let path = self.text("a file's name in double quotes")?;
        let sheet =
            if self.eat("sheet") { Some(self.text("a sheet's name in double quotes")?) } else { None };
        Ok(TableLine { name, path, sheet, place: self.since(first) })
    }

    fn reported(&mut self, first: usize) -> Result<Declared> {
        let doc = self.doc(first);
        Ok(Declared { doc, ..self.typed_name()? })
    }

    fn typed_name(&mut self) -> Result<Declared> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Declared { name, ty: self.ty()?, doc: String::new() })
    }

    fn input(&mut self, first: usize) -> Result<InputLine> {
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
        Ok(InputLine {
            declared: Declared { name, ty, doc: self.doc(first) },
            is_state: false,
            is_replacement: false,
            unit,
            default,
            bounds,
        })
    }

    pub(super) fn range(&mut self) -> Result<(AstExpr, AstExpr)> {
        let from = self.expr()?;
        self.expect("to")?;
        Ok((from, self.expr()?))
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        let names = self.names("|", "choice")?;
        let [only] = &names[..] else {
            return Ok(Type::Choice(names.into_iter().map(|name| name.text).collect()));
        };
        match only.text.as_str() {
            "int" => Ok(Type::Int),
            "float" => Ok(Type::Float),
            "bool" => Ok(Type::Bool),
            "text" => Ok(Type::Text),
            "dice" => Ok(Type::Dice),
            "list" => Ok(Type::List(Type::Int.into())),
            "percent" => Err(only
                .place
                .error("`percent` follows a type")
                .help("write `int percent` or `float percent`")),
            other => Err(only
                .place
                .error(format!("unknown type `{other}`"))
                .suggest(other, ["int", "float", "bool", "text", "dice", "list", "choices such as a | b"])),
        }
    }

    fn function(&mut self, is_replacement: bool) -> Result<AstFunction> {
        let name = self.name()?;
        let parameters = self.list(ROUND, Self::typed_name)?;
        let returns = match self.skip_line_ends() {
            TokenKind::Sign("{") => None,
            _ => Some(self.expect("->").and_then(|()| self.ty())?),
        };
        Ok(AstFunction { is_replacement, name, parameters, returns, body: self.block()? })
    }
}
