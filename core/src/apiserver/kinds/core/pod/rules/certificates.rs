//! The projections that give a pod trust anchors, or a certificate of its own.

use crate::apiserver::kinds::certificates::signers;
use crate::validation::{Field, selectors};

/// The files of a `podCertificate`, of which it needs at least one.
pub(super) const CERTIFICATE_FILES: [&str; 3] =
    ["credentialBundlePath", "keyPath", "certificateChainPath"];

pub(super) fn trust_bundle(projection: Field<'_>) {
    let selector = projection.get("labelSelector");
    match (projection.optional("name"), projection.optional("signerName")) {
        (Some(name), None) => {
            name.required();
            let signer = name.text().rsplit_once(':').map_or("", |(signer, _)| signer);
            signers::bundle_name(name, signer);
            selector.must(
                !selector.is_set(),
                "selects among a signer's bundles, so it cannot go with `name`",
            );
        }
        (None, Some(signer)) => {
            signers::signer_name(signer);
            selectors::label_selector(selector);
        }
        (Some(_), Some(_)) => projection.invalid("may not have both name and signerName"),
        (None, None) => projection.missing("needs name or signerName"),
    }
}

pub(super) fn pod_certificate(projection: Field<'_>) {
    let signer = projection.get("signerName");
    signers::signer_name(signer);
    signers::user_annotations(projection.get("userAnnotations"));
    signers::max_expiration(projection.get("maxExpirationSeconds"), signer.text());
    let key_types = ["RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"];
    projection.get("keyType").or_empty().one_of(&key_types);
    if projection.count_set(&CERTIFICATE_FILES) == 0 {
        projection.missing(format_args!("needs one of {}", CERTIFICATE_FILES.join(", ")));
    }
}
