//! What a preview is asked.

use std::fmt;
use std::str::FromStr;

use super::TreeReport;
use super::run::Run;
use crate::apiserver::NewOwners;
use crate::apiserver::admission::Lookup;
use crate::document::{Arena, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::kubectl::{CLIENT_SIDE_MANAGER, SERVER_SIDE_MANAGER};
use crate::path::Quoted;
use crate::schema::Schema;
use crate::time::Timestamp;

/// [`Preview`](crate::Preview) explains each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PreviewOptions<'a> {
    pub(crate) schema: Option<&'a Schema>,
    pub(crate) objects: Option<&'a dyn Lookup>,
    pub(crate) via: Via,
    pub(crate) field_manager: Option<&'a str>,
    pub(crate) force: bool,
    /// [`Via::Update`] is a POST.
    pub(crate) creates: bool,
    pub(crate) subresource: &'a str,
    pub(crate) now: Option<Timestamp<'a>>,
    pub(crate) show_secrets: bool,
    pub(crate) new_owners: NewOwners,
    /// The report of a write that creates its object lists no changes.
    pub(crate) omits_new_fields: bool,
}

impl<'a> PreviewOptions<'a> {
    pub(crate) fn run(
        self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
    ) -> Result<TreeReport<'a>> {
        Run::new(self, arena, live, body)?.report()
    }

    pub(crate) fn needs_write(
        self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
    ) -> Result<bool> {
        Run::new(self, arena, live, body)?.needs_write()
    }

    /// Who writes, if the options say or kubectl has a default.
    pub(crate) fn manager(&self) -> Option<&'a str> {
        self.field_manager.or(match self.via {
            Via::ClientSide => Some(CLIENT_SIDE_MANAGER),
            Via::KubectlServerSide => Some(SERVER_SIDE_MANAGER),
            _ => None,
        })
    }
}

/// How a write is sent. It prints and parses as `server-side`, `kubectl-server-side`,
/// `client-side`, `update`, `strategic`, `merge` or `json`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Via {
    /// Server-side apply of a manifest, as one request.
    #[default]
    ServerSide,
    /// `kubectl apply` of a manifest, with the damage that kubectl does.
    ClientSide,
    /// A PUT of a whole object.
    Update,
    /// A strategic merge patch.
    Strategic,
    /// A JSON merge patch.
    Merge,
    /// A JSON patch.
    Json,
    /// `kubectl apply --server-side` of a manifest, which also takes over what client-side apply
    /// owned, and then applies again.
    KubectlServerSide,
}

impl Via {
    /// The name that the Python and JavaScript packages and the command use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ServerSide => "server-side",
            Self::KubectlServerSide => "kubectl-server-side",
            Self::ClientSide => "client-side",
            Self::Update => "update",
            Self::Strategic => "strategic",
            Self::Merge => "merge",
            Self::Json => "json",
        }
    }

    pub(super) fn is_server_side(self) -> bool {
        matches!(self, Self::ServerSide | Self::KubectlServerSide)
    }

    pub(super) fn is_apply(self) -> bool {
        matches!(self, Self::ServerSide | Self::KubectlServerSide | Self::ClientSide)
    }
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Via {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [
            Self::ServerSide,
            Self::KubectlServerSide,
            Self::ClientSide,
            Self::Update,
            Self::Strategic,
            Self::Merge,
            Self::Json,
        ];
        all.into_iter().find(|via| via.as_str() == name).ok_or_else(|| {
            let names = all.map(Self::as_str).join(", ");
            Error::new(
                ErrorKind::InvalidValue,
                format!("unknown via {}; use one of {names}", Quoted(name)),
            )
        })
    }
}
