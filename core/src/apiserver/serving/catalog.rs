//! What discovery and field selectors know of built-in resources, beyond their schemas.

type Names = &'static [&'static str];

const ALL: Names = &["all"];
const API_EXTENSIONS: Names = &["api-extensions"];

/// A resource that is not here has none of these.
const ENTRIES: &[Entry] = &[
    Entry::of("apiservices.apiregistration.k8s.io").categories(API_EXTENSIONS),
    Entry::of("certificatesigningrequests.certificates.k8s.io")
        .short_names(&["csr"])
        .selectable(&[field("spec.signerName")]),
    Entry::of("clustertrustbundles.certificates.k8s.io").selectable(&[field("spec.signerName")]),
    Entry::of("configmaps").short_names(&["cm"]),
    Entry::of("cronjobs.batch").short_names(&["cj"]).categories(ALL),
    Entry::of("customresourcedefinitions.apiextensions.k8s.io")
        .short_names(&["crd", "crds"])
        .categories(API_EXTENSIONS),
    Entry::of("daemonsets.apps").short_names(&["ds"]).categories(ALL),
    Entry::of("deployments.apps").short_names(&["deploy"]).categories(ALL),
    Entry::of("endpoints").short_names(&["ep"]),
    Entry::of("events").short_names(&["ev"]).selectable(&[
        field("involvedObject.kind"),
        field("involvedObject.namespace"),
        field("involvedObject.name"),
        field("involvedObject.uid"),
        field("involvedObject.apiVersion"),
        field("involvedObject.resourceVersion"),
        field("involvedObject.fieldPath"),
        field("reason"),
        field("reportingComponent"),
        field("source").stored_at(&["source.component", "reportingComponent"]),
        field("type"),
    ]),
    Entry::of("events.events.k8s.io").short_names(&["ev"]).selectable(&[
        field("regarding.kind").stored_at(&["involvedObject.kind"]),
        field("regarding.namespace").stored_at(&["involvedObject.namespace"]),
        field("regarding.name").stored_at(&["involvedObject.name"]),
        field("regarding.uid").stored_at(&["involvedObject.uid"]),
        field("regarding.apiVersion").stored_at(&["involvedObject.apiVersion"]),
        field("regarding.resourceVersion").stored_at(&["involvedObject.resourceVersion"]),
        field("regarding.fieldPath").stored_at(&["involvedObject.fieldPath"]),
        field("reason"),
        field("reportingController").stored_at(&["reportingComponent"]),
        field("type"),
    ]),
    Entry::of("horizontalpodautoscalers.autoscaling").short_names(&["hpa"]).categories(ALL),
    Entry::of("ingresses.networking.k8s.io").short_names(&["ing"]),
    Entry::of("ipaddresses.networking.k8s.io").short_names(&["ip"]),
    Entry::of("jobs.batch").categories(ALL).selectable(&[field("status.successful")
        .stored_at(&["status.succeeded"])
        .when_absent("0")]),
    Entry::of("limitranges").short_names(&["limits"]),
    Entry::of("mutatingadmissionpolicies.admissionregistration.k8s.io").categories(API_EXTENSIONS),
    Entry::of("mutatingadmissionpolicybindings.admissionregistration.k8s.io")
        .categories(API_EXTENSIONS),
    Entry::of("mutatingwebhookconfigurations.admissionregistration.k8s.io")
        .categories(API_EXTENSIONS),
    Entry::of("namespaces").short_names(&["ns"]).selectable(&[field("status.phase")]),
    Entry::of("networkpolicies.networking.k8s.io").short_names(&["netpol"]),
    Entry::of("nodes")
        .short_names(&["no"])
        .selectable(&[field("spec.unschedulable").when_absent("false")]),
    Entry::of("persistentvolumeclaims").short_names(&["pvc"]),
    Entry::of("persistentvolumes").short_names(&["pv"]),
    Entry::of("poddisruptionbudgets.policy").short_names(&["pdb"]),
    Entry::of("pods").short_names(&["po"]).categories(ALL).selectable(&[
        field("spec.nodeName"),
        field("spec.host").stored_at(&["spec.nodeName"]),
        field("spec.restartPolicy"),
        field("spec.schedulerName"),
        field("spec.serviceAccountName"),
        field("spec.hostNetwork").when_absent("false"),
        field("status.phase"),
        field("status.podIP"),
        field("status.nominatedNodeName"),
    ]),
    Entry::of("priorityclasses.scheduling.k8s.io").short_names(&["pc"]),
    Entry::of("replicasets.apps").short_names(&["rs"]).categories(ALL),
    Entry::of("replicationcontrollers")
        .short_names(&["rc"])
        .categories(ALL)
        .selectable(&[field("status.replicas").when_absent("0")]),
    Entry::of("resourcequotas").short_names(&["quota"]),
    Entry::of("resourceslices.resource.k8s.io")
        .selectable(&[field("spec.nodeName"), field("spec.driver")]),
    Entry::of("secrets").selectable(&[field("type")]),
    Entry::of("serviceaccounts").short_names(&["sa"]),
    Entry::of("services")
        .short_names(&["svc"])
        .categories(ALL)
        .selectable(&[field("spec.clusterIP"), field("spec.type")]),
    Entry::of("statefulsets.apps").short_names(&["sts"]).categories(ALL),
    Entry::of("storageclasses.storage.k8s.io").short_names(&["sc"]),
    Entry::of("validatingadmissionpolicies.admissionregistration.k8s.io")
        .categories(API_EXTENSIONS),
    Entry::of("validatingadmissionpolicybindings.admissionregistration.k8s.io")
        .categories(API_EXTENSIONS),
    Entry::of("validatingwebhookconfigurations.admissionregistration.k8s.io")
        .categories(API_EXTENSIONS),
    Entry::of("volumeattributesclasses.storage.k8s.io").short_names(&["vac"]),
];

