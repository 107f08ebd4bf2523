//! Which admission plugins run.

use super::{Gate, Release, When};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::spelling::nearest;

/// An admission plugin that a server runs by default, and that is modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AdmissionPlugin {
    NamespaceLifecycle,
    LimitRanger,
    ServiceAccount,
    TaintNodesByCondition,
    PodSecurity,
    Priority,
    DefaultTolerationSeconds,
    DefaultStorageClass,
    StorageObjectInUseProtection,
    PersistentVolumeClaimResize,
    RuntimeClass,
    DefaultIngressClass,
    PodTopologyLabels,
    NodeDeclaredFeatureValidator,
    PodResizeValidator,
    MutatingAdmissionPolicy,
    MutatingAdmissionWebhook,
    ValidatingAdmissionPolicy,
    ValidatingAdmissionWebhook,
    ResourceQuota,
}

/// The other names that kube-apiserver's flag takes. Disabling one changes no answer here.
const UNMODELLED: &[&str] = &[
    "AlwaysAdmit",
    "AlwaysDeny",
    "AlwaysPullImages",
    "CertificateApproval",
    "CertificateSigning",
    "CertificateSubjectRestriction",
    "ClusterTrustBundleAttest",
    "DenyServiceExternalIPs",
    "EventRateLimit",
    "ExtendedResourceToleration",
    "ImagePolicyWebhook",
    "JobValidation",
    "LimitPodHardAntiAffinityTopology",
    "NamespaceAutoProvision",
    "NamespaceExists",
    "NodeRestriction",
    "OwnerReferencesPermissionEnforcement",
    "PodGroupProtection",
    "PodGroupWorkloadExists",
    "PodNodeSelector",
    "PodTolerationRestriction",
];

impl AdmissionPlugin {
    const NAMED: &[(&str, Self)] = &[
        ("NamespaceLifecycle", Self::NamespaceLifecycle),
        ("LimitRanger", Self::LimitRanger),
        ("ServiceAccount", Self::ServiceAccount),
        ("TaintNodesByCondition", Self::TaintNodesByCondition),
        ("PodSecurity", Self::PodSecurity),
        ("Priority", Self::Priority),
        ("DefaultTolerationSeconds", Self::DefaultTolerationSeconds),
        ("DefaultStorageClass", Self::DefaultStorageClass),
        ("StorageObjectInUseProtection", Self::StorageObjectInUseProtection),
        ("PersistentVolumeClaimResize", Self::PersistentVolumeClaimResize),
        ("RuntimeClass", Self::RuntimeClass),
        ("DefaultIngressClass", Self::DefaultIngressClass),
        ("PodTopologyLabels", Self::PodTopologyLabels),
        ("NodeDeclaredFeatureValidator", Self::NodeDeclaredFeatureValidator),
        ("PodResizeValidator", Self::PodResizeValidator),
        ("MutatingAdmissionPolicy", Self::MutatingAdmissionPolicy),
        ("MutatingAdmissionWebhook", Self::MutatingAdmissionWebhook),
        ("ValidatingAdmissionPolicy", Self::ValidatingAdmissionPolicy),
        ("ValidatingAdmissionWebhook", Self::ValidatingAdmissionWebhook),
        ("ResourceQuota", Self::ResourceQuota),
    ];

    /// What a release needs for the plugin to act.
    fn conditions(self) -> &'static [When] {
        match self {
            Self::PodTopologyLabels => &[When::On(Gate::PodTopologyLabelsAdmission)],
            Self::MutatingAdmissionPolicy => &[When::On(Gate::MutatingAdmissionPolicy)],
            Self::NodeDeclaredFeatureValidator => &[When::On(Gate::NodeDeclaredFeatures)],
            Self::PodResizeValidator => &[When::Since(36)],
            _ => &[],
        }
    }
}

impl Release {
    /// Switches one admission plugin off, as kube-apiserver's `--disable-admission-plugins` does.
    ///
    /// ```
    /// let release = kubepatch::Release::default().disable_admission_plugin("ServiceAccount")?;
    /// let schema = kubepatch::Schema::for_release(&release);
    /// # Ok::<(), kubepatch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidValue`] for a name that no server knows.
    pub fn disable_admission_plugin(mut self, name: &str) -> Result<Self> {
        match AdmissionPlugin::NAMED.iter().find(|(known, _)| *known == name) {
            Some(&(_, plugin)) => self.disabled_plugins.push(plugin),
            None if UNMODELLED.contains(&name) => {}
            None => return Err(unknown_plugin(name)),
        }
        Ok(self)
    }

    pub(crate) fn runs(&self, plugin: AdmissionPlugin) -> bool {
        !self.disabled_plugins.contains(&plugin) && self.meets(plugin.conditions())
    }
}

/// Whether a plugin of this name is modelled, and on unless it is disabled.
pub fn is_default_admission_plugin(name: &str) -> bool {
    AdmissionPlugin::NAMED.iter().any(|(known, _)| *known == name)
}

fn unknown_plugin(name: &str) -> Error {
    let modelled = AdmissionPlugin::NAMED.iter().map(|&(known, _)| known);
    let mut message = format!("there is no admission plugin {}", Quoted(name));
    if let Some(guess) = nearest(name, modelled.chain(UNMODELLED.iter().copied())) {
        message += &format!("; did you mean {}?", Quoted(guess));
    }
    Error::new(ErrorKind::InvalidValue, message)
}
