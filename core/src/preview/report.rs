//! The result of a preview.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use super::json;
use crate::document::{Arena, Node, value};
use crate::error::{Conflict, Error, ErrorKind, FieldError, Result};
use crate::path::{Path, Quoted};

const BEFORE_CURE: &str = "; ";

/// What a write would do. It prints as a readable diff, followed by conflicts, errors and warnings.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Report<O, V = Value> {
    /// Whether the stored object would differ in more than bookkeeping, such as `managedFields`.
    pub changed: bool,
    /// Whether a server would store something, if only ownership or the last-applied annotation.
    /// A controller may skip its write only when this is false.
    pub needs_write: bool,
    /// The write has `errors`, but deleting the object and creating it again would work.
    pub needs_replace: bool,
    /// The object that would be stored, with force if there are conflicts. It is never masked.
    pub object: O,
    /// Each difference from the live object.
    pub changes: Vec<Change<V>>,
    /// The fields for which a server would refuse the apply unless it is forced.
    pub conflicts: Vec<Conflict>,
    /// Why a server would refuse the write. The rest of the report is as if it did not.
    pub errors: Vec<FieldError>,
    /// What the write would do that its author is unlikely to want.
    pub warnings: Vec<Warning>,
    /// Who writes, to tell a conflict with its own name from the others.
    pub(super) field_manager: Option<String>,
}

/// One value that is added, removed or replaced, or one list whose items change their order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change<V = Value> {
    /// The place. List items are named by their key; a list without keys changes whole.
    pub path: Path,
    /// `None` when the value is new.
    pub before: Option<V>,
    /// `None` when the value is removed.
    pub after: Option<V>,
    /// For a change of order, the items that stay, in their old and their new order.
    pub(super) orders: Option<[Path; 2]>,
}

/// Damage that a write would do, or something that it would fail to do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warning {
    /// The class, for programs to match on.
    pub code: WarningCode,
    /// The place.
    pub path: Path,
    /// What happens, and the cure.
    pub message: String,
    problem_length: usize,
}

impl Warning {
    pub(crate) fn new(code: WarningCode, path: Path, problem: impl Into<String>) -> Self {
        let message = problem.into();
        Self { code, path, problem_length: message.len(), message }
    }

    pub(crate) fn with_cure(mut self, cure: impl AsRef<str>) -> Self {
        self.message = [self.problem(), BEFORE_CURE, cure.as_ref()].concat();
        self
    }

    /// What happens: the [`message`](Self::message) without its cure.
    pub(crate) fn problem(&self) -> &str {
        &self.message[..self.problem_length]
    }

    pub(crate) fn cure(&self) -> Option<&str> {
        self.message.get(self.problem_length + BEFORE_CURE.len()..)
    }
}

/// The class of a [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningCode {
    /// A strategic patch touches a list in which two items share a key.
    DuplicateMergeKey,
    /// The write removes or overwrites what another writer set.
    ForeignFieldLost,
    /// A list that the write seems to add to is replaced whole, and items vanish.
    ListReplaced,
    /// Something that the write means to remove stays.
    RemovalHasNoEffect,
    /// An apply leaves out most of what was applied before, which is then removed.
    PartialApplyPrunes,
    /// A `null` in a manifest ends as something else.
    NullNotStored,
    /// An environment variable refers to `$(NAME)` before `NAME` is defined.
    EnvOrder,
    /// The schema does not know a field, so it is dropped.
    UnknownField,
    /// The result sets fields that exclude each other.
    OneOf,
    /// The request goes to the wrong endpoint for this change, such as a patch of `status` that is
    /// not sent to the `status` subresource.
    NeedsSubresource,
    /// A field has left the manifest, but stays because a client-side apply still owns it.
    ClientSideLeftover,
    /// A server evaluates a rule here that kubepatch cannot, so it may still refuse the write.
    Unchecked,
    /// The release drops a field while its feature gate is off, or does not serve the API by default.
    FeatureGated,
    /// A server would send this as a `Warning` header.
    ServerWarning,
    /// A removal, or deleting an object to create it again, deletes stored data.
    DataLoss,
    /// In a check: two manifests of one folder have one identity.
    DuplicateObject,
    /// In a check: the object keeps a fault of the base, which passes only if the cluster has it.
    CannotBeCreated,
    /// In a check: one `kubectl apply` of the files in this order would fail.
    ApplyOrder,
    /// In a check: the manifest sets what the base left for the cluster to choose once.
    ChosenByCluster,
    /// In a check: a kind or a group with no schema is nearly one that has.
    NearMiss,
    /// In a check: a Pod needs an object or a key that is not there.
    MissingReference,
    /// In a check: a server would refuse the Pods of a workload that has no replicas now, or may refuse them.
    PodsRefused,
    /// In a check: the deploy tool deletes the object and creates it again, as its annotation says.
    Replaced,
}

