//! Signers' names, and what depends on them. A Pod's projected volumes share these rules.

use crate::error::Reason;
use crate::validation::formats::{self, expect};
use crate::validation::{Field, metadata};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

pub(crate) fn signer_name(signer: Field<'_>) {
    let signer = signer.required().format(domain_and_path).max_bytes(571);
    signer.holding(domain(signer.text())).max_bytes(253);
}

fn domain(signer: &str) -> &str {
    signer.split('/').next().unwrap_or_default()
}

fn domain_and_path(name: &str) -> Result<(), &'static str> {
    const RULE: &str = "must be a domain and a path, such as example.com/signer-name";
    let (domain, path) = name.split_once('/').ok_or(RULE)?;
    expect(domain.contains('.'), RULE)?;
    domain.split('.').try_for_each(formats::dns_label)?;
    path.split('.').try_for_each(formats::dns_subdomain)
}

/// The name of a ClusterTrustBundle, which starts with that of its signer if it has one.
pub(crate) fn bundle_name(name: Field<'_>, signer: &str) {
    if let Some(own) = after_signer(name, signer) {
        own.format(formats::dns_subdomain);
    }
}

/// The same for its `generateName`.
pub(super) fn bundle_prefix(prefix: Field<'_>, signer: &str) {
    if let Some(own) = after_signer(prefix, signer) {
        metadata::name_prefix(own, formats::dns_subdomain);
    }
}

fn after_signer<'a>(name: Field<'a>, signer: &str) -> Option<Field<'a>> {
    if signer.is_empty() {
        return Some(name);
    }
    let own = name.text().strip_prefix(&format!("{}:", signer.replace('/', ":")));
    if own.is_none() {
        name.invalid("must start with its signer's name, with ':' for '/', and then ':'");
    }
    own.map(|own| name.holding(own))
}

/// The longest that a Pod's certificate is asked to last. Kubernetes' own signers give a day at most.
pub(crate) fn max_expiration(seconds: Field<'_>, signer: &str) {
    let domain = domain(signer);
    let is_own = domain == "kubernetes.io" || domain.ends_with(".kubernetes.io");
    seconds.between(HOUR, if is_own { DAY } else { 91 * DAY });
}

/// What a Pod tells its signer.
pub(crate) fn user_annotations(annotations: Field<'_>) {
    for (key, annotation) in annotations.entries() {
        annotation.unnamed().holding(key).required().format(|key| {
            formats::qualified_name(&key.to_lowercase())?;
            expect(key.contains('/'), "a key needs a domain, as in example.com/name")
        });
    }
    let most = metadata::MAX_ANNOTATION_BYTES;
    if metadata::annotation_bytes(annotations.map()) > most {
        annotations.error(Reason::TooLong, format_args!("may not be more than {most} bytes"));
    }
}
