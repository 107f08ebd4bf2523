//! Fields that exclude each other. OpenAPI does not publish them for built-in types.

use crate::document::{Member, Node};

/// Which members of a type exclude each other.
#[derive(Clone, Copy)]
pub(crate) enum Exclusive {
    Among(&'static [&'static str]),
    AllBut(&'static [&'static str]),
    /// A member, and the values of `type` that have no use for it.
    Tagged {
        member: &'static str,
        other_types: &'static [&'static str],
        /// The `type` that the member needs, unless that is the default.
        own_type: Option<&'static str>,
    },
}

#[rustfmt::skip]
const PERSISTENT_VOLUME_SETTINGS: &[&str] = &[
    "accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity",
    "persistentVolumeReclaimPolicy", "storageClassName", "volumeAttributesClassName", "volumeMode",
];

impl Exclusive {
    /// The members that a server refuses together in a built-in type of this short name.
    pub(crate) fn refused_in(type_name: &str) -> Option<Self> {
        Some(match type_name {
            "EnvVar" => Self::Among(&["value", "valueFrom"]),
            "Probe" => Self::Among(&["exec", "httpGet", "tcpSocket", "grpc"]),
            "VolumeMount" => Self::Among(&["subPath", "subPathExpr"]),
            "PodDisruptionBudgetSpec" => Self::Among(&["minAvailable", "maxUnavailable"]),
            "WebhookClientConfig" => Self::Among(&["url", "service"]),
            "ParamRef" => Self::Among(&["name", "selector"]),
            "Volume" | "PodResourceClaim" => Self::AllBut(&["name"]),
            "EnvFromSource" => Self::AllBut(&["prefix"]),
            "PersistentVolumeSpec" => Self::AllBut(PERSISTENT_VOLUME_SETTINGS),
            "EnvVarSource"
            | "LifecycleHandler"
            | "VolumeProjection"
            | "IngressBackend"
            | "ServiceBackendPort"
            | "VolumeAttachmentSource" => Self::AllBut(&[]),
            "DeploymentStrategy" => Self::rolling_update(&["Recreate"]),
            "StatefulSetUpdateStrategy" => Self::rolling_update(&["OnDelete"]),
            "SeccompProfile" | "AppArmorProfile" => Self::Tagged {
                member: "localhostProfile",
                other_types: &["RuntimeDefault", "Unconfined"],
                own_type: Some("Localhost"),
            },
            "LimitResponse" => Self::Tagged {
                member: "queuing",
                other_types: &["Reject"],
                own_type: Some("Queue"),
            },
            _ => return None,
        })
    }

    /// Those, and the members of which a server accepts both and then ignores one.
    pub(crate) fn in_type(type_name: &str) -> Option<Self> {
        match type_name {
            "DaemonSetUpdateStrategy" => Some(Self::rolling_update(&["OnDelete"])),
            _ => Self::refused_in(type_name),
        }
    }

    fn rolling_update(other_types: &'static [&'static str]) -> Self {
        Self::Tagged { member: "rollingUpdate", other_types, own_type: None }
    }

    /// Whether this member is one of those that exclude each other.
    pub(crate) fn includes(self, Member { key, value }: Member<'_>) -> bool {
        match (self, value) {
            (_, Node::Null) => false,
            (Self::Among(names), _) => names.contains(&key),
            (Self::AllBut(names), _) => !names.contains(&key),
            (Self::Tagged { other_types, .. }, Node::Str(tag)) if key == "type" => {
                other_types.contains(&tag)
            }
            (Self::Tagged { member, .. }, _) => key == member,
        }
    }
}
