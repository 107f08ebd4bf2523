//! The columns of the everyday built-in kinds.

use serde_json::{Value, json};

use self::Cell::{Count, Joined, Labels, Number, Ratio, Selector, Since, Text, TextOr, With};
use super::cells::*;
use super::pod;
use super::row::{NONE, Row, or};

/// A JSONPath.
type Path = &'static str;

#[derive(Clone, Copy)]
pub(super) struct Column {
    name: &'static str,
    cell: Cell,
    /// Only `-o wide` shows it.
    wide: bool,
}

#[derive(Clone, Copy)]
enum Cell {
    Text(Path),
    /// With what stands for an empty text.
    TextOr(Path, &'static str),
    Number(Path),
    /// How many values all of the paths select.
    Count(&'static [Path]),
    /// A part and its whole, as in `2/3`.
    Ratio(Path, Path),
    /// All that the path selects, with this separator.
    Joined(Path, &'static str),
    Labels(Path),
    Selector(Path),
    /// The age of the first of these times that is set.
    Since(&'static [Path]),
    With(fn(Row<'_>) -> String),
}

impl Column {
    pub(super) fn definition(self) -> Value {
        let ty = if matches!(self.cell, Number(_) | Count(_)) { "integer" } else { "string" };
        let format = if self.name == "Name" { "name" } else { "" };
        let priority = u8::from(self.wide);
        json!({"name": self.name, "type": ty, "format": format, "description": "", "priority": priority})
    }

    pub(super) fn cell(self, row: Row<'_>) -> Value {
        match self.cell {
            Text(path) => row.text(path).into(),
            TextOr(path, default) => or(row.text(path), default).into(),
            Number(path) => row.number(path).into(),
            Count(paths) => paths.iter().flat_map(|path| row.all(path)).count().into(),
            Ratio(part, whole) => format!("{}/{}", row.number(part), row.number(whole)).into(),
            Joined(path, separator) => row.texts(path).join(separator).into(),
            Labels(path) => labels(row, path).into(),
            Selector(path) => selector(row, path).into(),
            Since(paths) => row.since(paths).unwrap_or(UNKNOWN.into()).into(),
            With(cell) => cell(row).into(),
        }
    }
}

const fn shown(name: &'static str, cell: Cell) -> Column {
    Column { name, cell, wide: false }
}

const fn wide(name: &'static str, cell: Cell) -> Column {
    Column { name, cell, wide: true }
}

const UNKNOWN: &str = "<unknown>";
const UNSET: &str = "<unset>";
pub(super) const NAME: Column = shown("Name", Text(".metadata.name"));
pub(super) const AGE: Column = shown("Age", Since(&[".metadata.creationTimestamp"]));
const CONTAINERS: Column =
    wide("Containers", Joined(".spec.template.spec.containers[*].name", ","));
const IMAGES: Column = wide("Images", Joined(".spec.template.spec.containers[*].image", ","));
const SELECTOR: Column = wide("Selector", Selector(".spec.selector"));
const READY: Column = shown("Ready", Ratio(".status.readyReplicas", ".spec.replicas"));

#[rustfmt::skip]
pub(super) fn of(kind: &str, api_version: &str, minor: u8) -> Vec<Column> {
    match kind {
        "Pod" => vec![
            NAME,
            shown("Ready", With(pod::readiness)),
            shown("Status", With(pod::status)),
            shown("Restarts", With(pod::restarts)),
            AGE,
            wide("IP", TextOr(".status.podIPs[0].ip", NONE)),
            wide("Node", TextOr(".spec.nodeName", NONE)),
            wide("Nominated Node", TextOr(".status.nominatedNodeName", NONE)),
            wide("Readiness Gates", With(pod::readiness_gates)),
        ],
        "Deployment" => vec![
            NAME, READY,
            shown("Up-to-date", Number(".status.updatedReplicas")),
            shown("Available", Number(".status.availableReplicas")),
            AGE, CONTAINERS, IMAGES, SELECTOR,
        ],
        "StatefulSet" => vec![NAME, READY, AGE, CONTAINERS, IMAGES],
        "ReplicaSet" | "ReplicationController" => vec![
            NAME,
            shown("Desired", Number(".spec.replicas")),
            shown("Current", Number(".status.replicas")),
            shown("Ready", Number(".status.readyReplicas")),
            AGE, CONTAINERS, IMAGES,
            if kind == "ReplicaSet" { SELECTOR } else { wide("Selector", Labels(".spec.selector")) },
        ],
        "DaemonSet" => vec![
            NAME,
            shown("Desired", Number(".status.desiredNumberScheduled")),
            shown("Current", Number(".status.currentNumberScheduled")),
            shown("Ready", Number(".status.numberReady")),
            shown("Up-to-date", Number(".status.updatedNumberScheduled")),
            shown("Available", Number(".status.numberAvailable")),
            shown("Node Selector", Labels(".spec.template.spec.nodeSelector")),
            AGE, CONTAINERS, IMAGES, SELECTOR,
        ],
        "Job" => vec![
            NAME,
            shown("Status", With(job_status)),
            shown("Completions", With(job_completions)),
            shown("Duration", With(job_duration)),
            AGE, CONTAINERS, IMAGES, SELECTOR,
        ],
        "CronJob" => vec![
            NAME,
            shown("Schedule", Text(".spec.schedule")),
            shown("Timezone", TextOr(".spec.timeZone", NONE)),
            shown("Suspend", With(cron_job_suspension)),
            shown("Active", Count(&[".status.active[*]"])),
            shown("Last Schedule", With(cron_job_last_schedule)),
            AGE,
            wide("Containers", Joined(".spec.jobTemplate.spec.template.spec.containers[*].name", ",")),
            wide("Images", Joined(".spec.jobTemplate.spec.template.spec.containers[*].image", ",")),
            wide("Selector", Selector(".spec.jobTemplate.spec.selector")),
        ],
        "Service" => vec![
            NAME,
            shown("Type", Text(".spec.type")),
            shown("Cluster-IP", TextOr(".spec.clusterIPs[0]", NONE)),
            shown("External-IP", With(external_addresses)),
            shown("Port(s)", With(service_ports)),
            AGE,
            wide("Selector", Labels(".spec.selector")),
        ],
        "Ingress" => vec![
            NAME,
            shown("Class", TextOr(".spec.ingressClassName", NONE)),
            shown("Hosts", With(ingress_hosts)),
            shown("Address", With(|it| load_balancers(it).join(","))),
            shown("Ports", With(ingress_ports)),
            AGE,
        ],
        "NetworkPolicy" => vec![NAME, shown("Pod-Selector", Selector(".spec.podSelector")), AGE],
        "Namespace" => vec![NAME, shown("Status", Text(".status.phase")), AGE],
        "ConfigMap" => vec![NAME, shown("Data", Count(&[".data.*", ".binaryData.*"])), AGE],
        "Secret" => vec![NAME, shown("Type", Text(".type")), shown("Data", Count(&[".data.*"])), AGE],
        "ServiceAccount" if minor < 35 => vec![NAME, shown("Secrets", Count(&[".secrets[*]"])), AGE],
        "Node" => vec![
            NAME,
            shown("Status", With(node_status)),
            shown("Roles", With(node_roles)),
            AGE,
            shown("Version", Text(".status.nodeInfo.kubeletVersion")),
            wide("Internal-IP", TextOr(".status.addresses[?(@.type==InternalIP)].address", NONE)),
            wide("External-IP", TextOr(".status.addresses[?(@.type==ExternalIP)].address", NONE)),
            wide("OS-Image", TextOr(".status.nodeInfo.osImage", UNKNOWN)),
            wide("Kernel-Version", TextOr(".status.nodeInfo.kernelVersion", UNKNOWN)),
            wide("Container-Runtime", TextOr(".status.nodeInfo.containerRuntimeVersion", UNKNOWN)),
        ],
        "Event" if api_version == "v1" => vec![
            shown("Last Seen", Since(&[".series.lastObservedTime", ".lastTimestamp", ".firstTimestamp", ".eventTime"])),
            shown("Type", Text(".type")),
            shown("Reason", Text(".reason")),
            shown("Object", With(event_object)),
            wide("Subobject", Text(".involvedObject.fieldPath")),
            wide("Source", With(event_source)),
            shown("Message", With(|it| it.text(".message").trim().into())),
            wide("First Seen", Since(&[".firstTimestamp", ".eventTime"])),
            wide("Count", With(event_count)),
            Column { wide: true, ..NAME },
        ],
        "PersistentVolumeClaim" => vec![
            NAME,
            shown("Status", With(volume_phase)),
            shown("Volume", Text(".spec.volumeName")),
            shown("Capacity", With(claim_capacity)),
            shown("Access Modes", With(|it| access_modes(it, ".status.accessModes[*]"))),
            shown("StorageClass", Text(".spec.storageClassName")),
            shown("VolumeAttributesClass", TextOr(".spec.volumeAttributesClassName", UNSET)),
            AGE,
            wide("VolumeMode", TextOr(".spec.volumeMode", UNSET)),
        ],
        "PersistentVolume" => vec![
            NAME,
            shown("Capacity", Text(".spec.capacity.storage")),
            shown("Access Modes", With(|it| access_modes(it, ".spec.accessModes[*]"))),
            shown("Reclaim Policy", Text(".spec.persistentVolumeReclaimPolicy")),
            shown("Status", With(volume_phase)),
            shown("Claim", With(|it| joined(it, &[".spec.claimRef.namespace", ".spec.claimRef.name"], "/"))),
            shown("StorageClass", Text(".spec.storageClassName")),
            shown("VolumeAttributesClass", TextOr(".spec.volumeAttributesClassName", UNSET)),
            shown("Reason", Text(".status.reason")),
            AGE,
            wide("VolumeMode", TextOr(".spec.volumeMode", UNSET)),
        ],
        "PodDisruptionBudget" => vec![
            NAME,
            shown("Min Available", TextOr(".spec.minAvailable", "N/A")),
            shown("Max Unavailable", TextOr(".spec.maxUnavailable", "N/A")),
            shown("Allowed Disruptions", Number(".status.disruptionsAllowed")),
            AGE,
        ],
        "RoleBinding" | "ClusterRoleBinding" => vec![
            NAME,
            shown("Role", With(|it| joined(it, &[".roleRef.kind", ".roleRef.name"], "/"))),
            AGE,
            wide("Users", Joined(".subjects[?(@.kind==User)].name", ", ")),
            wide("Groups", Joined(".subjects[?(@.kind==Group)].name", ", ")),
            wide("ServiceAccounts", With(service_accounts)),
        ],
        "Lease" => vec![NAME, shown("Holder", Text(".spec.holderIdentity")), AGE],
        "Scale" => vec![
            NAME,
            shown("Desired", Number(".spec.replicas")),
            shown("Available", Number(".status.replicas")),
            AGE,
        ],
        "Role" | "ClusterRole" | "LimitRange" | "CustomResourceDefinition" => {
            vec![NAME, shown("Created At", Text(".metadata.creationTimestamp"))]
        }
        _ => vec![NAME, AGE],
    }
}
