//! Compute, apply and preview Kubernetes patches with no cluster.
//!
//! | Job | Function | With options |
//! |---|---|---|
//! | Compute a patch | [`diff()`], [`diff3()`] | [`Diff`] |
//! | Apply or combine patches | [`patch()`], [`combine()`] | [`Patch`] |
//! | Edit a manifest | [`overlay()`], [`dump_yaml()`] | [`Overlay`] |
//! | Do what `kubectl apply` does | [`client_side_apply()`] | [`ClientSideApply`] |
//! | Predict a server's answer | | [`Write`] |
//! | Ask whether a server would refuse an object | [`validate()`] | [`Schema::validate_in`] |
//! | Read or move field ownership | [`owners()`], [`extract()`], [`migrate()`] | [`Ownership`] |
//! | See what a write would change | | [`Preview`] |
//! | Judge a whole deploy | | [`Check`] |
//!
//! Inputs are [`Document`]s in any [`form`], and custom resources or another [`Release`] need a [`Schema`].
//! Admission reads the cluster's other objects from a [`Snapshot`].
#![forbid(unsafe_code)]

mod api;
mod apiserver;
mod call;
mod cel;
mod check;
mod document;
mod error;
mod fieldmanager;
mod kubectl;
#[cfg(test)]
mod layering;
mod operation;
mod overlay;
mod patch;
mod path;
mod preview;
mod pulumi;
mod quantity;
mod release;
mod schema;
mod sort;
mod spelling;
mod text;
mod time;
mod validation;

pub use api::{Check, Manifests};
pub use api::{ClientSideApply, Preview, client_side_apply, validate};
pub use api::{Diff, Patch, combine, diff, diff3, patch, patch_type};
pub use api::{Overlay, dump_yaml, overlay};
pub use api::{Ownership, Write, extract, migrate, owners};
pub use apiserver::admission::Snapshot;
pub use check::{CheckReport, Code, FailOn, Finding, Format, Outcome, Severity, Verdict};
pub use document::yaml::load_yaml;
pub use document::{Document, Form, form, limits};
pub use error::{Conflict, Error, ErrorKind, FieldError, Hint, Reason, Result};
pub use kubectl::{ClientSidePlan, Owner};
pub use operation::Operation;
pub use overlay::UnkeyedLists;
pub use patch::{PatchType, content_type};
pub use path::{Path, Segment};
pub use preview::{Change, Report, Via, Warning, WarningCode};
pub use release::Release;
pub use schema::Schema;
pub use time::Timestamp;

/// The document tree and the call layer, for this project's own bindings. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::document::hash::seed_hashes;
    pub use crate::document::{
        Arena, ArenaVec, Identity, KeptArena, List, Map, Member, Node, flatten, json,
        position_near, same_name, value, yaml,
    };
    pub use crate::patch::InTurn;
    pub use crate::path::Printable;
    pub use crate::preview::owned_lines;
    pub use crate::spelling::nearest;
    pub use crate::validation::LabelSelector;

    /// A check in steps, for the command, which reads the files and has the threads.
    pub mod check {
        pub use crate::check::{
            CheckOptions, Deploy, Namesakes, Object, Origin, Override, Place, Plan, Source,
            Unreadable, Waiver, snapshot_of, with_definitions,
        };
    }

    /// What the in-memory API server needs of the engine.
    pub mod server {
        pub use crate::apiserver::serving::{
            Address, CLEANUP_FINALIZER, Cache, Choices, ConversionWebhook, Definitions,
            DeleteOptions, Effect, FieldValidation, GroupKind, Known, Lookup, Presence,
            Propagation, Quota, Replica, Resource, SelectableField, ServiceRange, Status,
            StatusCause, StatusDetails, Surroundings, Url, User, Verb, Verdict, Webhook, Webhooks,
            Workload, Write, minor_version, qualified,
        };
        pub use crate::cel::{Access, Authorizer, Decision};
        pub use crate::document::Decoded;
        pub use crate::release::is_default_admission_plugin;
        pub use crate::time::Time;
    }

    /// The table of operations, through which every front end calls the engine.
    pub mod call {
        pub use crate::call::{Call, Inputs, OperationSpec, Returns, error, unreadable_request};
        pub use crate::call::{framing, operations, options, schemas, snapshots};
    }
}
