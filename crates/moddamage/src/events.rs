//! Puts the rules file together: the inputs, each event's routines, and how each event ends.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::lists;
use hitcurve_base::number::counted;
use hitcurve_base::source::Place;

use super::Syntax;
use super::code::GeneratedCode;
use super::config::{Config, Event};
use super::outline::ConfigSection;
use super::scene::{PropertyOwner, PropertyType};
use super::translator::{EventRoutines, LateFunction, Translator};
use super::types::{DAMAGE, ENTITIES};

const MOST_WARNINGS: usize = 20;
const MOST_EVENT_NAMES: usize = 8;

/// Generates the whole rules file for a config.
pub(super) fn translate(
    config: &Config<'_>,
    syntax: Syntax,
    is_lossy: bool,
    warnings: &mut Vec<Error>,
) -> Result<GeneratedCode> {
    let mut translator = Translator::new(&config.aliases, syntax, is_lossy);
    let losses = events(&mut translator, config)?;
    let ending = ending(&mut translator);

    let mut code = GeneratedCode::default();
    declare(&mut code, &translator, config);
    late_functions(&mut code, &translator);
    code.append(translator.functions);
    code.add_boilerplate(
        "\nvalue = if context.event == death { trunc(context.value) } else { context.value }\nlet is_cancelled = false",
    );
    translator.scene.declare_variables(&mut code);
    code.add_boilerplate("");
    code.append(translator.body);
    code.add_boilerplate(&ending);

    warnings.append(&mut translator.warnings);
    let rest = |more: usize| Error::new(format!("and {}", counted(more, "more warning")));
    *warnings = lists::cut_short(std::mem::take(warnings), MOST_WARNINGS, rest);
    warnings.extend(losses);
    warnings.extend(skipped(translator.skipped, &config.other_events));
    Ok(code)
}

/// Writes each event's routines. Returns a warning for each event that loses them.
fn events(translator: &mut Translator<'_>, config: &Config<'_>) -> Result<Vec<Error>> {
    let mut losses = Vec::new();
    let mut faults: Vec<(Event, Error)> = Vec::new();
    for (event, ConfigSection { key, is_ignored, .. }) in &config.events {
        let name = event.name();
        // An ignored key is translated too, so that a scenario may set the inputs that it reads.
        let loaded = translator.event_routines(*event, key)?;
        if *is_ignored || faults.iter().any(|(faulty, _)| faulty == event) {
            continue;
        }
        translator.body.add(&format!("if context.event == {name} {{"), &key.place);
        match loaded {
            EventRoutines::Whole(code) => translator.body.nest(code),
            EventRoutines::Dropped(why) => {
                losses.push(why.note(format!("so, as in the plugin, the whole {name} event is dropped")))
            }
            EventRoutines::Faulty(fault) => {
                // This fails at just those points that simulate the event, and fails as the fault.
                let refusal = "let refused = 1 div 0  # The config has a fault in this event.";
                translator.body.add(refusal, &Place::standing_for(fault.clone()));
                losses.push(fault.clone().note(format!("so the {name} event cannot be simulated")));
                faults.push((*event, fault));
            }
        }
        translator.body.add("}", &key.place);
        translator.body.add_boilerplate("");
    }
    // Damage is what a config is for: with that at fault and no other event left, there is nothing to run.
    let fault_of = |event: Event| faults.iter().find(|(faulty, _)| *faulty == event);
    match fault_of(Event::Damage) {
        Some((_, fault)) if config.events.iter().all(|(event, _)| fault_of(*event).is_some()) => {
            Err(fault.clone())
        }
        _ => Ok(losses),
    }
}

