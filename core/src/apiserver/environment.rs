//! What only a cluster can choose.

use super::conversion_webhook::ConversionWebhook;
use crate::document::Map;
use crate::error::Result;
use crate::time::Time;
use crate::validation::Context;

/// Where the object of a write comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Request,
    /// A manifest that fills an in-memory server.
    Seed,
    /// A seed that a cluster has stored, and so has already admitted.
    Dump,
}

/// The clock, names and addresses of a cluster. What it does not choose stays unset, or as it was.
pub(crate) trait Environment {
    fn now(&self) -> Time;

    /// The five characters that follow a `generateName`.
    fn name_suffix(&self) -> String;

    fn origin(&self) -> Origin {
        Origin::Request
    }

    /// For an object that is created.
    fn new_uid(&self) -> Option<String> {
        None
    }

    /// Whether the write goes on to storage, as it does unless it has `dryRun`.
    fn reaches_storage(&self) -> bool {
        true
    }

    /// That of the request's resource, if it has one that can be called.
    fn conversion_webhook(&self) -> Option<&dyn ConversionWebhook> {
        None
    }

    /// Whether a client gets the `Warning` headers. Finding them takes another walk of the object.
    fn sends_warnings(&self) -> bool {
        false
    }

    /// `fieldValidation`, given a way to find the unknown fields. Returns what it refuses.
    fn refused_fields(&self, _: &dyn Fn() -> Vec<String>) -> Vec<String> {
        Vec::new()
    }

    /// `object` with the cluster IPs and node ports that it still lacks.
    fn allocate<'a>(&self, _: &Context<'a>, object: Map<'a>) -> Result<Map<'a>> {
        Ok(object)
    }
}

/// No cluster at all.
pub(super) struct DryRun {
    pub(super) now: Time,
}

impl Environment for DryRun {
    fn now(&self) -> Time {
        self.now
    }

    /// One of the suffixes that a server may draw, and plainly a placeholder.
    fn name_suffix(&self) -> String {
        "xxxxx".to_owned()
    }
}
