//! Checks a file's declarations, and puts its checked parts together.

use hitcurve_base::error::{Error, ErrorKind, Result};
use hitcurve_base::index::{List, filled};
use hitcurve_base::limits::CALL_DEPTH;
use hitcurve_base::source::Place;
use hitcurve_data::table::Tables;
use hitcurve_data::value::{Type, Unit, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::action::CheckedTurn;
use super::statement::CheckedBlock;
use super::{Checker, Names, Typed, formula};
use crate::fight::Role;
use crate::mirror::mirror;
use crate::range::Range;
use crate::syntax::{AstExprKind, Declared, FightDefaults, File};
use crate::tree::{Expr, Function, FunctionId, StatId, Statement};
use crate::{
    Declaration, DefaultFormula, DerivedColumn, DerivedId, GROUPS, Input, Outcome, PLAY, Reported, Rules,
    STATE_BOUNDS, fold, syntax,
};

/// The inputs checked so far, as the names that defaults and the body may read.
#[derive(Default)]
struct DeclaredInputs {
    tables: Tables,
    list: List<StatId, Input>,
    numbers: FxHashMap<String, StatId>,
}

impl Names for DeclaredInputs {
    fn resolve(&self, name: &str) -> Option<(Expr, Type)> {
        self.numbers.get(name).map(|&number| (Expr::Stat(number), self.list[number].ty.clone()))
    }

    fn all(&self) -> Vec<String> {
        self.list.iter().map(|input| input.name.clone()).collect()
    }

    fn tables(&self) -> &Tables {
        &self.tables
    }

    fn bounds(&self, input: StatId) -> Option<Range> {
        self.list[input].bounds
    }
}

pub(crate) fn check_file(file: &File, tables: Tables, start: &Place) -> Result<Rules> {
    let Some(first_outcome) = file.outcomes.first() else {
        return Err(start
            .error("the rules declare no outcomes")
            .help("add a line such as `outcomes miss, hit`"));
    };
    let mut inputs = DeclaredInputs { tables, ..DeclaredInputs::default() };
    for input in &file.inputs {
        let name = &input.declared.name;
        let checked = check_input(input, &inputs).map_err(|error| explain_order(error, file))?;
        inputs.numbers.insert(name.text.clone(), inputs.list.push_and_get_key(checked));
    }
    if let Some(action) = file.actions.first() {
        inputs.list.push(play_input(&inputs.list, &action.name.place)?);
    }
    let is_declared_state =
        |stat: StatId| file.inputs.get(usize::from(stat)).is_some_and(|input| input.is_state);
    // An action may be about the fighter who takes it, so with actions each has every stat.
    mirror(&mut inputs.list, |stat| is_declared_state(stat) || !file.actions.is_empty())?;
    let mut states = Vec::new();
    for (stat, input) in inputs.list.iter_mut_enumerated() {
        inputs.numbers.insert(input.name.clone(), stat);
        if input.mirror.is_some_and(is_declared_state) || is_declared_state(stat) {
            input.bounds = input.bounds.or(Some(STATE_BOUNDS).filter(|_| input.ty == Type::Int));
            if input.bounds.is_some_and(|bounds| !bounds.contains(input.default)) {
                return Err(input
                    .place
                    .error("this state starts past its bounds")
                    .help("give it some with `in`"));
            }
            states.push(stat);
        }
    }

    check_fight(&file.fight, &inputs)?;

    let mut checker = Checker::new(&inputs);
    checker.file = Some(file);
    checker.outcomes = file
        .outcomes
        .iter()
        .map(|name| Outcome { name: name.text.clone(), place: name.place.clone() })
        .collect();
    checker.functions =
        file.functions.iter_enumerated().map(|(id, function)| (&*function.name.text, id)).collect();
    let (derived, outputs, CheckedTurn { body, actions, restricted }) = checker.scoped(|checker| {
        let derived = checker.reported(
            &file.derived,
            |ty| !matches!(ty, Type::Text | Type::Dice | Type::List(_)),
            "a column holds a number, a truth or a choice",
        )?;
        let outputs =
            checker.reported(&file.outputs, Type::is_number, "an output is an `int` or a `float`")?;
        for Input { name, ty, .. } in states.iter().map(|&stat| &inputs.list[stat]) {
            let variable =
                checker.variables.push_and_get_key(Declaration { name: Some(name.clone()), ty: ty.clone() });
            checker.states.insert(name.clone(), variable);
        }
        if !file.actions.is_empty() {
            return Ok((derived, outputs, checker.turn(file, &first_outcome.place)?));
        }
        let CheckedBlock { statements: body, ends } = checker.statements(&file.body)?;
        if !ends {
            let last = file.body.last().map_or(&first_outcome.place, |statement| &statement.place);
            return Err(last
                .error("a trial can pass this point without a `result`")
                .help(format!("end the file with a line such as `result {}`", first_outcome.text)));
        }
        Ok((derived, outputs, CheckedTurn { body, ..CheckedTurn::default() }))
    })?;
    if let Some(idle) = derived.iter().find(|derived| !file.reassigned.contains(&derived.name)) {
        return Err(idle.place.error(format!("`{}` is never given a value", idle.name)));
    }
    let functions = checker.functions(file)?;

    let Checker {
        outcomes, endings, warn_messages, mut warnings, variables, states, variables_of_stats, ..
    } = checker;
    if !actions.is_empty() {
        let mut seen = FxHashSet::default();
        warnings.retain(|warning| seen.insert(warning.to_string()));
    }
    for input in &mut inputs.list {
        input.state = states.get(&input.name).copied();
    }
    let derived: List<DerivedId, Reported> = derived.into();
    let rules = Rules {
        doc: file.doc.clone(),
        actions,
        tactics: None,
        changed_by_actions: variables_of_stats.into_values().collect(),
        fight: file.fight.clone(),
        outcomes,
        endings,
        warn_messages,
        warnings,
        states: inputs.list.iter().filter_map(|input| input.state).collect(),
        tables: inputs.tables,
        inputs: inputs.list,
        derived_columns: derived.iter_enumerated().map(DerivedColumn::of).collect(),
        derived,
        outputs: outputs.into(),
        functions,
        body,
        variables,
        place: first_outcome.place.clone(),
        is_translated: false,
    };
    restricted.iter().try_for_each(|part| part.check(&rules))?;
    Ok(rules)
}

/// The stat that rules with actions have without declaring it: a fighter's priority list.
fn play_input(declared: &List<StatId, Input>, place: &Place) -> Result<Input> {
    let is_named =
        |input: &&Input| Role::of_stat(&input.name).is_some_and(|(_, name)| name.eq_ignore_ascii_case(PLAY));
    if let Some(own) = declared.iter().find(is_named) {
        let error =
            own.place.error(format!("in rules with actions, `{PLAY}` is the list that chooses among them"));
        return Err(error.help("give this stat another name"));
    }
    Ok(Input {
        name: format!("attacker.{PLAY}"),
        ty: Type::Text,
        unit: Unit::Plain,
        default: Value::symbol(""),
        default_text: String::new(),
        bounds: None,
        default_formula: None,
        is_borrowed: false,
        state: None,
        mirror: None,
        doc: "The actions to take, the preferred first, as `drink if attacker.hp < 15; attack`.".into(),
        place: place.clone(),
    })
}

/// Checks the `fight` lines against the inputs. A scenario checks them again, against its own stats.
fn check_fight(FightDefaults { hp, down, max_hp }: &FightDefaults, inputs: &DeclaredInputs) -> Result<()> {
    for (place, wanted) in [(hp, Type::Float), (down, Type::Bool), (max_hp, Type::Float)] {
        let Some(place) = place else { continue };
        if hp.is_none() {
            return Err(place
                .error("this holds only beside `fight hp`")
                .help("add a line such as `fight hp = defender.hp`"));
        }
        let checked = formula(place.text(), place, inputs, Some(&wanted), Unit::Plain)?;
        Typed { expr: checked.expr, ty: checked.ty }.into_type(&wanted, place)?;
    }
    Ok(())
}

/// Says why a name in a default is unknown, if the file declares it further down.
fn explain_order(error: Error, file: &File) -> Error {
    let is_named =
        |input: &syntax::InputLine| error.message().contains(&format!("`{}`", input.declared.name.text));
    if error.kind() == ErrorKind::UnknownName && file.inputs.iter().any(is_named) {
        error.help("a default reads the inputs above it: move that one up")
    } else {
        error
    }
}

/// A default's value where the inputs `above` are at theirs, and its formula if it reads any.
fn check_default(
    written: &syntax::AstExpr,
    ty: &Type,
    above: &DeclaredInputs,
) -> Result<(Value, Option<DefaultFormula>)> {
    let mut checker = Checker::new(above);
    let expr = checker.expr_of_type(written, ty)?;
    if let Expr::Constant(value) = expr {
        return Ok((value, None));
    }
    let place = written.place.clone();
    let reads_inputs = !expr.stats().is_empty();
    let defaults: List<StatId, Option<Value>> = above.list.iter().map(|input| Some(input.default)).collect();
    let value = fold::constant(expr, checker.variables.len(), &defaults).ok_or_else(|| {
        let error = place.error("this default has no value where the inputs above it are at theirs");
        error.note("it must not fail there, and it cannot have a list")
    })?;
    Ok((value, reads_inputs.then(|| DefaultFormula { text: place.text().into(), place, is_mirrored: false })))
}

fn check_input(input: &syntax::InputLine, above: &DeclaredInputs) -> Result<Input> {
    let tables = &above.tables;
    let Declared { name, ty, doc } = &input.declared;
    let (group, stat) = name.text.split_once('.').unwrap_or(("", &name.text));
    if !GROUPS.contains(&group) || stat.contains('.') {
        return Err(name
            .place
            .error("an input's name starts with `attacker.`, `defender.` or `context.`")
            .suggest(&name.text, GROUPS.map(|group| format!("{group}.{stat}"))));
    }
    if matches!(ty, Type::List(_)) {
        return Err(name
            .place
            .error("an input cannot be a list")
            .help("look it up in a table, or roll it from a count"));
    }
    let literal = |expr: &syntax::AstExpr| -> Result<Value> {
        match Checker::new(above).expr_of_type(expr, ty)? {
            Expr::Constant(value) => Ok(value),
            _ => Err(expr.place.error("expected a plain value, not a formula")),
        }
    };
    let (default, default_formula) = check_default(&input.default, ty, above)?;
    let bounds = match &input.bounds {
        Some((low, _)) if !ty.is_number() => return Err(low.place.error("only a number can have bounds")),
        Some((low, high)) => Some(Range { low: literal(low)?, high: literal(high)? }),
        None => None,
    };
    if let Some(bounds @ Range { low, high }) = bounds
        && !bounds.contains(default)
    {
        let message = format!("the default {default} is not within {low} to {high}");
        return Err(input.default.place.error(message));
    }
    let default_text = if let AstExprKind::Text(text) = &input.default.kind {
        text.clone()
    } else {
        ty.show(default, &tables.lexicon)
    };
    Ok(Input {
        name: name.text.clone(),
        ty: ty.clone(),
        unit: input.unit,
        default,
        default_text,
        bounds,
        default_formula,
        is_borrowed: false,
        state: None,
        mirror: None,
        place: name.place.clone(),
        doc: doc.clone(),
    })
}

impl<'a> Checker<'a> {
    fn reported(
        &mut self,
        all: &[Declared],
        allowed: fn(&Type) -> bool,
        rule: &str,
    ) -> Result<Vec<Reported>> {
        let report = |Declared { name, ty, doc }: &Declared| {
            if !allowed(ty) {
                return Err(name.place.error(format!("`{}` cannot be of type `{ty}`: {rule}", name.text)));
            }
            let variable = self.declare(name, ty, None)?;
            let place = name.place.clone();
            Ok(Reported { name: name.text.clone(), ty: ty.clone(), doc: doc.clone(), variable, place })
        };
        all.iter().map(report).collect()
    }

    fn functions(&mut self, file: &'a File) -> Result<List<FunctionId, Function>> {
        let mut functions = List::new();
        let mut calls = List::new();
        self.outer_names = std::mem::take(&mut self.own_names);
        for function in &file.functions {
            self.own_names.clear();
            self.calls.clear();
            self.function = Some(function);
            functions.push(self.scoped(|checker| checker.function(function))?);
            calls.push(self.calls.clone());
        }
        let mut graph = CallGraph { file, calls, depths: filled(Depth::Unknown, functions.len()) };
        for function in functions.keys() {
            graph.depth(function, 0)?;
        }
        Ok(functions)
    }

    fn function(&mut self, function: &syntax::AstFunction) -> Result<Function> {
        let declare = |parameter: &Declared| self.declare(&parameter.name, &parameter.ty, None);
        if matches!(function.returns, Some(Type::List(_))) {
            return Err(function
                .name
                .place
                .error("a function cannot return a list")
                .help("roll it with `of` where it is called"));
        }
        let parameters = function.parameters.iter().map(declare).collect::<Result<_>>()?;
        let CheckedBlock { statements: mut body, ends } = self.statements(&function.body.statements)?;
        if function.returns.is_none() {
            body.push(Statement::RETURN_NOTHING);
        } else if !ends {
            let message = format!("`{}` can end without a `return`", function.name.text);
            return Err(function.body.end.error(message));
        }
        Ok(Function { parameters, body })
    }
}

/// A function's state in the depth-first search. To meet one in progress is to find recursion.
#[derive(Clone, Copy)]
enum Depth {
    Unknown,
    InProgress,
    Known(usize),
}

/// Which functions each function calls.
struct CallGraph<'a> {
    file: &'a File,
    calls: List<FunctionId, Vec<(FunctionId, Place)>>,
    depths: List<FunctionId, Depth>,
}

impl CallGraph<'_> {
    /// How deeply a function nests once its calls are inlined. Refuses recursion.
    fn depth(&mut self, function: FunctionId, above: usize) -> Result<usize> {
        if let Depth::Known(depth) = self.depths[function] {
            return Ok(depth);
        }
        self.depths[function] = Depth::InProgress;
        let declared = &self.file.functions[function];
        let own = declared.body.height();
        let within_limit = |depth| CALL_DEPTH.check(depth).map_err(|error| error.at(&declared.name.place));
        within_limit(above + own)?;
        let mut deepest = 0;
        for (callee, place) in std::mem::take(&mut self.calls[function]) {
            if let Depth::InProgress = self.depths[callee] {
                let name = &self.file.functions[callee].name.text;
                return Err(place.error(format!("`{name}` calls itself")).help("use a `for` loop instead"));
            }
            deepest = deepest.max(self.depth(callee, above + own)?);
        }
        within_limit(own + deepest)?;
        self.depths[function] = Depth::Known(own + deepest);
        Ok(own + deepest)
    }
}
