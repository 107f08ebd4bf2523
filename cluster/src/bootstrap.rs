//! What a new cluster has.

use kubepatch::internal::{Arena, value};
use serde_json::{Value, json};

use crate::controllers::{Client, Program};
use crate::registry::NAMESPACES;
use crate::state::State;
use crate::status::Result;

pub(crate) fn create_objects(state: &mut State) -> Result<()> {
    let cluster_ip = state.service_range.first_address();
    let exchange = Program::ApiServer.begin(state);
    let client = &mut Client::new(state, &exchange, Program::ApiServer);
    for name in ["kube-system", "kube-public", "default", "kube-node-lease"] {
        create(client, NAMESPACES, "", &json!({"metadata": {"name": name}}))?;
    }
    let service = json!({
        "metadata": {
            "name": "kubernetes",
            "labels": {"component": "apiserver", "provider": "kubernetes"},
        },
        "spec": {
            "clusterIP": cluster_ip.to_string(),
            "ipFamilyPolicy": "SingleStack",
            "ports": [{"name": "https", "port": 443, "targetPort": 6443}],
        },
    });
    create(client, "services", "default", &service)
}

fn create(client: &mut Client<'_>, resource: &str, namespace: &str, object: &Value) -> Result<()> {
    client.create(resource, namespace, value::read(&Arena::new(), object)?).map(drop)
}
