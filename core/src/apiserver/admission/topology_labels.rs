//! PodTopologyLabels: a Pod that is created on a Node, or bound to one, gets that Node's zone and region.

use super::kinds::{NODE, POD};
use super::{Admission, Presence};
use crate::document::Decoded;
use crate::error::Result;

pub(super) fn mutate(admission: &mut Admission<'_>) -> Result<()> {
    let name = match admission.subresource {
        "" if admission.creates(POD) => admission.object.part(&["spec"]).text("nodeName"),
        // The Binding's labels then go to the Pod.
        "binding" if admission.is_for(POD) => admission.object.part(&["target"]).text("name"),
        _ => return Ok(()),
    };
    let Presence::Found(node) = admission.get(NODE, "", name) else { return Ok(()) };
    for key in ["topology.kubernetes.io/zone", "topology.kubernetes.io/region"] {
        let label = ["metadata", "labels", key];
        if let Some(value) = node.get_at(&label) {
            admission.object = admission.object.with_at(admission.arena, &label, value);
        }
    }
    Ok(())
}
