//! Checks a turn: the statements that open it, and the actions, which become the arms of the [choice](crate::action).

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::List;
use hitcurve_base::source::Place;
use hitcurve_data::value::Type;

use super::Checker;
use super::restriction::{Restricted, Restriction};
use super::statement::CheckedBlock;
use crate::action::WAIT;
use crate::ops::Binary;
use crate::range::Range;
use crate::syntax::{AstAction, AstEffect, AstStatement, AstStatementKind, Cost, File, Name};
use crate::tactics::Stages;
use crate::tree::{Expr, StatId, Statement, Variable};
use crate::{Action, ActionId, Declaration, Ending, Reach};

/// The checked parts of a turn.
#[derive(Default)]
pub(super) struct CheckedTurn {
    pub body: Vec<Statement>,
    pub actions: List<ActionId, Action>,
    /// What can be judged only once the functions are checked.
    pub restricted: Vec<Restricted>,
}

impl Checker<'_> {
    pub(super) fn turn(&mut self, file: &File, outcomes: &Place) -> Result<CheckedTurn> {
        let mut turn = CheckedTurn::default();
        let variants = file.actions.iter().flat_map(|action| match &action.effect {
            AstEffect::Variant { changes, .. } => &changes[..],
            AstEffect::Block(_) => &[],
        });
        for change in variants {
            self.keep_in_variable(change, &mut turn)?;
        }
        let mut opening = Vec::new();
        for statements in &file.openings {
            opening.extend(
                self.scoped(|checker| checker.restricted(statements, Restriction::Opening, &mut turn))?,
            );
        }
        if !opening.is_empty() {
            opening
                .push(ending_if(Expr::IsFelled, vec![self.without_result("down before acting", outcomes)?]));
        }
        turn.body.push(Statement::group(opening));
        // A part after which the turn goes on ends so.
        self.numbered(Ending::default(), outcomes)?;
        let (arms, assigned) = self.noting_assignments(|checker| {
            file.actions
                .iter()
                .map(|action| checker.action(action, file, &mut turn))
                .collect::<Result<Vec<_>>>()
        })?;

        let is_taken = file.actions.iter().any(|action| action.name.text == WAIT[0]);
        self.action = WAIT[usize::from(is_taken)].into();
        let (name, place) = (self.action.clone(), outcomes.clone());
        let (doc, terms, once) = Default::default();
        turn.actions.push(Action { name, doc, reach: Reach::Nobody, once, terms, place });
        let wait = Stages { effect: vec![self.without_result("", outcomes)?], ..Stages::default() };
        turn.body.push(Statement::If { arms, otherwise: wait.into_groups(), assigned });
        Ok(turn)
    }

    /// Checks `statements`, and notes that each is held to the `restriction`.
    fn restricted(
        &mut self,
        statements: &[AstStatement],
        restriction: Restriction,
        turn: &mut CheckedTurn,
    ) -> Result<Vec<Statement>> {
        let mut all = Vec::new();
        for statement in statements {
            let checked = self.statements(std::slice::from_ref(statement))?.statements;
            turn.restricted.push(restriction.on(&checked, &statement.place));
            all.extend(checked);
        }
        Ok(all)
    }

    /// Gives the input that a `with` changes a variable, which all code then reads in its place.
    fn keep_in_variable(&mut self, change: &AstStatement, turn: &mut CheckedTurn) -> Result<()> {
        let AstStatementKind::Assign { name, .. } = &change.kind else { return Ok(()) };
        let (stat, ty) = self.changed_input(name)?;
        if !self.variables_of_stats.contains_key(&stat) {
            let bounds = self.names.bounds(stat).filter(|_| ty == Type::Int);
            let variable = self.variables.push_and_get_key(Declaration { name: Some(name.text.clone()), ty });
            self.fixed_ranges.extend(bounds.map(|bounds| (variable, bounds)));
            self.variables_of_stats.insert(stat, variable);
            turn.body.push(Statement::Assign {
                variable,
                value: Expr::Stat(stat),
                place: name.place.clone(),
            });
        }
        Ok(())
    }

    fn changed_input(&self, Name { text, place }: &Name) -> Result<(StatId, Type)> {
        match self.names.resolve(text) {
            _ if self.states.contains_key(text) => Err(place
                .error(format!("`{text}` is `state`, and `with` changes only an input"))
                .help("to spend it, write `costs` before the `=`")),
            Some((Expr::Stat(stat), ty)) => Ok((stat, ty)),
            _ => Err(place.error(format!("unknown input `{text}`")).suggest(text, self.names.all())),
        }
    }

    /// An action's arm of the choice: whether it is available, and what it does.
    fn action(
        &mut self,
        action: &AstAction,
        file: &File,
        turn: &mut CheckedTurn,
    ) -> Result<(Expr, Vec<Statement>)> {
        let lineage = lineage(action, file)?;
        let cost = lineage.iter().find_map(|action| action.cost.as_ref());
        let condition = lineage.iter().find_map(|action| action.condition.as_ref());
        let reach = lineage.iter().find_map(|action| action.reach).unwrap_or(Reach::Foe);
        self.action.clone_from(&action.name.text);

        let mut stages =
            Stages { payment: cost.map_or(Ok(Vec::new()), |cost| self.payment(cost))?, ..Stages::default() };
        let mut conditions = Vec::new();
        for condition in cost.map(|cost| &cost.can_pay).into_iter().chain(condition) {
            let checked = self.expr_of_type(condition, &Type::Bool)?;
            turn.restricted
                .push(Restriction::Condition.on(&[Statement::Return(checked.clone())], &condition.place));
            conditions.push(checked);
        }
        for AstAction { effect, .. } in &lineage {
            match effect {
                AstEffect::Variant { changes, .. } => {
                    changes.iter().try_for_each(|change| self.change(change, &mut stages.changes, turn))?
                }
                AstEffect::Block(statements) => self.scoped(|checker| {
                    let is_once = |statement: &&AstStatement| {
                        matches!(statement.kind, AstStatementKind::Let { is_once: true, .. })
                    };
                    let (once, effect) = statements.split_at(statements.iter().take_while(is_once).count());
                    stages.once = checker.once(once, turn)?;
                    checker.effect(effect, &action.name).map(|effect| stages.effect = effect)
                })?,
            }
        }
        let terms = [
            Reach::NAMED.iter().find(|(_, named)| *named == reach).map(|(word, _)| format!("on {word}")),
            cost.map(|cost| format!("costs {}", cost.payment.place.text())),
            condition.map(|condition| format!("if {}", condition.place.text())),
        ];
        turn.actions.push(Action {
            name: action.name.text.clone(),
            doc: action.doc.clone(),
            reach,
            once: stages.once.iter().filter_map(assigned_by).collect(),
            terms: terms.into_iter().flatten().collect::<Vec<String>>().join(" "),
            place: action.name.place.clone(),
        });
        Ok((Expr::all(conditions), stages.into_groups()))
    }

    /// The `once let`s at the top of an action's block.
    fn once(&mut self, statements: &[AstStatement], turn: &mut CheckedTurn) -> Result<Vec<Statement>> {
        self.allows_once = true;
        let checked = self.restricted(statements, Restriction::Once, turn)?;
        self.allows_once = false;
        for (variable, statement) in checked.iter().filter_map(assigned_by).zip(statements) {
            if !matches!(self.variables[variable].ty, Type::Int | Type::Float | Type::Bool) {
                return Err(statement.place.error("a `once let` holds a number or a truth"));
            }
        }
        Ok(checked)
    }

    fn payment(
        &mut self,
        Cost { state: Name { text, place }, payment, .. }: &Cost,
    ) -> Result<Vec<Statement>> {
        if self.states.contains_key(text) {
            return Ok(self.statements(std::slice::from_ref(payment))?.statements);
        } else if self.resolve(text).is_none() {
            return Err(place.error(format!("unknown state `{text}`")).suggest(text, self.names.all()));
        }
        Err(place
            .error(format!("`{text}` cannot pay a cost, since it is not `state`"))
            .help("declare it as `state`"))
    }

    /// Appends one change of a `with`, and the test of the input's bounds.
    fn change(
        &mut self,
        change: &AstStatement,
        body: &mut Vec<Statement>,
        turn: &mut CheckedTurn,
    ) -> Result<()> {
        let AstStatementKind::Assign { name, value, .. } = &change.kind else { return Ok(()) };
        let (stat, ty) = self.changed_input(name)?;
        let variable = self.variables_of_stats[&stat];
        let assignment = Statement::Assign {
            variable,
            value: self.expr_of_type(value, &ty)?,
            place: change.place.clone(),
        };
        self.assignments.push(variable);
        turn.restricted
            .push(Restriction::Change(variable).on(std::slice::from_ref(&assignment), &change.place));
        body.push(assignment);
        body.extend(
            self.names.bounds(stat).map(|bounds| within_bounds(variable, bounds, name, &change.place)),
        );
        Ok(())
    }

    /// An action's block. Every path through it gives a `result`, or none does.
    fn effect(&mut self, statements: &[AstStatement], name: &Name) -> Result<Vec<Statement>> {
        let results = self.results;
        let CheckedBlock { statements: mut checked, ends } = self.statements(statements)?;
        if let (false, Some(last)) = (ends, statements.last().filter(|_| self.results > results)) {
            let error = last.place.error(format!("`{}` can pass this point without a `result`", name.text));
            return Err(error.note("every path of an action gives one, or none does"));
        } else if !ends {
            checked.push(self.without_result("", &name.place)?);
        }
        Ok(checked)
    }

    /// Ends a turn with no outcome.
    fn without_result(&mut self, reason: &str, place: &Place) -> Result<Statement> {
        let ending = Ending { outcome: None, reason: reason.into(), action: self.action.clone() };
        self.numbered(ending, place).map(Statement::Result)
    }
}

