//! Policies and bindings, compiled. The two plugins' kinds differ only in their last few fields.

use crate::apiserver::admission::matching::{Compiler, Conditions, Criteria, Doubt, Expression};
use crate::apiserver::metadata_text;
use crate::cel::{Returns, Variable};
use crate::document::{Decoded, Map, Node};
use crate::error::Result;
use crate::release::Release;
use crate::validation::LabelSelector;

pub(super) struct Policy {
    pub(super) name: String,
    pub(super) criteria: Criteria,
    pub(super) param_kind: Option<ParamKind>,
    pub(super) ignores_failure: bool,
    pub(super) conditions: Conditions,
    pub(super) variables: Vec<Variable>,
    pub(super) validations: Vec<Validation>,
    /// Their values go only to the audit log, but one that fails refuses the write.
    pub(super) audit_annotations: Vec<Expression>,
    pub(super) mutations: Vec<Mutation>,
    /// `reinvocationPolicy: IfNeeded`.
    pub(super) is_reinvocable: bool,
    /// Why a server would not have stored it.
    pub(super) refusal: Option<Doubt>,
    pub(super) names_managed_fields: bool,
}

pub(super) struct ParamKind {
    pub(super) api_version: String,
    pub(super) kind: String,
}

pub(super) struct Validation {
    pub(super) expression: Expression,
    pub(super) message_expression: Option<Expression>,
    /// It may be empty.
    pub(super) message: String,
    /// As in `Forbidden`. It may be empty.
    pub(super) reason: String,
}

pub(super) enum Mutation {
    ApplyConfiguration(Expression),
    JsonPatch(Expression),
}

impl Policy {
    pub(super) fn new(policy: Map<'_>, release: &Release) -> Self {
        let spec = policy.part(&["spec"]);
        let param_kind = spec.get_map("paramKind").map(|kind| ParamKind {
            api_version: kind.text("apiVersion").to_owned(),
            kind: kind.text("kind").to_owned(),
        });
        let mut compiler = Compiler::new(release);
        if param_kind.is_some() {
            compiler.environment = compiler.environment.with_params();
        }
        let variables = spec.objects("variables").map(|it| compiler.variable(it)).collect();
        let conditions = Conditions::new(&mut compiler, spec);
        let validations =
            spec.objects("validations").map(|it| Validation::new(&mut compiler, it)).collect();
        let audit_annotations = spec
            .objects("auditAnnotations")
            .map(|it| compiler.expression(it.text("valueExpression"), Returns::StringOrNull))
            .collect();
        compiler.environment = compiler.environment.with_patch_types();
        let mutations =
            spec.objects("mutations").map(|it| Mutation::new(&mut compiler, it)).collect();
        Self {
            name: metadata_text(policy, "name").to_owned(),
            criteria: Criteria::new(spec.part(&["matchConstraints"]), "resourceRules"),
            param_kind,
            ignores_failure: spec.text("failurePolicy") == "Ignore",
            conditions,
            variables,
            validations,
            audit_annotations,
            mutations,
            is_reinvocable: spec.text("reinvocationPolicy") == "IfNeeded",
            refusal: compiler.refusal,
            names_managed_fields: compiler.names_managed_fields,
        }
    }
}

impl Validation {
    fn new(compiler: &mut Compiler, fields: Map<'_>) -> Self {
        let message_source = fields.get_str("messageExpression").filter(|it| !it.is_empty());
        Self {
            expression: compiler.expression(fields.text("expression"), Returns::Bool),
            message_expression: message_source.map(|it| compiler.expression(it, Returns::String)),
            message: fields.text("message").trim().to_owned(),
            reason: fields.text("reason").to_owned(),
        }
    }
}

impl Mutation {
    fn new(compiler: &mut Compiler, fields: Map<'_>) -> Self {
        let mut compile =
            |key, returns| compiler.expression(fields.part(&[key]).text("expression"), returns);
        match fields.text("patchType") {
            "JSONPatch" => Self::JsonPatch(compile("jsonPatch", Returns::JsonPatches)),
            _ => Self::ApplyConfiguration(compile("applyConfiguration", Returns::Object)),
        }
    }
}

pub(super) struct Binding {
    pub(super) name: String,
    pub(super) policy_name: String,
    pub(super) criteria: Criteria,
    pub(super) param_ref: Option<ParamRef>,
    /// `validationActions` has `Deny`.
    pub(super) denies: bool,
    /// `validationActions` has `Warn`.
    pub(super) warns: bool,
}

pub(super) struct ParamRef {
    /// Empty for that of the object that is written.
    pub(super) namespace: String,
    pub(super) choice: ParamChoice,
    /// `parameterNotFoundAction: Deny`.
    pub(super) is_required: bool,
}

pub(super) enum ParamChoice {
    Named(String),
    Selected(Result<LabelSelector>),
}

impl Binding {
    pub(super) fn new(binding: Map<'_>) -> Self {
        let spec = binding.part(&["spec"]);
        let has_action = |action| spec.items("validationActions").contains(&Node::Str(action));
        Self {
            name: metadata_text(binding, "name").to_owned(),
            policy_name: spec.text("policyName").to_owned(),
            criteria: Criteria::of_binding(spec.part(&["matchResources"])),
            param_ref: spec.get_map("paramRef").map(ParamRef::new),
            denies: has_action("Deny"),
            warns: has_action("Warn"),
        }
    }
}

impl ParamRef {
    fn new(fields: Map<'_>) -> Self {
        Self {
            namespace: fields.text("namespace").to_owned(),
            choice: match fields.get_map("selector") {
                Some(selector) => ParamChoice::Selected(LabelSelector::from_object(selector)),
                None => ParamChoice::Named(fields.text("name").to_owned()),
            },
            is_required: fields.text("parameterNotFoundAction") == "Deny",
        }
    }
}
