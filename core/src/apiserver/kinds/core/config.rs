//! ConfigMaps, Secrets and ServiceAccounts.

use crate::apiserver::kinds::strategy::*;
use crate::apiserver::stored::BASE64;
use crate::document::{Arena, Decoded, Map, Member, Node, json};
use crate::error::{ErrorKind, Reason};
use crate::validation::{Field, formats};
use base64::Engine;

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[
        Strategy::of("ConfigMap").with(&[UpdateRevalidatesMetadata]).validate(validate_config_map),
        Strategy::of("Secret")
            .with(&[UpdateRevalidatesMetadata])
            .validate(validate_secret)
            .warn(warn_of_secret),
        Strategy::of("ServiceAccount")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .unmodelled_subresources(&["token"])
            .with(&[ListItemsMayLackKeys, UpdateRevalidatesMetadata])
            .prepare(service_account)
            .validate(|_| {})
            .warn(warn_of_account),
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

/// The most that the values of one ConfigMap or Secret may hold.
const MAX_DATA_BYTES: usize = 1 << 20;

fn validate_config_map(object: Field<'_>) {
    let text = object.get("data");
    let binary = object.get("binaryData");
    let bytes = entries(text, str::len) + entries(binary, decoded_length);
    limit_size(object.reported_without_name(), bytes);
    if binary.is_set() {
        let mut in_binary = binary.map().lookup();
        for (key, entry) in text.entries() {
            entry.holding(key).must(in_binary.get(key).is_none(), "key is also in binaryData");
        }
    }
    keep_if_immutable(object, &["data", "binaryData"]);
}

fn validate_secret(secret: Field<'_>) {
    let data = secret.get("data");
    limit_size(data, entries(data, decoded_length));
    keep_if_immutable(secret, &["data"]);
    let present = |key| {
        if !data.key(key).is_set() {
            data.key(key).missing("this type of Secret needs it");
        }
        data.key(key)
    };
    match secret.get("type").immutable().text() {
        "kubernetes.io/service-account-token" => {
            secret.at(ANNOTATIONS).key("kubernetes.io/service-account.name").required();
        }
        "kubernetes.io/dockercfg" => json_object(present(".dockercfg")),
        "kubernetes.io/dockerconfigjson" => json_object(present(".dockerconfigjson")),
        "kubernetes.io/basic-auth" if data.count_set(&["username", "password"]) == 0 => {
            present("username");
            present("password");
        }
        "kubernetes.io/ssh-auth" => {
            data.key("ssh-privatekey").required();
        }
        "kubernetes.io/tls" => {
            present("tls.crt");
            present("tls.key");
        }
        _ => {}
    }
}

/// Checks the keys, and returns the size of the values.
fn entries(data: Field<'_>, size: fn(&str) -> usize) -> usize {
    let checked = |(key, entry): (&str, Field<'_>)| {
        if let Err(rule) = formats::config_key(key) {
            entry.holding(entry.context().arena.str(key)).invalid(rule);
        }
        size(entry.text())
    };
    data.entries().map(checked).sum()
}

fn decoded_length(base64: &str) -> usize {
    base64.trim_end_matches('=').len() * 3 / 4
}

fn limit_size(field: Field<'_>, bytes: usize) {
    if bytes > MAX_DATA_BYTES {
        let detail = format_args!("the values may not be more than {MAX_DATA_BYTES} bytes in all");
        field.error(Reason::TooLong, detail);
    }
}

fn keep_if_immutable(object: Field<'_>, keys: &[&'static str]) {
    if object.get("immutable").previous().is_true() {
        for key in ["immutable"].iter().chain(keys) {
            let rule = "field is immutable when `immutable` is set";
            object.get(key).immutable_except(Reason::Forbidden, &[], rule);
        }
    }
}

/// The parser's own message is left out, as it may quote the secret.
fn json_object(entry: Field<'_>) {
    if let Some(Ok(bytes)) = entry.value.as_str().map(|text| BASE64.decode(text)) {
        let arena = Arena::new();
        let text = String::from_utf8_lossy(&bytes);
        match json::parse(&arena, &text) {
            Ok(Node::Map(_) | Node::Null) => {}
            Err(error) if error.kind() == ErrorKind::Limit => {
                entry.unchecked("this JSON nests too deeply to be checked")
            }
            _ => entry.invalid("must be a JSON object"),
        }
        entry.must(!text.starts_with('\u{feff}'), "must not start with a byte order mark");
    }
}

/// A server also parses the certificate and the key, and warns if they are no pair.
fn warn_of_secret(secret: Field<'_>) {
    if secret.get("type").text() != "kubernetes.io/tls" {
        return;
    }
    for (key, what) in [("tls.crt", "certificate"), ("tls.key", "key")] {
        let entry = secret.get("data").key(key);
        let bytes = BASE64.decode(entry.text()).unwrap_or_default();
        if !String::from_utf8_lossy(&bytes).contains("-----BEGIN ") {
            return entry.warn(format_args!("tls: failed to find any PEM data in {what} input"));
        }
    }
}

fn warn_of_account(account: Field<'_>) {
    let annotation = account.at(ANNOTATIONS).key("kubernetes.io/enforce-mountable-secrets");
    if account.is_since(32) && !annotation.previous().is_set() {
        annotation.warn_if_set("deprecated in v1.32+; keep secrets apart with namespaces instead");
    }
}
