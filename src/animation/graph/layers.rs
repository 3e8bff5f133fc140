//! Checking layers and their state machines. A layer that repeats an earlier one's name extends it.

use std::collections::BTreeMap;

use anyhow::Result;
use toml::Spanned;

use super::motions::Motions;
use super::names::Names;
use super::text::{LayerText, Mode, Name, OneOrMore, StateText, TransitionText};
use super::{Layer, Part, State, Transition};
use crate::animation::Channel;
use crate::animation::mask::Mask;
use crate::animation::parameters::{Amount, Condition, Parameter};
use crate::settings::Document;

const USUAL_BLEND_TIME: f32 = 0.25;

/// Everything written under one layer's name, the latest last.
type Texts<'a> = Vec<(Names<'a>, &'a LayerText)>;

pub fn build(parts: &[Part], parameters: &[Parameter], motions: &mut Motions) -> Result<Vec<Layer>> {
    let mut groups: Vec<Texts> = Vec::new();
    for &(document, text) in parts {
        for layer in &text.layers {
            let entry = (Names { document, parameters }, layer);
            match groups.iter_mut().find(|group| group[0].1.name == layer.name) {
                Some(group) => group.push(entry),
                None => groups.push(vec![entry]),
            }
        }
    }
    let mut layers = Vec::new();
    for texts in &groups {
        layers.push(layer(texts, &layers, motions)?);
    }
    Ok(layers)
}

fn layer(texts: &Texts, earlier: &[Layer], motions: &mut Motions) -> Result<Layer> {
    let (Names { document: first_document, .. }, first) = texts[0];
    let mut layer = Layer {
        name: first.name.as_ref().clone(),
        mask: Mask::all(),
        weight: Amount::Fixed(1.0),
        additive: false,
        channels: Vec::new(),
        sync: None,
        states: Vec::new(),
        default: 0,
        transitions: Vec::new(),
    };
    let mut states = BTreeMap::new();
    for &(names, text) in texts {
        for (name, text) in &text.states {
            states.insert(name.as_ref(), state(names, name, text, motions)?);
        }
    }
    layer.states = states.into_values().collect();
    for &(names, text) in texts {
        let document = names.document;
        if let Some(entries) = &text.mask {
            layer.mask = mask(document, entries)?;
        }
        if let Some(weight) = &text.weight {
            layer.weight = names.weight(weight)?;
        }
        if let Some(sync) = &text.sync {
            layer.sync = Some(document.find("earlier layer", sync, earlier.iter().map(|layer| layer.name.as_str()))?);
        }
        if let Some(default) = &text.default {
            layer.default = find_state(document, default, &layer.states)?;
        }
        layer.additive = text.mode.map_or(layer.additive, |mode| mode == Mode::Additive);
        layer.channels.extend(names.channels("IK target", &Channel::IK, &text.ik)?);
        let transitions = text.transitions.iter().map(|text| transition(names, text, &layer.states));
        layer.transitions.splice(0..0, transitions.collect::<Result<Vec<_>>>()?);
    }
    if layer.sync.is_some() && !layer.states.is_empty() {
        return Err(first_document
            .mistake(first.name.span(), "a layer with `sync` takes another's pose, and cannot have states"));
    }
    if layer.states.len() > 1 && texts.iter().all(|(_, text)| text.default.is_none()) {
        return Err(
            first_document.mistake(first.name.span(), "this layer has several states; name the first with `default`")
        );
    }
    Ok(layer)
}

fn mask(document: &Document, entries: &[Name]) -> Result<Mask> {
    let entry = |entry: &Name| {
        let name = entry.as_ref().strip_prefix('!');
        let part = Spanned::new(entry.span(), name.unwrap_or(entry.as_ref()).to_owned());
        Ok((document.find("body part or bone", &part, Mask::names())?, name.is_none()))
    };
    Ok(Mask::new(&entries.iter().map(entry).collect::<Result<Vec<_>>>()?))
}

fn state(names: Names, name: &Name, text: &StateText, motions: &mut Motions) -> Result<State> {
    let mut channels = names.channels("IK target", &Channel::IK, &text.ik)?;
    channels.extend(names.channels("expression", &Channel::EXPRESSIONS, &text.expressions)?);
    if let Some(look) = &text.look {
        channels.push((Channel::Look, names.weight(look)?));
    }
    Ok(State {
        name: name.as_ref().clone(),
        motion: text.motion.as_ref().map(|motion| motions.find(names.document, motion)).transpose()?,
        speed: text.speed.as_ref().map_or(Ok(Amount::Fixed(1.0)), |speed| names.amount(speed))?,
        channels,
        on_enter: names.assignments(&text.on_enter)?,
        on_exit: names.assignments(&text.on_exit)?,
    })
}

fn transition(names: Names, text: &TransitionText, states: &[State]) -> Result<Transition> {
    let document = names.document;
    let to = find_state(document, &text.to, states)?;
    let from = match OneOrMore::names(&text.from).as_slice() {
        [any] if any.as_ref() == "any" => (0..states.len()).filter(|&state| state != to).collect(),
        listed => listed.iter().map(|name| find_state(document, name, states)).collect::<Result<_>>()?,
    };
    let condition = |text: Name| {
        Condition::parse(text.as_ref(), names.parameters).map_err(|message| document.mistake(text.span(), message))
    };
    let conditions: Vec<_> = text.when.iter().flat_map(OneOrMore::names).map(condition).collect::<Result<_>>()?;
    if conditions.is_empty() && text.exit_time.is_none() {
        return Err(
            document.mistake(text.to.span(), "this transition would be taken at once; give it `when` or `exit_time`")
        );
    }
    Ok(Transition {
        from,
        to,
        conditions,
        exit_time: text.exit_time,
        blend_time: text.blend_time.unwrap_or(USUAL_BLEND_TIME),
    })
}

fn find_state(document: &Document, name: &Name, states: &[State]) -> Result<usize> {
    document.find("state", name, states.iter().map(|state| state.name.as_str()))
}
