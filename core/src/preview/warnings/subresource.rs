//! `needs-subresource`: the request asks for a change that only another endpoint can make.

use super::{Advice, Context, WriteFacts};
use crate::document::{Equality, Node};
use crate::patch::strategic::directive;
use crate::preview::cursor::{Cursor, Sides, Step, is_filled, items};
use crate::preview::{Via, Warning, WarningCode};

/// The metadata that a writer chooses. Most kinds store it through `status` too.
const WRITABLE_METADATA: [&str; 4] = ["labels", "annotations", "finalizers", "ownerReferences"];

/// A write to the object itself can miss only its status, or a Namespace's finalizers.
pub(in crate::preview) fn may_be_partly_ignored(
    write: &WriteFacts<'_>,
    root: &Cursor<'_, '_>,
    body: Node<'_>,
) -> bool {
    !write.refused
        && (!write.subresource.is_empty()
            || write.via == Via::Json
            || body.get("status").is_some()
            || root.type_name() == "Namespace")
}

/// The parts of the request that the server ignores. In `root`, `before` is the live object as it
/// was given.
pub(super) fn ignored_parts(write: &WriteFacts<'_>, root: &Cursor<'_, '_>) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut check = |cursor: &Cursor<'_, '_>| {
        let Some(endpoint) = endpoint_for(write, cursor).filter(|_| is_ignored(write, cursor))
        else {
            return;
        };
        let advice = match endpoint {
            "" => Advice::new(
                format!("the `{}` subresource ignores this", write.subresource),
                "send it to the object itself, or leave it out",
            ),
            name => Advice::new(
                "this request cannot change this",
                format!("send it to the `{name}` subresource, or leave it out"),
            ),
        };
        warnings.push(advice.at(WarningCode::NeedsSubresource, cursor.path()));
    };
    for child in root.children().iter() {
        let section = root.enter(&child);
        check(&section);
        for child in section.children().iter() {
            let field = section.enter(&child);
            check(&field);
            if write.subresource == "resize" && field.step.name().is_some_and(is_container_list) {
                for item in field.children().iter() {
                    let container = field.enter(&item);
                    container.children().iter().for_each(|child| check(&container.enter(&child)));
                }
            }
        }
    }
    warnings
}

/// The subresource that stores this place, if it may be another than the request's. The object
/// itself is `""`.
fn endpoint_for(write: &WriteFacts<'_>, cursor: &Cursor<'_, '_>) -> Option<&'static str> {
    let section = cursor.ancestors().last()?;
    let names: Vec<_> = cursor.steps().into_iter().filter_map(Step::name).collect();
    match (write.subresource, section.parent?.type_name(), &names[..]) {
        ("" | "status", "CertificateSigningRequest", ["status", below @ ..])
            if decides(section) =>
        {
            (below == ["conditions"]).then_some("approval")
        }
        ("", "Namespace", ["spec", "finalizers"]) => Some("finalize"),
        ("" | "ephemeralcontainers" | "resize" | "finalize", _, ["status"])
            if write.has_status_subresource && !write.status_is_incidental =>
        {
            Some("status")
        }
        ("approval", _, ["status", "certificate"]) => Some("status"),
        ("ephemeralcontainers", _, ["spec", "ephemeralContainers"]) => None,
        ("resize", _, ["spec", "ephemeralContainers"]) => Some("ephemeralcontainers"),
        ("resize", _, ["spec", list] | ["spec", list, "resources" | "resizePolicy"])
            if is_container_list(list) =>
        {
            None
        }
        ("ephemeralcontainers" | "resize", _, ["spec", _, ..]) => Some(""),
        ("status" | "scale" | "ephemeralcontainers" | "resize", _, ["metadata", name]) => {
            WRITABLE_METADATA.contains(name).then_some("")
        }
        ("status", _, ["apiVersion" | "kind" | "metadata" | "status"]) => None,
        ("scale", _, ["spec", "replicas"]) => None,
        ("status", _, [_]) | ("scale", _, ["spec", _]) => Some(""),
        _ => None,
    }
}

fn is_container_list(name: &str) -> bool {
    matches!(name, "containers" | "initContainers")
}

/// Whether a signing request's new status approves or denies it.
fn decides(status: &Cursor<'_, '_>) -> bool {
    let conditions = items(status.values.body.and_then(|status| status.get("conditions")));
    let mut types = conditions.iter().filter_map(|condition| condition.get("type")?.as_str());
    types.any(|name| matches!(name, "Approved" | "Denied"))
}

/// Whether the body asks for a change, here or below, that the stored object lacks.
fn is_ignored(write: &WriteFacts<'_>, cursor: &Cursor<'_, '_>) -> bool {
    let Sides { before, after, body, decoded_body, .. } = cursor.values;
    let is_patch = matches!(write.via, Via::Strategic | Via::Merge | Via::Json);
    match body {
        _ if body == before || cursor.step.name().is_some_and(directive::is_directive) => false,
        // For a JSON patch the body is its whole result, so what it lacks was removed.
        None => write.via == Via::Json && is_filled(after),
        Some(Node::Null) => is_patch && is_filled(after),
        Some(item) if directive::is_deletion(item) => after.is_some(),
        Some(Node::List(list)) if list.is_empty() => is_patch && is_filled(after),
        Some(Node::List(_) | Node::Map(_)) => {
            let is_replaced = is_patch && !(write.via == Via::Strategic && cursor.is_merged());
            is_replaced && items(body).len() < items(after).len()
                || cursor.children().iter().any(|child| is_ignored(write, &cursor.enter(&child)))
        }
        // Manifests that were printed from Go types are full of zeros that nobody chose.
        Some(Node::Bool(false) | Node::Int(0) | Node::Str(""))
            if !is_patch || after.is_none() && !write.custom_resource =>
        {
            false
        }
        Some(value) => {
            let is_stored =
                |wanted| after.is_some_and(|after| Equality::Numeric.holds(wanted, after));
            !is_stored(value) && !decoded_body.is_some_and(is_stored)
        }
    }
}

/// A server refuses these changes to a Pod, and has a subresource for each.
pub(super) fn pod_field(Context { write, cursor, .. }: &Context<'_, '_>) -> Option<Advice> {
    let (Sides { before, after, .. }, name) = (cursor.values, cursor.step.name()?);
    let subresource = match (name, cursor.parent?.type_name()) {
        ("ephemeralContainers", "PodSpec") if is_filled(after) => "ephemeralcontainers",
        ("nodeName", "PodSpec") if before.is_none() && cursor.parent?.values.before.is_some() => {
            "binding"
        }
        ("resources", "Container") if cursor.parent?.values.before.and(after).is_some() => "resize",
        _ => return None,
    };
    let is_pod = cursor.ancestors().last()?.parent?.type_name() == "Pod";
    (is_pod && write.subresource.is_empty() && before != after).then(|| {
        Advice::new(
            "a write to the Pod itself may not change this",
            format!("use the `{subresource}` subresource"),
        )
    })
}
