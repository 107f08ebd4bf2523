//! The choices that are made when a cluster starts.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use kubepatch::Release;
use kubepatch::internal::server::ServiceRange;

use crate::runtime_config::RuntimeConfig;
use crate::webhooks::{self, WebhookClient};
use crate::{Cluster, Status};

/// Which controllers run. What kube-apiserver does itself, such as serving CRDs, is always done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Controllers {
    /// None, as under envtest: dependents outlive their owners, and a deleted namespace stays.
    None,
    /// They collect garbage, empty deleted namespaces, give each namespace its `default`
    /// ServiceAccount, aggregate ClusterRoles, and release deleted claims and volumes that nothing uses.
    #[default]
    Basic,
    /// Those, and Deployments, ReplicaSets, StatefulSets, DaemonSets and Jobs get their Pods and
    /// status. No container runs, and a rollout takes one step.
    Workloads,
}

impl FromStr for Controllers {
    type Err = Status;

    fn from_str(name: &str) -> Result<Self, Status> {
        match name {
            "none" => Ok(Self::None),
            "basic" => Ok(Self::Basic),
            "workloads" => Ok(Self::Workloads),
            _ => Err(Status::bad_request(format!(
                "controllers must be \"none\", \"basic\" or \"workloads\", not {name:?}"
            ))),
        }
    }
}

/// kube-apiserver's `--authorization-mode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Authorization {
    #[default]
    Rbac,
    AlwaysAllow,
}

/// A [`Cluster`] with options.
///
/// ```
/// use kubepatch_cluster::{Cluster, Controllers};
///
/// let release = kubepatch::Release::new("1.36")?;
/// let cluster = Cluster::builder().release(&release).controllers(Controllers::None).build();
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ClusterBuilder {
    pub(crate) release: Release,
    pub(crate) controllers: Controllers,
    pub(crate) service_range: ServiceRange,
    pub(crate) runtime_config: RuntimeConfig,
    pub(crate) authorization: Authorization,
    pub(crate) enforces_owner_permissions: bool,
}

impl ClusterBuilder {
    /// The release to answer as, with its feature gates and admission plugins. The default is 1.37.
    pub fn release(mut self, release: &Release) -> Self {
        self.release = release.clone();
        self
    }

    /// The default is [`Controllers::Basic`].
    pub fn controllers(mut self, controllers: Controllers) -> Self {
        self.controllers = controllers;
        self
    }

    /// As `--service-cluster-ip-range`.
    #[doc(hidden)]
    pub fn service_range(mut self, cidr: &str) -> Result<Self, Status> {
        self.service_range = ServiceRange::parse(cidr).ok_or_else(|| {
            Status::bad_request(format!(
                "one IPv4 range such as 10.0.0.0/24 is modelled, not {cidr:?}"
            ))
        })?;
        Ok(self)
    }

    /// As one setting of `--runtime-config`.
    #[doc(hidden)]
    pub fn runtime_config(mut self, setting: &str) -> Result<Self, Status> {
        self.runtime_config.set(setting)?;
        Ok(self)
    }

    /// As `--authorization-mode=AlwaysAllow`.
    #[doc(hidden)]
    pub fn always_allow(mut self) -> Self {
        self.authorization = Authorization::AlwaysAllow;
        self
    }

    /// As `--enable-admission-plugins=OwnerReferencesPermissionEnforcement`.
    #[doc(hidden)]
    pub fn enforce_owner_permissions(mut self) -> Self {
        self.enforces_owner_permissions = true;
        self
    }

    /// A cluster with the usual namespaces.
    pub fn build(&self) -> Cluster {
        self.build_on(Host {
            clock: || {
                let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
                since_epoch.map_or(0, |time| time.as_secs() as i64)
            },
            seed: RandomState::new().hash_one(()),
            webhook_client: webhooks::native_client(),
        })
    }

    /// For a host where the standard library has no clock, randomness or sockets.
    #[doc(hidden)]
    pub fn build_on(&self, host: Host) -> Cluster {
        Cluster::start(self, host)
    }
}

/// What a cluster needs of the program that it runs in.
pub struct Host {
    /// In Unix seconds.
    pub clock: fn() -> i64,
    /// For uids, generated names and addresses.
    pub seed: u64,
    /// With none, every webhook is unreachable.
    pub webhook_client: Option<Arc<dyn WebhookClient>>,
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host").finish_non_exhaustive()
    }
}
