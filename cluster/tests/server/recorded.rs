//! Request sequences that a kube-apiserver 1.34.3 answered, with envtest's flags.

use std::net::TcpListener;

use kubepatch::Release;
use kubepatch_cluster::{Body, Cluster, Controllers};
use serde_json::Value;

const CASES: &str = include_str!("../../../conformance/cases/cluster/requests.jsonl");

/// The steps that have the server's code and another text, each of which must still differ.
const IN_OTHER_WORDS: &[(&str, &[usize])] = &[
    ("crd-cel-compile", &[0, 1, 2]),
    ("crd-cel-cost", &[0]),
    ("crd-structure", &[0, 2]),
    // The patch version of the server.
    ("endpoints-misc", &[7]),
    // What each control of Pod Security asks for.
    ("limitrange-podsecurity", &[6]),
];

fn envtest() -> Cluster {
    let release = Release::new("1.34").unwrap().disable_admission_plugin("ServiceAccount").unwrap();
    let builder = Cluster::builder().release(&release).controllers(Controllers::None);
    builder.service_range("10.0.0.0/24").unwrap().build()
}

/// The code, and the body.
fn send(cluster: &Cluster, step: &Value, path: &str) -> (u16, String) {
    let mut request = http::Request::builder().method(step["method"].as_str().unwrap()).uri(path);
    for (name, value) in step["headers"].as_object().into_iter().flatten() {
        request = request.header(name, value.as_str().unwrap());
    }
    let body = step.get("body").map_or_else(String::new, Value::to_string);
    let response = cluster.handle(request.body(body.into()).unwrap());
    let Body::Full(body) = response.body() else { panic!("{path} is a watch") };
    (response.status().as_u16(), String::from_utf8(body.to_vec()).unwrap())
}

/// `recorded` is the message of a refusal, or with `shown` the fields that it names, or the raw text.
fn agrees(recorded: &str, shown: Option<&str>, text: &str) -> bool {
    let body: Value = serde_json::from_str(text).unwrap_or_default();
    match shown {
        None => recorded.is_empty() || body["message"] == recorded,
        // As Python prints a string.
        Some("raw") => recorded == format!("'{}'", text.replace('\\', "\\\\").replace('\n', "\\n")),
        Some(fields) => fields.split(',').all(|field| {
            let (_, rest) = recorded.split_once(&format!("{field}=")).unwrap();
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            body.pointer(&format!("/{}", field.replace('.', "/")))
                == Some(&values.next().unwrap().unwrap())
        }),
    }
}

#[test]
fn every_step_gets_the_servers_answer() {
    // The recorded webhooks are at a port where nothing listens.
    let unused = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let cases = CASES.replace("127.0.0.1:1/", &format!("{unused}/"));
    let cases = cases.replace("127.0.0.1:1:", &format!("{unused}:"));
    let mut faults = Vec::new();
    for case in cases.lines().map(|line| line.parse::<Value>().unwrap()) {
        let name = case["name"].as_str().unwrap();
        let cluster = envtest();
        let steps = case["steps"].as_array().unwrap().iter().enumerate();
        for (index, step) in steps.filter(|(_, step)| step["method"] != "SLEEP") {
            let mut target = step["path"].as_str().unwrap().split('#');
            let (code, text) = send(&cluster, step, target.next().unwrap());
            let answer = step["server"].as_str().unwrap();
            let (their_code, recorded) = answer.split_once(' ').unwrap_or((answer, ""));
            let is_listed =
                IN_OTHER_WORDS.iter().any(|(case, steps)| *case == name && steps.contains(&index));
            if their_code != code.to_string() || agrees(recorded, target.next(), &text) == is_listed
            {
                faults.push(format!(
                    "{name} {index}\n  server: {answer:.400}\n  ours: {code} {text:.500}"
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
