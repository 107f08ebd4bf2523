//! Validating: the common rules and the kind's own, on the object as it would be stored.

use super::admission::Admission;
use super::kinds::strategy::{
    AnyFinalizerName, AnyFinalizerNameInStatus, AnyGenerateName, NameMayStartWithDigit,
    UpdateRevalidatesMetadata,
};
use super::refusal::RefusedObject;
use super::{Endpoint, Proposal, Request, Validation, metadata_text};
use crate::document::Map;
use crate::error::Result;
use crate::validation::{Context, Field, formats, metadata, unknown_fields};

impl<'a> Endpoint<'a> {
    /// What rules see of this request, whose body was `undecoded`.
    pub(super) fn context(&self, undecoded: Map<'a>) -> Context<'a> {
        let Request { arena, schema, subresource, .. } = self.request;
        Context { arena, schema, kind: self.kind, subresource, undecoded, live: self.live }
    }

    /// Adds what it finds to `admission`.
    pub(super) fn validate(
        &self,
        proposal: &Proposal<'a>,
        object: Map<'a>,
        admission: &mut Admission<'a>,
    ) -> Result<()> {
        let Request { validation, strict_fields, .. } = self.request;
        let (kind, live, undecoded) = (self.kind, self.live, proposal.undecoded);
        let context = self.context(undecoded);
        let checks_fields = strict_fields && self.form.may_have_unknown_fields(undecoded);
        if validation != Validation::Skip && !self.skips_conversion(proposal) {
            let context = Context { live: self.live.map(|live| self.as_stored(live)), ..context };
            let findings = context.validate(self.as_validated(proposal, object), |object| {
                if checks_fields {
                    // Decoding has pruned the unknown fields of both.
                    let given = object.holding(undecoded).replacing(live.unwrap_or(Map::EMPTY));
                    unknown_fields::check(given, kind.ty);
                }
                let is_valid = object.passes(|object| self.all_rules(object));
                if validation == Validation::Report || self.request.environment.sends_warnings() {
                    if let Some(deprecation) = context.schema.deprecation(kind) {
                        object.get("apiVersion").warn(deprecation);
                    }
                    if is_valid {
                        self.strategy.warnings(context.subresource)(object);
                    }
                }
            });
            admission.add_findings(findings);
        }
        let subject = RefusedObject { name: metadata_text(object, "name"), ..self.subject() };
        let errors = &mut admission.findings().errors;
        if validation == Validation::Refuse && !errors.is_empty() {
            return Err(subject.invalid(std::mem::take(errors)));
        }
        // A wrong type or identity leaves no object to predict, so it is refused even without `validate`.
        if self.kind.custom {
            self.check_custom_types(&context, proposal, object)?;
        }
        let errors =
            context.validate(object, |object| metadata::identity(object.get("metadata"))).errors;
        if errors.is_empty() { Ok(()) } else { Err(subject.invalid(errors)) }
    }

    /// A live object may be written by hand, or come from a server with other defaults. It then also
    /// lacks what every write adds, such as a claim's `dataSourceRef`, which must not pass for a change.
    fn as_stored(&self, live: Map<'a>) -> Map<'a> {
        if self.versions().reads_without_defaults() {
            return self.form.without_defaults(live).unwrap_or(live);
        }
        let Ok(decoded) = self.form.decode(live) else { return live };
        self.form.decoded_live.set(Some(decoded));
        let prepared = (self.strategy.prepare)(&self.preparation(), decoded);
        self.form.store(Some(live), prepared, prepared.same(decoded))
    }

    fn all_rules(&self, object: Field<'_>) {
        let (strategy, meta) = (self.strategy, object.get("metadata"));
        let as_created = !object.is_update()
            || (strategy.has(UpdateRevalidatesMetadata) && self.request.subresource != "status");
        let name_format = match as_created {
            true if strategy.has(NameMayStartWithDigit) => formats::dns_label,
            true => strategy.name_format,
            false => formats::path_segment,
        };
        let prefix_format =
            if strategy.has(AnyGenerateName) { formats::path_segment } else { name_format };
        metadata::object_meta(meta, name_format, prefix_format);
        let is_lax_status =
            self.request.subresource == "status" && strategy.has(AnyFinalizerNameInStatus);
        if !self.kind.custom && !strategy.has(AnyFinalizerName) && !is_lax_status {
            meta.get("finalizers").items().for_each(metadata::standard_finalizer);
        }
        strategy.rules(self.kind, self.request.subresource)(object);
    }
}
