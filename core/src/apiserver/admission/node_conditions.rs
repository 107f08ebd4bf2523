//! The two plugins about Nodes that are not ready: TaintNodesByCondition and DefaultTolerationSeconds.

use super::Admission;
use super::kinds::{NODE, POD};
use crate::document::{Decoded, Map, Node};
use crate::error::Result;

const NOT_READY: &str = "node.kubernetes.io/not-ready";
const UNREACHABLE: &str = "node.kubernetes.io/unreachable";
const TOLERATED_SECONDS: i64 = 300;

/// Every new Node is tainted, whatever its status says. A controller later takes the taint off.
pub(super) fn taint_node(admission: &mut Admission<'_>) -> Result<()> {
    if !admission.creates(NODE) {
        return Ok(());
    }
    let arena = admission.arena;
    let is_the_taint =
        |it: Map<'_>| it.text("key") == NOT_READY && it.text("effect") == "NoSchedule";
    admission.edit_spec(|spec| match spec.objects("taints").any(is_the_taint) {
        true => spec,
        false => spec.with_item(
            arena,
            "taints",
            arena.map([("key", NOT_READY), ("effect", "NoSchedule")]),
        ),
    });
    Ok(())
}

/// A Pod stays five minutes on a Node that has failed, unless it says otherwise.
pub(super) fn add_tolerations(admission: &mut Admission<'_>) -> Result<()> {
    if !admission.writes(POD) {
        return Ok(());
    }
    let arena = admission.arena;
    for key in [NOT_READY, UNREACHABLE] {
        let covers = |toleration: Map<'_>| {
            [key, ""].contains(&toleration.text("key"))
                && ["NoExecute", ""].contains(&toleration.text("effect"))
        };
        if !admission.object.part(&["spec"]).objects("tolerations").any(covers) {
            let toleration = arena.map([
                ("key", Node::Str(key)),
                ("operator", "Exists".into()),
                ("effect", "NoExecute".into()),
                ("tolerationSeconds", TOLERATED_SECONDS.into()),
            ]);
            admission.edit_spec(|spec| spec.with_item(arena, "tolerations", toleration));
        }
    }
    Ok(())
}
