//! RuntimeClasses.

use crate::apiserver::kinds::core::pod::rules;
use crate::apiserver::kinds::strategy::*;
use crate::apiserver::kinds::warnings;
use crate::document::hash::HashSet;
use crate::validation::{Field, formats, metadata};

pub(crate) const GROUP: Group = Group {
    name: "node.k8s.io",
    strategies: &[Strategy::of("RuntimeClass")
        .with(&[
            RequiresResourceVersion,
            AllowCreateOnUpdate,
            AnyFinalizerName,
            UpdateRevalidatesMetadata,
        ])
        .validate(validate)
        .warn(warn)],
    ..Group::EMPTY
};

fn validate(class: Field<'_>) {
    let handler = class.get("handler").immutable();
    let handler = if class.is_since(36) { handler.required() } else { handler.or_empty() };
    handler.format(formats::dns_label);
    rules::overhead(class.at(&["overhead", "podFixed"]).unnamed());
    metadata::labels(class.at(&["scheduling", "nodeSelector"]));
    let tolerations = class.at(&["scheduling", "tolerations"]);
    // Before 1.35 the server says the name of the list twice.
    rules::tolerations(if class.is_since(35) {
        tolerations
    } else {
        tolerations.suffixed("tolerations")
    });
    let mut seen = HashSet::default();
    for toleration in tolerations.items() {
        let identity = ["key", "operator", "value", "effect"].map(|key| toleration.get(key).text());
        toleration.unique_by(identity, &mut seen);
    }
}

fn warn(class: Field<'_>) {
    for (key, label) in class.at(&["scheduling", "nodeSelector"]).entries() {
        warnings::node_label(label.unnamed(), key);
    }
}
