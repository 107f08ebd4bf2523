//! PriorityClasses.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "scheduling.k8s.io",
    strategies: &[Strategy::of("PriorityClass").with(&[GenerationStartsAtOne])],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const DEFAULTS: &str = r#"
[scheduling.PriorityClass]
preemptionPolicy = "PreemptLowerPriority"
"#;
