//! Large objects, written as text so that their key order is ours to choose.

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(",")
}

/// A Deployment with one container that has these environment variables.
pub fn deployment(env: impl Iterator<Item = (String, String)>) -> String {
    let env = joined(env.map(|(name, value)| format!(r#"{{"name":"{name}","value":"{value}"}}"#)));
    let labels = r#"{"app":"web"}"#;
    let pod = format!(r#"{{"containers":[{{"name":"app","image":"web:1","env":[{env}]}}]}}"#);
    let template = format!(r#"{{"metadata":{{"labels":{labels}}},"spec":{pod}}}"#);
    let spec = format!(r#"{{"selector":{{"matchLabels":{labels}}},"template":{template}}}"#);
    object("apps/v1", "Deployment", "", &format!(r#""spec":{spec}"#))
}

/// A `ConfigMap` with these entries and finalizers.
pub fn config_map(
    data: impl Iterator<Item = (String, String)>,
    finalizers: impl Iterator<Item = String>,
) -> String {
    let data = joined(data.map(|(key, value)| format!(r#""{key}":"{value}""#)));
    let mut finalizers = joined(finalizers.map(|name| format!(r#""example.com/{name}""#)));
    if !finalizers.is_empty() {
        finalizers = format!(r#","finalizers":[{finalizers}]"#);
    }
    let data = format!(r#""data":{{{data}}}"#);
    object("v1", "ConfigMap", &finalizers, &data)
}

/// A Pod with so many containers, each of about 125 bytes and with an image of this tag.
#[must_use]
pub fn pod(count: usize, tag: &str) -> String {
    let containers = joined((0..count).map(|i| {
        let env = format!(r#"[{{"name":"SHARD","value":"{i}"}}]"#);
        let image = format!("registry.example.com/shop/worker:{tag}");
        format!(r#"{{"name":"worker-{i}","image":"{image}","args":["run"],"env":{env}}}"#)
    }));
    object("v1", "Pod", "", &format!(r#""spec":{{"containers":[{containers}]}}"#))
}

fn object(api_version: &str, kind: &str, more_metadata: &str, body: &str) -> String {
    let metadata = format!(r#"{{"name":"web","namespace":"shop"{more_metadata}}}"#);
    format!(r#"{{"apiVersion":"{api_version}","kind":"{kind}","metadata":{metadata},{body}}}"#)
}

/// One of these objects as a cluster holds it, with a version and another writer's annotation.
#[must_use]
pub fn as_current(object: &str) -> String {
    let added = r#""namespace":"shop","resourceVersion":"7","annotations":{"revision":"3"}"#;
    object.replacen(r#""namespace":"shop""#, added, 1)
}