/// The names and selectable fields of one built-in resource.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// As in `deployments.apps`.
    resource: &'static str,
    /// As in `deploy`.
    pub short_names: Names,
    /// As in `all`.
    pub categories: Names,
    /// Besides the name and the namespace.
    pub selectable: &'static [SelectableField],
}

/// What a field selector can ask about.
#[derive(Clone, Copy, Debug)]
pub struct SelectableField {
    /// As the selector spells it.
    pub label: &'static str,
    /// Dotted paths in the stored object, of which the first that is set counts. With none, the label is the path.
    pub stored_at: Names,
    /// The value when none is set.
    pub when_absent: &'static str,
}

impl Entry {
    pub(super) fn find(resource: &str) -> Self {
        ENTRIES.iter().copied().find(|entry| entry.resource == resource).unwrap_or(Self::of(""))
    }

    const fn of(resource: &'static str) -> Self {
        Self { resource, short_names: &[], categories: &[], selectable: &[] }
    }

    const fn short_names(self, short_names: Names) -> Self {
        Self { short_names, ..self }
    }

    const fn categories(self, categories: Names) -> Self {
        Self { categories, ..self }
    }

    const fn selectable(self, selectable: &'static [SelectableField]) -> Self {
        Self { selectable, ..self }
    }
}

const fn field(label: &'static str) -> SelectableField {
    SelectableField { label, stored_at: &[], when_absent: "" }
}

impl SelectableField {
    const fn stored_at(self, stored_at: Names) -> Self {
        Self { stored_at, ..self }
    }

    const fn when_absent(self, when_absent: &'static str) -> Self {
        Self { when_absent, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::Schema;

    #[test]
    fn every_entry_names_a_resource() {
        let kinds = Schema::shared_builtin().base_kinds();
        let names: Vec<_> =
            kinds.iter().map(|kind| super::super::qualified(&kind.plural, kind.group())).collect();
        for entry in ENTRIES {
            assert!(names.iter().any(|name| name == entry.resource), "{}", entry.resource);
        }
    }
}
