//! Optimistic locking: the `resourceVersion` and `uid` that a write expects.

use super::kinds::strategy::Behavior;
use super::prepare::not_a_count;
use super::refusal::{Code, Refusal};
use super::{Endpoint, Request, Validation, Verb, metadata_text};
use crate::document::{Map, same_name};
use crate::error::{Error, ErrorKind, FieldError, Reason, Result};
use crate::path::Printable;

pub(super) const VERSION: [&str; 2] = ["metadata", "resourceVersion"];

impl<'a> Endpoint<'a> {
    pub(super) fn check_resource_version(&self, object: Map<'a>) -> Result<()> {
        let given = metadata_text(object, "resourceVersion");
        let actual = self.live.map_or("", |live| metadata_text(live, "resourceVersion"));
        // A patch inherits the live version, even when a predicted object has none.
        let is_put = self.request.verb == Verb::Update && self.request.subresource != "scale";
        if same_name(given, actual) && !(given.is_empty() && is_put) {
            return Ok(());
        }
        match if given.is_empty() { Some(0) } else { number(given) } {
            None if self.request.verb == Verb::Create => Ok(()),
            None => Err(not_a_count(&VERSION).answered(Code::Internal)),
            _ if self.live.is_none() => Ok(()),
            Some(0)
                if self.strategy.has(Behavior::RequiresResourceVersion)
                    || (self.strategy.has(Behavior::RequiresResourceVersionOnceStable)
                        && self.kind.is_stable()) =>
            {
                let detail = "0: must be specified for an update";
                Err(self.resource().invalid(vec![FieldError::at(
                    VERSION.into_iter().collect(),
                    Reason::Invalid,
                    detail,
                )]))
            }
            Some(given) if given != 0 && !actual.is_empty() && number(actual) != Some(given) => {
                let cause = "the object has been modified; \
                    please apply your changes to the latest version and try again";
                Err(self.stale("resourceVersion", cause))
            }
            Some(_) => Ok(()),
        }
    }

    /// Only storage refuses a new object that has a version.
    pub(super) fn check_unversioned(&self, object: Map<'a>) -> Result<()> {
        let Request { verb, validation, environment, .. } = self.request;
        let is_checked = verb == Verb::Create
            && validation == Validation::Refuse
            && environment.reaches_storage();
        if !is_checked || number(metadata_text(object, "resourceVersion")).unwrap_or(0) == 0 {
            return Ok(());
        }
        let message = "resourceVersion should not be set on objects to be created";
        let error = Error::new(ErrorKind::Rejected, message).answered(Code::Internal);
        Err(error.at(VERSION.into_iter().collect()))
    }

    pub(super) fn check_uid(&self, object: Map<'a>) -> Result<()> {
        let given = metadata_text(object, "uid");
        let actual = self.live.map_or("", |live| metadata_text(live, "uid"));
        // A live object that was itself predicted has no uid to compare.
        if given.is_empty() || given == actual || (self.live.is_some() && actual.is_empty()) {
            return Ok(());
        }
        let (given, actual) = (Printable(given), Printable(actual));
        let cause = format!(
            "Precondition failed: UID in precondition: {given}, UID in object meta: {actual}"
        );
        Err(self.stale("uid", cause))
    }
}

fn number(version: &str) -> Option<u64> {
    version.parse().ok().filter(|_| !version.starts_with('+'))
}
