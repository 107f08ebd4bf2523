//! Roles and their bindings.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "rbac.authorization.k8s.io",
    strategies: &[
        Strategy::of("ClusterRole").with(&[AllowCreateOnUpdate]),
        Strategy::of("ClusterRoleBinding").with(&[AllowCreateOnUpdate]),
        Strategy::of("Role").with(&[AllowCreateOnUpdate]),
        Strategy::of("RoleBinding").with(&[AllowCreateOnUpdate]),
    ],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const DEFAULTS: &str = r#"
[rbac.RoleRef]
apiGroup = "rbac.authorization.k8s.io"

[rbac.Subject]
apiGroup = "rbac.authorization.k8s.io" if kind is User
apiGroup = "rbac.authorization.k8s.io" if kind is Group
"#;
