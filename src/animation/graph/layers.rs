//! Compiles a graph's layers and their state machines.
//!
//! Several `[[layers]]` tables may have the same name, which is how a scene extends the default graph. They are merged
//! into one layer: a later table's keys and states replace earlier ones, and its transitions take priority.

use std::collections::BTreeMap;

use anyhow::Result;
use toml::Spanned;

use super::motions::MotionResolver;
use super::text::{LayerMode, LayerText, OneOrMore, SpannedName, StateText, TransitionText};
use super::values::ValueReader;
use super::{ChannelSetting, GraphLayer, GraphSource, GraphState, MorphSetting, Transition};
use crate::animation::PoseChannel;
use crate::animation::mask::{LayerMask, MaskEntry};
use crate::animation::parameters::{Condition, NumberSource, Parameter};
use crate::settings::Document;

/// The length of a cross-fade whose transition gives none, in seconds.
const DEFAULT_BLEND_TIME: f32 = 0.25;

/// One `[[layers]]` table, and a reader for the document that it is in.
#[derive(Clone, Copy)]
struct LayerTable<'a> {
    reader: ValueReader<'a>,
    text: &'a LayerText,
}

/// Compiles the layers of all `sources` (the graph's files), in the order in which their names first appear.
pub fn compile(
    sources: &[GraphSource],
    parameters: &[Parameter],
    motions: &mut MotionResolver,
) -> Result<Vec<GraphLayer>> {
    let mut tables_by_layer: Vec<Vec<LayerTable>> = Vec::new();
    for &(document, graph) in sources {
        for text in &graph.layers {
            let table = LayerTable { reader: ValueReader { document, parameters }, text };
            match tables_by_layer.iter_mut().find(|tables| tables[0].text.name == text.name) {
                Some(tables) => tables.push(table),
                None => tables_by_layer.push(vec![table]),
            }
        }
    }
    let mut layers = Vec::new();
    for tables in &tables_by_layer {
        layers.push(compile_layer(tables, &layers, motions)?);
    }
    Ok(layers)
}

/// Merges `tables`, which all have the same name, into one layer.
fn compile_layer(
    tables: &[LayerTable],
    earlier_layers: &[GraphLayer],
    motions: &mut MotionResolver,
) -> Result<GraphLayer> {
    // The states are compiled first, because a transition in any table may name a state in any other.
    let mut states = BTreeMap::new();
    for table in tables {
        for (name, text) in &table.text.states {
            states.insert(name.as_ref(), compile_state(table.reader, name, text, motions)?);
        }
    }
    let first = tables[0];
    let mut layer = GraphLayer {
        name: first.text.name.as_ref().clone(),
        mask: LayerMask::all(),
        weight: NumberSource::Constant(1.0),
        additive: false,
        channels: Vec::new(),
        sync: None,
        states: states.into_values().collect(),
        default_state: 0,
        transitions: Vec::new(),
    };
    for &table in tables {
        merge_table(&mut layer, table, earlier_layers)?;
    }

    let mistake = |message: &str| first.reader.document.mistake(first.text.name.span(), message);
    if layer.sync.is_some() && !layer.states.is_empty() {
        return Err(mistake("a layer with `sync` takes another's pose, and cannot have states"));
    }
    if layer.states.len() > 1 && tables.iter().all(|table| table.text.default.is_none()) {
        return Err(mistake("this layer has several states; name the first with `default`"));
    }
    Ok(layer)
}

