//! The rules for PodCertificateRequests.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use super::request::pem_text;
use super::signers;
use crate::document::is_zero;
use crate::validation::{Field, conditions, formats};

/// A request has one condition at most, which settles it.
const OUTCOMES: [&str; 3] = ["Issued", "Denied", "Failed"];

pub(super) fn validate(request: Field<'_>) {
    let spec = request.get("spec");
    if request.is_update() {
        spec.immutable();
        return;
    }
    let signer = spec.get("signerName");
    signers::signer_name(signer);
    signers::user_annotations(spec.get("unverifiedUserAnnotations"));
    signers::max_expiration(spec.get("maxExpirationSeconds"), signer.text());
    for key in ["podName", "serviceAccountName", "nodeName"] {
        spec.get(key).or_empty().format(formats::dns_subdomain);
    }
    for uid in ["podUID", "serviceAccountUID", "nodeUID"].map(|key| spec.get(key)) {
        uid.max_bytes(128).must(!uid.text().is_empty(), "must not be empty");
    }
    public_key(spec);
}

fn public_key(spec: Field<'_>) {
    let has = |key| !spec.get(key).text().is_empty();
    let key = match (has("stubPKCS10Request"), has("pkixPublicKey"), has("proofOfPossession")) {
        (true, false, false) => "stubPKCS10Request",
        (false, true, true) => "pkixPublicKey",
        _ => return spec.holding("").invalid("the key goes in stubPKCS10Request alone"),
    };
    let key = spec.get(key);
    if is_der_sequence(&BASE64.decode(key.text()).unwrap_or_default()) {
        key.unchecked("a server parses this key, and checks its signature");
    } else {
        // The bytes are not shown, as they may be a private key that was pasted here.
        key.holding("<bytes>").invalid("must be DER, not PEM or other text");
    }
}

/// Whether these bytes are one whole ASN.1 sequence, whatever it holds.
fn is_der_sequence(bytes: &[u8]) -> bool {
    match bytes {
        [0x30, length @ 0..=0x7f, rest @ ..] | [0x30, 0x81, length, rest @ ..] => {
            usize::from(*length) == rest.len()
        }
        [0x30, 0x82, high, low, rest @ ..] => {
            usize::from(u16::from_be_bytes([*high, *low])) == rest.len()
        }
        _ => false,
    }
}

pub(super) fn validate_status(request: Field<'_>) {
    let status = request.get("status");
    if !status.get("conditions").passes(one_outcome) {
        return;
    }
    let was_settled = status.get("conditions").previous().is_set();
    match status.get("conditions").items().next().map(|it| it.get("type").text()) {
        Some("Issued") if !was_settled => issued(status),
        Some(_) if !was_settled => {
            let says_more =
                status.map().iter().any(|it| it.key != "conditions" && !is_zero(it.value));
            status
                .holding("")
                .must(!says_more, "a request that is denied or has failed gets only its condition");
        }
        _ => {
            status.holding("").must(
                !status.is_changed(),
                "only the one write that settles a request can change its status",
            );
        }
    }
}

fn one_outcome(list: Field<'_>) {
    conditions::conditions(list);
    let mut is_settled = false;
    for (index, condition) in list.items().enumerate() {
        // The server writes a dot before the index here.
        let name = list.context().arena.str(&format!("[{index}]"));
        let condition = condition.renamed(name);
        let kind = condition.get("type").or_empty().one_of(&OUTCOMES);
        if OUTCOMES.contains(&kind.text()) {
            kind.must(!is_settled, "an earlier condition has settled the request");
            condition.get("status").or_empty().one_of(&["True"]);
            is_settled = true;
        }
    }
}

fn issued(status: Field<'_>) {
    let chain = status.get("certificateChain");
    if chain.passes(|chain| chain.max_bytes(100 << 10)) {
        pem_text(chain, chain.text(), "CERTIFICATE");
    }
}
