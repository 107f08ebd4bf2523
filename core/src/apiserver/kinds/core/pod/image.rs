//! The pull policy that an image reference implies.

use crate::document::{Arena, Decoded, Map};

pub(super) fn pull_policy<'a>(
    arena: &'a Arena,
    holder: Map<'a>,
    image_key: &str,
    policy_key: &'a str,
) -> Map<'a> {
    if holder.get(policy_key).is_some() {
        return holder;
    }
    let policy = if means_latest(holder.text(image_key)) { "Always" } else { "IfNotPresent" };
    holder.with(arena, policy_key, policy)
}

/// With neither tag nor digest an image is `latest`. A malformed reference never is.
fn means_latest(image: &str) -> bool {
    let (tagged, digest) = image.split_once('@').map_or((image, None), |(a, b)| (a, Some(b)));
    match tagged.strip_suffix(":latest") {
        Some(name) => is_name(name) && digest.is_none_or(is_digest),
        None => digest.is_none() && is_name(tagged) && !is_hex(tagged, 64),
    }
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_digest(digest: &str) -> bool {
    [("sha256:", 64), ("sha384:", 96), ("sha512:", 128)]
        .iter()
        .any(|&(prefix, length)| digest.strip_prefix(prefix).is_some_and(|it| is_hex(it, length)))
}

/// An optional registry, then a path of lower-case words.
fn is_name(name: &str) -> bool {
    let path = match name.split_once('/') {
        Some((registry, path)) if is_registry(registry) => path,
        _ => name,
    };
    path.len() <= 255 && path.split('/').all(is_path_component)
}

fn is_registry(registry: &str) -> bool {
    let is_port = |port: &str| !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    let host = registry
        .rsplit_once(':')
        .filter(|(_, port)| is_port(port))
        .map_or(registry, |(host, _)| host);
    match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => address.bytes().all(|byte| byte == b':' || byte.is_ascii_hexdigit()),
        None => host.split('.').all(|label| is_joined(label, |c| c.is_ascii_alphanumeric(), &[])),
    }
}

fn is_path_component(component: &str) -> bool {
    is_joined(component, |c| c.is_ascii_lowercase() || c.is_ascii_digit(), &[".", "_", "__"])
}

/// Words with dashes or one of `joints` between them.
fn is_joined(text: &str, in_word: fn(char) -> bool, joints: &[&str]) -> bool {
    let is_joint = |gap: &str| joints.contains(&gap) || gap.bytes().all(|byte| byte == b'-');
    text.starts_with(in_word) && text.ends_with(in_word) && text.split(in_word).all(is_joint)
}
