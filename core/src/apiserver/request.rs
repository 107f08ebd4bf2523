//! What a client asks for, and what comes of it.

use super::Environment;
use super::admission::{Lookup, Surroundings};
use super::environment::DryRun;
use super::refusal::{RefusedObject, unreadable};
use crate::document::{Arena, Map};
use crate::error::{Conflict, FieldError, Reason, Result};
use crate::fieldmanager::{FieldSet, ManagedFieldsEntry};
use crate::patch::PatchType;
use crate::schema::Schema;
use crate::time::Timestamp;
use crate::validation::Findings;

const MAX_MANAGER_BYTES: usize = 128;

/// A kind of write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    /// Server-side apply.
    Apply,
    /// POST.
    Create,
    /// PUT.
    Update,
    /// Any other PATCH.
    Patch(PatchType),
}

/// What an apply does about fields that others own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnConflict {
    Refuse,
    Force,
    /// Force, and list them in the outcome.
    Report,
}

impl Verb {
    /// The kind of its options.
    pub fn options(self) -> &'static str {
        match self {
            Self::Create => "CreateOptions",
            Self::Update => "UpdateOptions",
            Self::Apply | Self::Patch(_) => "PatchOptions",
        }
    }

    pub(crate) fn patch(patch_type: PatchType) -> Self {
        if patch_type == PatchType::Apply { Self::Apply } else { Self::Patch(patch_type) }
    }
}

/// What becomes of an object that breaks its kind's rules, or that admission refuses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Validation {
    /// It is stored. Only what would leave it unreadable, or change its `uid`, is refused.
    Skip,
    Refuse,
    /// As `Skip`, and the outcome lists what a server would refuse.
    Report,
}

/// Whether the outcome of a POST needs `managedFields`, which are a good part of its work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum NewOwners {
    #[default]
    Recorded,
    /// The object is only judged, and not shown or written again.
    Omitted,
}

/// A write, less its object and its body.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) schema: &'a Schema,
    pub(crate) environment: &'a dyn Environment,
    pub(crate) surroundings: Surroundings<'a>,
    pub(crate) verb: Verb,
    pub(crate) manager: &'a str,
    pub(crate) on_conflict: OnConflict,
    /// Empty for the object itself.
    pub(crate) subresource: &'a str,
    pub(crate) validation: Validation,
    /// `fieldValidation=Strict`: validation counts an unknown field as an error.
    pub(crate) strict_fields: bool,
    pub(crate) new_owners: NewOwners,
}

/// What a write does to the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The object is new.
    Created,
    /// The object changed.
    Updated,
    /// Nothing is stored.
    Unchanged,
    /// The object goes, as when a write takes the last finalizer from one that is being deleted.
    Deleted,
}

pub(crate) struct Outcome<'a> {
    pub(crate) effect: Effect,
    /// What the server answers with.
    pub(crate) object: Map<'a>,
    /// It is there if validation has decoded the live object.
    pub(crate) live: Option<ReadLive<'a>>,
    /// The paths that the writer now owns as an applier.
    pub(crate) applied: FieldSet<'a>,
    /// Empty unless the request has [`OnConflict::Report`].
    pub(crate) conflicts: Vec<Conflict>,
    /// It has errors only if the request has [`Validation::Report`].
    pub(crate) findings: Findings,
}

/// What a write has read from the live object, which a preview need not read again.
#[derive(Clone, Copy)]
pub(crate) struct ReadLive<'a> {
    pub(crate) given: Map<'a>,
    pub(crate) decoded: Map<'a>,
    pub(crate) entries: &'a [ManagedFieldsEntry<'a>],
}

/// What a caller may choose about a dry run. [`Write`](crate::Write) explains each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WriteOptions<'a> {
    pub(crate) schema: Option<&'a Schema>,
    pub(crate) objects: Option<&'a dyn Lookup>,
    pub(crate) manager: &'a str,
    pub(crate) force: bool,
    pub(crate) subresource: &'a str,
    pub(crate) now: Option<Timestamp<'a>>,
    pub(crate) validate: bool,
}

impl<'a> WriteOptions<'a> {
    /// A request to no cluster.
    pub(crate) fn request(self, arena: &'a Arena, verb: Verb) -> Result<Request<'a>> {
        let now = Timestamp::or_clock(self.now).map_err(unreadable)?;
        Ok(Request {
            arena,
            schema: self.schema.unwrap_or_else(|| Schema::shared_builtin()),
            environment: arena.alloc(DryRun { now }),
            surroundings: Surroundings { objects: self.objects, ..Surroundings::default() },
            verb,
            manager: self.manager,
            on_conflict: if self.force { OnConflict::Force } else { OnConflict::Refuse },
            subresource: self.subresource,
            validation: if self.validate { Validation::Refuse } else { Validation::Skip },
            strict_fields: false,
            new_owners: NewOwners::Recorded,
        })
    }
}

impl Request<'_> {
    pub(super) fn check_manager(&self) -> Result<()> {
        let (reason, detail) = match self.manager {
            "" if self.verb == Verb::Apply => (Reason::Required, "is required for apply patch"),
            long if long.len() > MAX_MANAGER_BYTES => {
                (Reason::TooLong, "may not be more than 128 bytes")
            }
            name if name.chars().any(|c| c.is_control() || (c.is_whitespace() && c != ' ')) => {
                (Reason::Invalid, "only printable characters are allowed")
            }
            _ => return Ok(()),
        };
        let cause = FieldError {
            field: "fieldManager".to_owned(),
            ..FieldError::at(Default::default(), reason, detail)
        };
        let options = RefusedObject { group: "meta.k8s.io", kind: self.verb.options(), name: "" };
        Err(options.invalid(vec![cause]))
    }
}
