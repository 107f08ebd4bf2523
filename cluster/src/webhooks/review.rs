//! An `AdmissionReview` on the wire, and what a server accepts as its answer.

use base64::prelude::{BASE64_STANDARD, Engine};
use kubepatch::internal::server::{Status, Verdict, Webhook};
use serde_json::Value;

use super::outbound::Outcome;

const V1: &str = "admission.k8s.io/v1";
const V1BETA1: &str = "admission.k8s.io/v1beta1";

/// One question to one webhook.
pub(super) struct Review {
    may_patch: bool,
    api_version: &'static str,
    /// JSON, without the uid.
    request: String,
    uid: String,
    /// By which its verdict is found.
    pub(super) question: String,
}

impl Review {
    /// Of the `versions` that the webhook lists, the first that a server knows is used.
    pub(super) fn new<'a>(
        webhook: &Webhook,
        mut versions: impl Iterator<Item = &'a str>,
        request: String,
        question: String,
    ) -> Self {
        let api_version = match versions.find(|version| matches!(*version, "v1" | "v1beta1")) {
            Some("v1beta1") => V1BETA1,
            _ => V1,
        };
        Self {
            may_patch: webhook.is_mutating(),
            api_version,
            request,
            uid: String::new(),
            question,
        }
    }

    /// Gives it its uid, and returns the body to send.
    pub(super) fn body(&mut self, uid: String) -> String {
        self.uid = uid;
        let Self { api_version, uid, request, .. } = self;
        let members = request.trim_start_matches('{');
        format!(
            r#"{{"kind":"AdmissionReview","apiVersion":"{api_version}","request":{{"uid":"{uid}",{members}}}"#
        )
    }

    /// The error is a failed call, for the webhook's `failurePolicy` to decide on.
    pub(super) fn verdict(&self, outcome: Outcome) -> Result<Verdict, String> {
        let body = outcome.map_err(|cause| format!("failed to call webhook: {cause}"))?;
        let review = serde_json::from_slice(&body)
            .map_err(|error| format!("failed to call webhook: the answer is not JSON: {error}"))?;
        self.read(&review).map_err(|fault| format!("received invalid webhook response: {fault}"))
    }

    fn read(&self, review: &Value) -> Result<Verdict, String> {
        let response = &review["response"];
        if !response.is_object() {
            return Err("it has no response".to_owned());
        }
        let allowed = typed(response, "allowed", Value::as_bool)?.unwrap_or(false);
        let texts = |list: &Value| -> Option<Vec<String>> {
            list.as_array()?.iter().map(|item| item.as_str().map(str::to_owned)).collect()
        };
        let warnings = typed(response, "warnings", texts)?.unwrap_or_default();
        let patch = typed(response, "patch", |patch| BASE64_STANDARD.decode(patch.as_str()?).ok())?;
        let patch = patch.filter(|patch| !patch.is_empty());
        // The older version has none of these rules.
        if self.api_version == V1 {
            self.check_envelope(review)?;
            self.check_patch_type(response["patchType"].as_str(), patch.is_some(), allowed)?;
        }
        if !allowed {
            let refusal = Some(Status::from_value(&response["status"]));
            return Ok(Verdict { warnings, refusal, patch: None });
        }
        let patch = match patch.filter(|_| self.may_patch) {
            Some(patch) if has_operations(&patch)? => Some(patch),
            _ => None,
        };
        Ok(Verdict { warnings, refusal: None, patch })
    }

    fn check_envelope(&self, review: &Value) -> Result<(), String> {
        let uid = &review["response"]["uid"];
        if *uid != *self.uid {
            return Err(format!("expected response.uid={:?}, got {uid}", self.uid));
        }
        if review["apiVersion"] != V1 || review["kind"] != "AdmissionReview" {
            return Err(format!("it must have the kind AdmissionReview and the apiVersion {V1}"));
        }
        Ok(())
    }

    fn check_patch_type(
        &self,
        patch_type: Option<&str>,
        has_patch: bool,
        allowed: bool,
    ) -> Result<(), String> {
        let fault = match (patch_type, has_patch) {
            (None, false) => return Ok(()),
            _ if !self.may_patch => "a validating webhook cannot patch",
            (None, true) | (Some(_), false) => "patch and patchType must come together",
            (Some("JSONPatch"), true) => return Ok(()),
            (Some(_), true) if !allowed => return Ok(()),
            (Some(_), true) => "the patchType must be JSONPatch",
        };
        Err(fault.to_owned())
    }
}

fn typed<T>(
    response: &Value,
    key: &str,
    read: impl Fn(&Value) -> Option<T>,
) -> Result<Option<T>, String> {
    match &response[key] {
        Value::Null => Ok(None),
        value => read(value).map(Some).ok_or_else(|| format!("response.{key} is malformed")),
    }
}

fn has_operations(patch: &[u8]) -> Result<bool, String> {
    let operations: Option<Vec<serde_json::Map<String, Value>>> = serde_json::from_slice(patch)
        .map_err(|error| format!("the patch is not a list of operations: {error}"))?;
    Ok(operations.is_some_and(|operations| !operations.is_empty()))
}
