//! What a new cluster has.

use kubepatch::internal::server::Verb;
use kubepatch::internal::{Arena, value};
use serde_json::{Value, json};

use super::API_SERVER;
use crate::registry::{NAMESPACES, Target};
use crate::state::State;
use crate::status::Result;
use crate::verbs::WriteOptions;

impl State {
    pub(crate) fn bootstrap(&mut self) {
        let namespaces = ["kube-system", "kube-public", "default", "kube-node-lease"];
        let namespaces =
            namespaces.map(|name| (NAMESPACES, "", json!({"metadata": {"name": name}})));
        let service = json!({
            "metadata": {"name": "kubernetes", "labels": {"component": "apiserver", "provider": "kubernetes"}},
            "spec": {
                "clusterIP": "10.96.0.1",
                "ipFamilyPolicy": "SingleStack",
                "ports": [{"name": "https", "port": 443, "targetPort": 6443}],
            },
        });
        for (resource, namespace, object) in
            namespaces.into_iter().chain([("services", "default", service)])
        {
            let created = self.create(resource, namespace, API_SERVER, &object);
            created.expect("every release takes these objects");
        }
        self.settle();
    }

    pub(super) fn create(
        &mut self,
        resource: &str,
        namespace: &str,
        manager: &str,
        object: &Value,
    ) -> Result<()> {
        let (arena, served) = (&Arena::new(), &self.registry.builtin(resource));
        let target = Target { served, namespace, name: "", subresource: "" };
        let options = WriteOptions { manager, ..WriteOptions::default() };
        self.write(target, Verb::Create, value::read(arena, object)?, options, &mut Vec::new())
            .map(drop)
    }
}