/// The `action`, the one that it is a variant of, and so on to the one with a block.
fn lineage<'f>(action: &'f AstAction, file: &'f File) -> Result<Vec<&'f AstAction>> {
    let mut lineage = vec![action];
    while let AstEffect::Variant { of: Name { text, place }, .. } = &lineage[lineage.len() - 1].effect {
        if lineage.iter().any(|known| known.name.text == *text) {
            return Err(place
                .error(format!("`{text}` is made from itself"))
                .help("give the new action another name"));
        }
        let names = file.actions.iter().map(|action| &action.name.text);
        let unknown = || place.error(format!("unknown action `{text}`")).suggest(text, names);
        lineage.push(file.actions.iter().find(|other| other.name.text == *text).ok_or_else(unknown)?);
    }
    Ok(lineage)
}

fn assigned_by(statement: &Statement) -> Option<Variable> {
    if let Statement::Assign { variable, .. } = statement { Some(*variable) } else { None }
}

/// Runs `end`, which ends the turn, if the `condition` holds.
fn ending_if(condition: Expr, end: Vec<Statement>) -> Statement {
    Statement::If { arms: vec![(condition, end)], otherwise: Vec::new(), assigned: Vec::new() }
}

fn within_bounds(variable: Variable, Range { low, high }: Range, input: &Name, place: &Place) -> Statement {
    let passes =
        |op, end| Expr::Binary(op, Box::new([Expr::Variable(variable), Expr::Constant(end)]), place.clone());
    let error = Error::new(format!("this takes `{}` past its bounds of {low} to {high}", input.text));
    let failure = Statement::Fail(error.help("cap it with `min` or `max`"), place.clone());
    ending_if(Expr::Or(Box::new([passes(Binary::Less, low), passes(Binary::Greater, high)])), vec![failure])
}
