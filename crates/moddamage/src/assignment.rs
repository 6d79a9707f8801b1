//! Routines that store something: value routines, `set.`, `tag.` and `untag.`.

use hitcurve_base::error::Result;

use super::Syntax;
use super::arithmetic::NumericCode;
use super::code::unbracketed;
use super::config::Event;
use super::cursor::Cursor;
use super::expression::Operator;
use super::outline::{ConfigLine, LineForm};
use super::scene::PropertyType;
use super::translator::{Property, Translator, ValueVariable};

/// Properties that hold no number and that no test of ours reads, so setting one is only an effect.
const LABELS: [&str; 5] = ["name", "customname", "displayname", "playerlistname", "stag"];

/// What a value routine does with its operand.
#[derive(Clone, Copy)]
enum Sign {
    Add,
    Subtract,
    Replace,
}

/// Takes a value routine's sign. In an expression a minus negates, so it is left for the operand.
fn eat_sign(cursor: &mut Cursor<'_>, is_expression: bool) -> Option<Sign> {
    if cursor.eat("+") || cursor.eat("add.") {
        Some(Sign::Add)
    } else if cursor.eat("sub.") || (!is_expression && cursor.eat("-")) {
        Some(Sign::Subtract)
    } else if cursor.eat("=") || cursor.eat("set.") {
        Some(Sign::Replace)
    } else {
        None
    }
}

/// Takes the operator, if there is one, that makes the operand a multiple or a part of the old value.
fn eat_scaling(cursor: &mut Cursor<'_>) -> Option<Operator> {
    if cursor.eat_any(&["div.", "divide.", "/", "\\"]).is_some() {
        Some(Operator::Divide)
    } else if cursor.eat_any(&["mult.", "multiply.", "*"]).is_some() {
        Some(Operator::Multiply)
    } else {
        None
    }
}

