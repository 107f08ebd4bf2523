//! ConfigMaps, Secrets and ServiceAccounts.

use crate::apiserver::kinds::strategy::*;
use crate::apiserver::stored::BASE64;
use crate::document::{Arena, Decoded, Map, Member};
use base64::Engine;

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[
        Strategy::of("ConfigMap"),
        Strategy::of("Secret"),
        Strategy::of("ServiceAccount")
            .unmodelled_subresources(&["token"])
            .with(&[ListItemsMayLackKeys])
            .prepare(service_account),
    ],
    defaults: DEFAULTS,
    defaulters: &[("core.Secret", string_data)],
    ..Group::EMPTY
};

const DEFAULTS: &str = r#"
[core.Secret]
type = "Opaque"
"#;

fn string_data<'a>(arena: &'a Arena, secret: Map<'a>) -> Map<'a> {
    let Some(plain) = secret.get_map("stringData") else { return secret };
    let encoded = plain.iter().map(|&Member { key, value }| {
        Member::from((key, arena.str(&BASE64.encode(value.as_str().unwrap_or_default()))))
    });
    let all = arena.collect(secret.part(&["data"]).into_iter().chain(encoded));
    secret.without(arena, "stringData").with(arena, "data", arena.map_last_wins(&all))
}

/// A reference to a Secret keeps only its name.
fn service_account<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    new.edit_each(arena, "secrets", |secret| {
        arena.map(secret.get("name").map(|name| ("name", name)))
    })
}
