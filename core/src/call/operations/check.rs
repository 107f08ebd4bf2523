//! Checking a deploy.

use std::str::FromStr;

use crate::call::options::*;
use crate::call::{Call, Inputs, OperationSpec, Returns};
use crate::check::{CheckOptions, Format, Given};
use crate::document::{Decoded, Map, Node, json};
use crate::error::{Error, Result};

/// Each document is an object, a `List`, YAML or JSON text as a string, a file as
/// `{"file": name, "text": text}`, or a list of any of these. `base` and `live` may be null.
///
/// The answer has `ok`, `summary`, `notes` and `outcomes`, and `rendered` with the text of each
/// format that is not those outcomes as data.
pub static CHECK: OperationSpec = OperationSpec {
    name: "check",
    documents: &["manifests", "base", "live"],
    inputs: Inputs::Objects,
    options: &[
        VIA,
        FIELD_MANAGER,
        FORCE,
        SUBRESOURCE,
        NAMESPACE,
        PRUNE,
        COMPLETE,
        FAIL_ON,
        IGNORE,
        SHOW_SECRETS,
        HELM,
    ],
    returns: Returns::Data,
    is_request: false,
    run: check,
};

fn check(call: Call<'_>) -> Result<Node<'_>> {
    let arena = call.arena;
    let side = |position: usize| Some(call.documents[position]).filter(|side| !side.is_null());
    let given = Given {
        manifests: call.documents[0],
        base: side(1),
        live: side(2),
        via: call.choice(VIA)?,
    };
    let options = CheckOptions {
        schema: Some(call.schema),
        snapshot: call.snapshot,
        complete: call.is_set(COMPLETE),
        helm: call.text(HELM),
        field_manager: call.text(FIELD_MANAGER),
        force: call.is_set(FORCE),
        subresource: call.text(SUBRESOURCE).unwrap_or_default(),
        namespace: call.text(NAMESPACE),
        prune: call.is_set(PRUNE),
        fail_on: choices(call, FAIL_ON)?,
        ignore: choices(call, IGNORE)?,
        show_secrets: call.is_set(SHOW_SECRETS),
        ..CheckOptions::default()
    };
    let report = given.check(arena, options)?;
    let texts = Format::ALL.iter().filter(|format| !matches!(format, Format::Json | Format::Yaml));
    let rendered = texts.map(|&format| (format.as_str(), arena.str(&report.render(format))));
    // The answer outlives the report, so it is read from a text that the arena holds.
    let answer = json::parse(arena, arena.str(&report.to_json_text()))?;
    let answer = answer.as_map().unwrap_or(Map::EMPTY);
    Ok(answer.with(arena, "rendered", arena.map(rendered)).into())
}

fn choices<'a, T: Copy + FromStr<Err = Error>>(
    call: Call<'a>,
    option: &OptionSpec,
) -> Result<&'a [T]> {
    let names = call.options.items(option.name).iter().filter_map(|name| name.as_str());
    Ok(call.arena.try_collect(names.map(str::parse))?.leak())
}