impl Translator<'_> {
    /// Translates a value routine, `[sign]operand`.
    /// A sign adds to the value or subtracts from it; without one the operand replaces it.
    pub fn change_value(&mut self, line: &ConfigLine) -> Result<()> {
        let place = &line.place;
        let mut cursor = Cursor::new(&line.text, place);
        if line.form == LineForm::Number {
            let error = place.error("the plugin does not load a number without quotes");
            return Err(error.help(format!("write '{}'", line.text)));
        }
        // In a script, what follows `set.NAME:` is an expression, whose minus sign negates.
        let is_expression = self.syntax == Syntax::Script && self.value_variable.is_of_set;
        let sign = eat_sign(&mut cursor, is_expression);
        if sign.is_some() && cursor.rest.starts_with(char::is_whitespace) {
            return Err(place.error("the plugin does not load a space after the sign"));
        }
        let scaling = eat_scaling(&mut cursor);
        let number = self.number(&mut cursor)?;
        cursor.expect_end()?;

        let is_plain_expression = is_expression && sign.is_none() && scaling.is_none();
        if self.syntax == Syntax::Script && !is_plain_expression {
            let warning =
                place.error("this is simulated as a value routine, but the plugin has none in scripts");
            self.warn(warning.help("write `set.damage: damage + 2`"), place);
        }
        let old = self.value_variable.number();
        let present = number.present;
        let operand = match scaling {
            None => number,
            Some(Operator::Divide) if old.is_int => {
                NumericCode::int(self.binary(Operator::Divide, &old, &number, place).whole())
            }
            Some(operator) => self.binary(operator, &old, &number, place),
        };
        let new = match sign {
            Some(Sign::Add) => self.binary(Operator::Add, &old, &operand, place),
            Some(Sign::Subtract) => self.binary(Operator::Subtract, &old, &operand, place),
            Some(Sign::Replace) | None => operand,
        };
        let new = if old.is_int { new.whole() } else { new.code };
        let assignment = format!("{} = {}", self.value_variable.variable, unbracketed(&new));
        match present {
            // A missing value leaves the old one alone.
            Some(present) => self.body.add(&format!("if {present} {{ {assignment} }}"), place),
            None => self.body.add(&assignment, place),
        }
        Ok(())
    }

    /// Translates `set.NAME`, with the cursor at the name.
    pub fn set(&mut self, mut cursor: Cursor<'_>, line: &ConfigLine) -> Result<()> {
        let name = cursor.word();
        let only = if let [only] = line.filled().collect::<Vec<_>>()[..] { &*only.text } else { "" };
        let is_label =
            name.split('_').nth(1).is_some_and(|property| LABELS.contains(&&*property.to_lowercase()));
        if is_label || (only.starts_with(['"', '\'']) && name != self.event.value_name()) {
            self.skipped += 1;
            return Ok(());
        }
        cursor.expect_end()?;
        match name {
            "value" => self.nested(&line.body, &line.place),
            _ if name == self.event.value_name() => self.store(ValueVariable::of_event(self.event), line),
            "cancelled" if only == "true" || only == "false" => {
                self.set_cancelled(only == "true", line);
                Ok(())
            }
            _ if only == "true" || only == "false" => {
                let (owner, fact) = self.owner(name, &line.place)?;
                let fact = fact.to_lowercase();
                let variable =
                    self.scene.variable(owner, fact.strip_prefix("is").unwrap_or(&fact), PropertyType::Fact);
                self.body.add(&format!("{variable} = {only}"), &line.place);
                Ok(())
            }
            _ => {
                let property = self.property(name, &line.place)?;
                self.store_property(&property, line)
            }
        }
    }

    pub fn set_cancelled(&mut self, is_cancelled: bool, line: &ConfigLine) {
        if is_cancelled && self.event == Event::Death {
            let warning = line.place.error("the plugin cannot cancel a death, so the experience stays");
            self.warn(warning, &line.place);
        }
        self.body.add(&format!("is_cancelled = {is_cancelled}"), &line.place);
    }

    /// Translates `tag.OWNER.NAME` or `untag.OWNER.NAME`, with the cursor at the owner.
    pub fn tag(&mut self, mut cursor: Cursor<'_>, is_tagging: bool, line: &ConfigLine) -> Result<()> {
        let (owner, _) = self.owner(cursor.word(), &line.place)?;
        cursor.expect(".")?;
        let property = Property {
            owner,
            name: format!("tag_{}", cursor.word().to_lowercase()),
            ty: PropertyType::Float,
        };
        cursor.expect_end()?;
        if is_tagging {
            return self.store_property(&property, line);
        }
        let variable = self.scene.variable(owner, &property.name, property.ty);
        self.body.add(&format!("{variable} = 0"), &line.place);
        self.mark_tagged(&property, false, line);
        Ok(())
    }

    /// If the property is a tag, sets the fact that its owner has that tag.
    fn mark_tagged(&mut self, Property { owner, name, .. }: &Property, is_tagged: bool, line: &ConfigLine) {
        if let Some(tag) = name.strip_prefix("tag_") {
            let variable = self.scene.variable(*owner, &format!("tagged_{tag}"), PropertyType::Fact);
            self.body.add(&format!("{variable} = {is_tagged}"), &line.place);
        }
    }

    /// Runs the body of `line` on a property, unless its owner is absent.
    fn store_property(&mut self, property: &Property, line: &ConfigLine) -> Result<()> {
        self.scene.read(property.owner, &property.name, property.ty);
        let variable = self.scene.variable(property.owner, &property.name, property.ty);
        let is_whole = property.ty == PropertyType::Int;
        let present = property.owner.present();
        if let Some(present) = present {
            self.body.add(&format!("if {present} {{"), &line.place);
        }
        self.store(
            ValueVariable { variable, is_whole, is_float_variable: !is_whole, is_of_set: true },
            line,
        )?;
        self.mark_tagged(property, true, line);
        if present.is_some() {
            self.body.add("}", &line.place);
        }
        Ok(())
    }

    /// Runs the body on the target's value. The target keeps its old one until the body is done.
    fn store(&mut self, target: ValueVariable, line: &ConfigLine) -> Result<()> {
        let is_one_step =
            matches!(&line.body[..], [only] if !only.is_header() && !only.text.starts_with('_'));
        let variable = if is_one_step { target.variable.clone() } else { self.new_variable("changing") };
        if !is_one_step {
            self.body.add(&format!("let {variable} = {}", target.variable), &line.place);
        }
        let outer = std::mem::replace(
            &mut self.value_variable,
            ValueVariable { variable: variable.clone(), is_of_set: true, ..target },
        );
        self.nested(&line.body, &line.place)?;
        self.value_variable = outer;
        if !is_one_step {
            self.body.add(&format!("{} = {variable}", target.variable), &line.place);
        }
        Ok(())
    }
}
