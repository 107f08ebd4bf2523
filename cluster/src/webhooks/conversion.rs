//! Conversion webhooks. The objects that one step wants converted go out together, as a list's do.

use std::time::Duration;

use kubepatch::internal::server::{ConversionWebhook, Decoded};
use kubepatch::internal::{Arena, Map, Node, json};

use super::outbound::Outcome;
use super::{Calls, ClientConfig, WebhookCall};

const TIMEOUT: Duration = Duration::from_secs(30);
/// A review stops growing here, which keeps it below what webhook servers take.
const BATCH_BYTES: usize = 1 << 20;

/// A definition's `spec.conversion.webhook`.
pub(crate) struct ConversionConfig {
    client: ClientConfig,
    /// The `apiVersion` of the reviews.
    review_version: String,
}

impl ConversionConfig {
    pub(crate) fn of(definition: Map<'_>) -> Option<Self> {
        let conversion = definition.part(&["spec", "conversion"]);
        if conversion.text("strategy") != "Webhook" {
            return None;
        }
        let webhook = conversion.part(&["webhook"]);
        let mut versions = webhook.items("conversionReviewVersions").iter();
        let version =
            versions.find_map(|it| it.as_str().filter(|it| matches!(*it, "v1" | "v1beta1")));
        Some(Self {
            client: ClientConfig::of(webhook.part(&["clientConfig"])),
            review_version: format!("apiextensions.k8s.io/{}", version.unwrap_or("v1")),
        })
    }
}

/// Converts with the answers that a request has, and notes what it lacks.
#[derive(Clone, Copy)]
pub(crate) struct Converter<'a> {
    pub(crate) config: &'a ConversionConfig,
    pub(crate) calls: &'a Calls,
}

impl ConversionWebhook for Converter<'_> {
    fn convert(&self, object: Map<'_>, api_version: &str) -> Result<&str, String> {
        // What is about to be stored gets another version whenever somebody else writes.
        let arena = &Arena::new();
        let unversioned = object.without_at(arena, &["metadata", "resourceVersion"]);
        let question = format!("{api_version} {}", json::write(unversioned.into()));
        if let Some(answer) = self.calls.conversions.get(&question) {
            return answer.as_deref().map_err(String::clone);
        }
        let call = self.calls.outbound.prepare(&self.config.client, TIMEOUT)?;
        self.calls.wanted().conversions.push(WantedConversion {
            call,
            review_version: self.config.review_version.clone(),
            api_version: api_version.to_owned(),
            object: json::write(object.into()),
            question,
        });
        Err("it has not answered yet".to_owned())
    }
}

pub(super) struct WantedConversion {
    call: WebhookCall,
    review_version: String,
    api_version: String,
    object: String,
    question: String,
}

/// The conversions of one review.
pub(super) struct Batch {
    uid: String,
    questions: Vec<String>,
}

impl Batch {
    /// A step is about one resource, so all that it wants goes to one webhook.
    pub(super) fn split(
        wanted: Vec<WantedConversion>,
        mut new_uid: impl FnMut() -> String,
    ) -> Vec<(WebhookCall, Self)> {
        let mut reviews = Vec::new();
        let mut wanted = wanted.into_iter().peekable();
        while let Some(first) = wanted.next() {
            let WantedConversion { call, review_version, api_version, .. } = first;
            let mut batch = Self { uid: new_uid(), questions: vec![first.question] };
            let mut objects = first.object;
            while let Some(next) =
                wanted.next_if(|it| it.api_version == api_version && objects.len() < BATCH_BYTES)
            {
                objects.extend([",", &next.object]);
                batch.questions.push(next.question);
            }
            let uid = &batch.uid;
            let desired = json::write(Node::Str(&api_version));
            let request =
                format!(r#"{{"uid":"{uid}","desiredAPIVersion":{desired},"objects":[{objects}]}}"#);
            let body = format!(
                r#"{{"kind":"ConversionReview","apiVersion":"{review_version}","request":{request}}}"#
            );
            reviews.push((WebhookCall { body, ..call }, batch));
        }
        reviews
    }

    /// Each question, with its converted object or why there is none.
    pub(super) fn results(self, outcome: Outcome) -> Vec<(String, Result<String, String>)> {
        let converted = outcome.and_then(|body| self.read(&body));
        let questions = self.questions.into_iter();
        match converted {
            Ok(objects) => questions.zip(objects.into_iter().map(Ok)).collect(),
            Err(problem) => questions.map(|question| (question, Err(problem.clone()))).collect(),
        }
    }

    fn read(&self, body: &[u8]) -> Result<Vec<String>, String> {
        let arena = &Arena::for_text(body.len());
        let review = json::parse_bytes_like(arena, body, Node::Null)
            .map_err(|error| format!("the answer is not JSON: {error}"))?;
        let response = review.get("response").and_then(Node::as_map);
        let response = response.ok_or("the answer has no response")?;
        if response.text("uid") != self.uid {
            return Err("the response.uid is not the request's".to_owned());
        }
        let result = response.part(&["result"]);
        match (result.text("status"), result.text("message")) {
            ("Success", _) => {}
            (status, "") => {
                return Err(format!("the result.status is {status:?}, not \"Success\""));
            }
            (_, message) => return Err(message.to_owned()),
        }
        let objects = response.items("convertedObjects");
        if objects.len() != self.questions.len() {
            let asked = self.questions.len();
            return Err(format!("it returned {} objects, expected {asked}", objects.len()));
        }
        Ok(objects.iter().map(|&object| json::write(object)).collect())
    }
}
