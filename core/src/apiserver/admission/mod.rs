//! Admission: the plugins that change a write before it is validated, and judge it afterwards.
//!
//! Each plugin has a file, with a `mutate` or a `validate` step, or both. A step gets the
//! [`Admission`] of the write, and refuses it by returning the server's answer. What it needs of
//! the cluster's other objects comes from a [`Lookup`].

mod attributes;
mod default_classes;
pub(crate) mod kinds;
mod limit_ranger;
mod lookup;
mod matching;
mod namespace_lifecycle;
mod node_conditions;
mod places;
mod pod_resize;
mod pod_security;
mod policy;
mod priority;
pub(crate) mod quota;
mod resources;
mod runtime_class;
mod service_account;
mod snapshot;
mod stages;
mod storage;
mod topology_labels;
mod webhook_calls;
mod webhook_patch;
mod webhooks;

pub(crate) use self::attributes::{Admission, AdmissionOperation};
pub use self::attributes::{Surroundings, User};
pub use self::lookup::{Cache, GroupKind, Known, Lookup, Presence};
pub use self::snapshot::Snapshot;
pub(crate) use self::snapshot::SnapshotBuilder;
pub use self::webhook_calls::{Verdict, Webhooks};
pub use self::webhooks::Webhook;
use crate::error::Result;
use crate::release::AdmissionPlugin::{self, *};

type Step = fn(&mut Admission<'_>) -> Result<()>;

/// In the server's order.
const MUTATING: &[(AdmissionPlugin, Step)] = &[
    (NamespaceLifecycle, namespace_lifecycle::mutate),
    (LimitRanger, limit_ranger::mutate),
    (ServiceAccount, service_account::mutate),
    (TaintNodesByCondition, node_conditions::taint_node),
    (Priority, priority::mutate),
    (DefaultTolerationSeconds, node_conditions::add_tolerations),
    (DefaultStorageClass, default_classes::storage),
    (StorageObjectInUseProtection, storage::protect),
    (RuntimeClass, runtime_class::mutate),
    (DefaultIngressClass, default_classes::ingress),
    (PodTopologyLabels, topology_labels::mutate),
    (MutatingAdmissionPolicy, policy::mutate),
    (MutatingAdmissionWebhook, webhooks::mutate),
];

/// In the server's order.
const VALIDATING: &[(AdmissionPlugin, Step)] = &[
    (LimitRanger, limit_ranger::validate),
    (ServiceAccount, service_account::validate),
    (PodSecurity, pod_security::validate),
    (Priority, priority::validate),
    (PersistentVolumeClaimResize, storage::check_resize),
    (RuntimeClass, runtime_class::validate),
    (NodeDeclaredFeatureValidator, pod_resize::check_features),
    (PodResizeValidator, pod_resize::check_node),
    (ValidatingAdmissionPolicy, policy::validate),
    (ValidatingAdmissionWebhook, webhooks::validate),
    (ResourceQuota, quota::validate),
];
