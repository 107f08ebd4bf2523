//! Validating: the common rules and the kind's own, on the object as it would be stored.

use super::refusal::Subject;
use super::{Endpoint, Proposal, Request, Validation, metadata_text};
use crate::document::Map;
use crate::error::Result;
use crate::validation::{Context, Field, Findings, metadata, unknown_fields};

impl<'a> Endpoint<'a> {
    pub(super) fn validate(&self, proposal: &Proposal<'a>, object: Map<'a>) -> Result<Findings> {
        let Request { arena, schema, subresource, validation, strict_fields, .. } = self.request;
        let context = Context { arena, schema, kind: self.kind, subresource, live: self.live };
        let mut findings = Findings::default();
        if validation != Validation::Skip {
            findings = context.validate(object, |object| {
                if strict_fields {
                    unknown_fields::check(object.holding(proposal.undecoded), self.kind.ty);
                }
                self.all_rules(object);
            });
        }
        let subject = Subject { name: metadata_text(object, "name"), ..self.subject() };
        if validation == Validation::Refuse && !findings.errors.is_empty() {
            return Err(subject.invalid(findings.errors));
        }
        // What follows is refused in every mode.
        if self.kind.custom {
            self.check_custom_types(proposal)?;
        }
        let errors =
            context.validate(object, |object| metadata::identity(object.get("metadata"))).errors;
        if errors.is_empty() { Ok(findings) } else { Err(subject.invalid(errors)) }
    }

    fn all_rules(&self, object: Field<'_>) {
        metadata::object_meta(object.get("metadata"), self.strategy.name_format);
        match self.request.subresource {
            "status" => (self.strategy.validate_status)(object),
            _ => (self.strategy.validate)(object),
        }
    }
}
