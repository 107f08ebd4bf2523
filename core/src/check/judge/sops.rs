//! A manifest that SOPS has encrypted, as a server will get it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::check::{Code, Finding};
use crate::document::{Arena, Decoded, Identity, Map, Member, Node, json};
use crate::preview::WarningCode;

pub(super) fn is_encrypted(text: &str) -> bool {
    text.starts_with("ENC[") && text.ends_with(']')
}

/// `manifest` without SOPS's own data, and with a value that a server takes for each encrypted one
/// of a Secret. That is the one of `live` if there is one, since no change can be told.
pub(super) fn readable<'a>(arena: &'a Arena, manifest: Map<'a>, live: Option<Map<'a>>) -> Map<'a> {
    if manifest.get_map("sops").is_none() {
        return manifest;
    }
    let manifest = manifest.without(arena, "sops");
    if !Identity::of(manifest).is_secret() {
        return manifest;
    }
    let mut live_data = live.unwrap_or(Map::EMPTY).part(&["data"]).lookup();
    let mut data = Vec::from_iter(manifest.part(&["data"]));
    let mut string_data = Vec::new();
    for member in manifest.part(&["stringData"]) {
        match member.value.as_str() {
            Some(text) if is_encrypted(text) => data.push(member),
            _ => string_data.push(member),
        }
    }
    for Member { key, value } in &mut data {
        if value.as_str().is_some_and(is_encrypted) {
            *value = live_data.get(key).unwrap_or_else(|| stand_in(arena, *value));
        }
    }
    let unless_empty =
        |members: &[Member<'a>]| (!members.is_empty()).then(|| arena.map_last_wins(members).into());
    let manifest = manifest.set(arena, "data", unless_empty(&data));
    manifest.set(arena, "stringData", unless_empty(&string_data))
}

/// A server would warn that a stand-in is no certificate.
pub(super) fn drop_warnings_about_stand_ins(manifest: Map<'_>, findings: &mut Vec<Finding>) {
    if manifest.get_map("sops").is_some() && Identity::of(manifest).is_secret() {
        findings.retain(|finding| finding.code != Code::Warning(WarningCode::ServerWarning));
    }
}

/// It changes when the ciphertext does, and is a JSON object, as a pull secret must be.
fn stand_in<'a>(arena: &'a Arena, ciphertext: Node<'a>) -> Node<'a> {
    let text = json::write(arena.map([("encrypted", ciphertext)]).into());
    arena.str(&BASE64_STANDARD.encode(text)).into()
}
