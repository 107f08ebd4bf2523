//! Converting a custom resource through its definition's webhook, for a server that can call one.

use super::refusal::{Code, Refusal};
use super::{VersionConverter, metadata_text};
use crate::document::{Decoded, Map, Node, json};
use crate::error::{Error, ErrorKind, Result};
use crate::path::{Printable, Quoted};
use crate::schema::Kind;

/// The webhook of one CustomResourceDefinition.
pub trait ConversionWebhook {
    /// The JSON that the webhook gives for `object` at this version, or why there is none.
    fn convert(&self, object: Map<'_>, api_version: &str) -> Result<&str, String>;
}

impl<'a> VersionConverter<'a> {
    pub(super) fn converted_by(
        self,
        webhook: &'a dyn ConversionWebhook,
        object: Map<'a>,
        to: &Kind,
    ) -> Result<Map<'a>> {
        let refuse = |problem: String| {
            let subject = format!("{}, Kind={}", object.text("apiVersion"), to.name);
            let message = format!("conversion webhook for {subject} {problem}");
            Error::new(ErrorKind::Rejected, Printable(&message).to_string())
                .answered(Code::Internal)
        };
        let answer = webhook.convert(object, &to.api_version);
        let text = answer.map_err(|cause| refuse(format!("failed: {cause}")))?;
        let converted = json::parse(self.arena, text)?.as_map().unwrap_or(Map::EMPTY);
        check(object, converted, to)
            .map_err(|problem| refuse(format!("returned invalid object: {problem}")))?;

        // Of the metadata, a webhook may change the labels and annotations alone.
        let mut metadata = object.part(&["metadata"]);
        for key in ["labels", "annotations"] {
            let changed = converted.part(&["metadata", key]);
            metadata =
                metadata.set(self.arena, key, (!changed.is_empty()).then_some(changed.into()));
        }
        Ok(converted.with(self.arena, "metadata", metadata))
    }
}

fn check(original: Map<'_>, converted: Map<'_>, to: &Kind) -> Result<(), String> {
    let require = |key: &str, actual: &str, expected: &str| {
        if actual == expected {
            return Ok(());
        }
        Err(format!("its {key} must be {}, not {}", Quoted(expected), Quoted(actual)))
    };
    require("apiVersion", converted.text("apiVersion"), &to.api_version)?;
    require("kind", converted.text("kind"), &to.name)?;
    for key in ["name", "namespace", "uid"] {
        require(key, metadata_text(converted, key), metadata_text(original, key))?;
    }
    for key in ["labels", "annotations"] {
        let holds_texts = match converted.get_at(&["metadata", key]) {
            None | Some(Node::Null) => true,
            Some(Node::Map(map)) => map.iter().all(|member| member.value.as_str().is_some()),
            Some(_) => false,
        };
        if !holds_texts {
            return Err(format!("its {key} must map names to strings"));
        }
    }
    Ok(())
}
