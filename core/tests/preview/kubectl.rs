//! Server-side apply of an object that kubectl applied client-side.

use kubepatch::{Preview, Via};
use serde_json::Value;

use crate::support::{applied, deployment, warned};

const OLD: &str = r#".spec.template.spec.containers[name="web"].env[name="OLD"]"#;

fn client_side_applied() -> Value {
    let manifest = deployment("replicas: 5", "env: [{name: KEEP}, {name: OLD}]");
    Preview::new().via(Via::ClientSide).create(&manifest).expect("it is created").object
}

#[test]
fn kubectl_removes_what_one_request_leaves() {
    let (live, manifest) = (client_side_applied(), deployment("", "env: [{name: KEEP}]"));
    for manager in ["kubectl", "ci"] {
        let run = |via| {
            Preview::new().via(via).field_manager(manager).run(Some(&live), &manifest).unwrap()
        };
        let (kubectl, request) = (run(Via::KubectlServerSide), run(Via::ServerSide));
        let mut changed: Vec<_> =
            kubectl.changes.iter().map(|change| change.path.to_string()).collect();
        changed.sort();
        assert_eq!(changed, [".spec.replicas", OLD]);
        assert_eq!(kubectl.warnings, []);

        let mut leftovers = warned(&request);
        leftovers.sort();
        assert!(!request.changed);
        assert_eq!(
            leftovers,
            [".spec.replicas", OLD].map(|path| format!("client-side-leftover {path}"))
        );
    }
}

#[test]
fn what_client_side_apply_owned_is_the_appliers_own() {
    let run = |live: &Value, manifest: &Value| {
        let preview = Preview::new().via(Via::KubectlServerSide).field_manager("ci").force(true);
        warned(&preview.run(Some(live), manifest).unwrap())
    };
    let live = client_side_applied();
    assert_eq!(run(&live, &deployment("replicas: 2", "env: [{name: KEEP}]")), [""; 0]);

    let shared = applied("other", Some(&live), &deployment("replicas: 5", ""));
    let dropped = deployment("", "env: [{name: KEEP}, {name: OLD}]");
    assert_eq!(run(&shared, &dropped), ["removal-has-no-effect .spec.replicas"]);
    assert_eq!(run(&shared, &deployment("replicas: 2", "")), ["foreign-field-lost .spec.replicas"]);
}
