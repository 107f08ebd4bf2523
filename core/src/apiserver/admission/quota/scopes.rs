//! Which objects a quota counts.

use crate::apiserver::admission::GroupKind;
use crate::apiserver::admission::kinds::{CLAIM, POD};
use crate::document::{Decoded, Map, Node};
use crate::schema::Kind;

/// Whether a stored object is in each of the quota's scopes. Only Pods and claims can be in one.
pub(crate) fn covers(quota: Map<'_>, kind: &Kind, object: Map<'_>) -> bool {
    let spec = quota.part(&["spec"]);
    let named = spec.items("scopes").iter().filter_map(|scope| scope.as_str());
    let named = named.map(|name| Scope { name, operator: "Exists", values: &[] });
    let selected = spec.part(&["scopeSelector"]).objects("matchExpressions").map(|it| Scope {
        name: it.text("scopeName"),
        operator: it.text("operator"),
        values: it.items("values"),
    });
    named.chain(selected).all(|scope| match GroupKind::of(&kind.api_version, &kind.name) {
        POD => scope.has_pod(object),
        CLAIM => scope.has_claim(object),
        _ => false,
    })
}

pub(super) fn is_terminating(pod: Map<'_>) -> bool {
    pod.get_at(&["spec", "activeDeadlineSeconds"]).is_some()
}

struct Scope<'a> {
    name: &'a str,
    operator: &'a str,
    values: &'a [Node<'a>],
}

impl Scope<'_> {
    fn has_pod(&self, pod: Map<'_>) -> bool {
        let is_best_effort = pod.part(&["status"]).text("qosClass") == "BestEffort";
        match self.name {
            "Terminating" => is_terminating(pod),
            "NotTerminating" => !is_terminating(pod),
            "BestEffort" => is_best_effort,
            "NotBestEffort" => !is_best_effort,
            "PriorityClass" => self.selects(pod.part(&["spec"]).text("priorityClassName")),
            "CrossNamespacePodAffinity" => looks_across_namespaces(pod.part(&["spec", "affinity"])),
            _ => false,
        }
    }

    /// A claim that is moving between classes is in the scope of each.
    fn has_claim(&self, claim: Map<'_>) -> bool {
        let classes = [
            claim.part(&["spec"]).text("volumeAttributesClassName"),
            claim.part(&["status"]).text("currentVolumeAttributesClassName"),
            claim.part(&["status", "modifyVolumeStatus"]).text("targetVolumeAttributesClassName"),
        ];
        let has_none = classes.iter().all(|class| class.is_empty());
        let mut candidates = classes.into_iter().filter(|class| has_none || !class.is_empty());
        self.name == "VolumeAttributesClass" && candidates.any(|class| self.selects(class))
    }

    /// `class` is empty for an object that has none.
    fn selects(&self, class: &str) -> bool {
        let is_listed =
            !class.is_empty() && self.values.iter().any(|it| it.as_str() == Some(class));
        match self.operator {
            "Exists" => !class.is_empty(),
            "DoesNotExist" => class.is_empty(),
            "In" => is_listed,
            "NotIn" => !is_listed,
            _ => false,
        }
    }
}

fn looks_across_namespaces(affinity: Map<'_>) -> bool {
    let mut terms = ["podAffinity", "podAntiAffinity"].into_iter().flat_map(|key| {
        let rules = affinity.part(&[key]);
        let preferred = rules.objects("preferredDuringSchedulingIgnoredDuringExecution");
        let required = rules.objects("requiredDuringSchedulingIgnoredDuringExecution");
        required.chain(preferred.map(|it| it.part(&["podAffinityTerm"])))
    });
    terms
        .any(|term| !term.items("namespaces").is_empty() || term.get("namespaceSelector").is_some())
}