/// Applies every key of `table`, apart from its states, to `layer`.
fn merge_table(layer: &mut GraphLayer, table: LayerTable, earlier_layers: &[GraphLayer]) -> Result<()> {
    let LayerTable { reader, text } = table;
    if let Some(entries) = &text.mask {
        layer.mask = compile_mask(reader.document, entries)?;
    }
    if let Some(weight) = &text.weight {
        layer.weight = reader.weight(weight)?;
    }
    if let Some(source) = &text.sync {
        let known = earlier_layers.iter().map(|layer| layer.name.as_str());
        layer.sync = Some(reader.document.find("earlier layer", source, known)?);
    }
    if let Some(default) = &text.default {
        layer.default_state = find_state(reader.document, default, &layer.states)?;
    }
    if let Some(mode) = text.mode {
        layer.additive = mode == LayerMode::Additive;
    }
    layer.channels.extend(reader.channels("IK target", &PoseChannel::IK, &text.ik)?);

    // This table's transitions go in front of those of earlier tables.
    let mut transitions = Vec::new();
    for transition in &text.transitions {
        transitions.push(compile_transition(reader, transition, &layer.states)?);
    }
    transitions.append(&mut layer.transitions);
    layer.transitions = transitions;
    Ok(())
}

/// Compiles a list such as `["right_arm", "!rightHand"]`, in which `!` takes a body part or bone out of the mask.
fn compile_mask(document: &Document, names: &[SpannedName]) -> Result<LayerMask> {
    let mut entries = Vec::new();
    for name in names {
        let excluded_name = name.as_ref().strip_prefix('!');
        let bare_name = Spanned::new(name.span(), excluded_name.unwrap_or(name.as_ref()).to_owned());
        let name_index = document.find("body part or bone", &bare_name, LayerMask::names())?;
        entries.push(MaskEntry { name_index, included: excluded_name.is_none() });
    }
    Ok(LayerMask::new(&entries))
}

fn compile_state(
    reader: ValueReader,
    name: &SpannedName,
    text: &StateText,
    motions: &mut MotionResolver,
) -> Result<GraphState> {
    let mut channels = reader.channels("IK target", &PoseChannel::IK, &text.ik)?;
    channels.extend(reader.channels("expression", &PoseChannel::EXPRESSIONS, &text.expressions)?);
    if let Some(look) = &text.look {
        channels.push(ChannelSetting { channel: PoseChannel::Look, value: reader.weight(look)? });
    }
    let motion = match &text.motion {
        Some(motion) => Some(motions.find(reader.document, motion)?),
        None => None,
    };
    let speed = match &text.speed {
        Some(speed) => reader.number(speed)?,
        None => NumberSource::Constant(1.0),
    };
    let mut morphs = Vec::new();
    for (name, weight) in &text.morphs {
        morphs.push(MorphSetting { name: name.as_ref().clone(), weight: reader.weight(weight)? });
    }
    Ok(GraphState {
        name: name.as_ref().clone(),
        motion,
        speed,
        channels,
        morphs,
        on_enter: reader.assignments(&text.on_enter)?,
        on_exit: reader.assignments(&text.on_exit)?,
    })
}

fn compile_transition(reader: ValueReader, text: &TransitionText, states: &[GraphState]) -> Result<Transition> {
    let document = reader.document;
    let to = find_state(document, &text.to, states)?;
    let from = match OneOrMore::to_list(&text.from).as_slice() {
        [only] if only.as_ref() == "any" => (0..states.len()).filter(|&state| state != to).collect(),
        names => names.iter().map(|name| find_state(document, name, states)).collect::<Result<_>>()?,
    };
    let mut conditions = Vec::new();
    if let Some(when) = &text.when {
        for condition in OneOrMore::to_list(when) {
            let parsed = Condition::parse(condition.as_ref(), reader.parameters);
            conditions.push(parsed.map_err(|message| document.mistake(condition.span(), message))?);
        }
    }
    if conditions.is_empty() && text.exit_time.is_none() {
        let message = "this transition would be taken at once; give it `when` or `exit_time`";
        return Err(document.mistake(text.to.span(), message));
    }
    let blend_time = text.blend_time.unwrap_or(DEFAULT_BLEND_TIME);
    Ok(Transition { from, to, conditions, exit_time: text.exit_time, blend_time })
}

/// The index of the state called `name`.
fn find_state(document: &Document, name: &SpannedName, states: &[GraphState]) -> Result<usize> {
    document.find("state", name, states.iter().map(|state| state.name.as_str()))
}
