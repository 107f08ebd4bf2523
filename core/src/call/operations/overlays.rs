//! Editing manifests, and writing them out.

use crate::call::options::*;
use crate::call::{Call, Inputs, OperationSpec, Returns};
use crate::document::{Map, Node, yaml};
use crate::error::Result;
use crate::overlay::{OverlayOptions, Placeholders};
use crate::patch::Subject;
use crate::validation::LabelSelector;

pub static OVERLAY: OperationSpec = OperationSpec {
    name: "overlay",
    documents: &["obj", "patch"],
    inputs: Inputs::ObjectAndPatch,
    options: &[KIND, UNKEYED_LISTS],
    returns: Returns::ObjectOrNull,
    is_request: false,
    run: |call| overlay(call, None),
};

pub static DUMP_YAML: OperationSpec = OperationSpec {
    name: "dumpYaml",
    documents: &["documents"],
    inputs: Inputs::Stream,
    options: &[],
    returns: Returns::Data,
    is_request: false,
    run: |call| Ok(call.arena.str(&yaml::write_stream(call.documents)).into()),
};

/// [`OVERLAY`] for Pulumi's inputs, in which the strings that start with `prefix` are placeholders.
pub static OVERLAY_INPUTS: OperationSpec = OperationSpec {
    name: "overlayInputs",
    documents: &["obj", "patch", "prefix"],
    run: |call| overlay(call, call.documents[2].as_str()),
    ..OVERLAY
};

/// Whether the text of a label selector selects an object that has these labels.
pub static SELECTS: OperationSpec = OperationSpec {
    name: "selects",
    documents: &["selector", "labels"],
    inputs: Inputs::ObjectAndPatch,
    options: &[],
    returns: Returns::Data,
    is_request: false,
    run: |call| {
        let selector: LabelSelector = call.documents[0].as_str().unwrap_or_default().parse()?;
        Ok(selector.selects(call.documents[1].as_map().unwrap_or(Map::EMPTY)).into())
    },
};

fn overlay<'a>(call: Call<'a>, prefix: Option<&'a str>) -> Result<Node<'a>> {
    let subject = Subject { schema: Some(call.schema), kind: call.text(KIND) };
    let options = OverlayOptions {
        subject,
        unkeyed_lists: call.choice(UNKEYED_LISTS)?.unwrap_or_default(),
        placeholders: prefix.map(|prefix| Placeholders { prefix }),
    };
    Ok(options.apply(call.arena, call.documents[0], call.documents[1])?.unwrap_or(Node::Null))
}