/// Writes the file's declarations: its outcomes, inputs and output.
fn declare(code: &mut GeneratedCode, translator: &Translator<'_>, config: &Config<'_>) {
    let events = Event::ALL.map(Event::name).join(" | ");
    let entities = ENTITIES.all().join(" | ");
    let first_event = config.events.first().map_or(Event::Damage, |(event, _)| *event).name();
    let source = if translator.syntax == Syntax::Script { "game" } else { "wiki" };
    code.add_boilerplate(&format!(
        "## A ModDamage config, translated.\n\n\
         outcomes applied, cancelled\n\n\
         input context.event: {events} = {first_event}\n\
         input context.source: wiki | game = {source}  ## Which to follow where the wiki page and the plugin differ.\n\
         input context.value: float = 1  ## The damage, health, heal amount or experience before any routine.\n\
         input context.damage_type: {} = living\n\
         input attacker.type: none | {entities} = player\n\
         input defender.type: {entities} = player  ## The config's `target` or `entity`.",
        DAMAGE.all().join(" | ")
    ));
    if translator.reads_projectile {
        code.add_boilerplate(&format!(
            "input context.projectile_type: none | {} = none",
            ENTITIES.family("projectile").join(" | ")
        ));
    }
    if translator.reads_reason {
        code.add_boilerplate("input context.reason: text = \"\"");
    }
    translator.scene.declare_inputs(code);
    code.add_boilerplate("\noutput value: float  ## After every routine; 0 when cancelled.\n");
}

/// Writes each [`LateFunction`], once every routine has been read.
fn late_functions(code: &mut GeneratedCode, translator: &Translator<'_>) {
    for (name, function) in &translator.late_functions {
        match function {
            LateFunction::Condition(condition) => {
                code.add_boilerplate(&format!("fn {name}() -> bool {{ return {condition} }}"))
            }
            LateFunction::PiecesWorn(owner) => {
                code.add_boilerplate(&format!("fn {name}() -> int {{\nlet pieces = 0"));
                for piece in translator.scene.facts(*owner, "wearing_") {
                    code.add_boilerplate(&format!("if {piece} {{ pieces += 1 }}"));
                }
                code.add_boilerplate("return pieces\n}");
            }
        }
    }
}

/// The code that follows the routines, and turns the final value into an outcome.
fn ending(translator: &mut Translator<'_>) -> String {
    let most = translator.scene.read(PropertyOwner::Defender, "maxhealth", PropertyType::Float);
    let lifeless: Vec<String> =
        ENTITIES.family("nonliving").iter().map(|name| format!("defender.type != {name}")).collect();
    translator.late_functions.insert("has_health".into(), LateFunction::Condition(lifeless.join(" and ")));
    format!(
        "if is_cancelled and context.event != death {{\nvalue = 0\nresult cancelled \"cancel\"\n}}\n\
         let ends_at_zero = match context.event {{\n\
         damage => value != context.value\nspawn => has_health()\nheal => true\ndeath => false\n}}\n\
         if ends_at_zero and value <= 0 {{\nvalue = 0\nresult cancelled \"0 or less\"\n}}\n\
         if context.event == spawn and has_health() and value > {most} {{\nvalue = {most}\nresult applied \"capped at max health\"\n}}\n\
         result applied"
    )
}

/// The warning that counts the routines and events that were skipped, if any were.
fn skipped(routines: usize, other_events: &[&str]) -> Option<Error> {
    let mut names: Vec<String> =
        other_events.iter().take(MOST_EVENT_NAMES).map(|name| format!("{name:.40}")).collect();
    if other_events.len() > MOST_EVENT_NAMES {
        names.push("…".into());
    }
    let mut parts = Vec::new();
    match routines {
        0 => {}
        1 => parts.push("1 message or effect".into()),
        _ => parts.push(format!("{routines} messages and effects")),
    }
    if !names.is_empty() {
        parts.push(format!("{} ({})", counted(other_events.len(), "other event"), names.join(", ")));
    }
    if parts.is_empty() {
        return None;
    }
    Some(Error::new(format!("skipped {}, which cannot change the value", parts.join(" and "))))
}
