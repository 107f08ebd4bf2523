//! A client with no socket.

use std::task::{Context, Poll, Waker};

use kubepatch_cluster::{Body, Cluster, Watch};
use serde_json::{Value, json};

pub const CONFIG_MAPS: &str = "/api/v1/namespaces/default/configmaps";
pub const DEPLOYMENTS: &str = "/apis/apps/v1/namespaces/default/deployments";
pub const NAMESPACES: &str = "/api/v1/namespaces";
pub const MERGE: &str = "application/merge-patch+json";
pub const APPLY: &str = "application/apply-patch+yaml";

#[derive(Debug)]
pub struct Answer {
    pub code: u16,
    pub body: Value,
    pub warnings: Vec<String>,
}

impl Answer {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.code < 300, "{self:?}");
        self.body
    }

    /// The message of a refusal with this code and reason.
    #[track_caller]
    pub fn refused(self, code: u16, reason: &str) -> String {
        let actual = (self.code, self.body["reason"].as_str().unwrap_or_default());
        assert_eq!(actual, (code, reason), "{self:?}");
        assert_eq!((&self.body["kind"], &self.body["code"]), (&json!("Status"), &json!(code)));
        self.body["message"].as_str().unwrap().to_owned()
    }
}

pub trait Client {
    fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: Vec<u8>) -> Answer;
    fn watch(&self, path: &str) -> Watch;

    fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[], Vec::new())
    }

    fn post(&self, path: &str, body: &Value) -> Answer {
        self.send("POST", path, &[("content-type", "application/json")], body.to_string().into())
    }

    fn put(&self, path: &str, body: &Value) -> Answer {
        self.send("PUT", path, &[("content-type", "application/json")], body.to_string().into())
    }

    fn patch(&self, path: &str, content_type: &str, body: &Value) -> Answer {
        self.send("PATCH", path, &[("content-type", content_type)], body.to_string().into())
    }

    fn delete(&self, path: &str) -> Answer {
        self.send("DELETE", path, &[], Vec::new())
    }

    fn names(&self, path: &str) -> Vec<String> {
        names(&self.get(path).ok())
    }

    fn version(&self) -> u64 {
        version(&self.get(NAMESPACES).ok())
    }
}

impl Client for Cluster {
    fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: Vec<u8>) -> Answer {
        let request = http::Request::builder().method(method).uri(path);
        let request =
            headers.iter().fold(request, |request, &(key, value)| request.header(key, value));
        let response = self.handle(request.body(body.into()).unwrap());
        let Body::Full(body) = response.body() else { panic!("{path} is a watch") };
        let warnings = response.headers().get_all("warning").iter();
        Answer {
            code: response.status().as_u16(),
            body: serde_json::from_slice(body)
                .unwrap_or_else(|_| String::from_utf8_lossy(body).into()),
            warnings: warnings.map(|it| String::from_utf8_lossy(it.as_bytes()).into()).collect(),
        }
    }

    fn watch(&self, path: &str) -> Watch {
        match self.handle(http::Request::get(path).body(Default::default()).unwrap()).into_body() {
            Body::Watch(watch) => watch,
            other => panic!("{other:?}"),
        }
    }
}

/// The events that are ready. The end of the stream is a last one, of type `END`.
pub fn events(watch: &mut Watch) -> Vec<Value> {
    let mut events = Vec::new();
    while let Poll::Ready(line) = watch.poll_next(&mut Context::from_waker(Waker::noop())) {
        let Some(line) = line else {
            events.push(json!({"type": "END"}));
            break;
        };
        events.push(serde_json::from_slice(&line).unwrap());
    }
    events
}

/// [`events`] as in `ADDED a`.
pub fn summary(watch: &mut Watch) -> Vec<String> {
    let words = |event: &Value| {
        let name = event["object"]["metadata"]["name"].as_str().unwrap_or_default();
        format!("{} {name}", event["type"].as_str().unwrap()).trim().to_owned()
    };
    events(watch).iter().map(words).collect()
}

pub fn names(list: &Value) -> Vec<String> {
    let items = list["items"].as_array().unwrap().iter();
    items.map(|item| item["metadata"]["name"].as_str().unwrap().to_owned()).collect()
}

pub fn version(object: &Value) -> u64 {
    object["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap()
}

pub fn named(name: &str) -> Value {
    json!({"metadata": {"name": name}})
}

pub fn deployment(name: &str) -> Value {
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {
            "selector": {"matchLabels": {"app": name}},
            "template": {
                "metadata": {"labels": {"app": name}},
                "spec": {"containers": [{"name": "main", "image": "nginx:1"}]},
            },
        },
    })
}
