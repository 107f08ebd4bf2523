//! MutatingAdmissionWebhook and ValidatingAdmissionWebhook: the places where a server calls out.

use super::Admission;
use crate::error::Result;

/// Calls the webhooks for a server that can.
///
/// An error leaves the write at once, with nothing stored. So a host that must wait for a call
/// notes it, returns any error, and repeats the write when it has the answer.
pub trait Webhooks {
    /// It runs a second time if a policy or a webhook has changed the object.
    fn mutate(&self, admission: &mut Admission<'_>) -> Result<()>;

    /// It sees the object as it would be stored.
    fn validate(&self, admission: &mut Admission<'_>) -> Result<()>;
}

pub(super) fn mutate(admission: &mut Admission<'_>) -> Result<()> {
    admission.webhooks.map_or(Ok(()), |host| host.mutate(admission))
}

pub(super) fn validate(admission: &mut Admission<'_>) -> Result<()> {
    admission.webhooks.map_or(Ok(()), |host| host.validate(admission))
}
