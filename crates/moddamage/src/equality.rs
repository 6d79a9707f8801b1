//! An enum compared with text: `damage_type == "FALL"`.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;

use super::cursor::Cursor;
use super::scene::PropertyOwner;
use super::translator::Translator;
use super::types::{DAMAGE, ENTITIES, TypeTree};

/// The input that holds one of the plugin's enums.
struct EnumInput {
    input: String,
    /// The type tree, and those of its members that the input takes. `None` where it takes any text.
    members: Option<(&'static TypeTree, Vec<&'static str>)>,
    /// The condition that the input's owner is there, if it may be absent.
    present: Option<&'static str>,
}

/// One side of an equality: a name, or text in quotes.
enum Comparand<'t> {
    Name(&'t str),
    Text(&'t str),
}

fn comparand<'t>(cursor: &mut Cursor<'t>) -> Option<Comparand<'t>> {
    let Some(quote) = cursor.eat_any(&["\"", "'"]) else { return Some(Comparand::Name(cursor.word())) };
    let (text, rest) = cursor.rest.split_once(quote)?;
    cursor.rest = rest;
    Some(Comparand::Text(text))
}

/// `name == "text"`, or with `is_negated`, `name != "text"`.
struct Equality<'t> {
    name: &'t str,
    text: &'t str,
    is_negated: bool,
}

/// Parses an equality of a name and text, which may stand on either side.
fn parse<'t>(cursor: &mut Cursor<'t>) -> Option<Equality<'t>> {
    let left = comparand(cursor)?;
    let is_negated = cursor.eat("!=");
    if !is_negated {
        cursor.eat_any(&["==", "="])?;
    }
    match (left, comparand(cursor)?) {
        (Comparand::Name(name), Comparand::Text(text)) | (Comparand::Text(text), Comparand::Name(name)) => {
            Some(Equality { name, text, is_negated })
        }
        _ => None,
    }
}

impl Translator<'_> {
    /// Translates the comparison with text at the cursor; `None`, with nothing taken, if there is none.
    pub fn text_equality(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<String>> {
        let mut ahead = *cursor;
        let Some(Equality { name, text, is_negated }) = parse(&mut ahead) else { return Ok(None) };
        *cursor = ahead;
        if text.contains("%{") {
            return Err(cursor.error(text, "text with `%{…}` in it cannot be compared"));
        }
        let EnumInput { input, members, present } = self.named_enum(name, cursor.place)?;
        let test = match self.member(members, text, cursor.place) {
            Some(member) if is_negated => format!("{input} != {member}"),
            Some(member) => format!("{input} == {member}"),
            None => is_negated.to_string(),
        };
        Ok(Some(match present {
            Some(present) => format!("({present} and {test})"),
            None => test,
        }))
    }

    /// The input for `damage_type`, `reason`, or an entity's type such as `target_type`.
    fn named_enum(&mut self, name: &str, place: &Place) -> Result<EnumInput> {
        if name == "damage_type" && self.event.has_attacker() {
            return Ok(EnumInput {
                input: "context.damage_type".into(),
                members: Some((&DAMAGE, DAMAGE.all())),
                present: None,
            });
        } else if name == "reason" && !self.event.has_attacker() {
            self.reads_reason = true;
            return Ok(EnumInput { input: "context.reason".into(), members: None, present: None });
        }
        let no_enum = || {
            let error = place.find(name).error(format!("`{name}` cannot be compared with text"));
            error.help("`damage_type`, `reason` and an entity's type, such as `target_type`, can")
        };
        if !name.to_lowercase().ends_with("_type") && name != "reason" {
            return Err(no_enum());
        }
        let (owner, property) = self.owner(name, place)?;
        if !property.eq_ignore_ascii_case("type") {
            return Err(no_enum());
        }
        let members = match owner {
            PropertyOwner::Attacker | PropertyOwner::Defender => ENTITIES.all(),
            PropertyOwner::Projectile => ENTITIES.family("projectile"),
            _ => return Err(no_enum()),
        };
        Ok(EnumInput {
            input: owner.type_input(),
            members: Some((&ENTITIES, members)),
            present: owner.present(),
        })
    }

    /// The code for the member whose name is `text`, letter for letter. Warns if there is none.
    fn member(
        &mut self,
        members: Option<(&TypeTree, Vec<&'static str>)>,
        text: &str,
        place: &Place,
    ) -> Option<String> {
        let never = place.find(text).error(format!("this never equals `{text:.40}`"));
        let Some((tree, members)) = members else {
            if !text.is_empty() && text.chars().all(|c| c.is_ascii_uppercase() || c == '_') {
                return Some(format!("\"{text}\""));
            }
            self.warn(never.help("the plugin names each reason in capitals"), place);
            return None;
        };
        let Some(&member) = members.iter().find(|member| member.to_uppercase() == text) else {
            self.warn(never.suggest(text, members.iter().map(|member| member.to_uppercase())), place);
            return None;
        };
        if tree.family(member).len() > 1 {
            let warning = place.find(text).error(format!("the types under `{text}` do not equal it"));
            self.warn(warning.help(format!("the test `.is.{member}` holds for them too")), place);
        }
        Some(member.into())
    }
}
