//! Links parsed files into one: a file's own declarations come after those of the files that it uses, and a
//! `replace` takes the place of the earlier one, for the used file's code too.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::{ACTIONS, NAMES};
use hitcurve_base::source::Place;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::lexer::is_in_name;
use super::parser::parse_file;
use super::syntax::{
    AstAction, AstEffect, AstFunction, AstStatement, File, InputLine, Name, TableLine, UseLine, all_paths_end,
};

/// One rules file, parsed but not yet checked.
pub struct ParsedFile {
    pub(super) syntax: File,
    pub(super) text: Place,
}

/// A file among those that are linked.
pub struct LinkedFile {
    pub parsed: ParsedFile,
    /// The positions of the files that its `use` lines name. They come before it.
    pub uses: Vec<usize>,
}

impl ParsedFile {
    pub fn parse(text: &Place) -> Result<Self> {
        Ok(Self { syntax: parse_file(text.text(), &|range| text.part(range))?, text: text.clone() })
    }

    /// Each line that parses by itself, so that a fault in one hides no other's `use` or `table`.
    pub fn lines_of(text: &Place) -> Vec<Self> {
        let mut start = 0;
        let parsed = |line: &str| {
            start += line.len();
            Self::parse(&text.part(start - line.len()..start)).ok()
        };
        text.text().split_inclusive('\n').filter_map(parsed).collect()
    }

    /// Makes its statements the action `attack` even if there is no other, so that a fighter can have a `play`.
    pub fn give_play(&mut self) {
        self.syntax.needs_play = true;
    }

    pub fn uses(&self) -> &[UseLine] {
        &self.syntax.uses
    }

    pub fn tables(&self) -> &[TableLine] {
        &self.syntax.tables
    }
}

/// A declaration that `replace` may stand before.
trait Replaceable {
    const KIND: &str;

    fn name(&self) -> &Name;

    fn is_replacement(&self) -> bool;

    /// Takes what it keeps of the `earlier` one, or says what it fails to keep.
    fn succeed(&mut self, earlier: &Self) -> Result<(), String>;
}

impl Replaceable for InputLine {
    const KIND: &str = "input";

    fn name(&self) -> &Name {
        &self.declared.name
    }

    fn is_replacement(&self) -> bool {
        self.is_replacement
    }

    fn succeed(&mut self, earlier: &Self) -> Result<(), String> {
        if (&self.declared.ty, self.unit) != (&earlier.declared.ty, earlier.unit) {
            return Err(format!("its type, `{}`", earlier.type_as_written()));
        } else if earlier.is_state && !self.is_state {
            return Err("being `state`".into());
        }
        if self.declared.doc.is_empty() {
            self.declared.doc.clone_from(&earlier.declared.doc);
        }
        Ok(())
    }
}

impl Replaceable for AstFunction {
    const KIND: &str = "function";

    fn name(&self) -> &Name {
        &self.name
    }

    fn is_replacement(&self) -> bool {
        self.is_replacement
    }

    fn succeed(&mut self, earlier: &Self) -> Result<(), String> {
        let types = |function: &Self| {
            let parameters: Vec<String> = function.parameters.iter().map(|one| one.ty.to_string()).collect();
            let returns = function.returns.as_ref().map(|ty| format!(" -> {ty}"));
            format!("({}){}", parameters.join(", "), returns.unwrap_or_default())
        };
        if types(self) == types(earlier) { Ok(()) } else { Err(format!("its types, `{}`", types(earlier))) }
    }
}

impl Replaceable for AstAction {
    const KIND: &str = "action";

    fn name(&self) -> &Name {
        &self.name
    }

    fn is_replacement(&self) -> bool {
        self.is_replacement
    }

    fn succeed(&mut self, earlier: &Self) -> Result<(), String> {
        if self.doc.is_empty() {
            self.doc.clone_from(&earlier.doc);
        }
        Ok(())
    }
}

/// The action that a file's own statements are, if every path through them ends.
const ATTACK: &str = "attack";

/// The file that is being linked in.
struct Linking {
    position: usize,
    /// The files that it uses, directly or not.
    reached: FxHashSet<usize>,
}

/// One declaration that stands so far.
struct Standing<T> {
    declaration: T,
    file: usize,
    /// Its position among its kind, in all files as they are written.
    written: usize,
}

/// The declarations of one kind, each at the position of the first of its name.
struct Declarations<T> {
    by_name: IndexMap<String, Standing<T>>,
    count: usize,
}

impl<T: Replaceable> Declarations<T> {
    fn new() -> Self {
        Self { by_name: IndexMap::new(), count: 0 }
    }

    fn add(&mut self, mut declaration: T, linking: &Linking) -> Result<()> {
        let Name { text, place } = declaration.name().clone();
        match self.by_name.get(&text) {
            None if declaration.is_replacement() => {
                let error = place.error(format!("no used file has the {} `{text}` to replace", T::KIND));
                return Err(error.help("leave `replace` out").suggest(&text, self.by_name.keys()));
            }
            None => NAMES.check(self.by_name.len() + 1).map_err(|error| error.at(&place))?,
            Some(Standing { declaration: earlier, file, .. }) => {
                let first = &earlier.name().place;
                if *file == linking.position {
                    return Err(declared_twice(declaration.name(), first));
                } else if !linking.reached.contains(file) {
                    return Err(declared_twice(declaration.name(), first).help(NEITHER_USES_THE_OTHER));
                } else if !declaration.is_replacement() {
                    let error = declared_twice(declaration.name(), first);
                    return Err(error.help("to take that one's place, start this line with `replace`"));
                }
                declaration.succeed(earlier).map_err(|kept| {
                    place
                        .error(format!("a replacement of `{text}` must keep {kept}"))
                        .and_at(first, "declared here")
                })?;
            }
        }
        self.count += 1;
        self.by_name.insert(text, Standing { declaration, file: linking.position, written: self.count });
        Ok(())
    }

