//! Admission webhooks and policies.

mod expressions;
mod matching;
mod mutating;
mod policy;
mod reserved;
pub(super) mod webhook;

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "admissionregistration.k8s.io",
    strategies: &[
        Strategy::of("MutatingAdmissionPolicy")
            .with(OF_MUTATING_POLICIES)
            .validate(mutating::validate)
            .warn(reserved::warn),
        Strategy::of("MutatingAdmissionPolicyBinding")
            .with(OF_MUTATING_POLICIES)
            .validate(mutating::validate_binding)
            .warn(reserved::warn),
        Strategy::of("MutatingWebhookConfiguration")
            .with(OF_WEBHOOKS)
            .validate(webhook::validate)
            .warn(reserved::warn),
        Strategy::of("ValidatingAdmissionPolicy")
            .with(&[
                RequiresResourceVersion,
                GenerationStartsAtOne,
                GenerationFollowsSpec,
                StatusUpdatePreserves(METADATA),
                StatusResetField(METADATA),
                AnyFinalizerName,
                UpdateRevalidatesMetadata,
            ])
            .validate(policy::validate)
            .warn(reserved::warn)
            .validate_status(policy::validate_status),
        Strategy::of("ValidatingAdmissionPolicyBinding")
            .with(&[
                RequiresResourceVersion,
                GenerationStartsAtOne,
                GenerationFollowsSpec,
                AnyFinalizerName,
                UpdateRevalidatesMetadata,
            ])
            .validate(policy::validate_binding)
            .warn(reserved::warn),
        Strategy::of("ValidatingWebhookConfiguration")
            .with(OF_WEBHOOKS)
            .validate(webhook::validate)
            .warn(reserved::warn),
    ],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const OF_MUTATING_POLICIES: &[Behavior] = &[
    RequiresResourceVersion,
    GenerationStartsAtOne,
    GenerationFollowsSpec,
    AnyFinalizerName,
    UpdateRevalidatesMetadata,
];

const OF_WEBHOOKS: &[Behavior] = &[
    RequiresResourceVersion,
    GenerationStartsAtOne,
    GenerationFollowsSpec,
    GenerationFollowsEmptyValues,
    AnyFinalizerName,
    UpdateRevalidatesMetadata,
];

const DEFAULTS: &str = r#"
[admissionregistration.MutatingWebhook, admissionregistration.ValidatingWebhook]
failurePolicy = "Fail"
timeoutSeconds = 10

[admissionregistration.MutatingWebhook, admissionregistration.ValidatingWebhook, admissionregistration.MatchResources]
matchPolicy = "Equivalent"
namespaceSelector = {}
objectSelector = {}

[admissionregistration.MutatingWebhook]
reinvocationPolicy = "Never"

[admissionregistration.RuleWithOperations, admissionregistration.NamedRuleWithOperations]
scope = "*"

[admissionregistration.ValidatingAdmissionPolicySpec, admissionregistration.MutatingAdmissionPolicySpec]
failurePolicy = "Fail"

[admissionregistration.v1alpha1.ParamRef]
parameterNotFoundAction = "Deny"

[admissionregistration.ServiceReference]
port = 443
"#;
