//! Yes/no tests of an entity or the scene: types, items, armour, groups, and any other.

use hitcurve_base::error::{Result, nearest};
use hitcurve_base::source::Place;

use super::aliases::{AliasKind, listed};
use super::code::{Connective, joined, unbracketed};
use super::cursor::Cursor;
use super::scene::{PropertyOwner, PropertyType};
use super::translator::{LateFunction, Translator};
use super::types::{DAMAGE, ENTITIES};

/// Tests that need a list to look for. They are false for anything but a player.
const PLAYER_LISTS: [&str; 9] =
    ["wielding", "item", "anyitem", "items", "allitems", "wearing", "wearingonly", "group", "permission"];

/// Tests that stand alone. They too are false for anything but a player.
const PLAYER_STATES: [&str; 3] = ["sneaking", "sprinting", "blocking"];

/// The other tests that we know by name, for catching misspellings.
const OTHER_TESTS: [&str; 8] =
    ["type", "onfire", "falling", "underwater", "potioneffect", "tagged", "biome", "region"];

/// What a test looks for among the members of its list.
#[derive(Clone, Copy, PartialEq)]
enum ListTest {
    Wielding,
    AnyItem,
    AllItems,
    Wearing,
    WearingOnly,
    Group,
    /// A test that we know nothing of: each member becomes a yes/no input.
    Other,
}

impl ListTest {
    fn named(stem: &str) -> Self {
        match stem {
            "wielding" => Self::Wielding,
            "item" | "anyitem" => Self::AnyItem,
            "items" | "allitems" => Self::AllItems,
            "wearing" => Self::Wearing,
            "wearingonly" => Self::WearingOnly,
            "group" => Self::Group,
            _ => Self::Other,
        }
    }
}

/// Whose type a test asks for.
#[derive(Clone, Copy, PartialEq)]
enum TypeOf {
    Damage,
    Entity(PropertyOwner),
}

/// A word of a list, and the line that it stands on.
struct ListedWord {
    text: String,
    place: Place,
}

/// An item to look for, written `MATERIAL[@data][*minimum]`.
struct ItemPattern<'t> {
    material: &'t str,
    data: Option<u32>,
    minimum: u32,
}

impl ListedWord {
    fn item(&self) -> Result<ItemPattern<'_>> {
        let malformed = || {
            self.place.find(&self.text).error("expected an item such as IRON_AXE, WOOL@14 or GHAST_TEAR*2")
        };
        let (rest, minimum) = self.text.split_once('*').unwrap_or((&self.text, "1"));
        let (material, data) = match rest.split_once('@') {
            Some((material, data)) => (material, Some(data)),
            None => (rest, None),
        };
        if material.is_empty() || !material.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(malformed());
        }
        let number = |digits: &str| digits.parse().map_err(|_| malformed());
        Ok(ItemPattern { material, data: data.map(number).transpose()?, minimum: number(minimum)? })
    }
}

/// Takes the rest of a test after its dot: up to a comparison, a space that follows no comma, or a bracket that
/// closes something else.
fn path<'t>(cursor: &mut Cursor<'t>) -> &'t str {
    let mut depth = 0;
    let mut after_comma = false;
    let path = cursor.take_while(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        after_comma = c == ',' || (after_comma && c == ' ');
        depth > 0 || (depth == 0 && (after_comma || !(c.is_whitespace() || "<>=!".contains(c))))
    });
    &path[1..]
}

/// The kind of alias that may stand in this test's list.
fn alias_kind(stem: &str) -> Option<AliasKind> {
    match stem.rsplit('_').next()? {
        "wielding" | "item" | "anyitem" | "items" | "allitems" => Some(AliasKind::Item),
        "wearing" | "wearingonly" => Some(AliasKind::Armor),
        "group" => Some(AliasKind::Group),
        "biome" => Some(AliasKind::Biome),
        "region" => Some(AliasKind::Region),
        "enchantment" => Some(AliasKind::Enchantment),
        "material" | "type" => Some(AliasKind::Material),
        "world" | "named" => Some(AliasKind::World),
        _ => None,
    }
}

