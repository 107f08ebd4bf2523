//! The bodies of POSTs that store no object of their own, such as an Eviction or a review.

use super::{Choices, Url, headers};
use crate::apiserver::admission::AdmissionOperation;
use crate::apiserver::refusal::unreadable;
use crate::apiserver::stored::StoredForm;
use crate::apiserver::{metadata_text, object};
use crate::document::{Decoded, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;

impl<'a> Url<'a> {
    /// `body` as a server reads this `apiVersion` and `kind`, which it need not name itself.
    pub fn decode_action(
        self,
        [api_version, kind]: [&'a str; 2],
        body: Node<'a>,
    ) -> Result<Map<'a>> {
        let Self { arena, schema, namespace, .. } = self;
        let decode = || {
            let mut body = object(body, "the body")?;
            for (key, expected) in [("kind", kind), ("apiVersion", api_version)] {
                if !["", expected].contains(&body.text(key)) {
                    let message = format!("the body's {key} must be {}", Quoted(expected));
                    return Err(Error::new(ErrorKind::Rejected, message));
                }
                body = body.with(arena, key, expected);
            }
            let body =
                StoredForm::new(arena, schema, schema.kind(api_version, kind)?).decode(body)?;
            match metadata_text(body, "namespace") {
                _ if namespace.is_empty() => Ok(body.without_at(arena, &["metadata", "namespace"])),
                "" => Ok(body.with_at(arena, &["metadata", "namespace"], namespace)),
                given if given == namespace => Ok(body),
                _ => {
                    let message = "the namespace of the provided object does not match \
                        the namespace sent on the request";
                    Err(Error::new(ErrorKind::Rejected, message))
                }
            }
        };
        decode().map_err(unreadable)
    }

    /// Runs both stages of admission on a decoded body, and returns what they leave of it.
    pub fn admit_action(
        self,
        choices: Choices<'a>,
        body: Map<'a>,
        warnings: &mut Vec<String>,
    ) -> Result<Map<'a>> {
        let endpoint = self.route(self.request(choices), None)?;
        let admission = &mut endpoint.admission(AdmissionOperation::Create);
        let admitted = endpoint
            .mutating_admission(admission, body)
            .and_then(|_| endpoint.validating_admission(admission, admission.object));
        warnings.extend(headers(admission.findings()));
        admitted.map(|()| admission.object).map_err(unreadable)
    }
}
