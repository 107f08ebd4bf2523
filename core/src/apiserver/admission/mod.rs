//! Admission: the plugins that change a write before it is validated, and judge it afterwards.
//!
//! Each plugin has a file, with a `mutate` or a `validate` step, or both. A step gets the
//! [`Admission`] of the write, and refuses it by returning the server's answer. What it needs of
//! the cluster's other objects comes from a [`Lookup`].

mod attributes;
pub(crate) mod kinds;
mod lookup;
mod matching;
mod namespace_lifecycle;
mod pod_security;
mod policy;
mod snapshot;
mod stages;
mod webhooks;

pub use self::attributes::{Admission, AdmissionOperation, Surroundings, User};
pub use self::lookup::{Cache, GroupKind, Known, Lookup, Presence};
pub use self::snapshot::Snapshot;
#[allow(unused_imports)]
pub(crate) use self::snapshot::SnapshotBuilder;
pub use self::webhooks::{Webhook, WebhookStage, Webhooks};
use crate::error::Result;
use crate::release::AdmissionPlugin::{self, *};

type Step = fn(&mut Admission<'_>) -> Result<()>;

/// In the server's order.
const MUTATING: &[(AdmissionPlugin, Step)] = &[
    (NamespaceLifecycle, namespace_lifecycle::mutate),
    (MutatingAdmissionPolicy, policy::mutate),
    (MutatingAdmissionWebhook, webhooks::mutate),
];

/// In the server's order.
const VALIDATING: &[(AdmissionPlugin, Step)] = &[
    (PodSecurity, pod_security::validate),
    (ValidatingAdmissionPolicy, policy::validate),
    (ValidatingAdmissionWebhook, webhooks::validate),
];