impl Translator<'_> {
    /// Translates a test of `name`, such as `attacker.wielding.BOW`, with the cursor at the dot after the name.
    pub fn fact(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Result<String> {
        let path = path(cursor);
        let place = cursor.place;
        let (test, argument) = path.split_once('.').unwrap_or((path, ""));
        let test = test.to_lowercase();
        let is_type_test = test == "type" || test == "is";
        let types = if is_type_test { argument } else { path };
        if test.is_empty() || path.ends_with('.') || (is_type_test && argument.is_empty()) {
            return Err(cursor.error(name, format!("the test `{name}.{path}` is not complete")));
        } else if name == "damage_type" && self.event.has_attacker() {
            return self.type_test(TypeOf::Damage, types, place);
        } else if name == "reason" && !self.event.has_attacker() {
            self.reads_reason = true;
            let is = |reason: &str| format!("context.reason == \"{}\"", reason.replace(['"', '(', ')'], ""));
            return Ok(joined(&listed(types).map(is).collect::<Vec<_>>(), Connective::Or));
        }

        let (owner, part) = self.owner(name, place)?;

        let is_entity = part.is_empty() && !matches!(owner, PropertyOwner::World | PropertyOwner::Server);
        if is_type_test && is_entity {
            return self.type_test(TypeOf::Entity(owner), argument, place);
        }
        let stem = ["is", "has"]
            .iter()
            .find_map(|verb| test.strip_prefix(verb).filter(|stem| !stem.is_empty()))
            .unwrap_or(&test);
        let known = [&PLAYER_LISTS[..], &PLAYER_STATES, &OTHER_TESTS].concat();
        if is_entity
            && let Some(meant) = nearest(stem, &known)
            && meant != stem
        {
            let warning = cursor.error(
                path,
                format!("`{test}` is not a test that we know; it becomes an input, false by default"),
            );
            self.warn(warning.help(format!("did you mean `{meant}`?")), place);
        }
        let needs_list = PLAYER_LISTS.contains(&stem);
        let is_of_players = is_entity && (needs_list || PLAYER_STATES.contains(&stem));
        if is_of_players && owner == PropertyOwner::Projectile {
            return Ok("false".into());
        } else if is_of_players && argument.is_empty() && needs_list {
            return Err(cursor.error(name, format!("the test `{name}.{path}` is not complete")));
        }
        let stem = if part.is_empty() { stem.to_owned() } else { format!("{}_{stem}", part.to_lowercase()) };
        let holds = self.test(owner, &stem, argument, place)?;
        let guard = if is_of_players {
            Some(format!("{} == player", owner.type_input()))
        } else {
            owner.present().map(str::to_owned)
        };
        Ok(match guard {
            Some(guard) => joined(&[guard, holds], Connective::And),
            None => holds,
        })
    }

    /// The condition for the test `stem` of an owner, with `argument` as its list if it has one.
    fn test(&mut self, owner: PropertyOwner, stem: &str, argument: &str, place: &Place) -> Result<String> {
        if argument.is_empty() {
            return Ok(self.scene.read(owner, stem, PropertyType::Fact));
        }
        let test = ListTest::named(stem);
        let kind = alias_kind(stem);
        let mut tests = Vec::new();
        for member in self.members(kind, argument, place)? {
            tests.push(match test {
                ListTest::Wielding => self.wielding(owner, &member.item()?),
                ListTest::AnyItem | ListTest::AllItems => {
                    let ItemPattern { material, data, minimum } = member.item()?;
                    let data = data.map(|data| format!("_{data}")).unwrap_or_default();
                    let property = format!("item_{}{data}", material.to_lowercase());
                    format!("{} >= {minimum}", self.scene.read(owner, &property, PropertyType::Int))
                }
                ListTest::Wearing | ListTest::WearingOnly if member.text.contains("*_") => {
                    return Err(member.place.error("an alias cannot be one piece of a set"));
                }
                ListTest::Wearing | ListTest::WearingOnly => {
                    self.wearing(owner, &member.text, test == ListTest::WearingOnly)
                }
                ListTest::Group => {
                    self.scene.read(owner, &format!("group_{}", member.text), PropertyType::Fact)
                }
                ListTest::Other => self.scene.read(
                    owner,
                    &format!("{stem}_{}", member.text.to_lowercase()),
                    PropertyType::Fact,
                ),
            });
            self.scene.check_size(place)?;
        }
        let needs_all = test == ListTest::AllItems && !tests.is_empty();
        Ok(joined(&tests, if needs_all { Connective::And } else { Connective::Or }))
    }

    /// The words of a list, with each alias among them replaced by its own.
    fn members(&mut self, kind: Option<AliasKind>, list: &str, place: &Place) -> Result<Vec<ListedWord>> {
        self.check_decoded(list, place)?;
        let mut members = Vec::new();
        for word in listed(list) {
            self.count(1 + word.len() as u64 / 64, place)?;
            if word.is_empty() {
                return Err(place.error("this list has an empty entry"));
            } else if word.starts_with('_') {
                let Some(kind) = kind else {
                    return Err(place.find(word).error("this test takes no alias"));
                };
                let alias = self.aliases.get(kind, word, place)?;
                // A test with nothing to look for does not load.
                if let Some(why) = &alias.unloaded {
                    self.unloaded
                        .get_or_insert_with(|| why.clone().and_at(&place.find(word), "it is used here"));
                }
                for line in alias.lines.iter().filter(|line| !line.is_empty()) {
                    if line.has_body() {
                        let message = "what stands under this, such as enchantments, is not simulated";
                        self.warn(line.place.error(message), &line.place);
                    }
                    members.extend(self.members(Some(kind), &line.text, &line.place)?);
                }
            } else {
                members.push(ListedWord { text: word.into(), place: place.clone() });
            }
        }
        Ok(members)
    }

    /// The condition that a type is one of those in `list`, or a descendant of one.
    fn type_test(&mut self, of: TypeOf, list: &str, place: &Place) -> Result<String> {
        let (input, tree) = match of {
            TypeOf::Damage => ("context.damage_type".into(), &DAMAGE),
            TypeOf::Entity(owner) => (owner.type_input(), &ENTITIES),
        };
        let known = tree.all();
        let mut tests = Vec::new();
        for ListedWord { text, place } in self.members(Some(AliasKind::Type), list, place)? {
            if text.eq_ignore_ascii_case("none") && of != TypeOf::Damage {
                let warning = place.error("`type.none` is never true in the plugin");
                self.warn(warning.help("`!attacker.type.entity` tests for no attacker"), &place);
                continue;
            }
            let Some(&name) = known.iter().find(|name| name.eq_ignore_ascii_case(&text)) else {
                return Err(place.find(&text).error(format!("unknown type `{text}`")).suggest(&text, &known));
            };
            let mut family = tree.family(name);
            if of == TypeOf::Entity(PropertyOwner::Projectile) {
                family.retain(|member| ENTITIES.family("projectile").contains(member));
            }
            let equalities: Vec<String> =
                family.iter().map(|member| format!("{input} == {member}")).collect();
            let any = joined(&equalities, Connective::Or);
            tests.push(if family.len() > 1 {
                let function =
                    format!("{}_is_{name}", input.trim_start_matches("context.").replace('.', "_"));
                self.late_functions
                    .insert(function.clone(), LateFunction::Condition(unbracketed(&any).into()));
                function + "()"
            } else {
                any
            });
        }
        Ok(joined(&tests, Connective::Or))
    }

    fn wielding(&mut self, owner: PropertyOwner, item: &ItemPattern<'_>) -> String {
        let material = self.scene.read(owner, "wielding", PropertyType::Text);
        let mut terms = vec![format!("{material} == \"{}\"", item.material)];
        if let Some(wanted) = item.data {
            let data = self.scene.read(owner, "wielding_data", PropertyType::Int);
            terms.push(format!("{data} == {wanted}"));
        }
        if item.minimum > 1 {
            let amount = self.scene.read(owner, "wielding_amount", PropertyType::Int);
            terms.push(format!("{amount} >= {}", item.minimum));
        }
        joined(&terms, Connective::And)
    }

    /// The condition that the owner wears each piece of `set`, which has `*` between them.
    fn wearing(&mut self, owner: PropertyOwner, set: &str, nothing_else: bool) -> String {
        let mut terms = Vec::new();
        for piece in set.split('*') {
            let property = format!("wearing_{}", piece.trim().to_lowercase());
            terms.push(self.scene.read(owner, &property, PropertyType::Fact));
        }
        terms.sort();
        terms.dedup();
        if nothing_else {
            let function = format!("{}pieces_worn", owner.prefix().replace('.', "_"));
            self.scene.read(owner, "wearing_other", PropertyType::Fact);
            terms.push(format!("{function}() == {}", terms.len()));
            self.late_functions.insert(function, LateFunction::PiecesWorn(owner));
        }
        joined(&terms, Connective::And)
    }
}