    fn into_all(self) -> impl Iterator<Item = T> {
        self.by_name.into_values().map(|standing| standing.declaration)
    }
}

impl Declarations<AstAction> {
    /// Adds a file's `statements` as the action `attack`, in place of that of a file which it uses.
    fn add_attack(&mut self, statements: Vec<AstStatement>, linking: &Linking) -> Result<()> {
        let place = statements[0].place.clone();
        let earlier = self.by_name.get(ATTACK);
        if let Some(rival) = earlier.filter(|earlier| !linking.reached.contains(&earlier.file)) {
            let error = place.error("two files have statements that are the attack");
            let error = error.and_at(&rival.declaration.name.place, "the other's begin here");
            return Err(error.help(NEITHER_USES_THE_OTHER));
        }
        let attack = AstAction {
            is_replacement: earlier.is_some(),
            name: Name { text: ATTACK.into(), place },
            doc: String::new(),
            reach: None,
            cost: None,
            condition: None,
            effect: AstEffect::Block(statements),
        };
        self.add(attack, linking)
    }
}

impl Declarations<InputLine> {
    /// Moves up the inputs that a replacement's default reads, since it stands where the replaced one stood.
    fn in_reading_order(mut self) -> Self {
        let mut is_placed = vec![false; self.by_name.len()];
        let mut ranks = vec![0; self.by_name.len()];
        let mut count = 0;
        for first in 0..self.by_name.len() {
            let mut path = vec![first];
            while let Some(&position) = path.last() {
                let Standing { declaration, written, .. } = &self.by_name[position];
                let named = declaration.default.place.text().split(|c| !is_in_name(c));
                let mut read = named.filter_map(|name| self.by_name.get_full(name));
                if let Some((above, ..)) =
                    read.find(|&(at, _, other)| other.written < *written && !is_placed[at])
                {
                    path.push(above);
                    continue;
                }
                if !std::mem::replace(&mut is_placed[position], true) {
                    count += 1;
                    ranks[position] = count;
                }
                path.pop();
            }
        }
        self.by_name.values_mut().zip(ranks).for_each(|(standing, rank)| standing.written = rank);
        self.by_name.sort_by_cached_key(|_, standing| standing.written);
        self
    }
}

const NEITHER_USES_THE_OTHER: &str =
    "neither file uses the other, so nothing says which holds: have the later one `use` the earlier";

/// One file of all `files`, the last of which is the main one.
pub(super) fn link(files: Vec<LinkedFile>) -> Result<File> {
    let mut linked = File::default();
    let mut inputs = Declarations::new();
    let mut functions = Declarations::new();
    let mut actions = Declarations::new();
    let mut declares_actions = false;
    let mut all: Vec<Linking> = Vec::new();
    for LinkedFile { parsed: ParsedFile { syntax: file, .. }, uses } in files {
        let indirect = uses.iter().flat_map(|&used| &all[used].reached);
        let linking = Linking { position: all.len(), reached: indirect.chain(&uses).copied().collect() };
        if let (Some(earlier), Some(again)) = (linked.outcomes.first(), file.outcomes.first()) {
            let error = again.place.error("the outcomes are declared twice");
            return Err(error.and_at(&earlier.place, "first declared here"));
        }
        file.inputs.into_iter().try_for_each(|input| inputs.add(input, &linking))?;
        file.functions.into_iter().try_for_each(|function| functions.add(function, &linking))?;
        linked.fight.take_in(file.fight)?;
        if all_paths_end(&file.body) {
            actions.add_attack(file.body, &linking)?;
        } else if !file.body.is_empty() {
            linked.openings.push(file.body);
        }
        declares_actions |= file.needs_play || !file.actions.is_empty();
        for action in file.actions {
            ACTIONS.check(actions.by_name.len() + 1).map_err(|error| error.at(&action.name.place))?;
            actions.add(action, &linking)?;
        }
        linked.doc = file.doc;
        linked.outcomes.extend(file.outcomes);
        linked.derived.extend(file.derived);
        linked.outputs.extend(file.outputs);
        linked.reassigned.extend(file.reassigned);
        all.push(linking);
    }
    linked.inputs = inputs.in_reading_order().into_all().collect();
    linked.functions = functions.into_all().collect();
    linked.actions = actions.into_all().collect();
    // With no choice to make and nothing before it, the statements are the whole of the rules.
    if !declares_actions && (linked.actions.is_empty() || linked.openings.is_empty()) {
        linked.body = match linked.actions.pop() {
            Some(AstAction { effect: AstEffect::Block(statements), .. }) => statements,
            _ => linked.openings.drain(..).flatten().collect(),
        };
    }
    Ok(linked)
}

pub(super) fn declared_twice(name: &Name, earlier: &Place) -> Error {
    name.place.error(format!("`{}` is declared twice", name.text)).and_at(earlier, "first declared here")
}
