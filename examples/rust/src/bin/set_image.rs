//! Changes one container's image in a Deployment: reads it with `kube`, edits the typed object,
//! and sends only the difference.
//!
//! ```sh
//! cargo run -p kubepatch-examples -- KUBECONFIG DEPLOYMENT CONTAINER IMAGE
//! ```

use k8s_openapi::api::apps::v1::Deployment;
use kube::api::{Patch, PatchParams};
use kube::config::Kubeconfig;
use kube::{Api, Client};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [kubeconfig, name, container, image] = &arguments[..] else {
        return Err("usage: set_image KUBECONFIG DEPLOYMENT CONTAINER IMAGE".into());
    };
    let client = Client::try_from(Kubeconfig::read_from(kubeconfig)?)?;
    let deployments: Api<Deployment> = Api::default_namespaced(client);

    let live = deployments.get(name).await?;
    let mut edited = live.clone();
    let pod = edited.spec.template.spec.as_mut();
    let mut containers = pod.into_iter().flat_map(|pod| &mut pod.containers);
    let found = containers.find(|found| found.name == *container).ok_or("no such container")?;
    found.image = Some(image.clone());

    // With the lock, the server answers 409 if anyone has written since the read.
    let patch = kubepatch::Diff::new().lock(true).two_way(&live, &edited)?;
    println!("{patch}");
    deployments.patch(name, &PatchParams::default(), &Patch::Strategic(patch)).await?;
    Ok(())
}
