//! The rules for PriorityLevelConfigurations.

use super::keeps_fixed_spec;
use crate::apiserver::kinds::strategy::ANNOTATIONS;
use crate::validation::Field;

/// The bits of a flow's hash, from which its queues are drawn.
const HASH_BITS: f64 = 60.0;

pub(super) fn validate(level: Field<'_>) {
    let internal =
        level.at(ANNOTATIONS).key("flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares");
    internal.unnamed().not_allowed("this annotation is for the server's own use");
    let spec = level.get("spec");
    let kind = spec.get("type");
    let exempt = spec.get("exempt");
    let limited = spec.get("limited");
    let is_named_exempt = level.at(&["metadata", "name"]).text() == "exempt";
    kind.must(
        is_named_exempt == (kind.text() == "Exempt"),
        "the level named 'exempt', and no other, has the type 'Exempt'",
    );
    match required_type(kind).one_of(&["Exempt", "Limited"]).text() {
        "Exempt" => {
            limited.not_allowed("may not be set when the type is Exempt");
            shares(exempt);
        }
        "Limited" => {
            exempt.not_allowed("may not be set when the type is Limited");
            shares(limited);
            if limited.required().is_set() {
                response(limited.get("limitResponse"));
            }
        }
        _ if spec.is_since(37) => {
            limited.not_allowed("needs the type Limited");
            exempt.not_allowed("needs the type Exempt");
        }
        _ => {}
    }
    keeps_fixed_spec(level, if is_named_exempt { &["exempt"] } else { &[] });
}

/// Before 1.36 a missing type is called unsupported.
fn required_type(kind: Field<'_>) -> Field<'_> {
    if kind.is_since(36) { kind.required() } else { kind.or_empty() }
}

fn shares(limits: Field<'_>) {
    limits.get("nominalConcurrencyShares").at_least(0);
    limits.get("lendablePercent").between(0, 100);
    limits.get("borrowingLimitPercent").at_least(0);
}

fn response(response: Field<'_>) {
    let queuing = response.get("queuing");
    match required_type(response.get("type")).one_of(&["Queue", "Reject"]).text() {
        "Reject" => queuing.not_allowed("may not be set when the type is Reject"),
        "Queue" if queuing.required().is_set() => {
            queuing.get("queueLengthLimit").at_least(1);
            let queues = queuing.get("queues").between(1, 10_000_000).int();
            let hand = queuing.get("handSize").at_least(1);
            hand.must(hand.int() <= queues.max(0), "must not be greater than queues");
            if (queues as f64).log2() * hand.int() as f64 > HASH_BITS {
                hand.invalid("drawing so many from so many queues takes more than 60 bits");
            }
        }
        "Queue" => {}
        _ if response.is_since(37) => queuing.not_allowed("needs the type Queue"),
        _ => {}
    }
}