impl WarningCode {
    #[doc(hidden)]
    pub const ALL: &[Self] = &[
        Self::DuplicateMergeKey,
        Self::ForeignFieldLost,
        Self::ListReplaced,
        Self::RemovalHasNoEffect,
        Self::PartialApplyPrunes,
        Self::NullNotStored,
        Self::EnvOrder,
        Self::UnknownField,
        Self::OneOf,
        Self::NeedsSubresource,
        Self::ClientSideLeftover,
        Self::Unchecked,
        Self::FeatureGated,
        Self::ServerWarning,
        Self::DataLoss,
        Self::DuplicateObject,
        Self::CannotBeCreated,
        Self::ApplyOrder,
        Self::ChosenByCluster,
        Self::NearMiss,
        Self::MissingReference,
        Self::PodsRefused,
        Self::Replaced,
    ];

    /// The name that every language and the command use, such as `list-replaced`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::DuplicateMergeKey => "duplicate-merge-key",
            Self::ForeignFieldLost => "foreign-field-lost",
            Self::ListReplaced => "list-replaced",
            Self::RemovalHasNoEffect => "removal-has-no-effect",
            Self::PartialApplyPrunes => "partial-apply-prunes",
            Self::NullNotStored => "null-not-stored",
            Self::EnvOrder => "env-order",
            Self::UnknownField => "unknown-field",
            Self::OneOf => "one-of",
            Self::NeedsSubresource => "needs-subresource",
            Self::ClientSideLeftover => "client-side-leftover",
            Self::Unchecked => "unchecked",
            Self::FeatureGated => "feature-gated",
            Self::ServerWarning => "server-warning",
            Self::DataLoss => "data-loss",
            Self::DuplicateObject => "duplicate-object",
            Self::CannotBeCreated => "cannot-be-created",
            Self::ApplyOrder => "apply-order",
            Self::ChosenByCluster => "chosen-by-cluster",
            Self::NearMiss => "near-miss",
            Self::MissingReference => "missing-reference",
            Self::PodsRefused => "pods-refused",
            Self::Replaced => "replaced",
        }
    }
}

impl FromStr for WarningCode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|code| code.as_str() == name).ok_or_else(|| {
            let names = Vec::from_iter(Self::ALL.iter().map(|code| code.as_str())).join(", ");
            Error::new(ErrorKind::InvalidValue, format!("no warning has the code {}", Quoted(name)))
                .with_cure(format!("use one of {names}"))
        })
    }
}

impl fmt::Display for WarningCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl<O> Report<O> {
    /// Everything but the object, as in the command's JSON: `changed`, `needsWrite`, `needsReplace`,
    /// `changes`, `conflicts`, `errors` and `warnings`.
    ///
    /// Each `path` is text, with its `segments` beside it. A change has no `before` when the value
    /// is new, and no `after` when it is removed.
    pub fn to_dict(&self) -> Value {
        let arena = Arena::new();
        value::write(json::report(&arena, &self.as_trees(&arena)).into())
    }

    pub(super) fn as_trees<'a>(&self, arena: &'a Arena) -> TreeReport<'a> {
        Report {
            object: Node::Null,
            changes: self.changes.iter().map(|change| change.as_trees(arena)).collect(),
            conflicts: self.conflicts.clone(),
            errors: self.errors.clone(),
            warnings: self.warnings.clone(),
            field_manager: self.field_manager.clone(),
            changed: self.changed,
            needs_write: self.needs_write,
            needs_replace: self.needs_replace,
        }
    }
}

impl<V> Change<V> {
    /// The same change, with its values in another form.
    pub(crate) fn map<'c, W>(&'c self, convert: impl Fn(&'c V) -> W) -> Change<W> {
        Change {
            path: self.path.clone(),
            before: self.before.as_ref().map(&convert),
            after: self.after.as_ref().map(&convert),
            orders: self.orders.clone(),
        }
    }
}

impl Change {
    pub(super) fn as_trees<'a>(&self, arena: &'a Arena) -> Change<Node<'a>> {
        self.map(|value| json::copy(arena, value))
    }
}

/// A report as the engine makes it. Trees keep the order of keys, which a `Value` would sort.
pub(crate) type TreeReport<'a> = Report<Node<'a>, Node<'a>>;

impl TreeReport<'_> {
    pub(crate) fn with_object<O>(self, object: O) -> Report<O> {
        let owned = |Change { path, before, after, orders }| {
            let [before, after] = [before, after].map(|side: Option<_>| side.map(value::write));
            Change { path, before, after, orders }
        };
        Report {
            object,
            changes: self.changes.into_iter().map(owned).collect(),
            conflicts: self.conflicts,
            errors: self.errors,
            warnings: self.warnings,
            field_manager: self.field_manager,
            changed: self.changed,
            needs_write: self.needs_write,
            needs_replace: self.needs_replace,
        }
    }
}
