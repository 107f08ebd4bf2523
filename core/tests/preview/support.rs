use kubepatch::{Preview, Report, Via, Write};
use serde_json::{Value, json};

pub type Outcome = Report<Value>;

/// The cases of a file in conformance/cases.
pub fn cases(name: &str) -> Vec<Value> {
    lines_of(&format!("{}/../conformance/cases/{name}", env!("CARGO_MANIFEST_DIR")))
}

pub fn lines_of(path: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(path).expect("the cases are readable");
    text.lines().map(|line| line.parse().expect("each line is JSON")).collect()
}

pub fn yaml(text: &str) -> Value {
    kubepatch::load_yaml(text).expect("the text is YAML").remove(0)
}

/// An object named `app`, from the YAML of its other members.
pub fn object(api_version: &str, kind: &str, rest: &str) -> Value {
    let mut object = yaml(rest);
    object["apiVersion"] = api_version.into();
    object["kind"] = kind.into();
    object["metadata"]["name"] = "app".into();
    object
}

pub fn config_map(rest: &str) -> Value {
    object("v1", "ConfigMap", rest)
}

/// A Deployment from the YAML of what its spec and its one container add.
pub fn deployment(spec: &str, container: &str) -> Value {
    let pod = format!("{{containers: [{{name: web, image: 'web:1', {container}}}]}}");
    let template = format!("{{metadata: {{labels: {{app: a}}}}, spec: {pod}}}");
    let spec =
        format!("spec: {{selector: {{matchLabels: {{app: a}}}}, template: {template}, {spec}}}");
    object("apps/v1", "Deployment", &spec)
}

pub fn pod_patch(spec: &str) -> Value {
    json!({"spec": {"template": {"spec": yaml(spec)}}})
}

pub fn applied(manager: &str, live: Option<&Value>, manifest: &Value) -> Value {
    Write::by(manager)
        .validate(false)
        .force(true)
        .apply(live, manifest)
        .expect("the apply succeeds")
}

/// A write by the manager `ci`.
pub fn preview(via: Via, live: &Value, body: &Value) -> Outcome {
    Preview::new().via(via).field_manager("ci").run(Some(live), body).expect("the write succeeds")
}

/// Each warning's code and path.
pub fn warned(report: &Outcome) -> Vec<String> {
    report.warnings.iter().map(|warning| format!("{} {}", warning.code, warning.path)).collect()
}

pub fn without_managed_fields(mut object: Value) -> Value {
    object["metadata"].as_object_mut().map(|metadata| metadata.remove("managedFields"));
    object
}
