//! The [worker](kubepatch_benches::worker) for the crate. Its forms are `text`, `value` and `typed`,
//! which takes only Deployments.

use std::hint::black_box;

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::serde::Serialize;
use k8s_openapi::serde::de::DeserializeOwned;
use kubepatch::Form;
use kubepatch::form::{Text, Tree, Typed};
use kubepatch_benches::tasks::{Answer, Op};
use kubepatch_benches::{Result, clock};
use serde_json::{Value, json};

/// Makes every call once.
type Pass = Box<dyn Fn()>;

fn main() -> Result<()> {
    let mut pass: Pass = Box::new(|| ());
    for line in std::io::stdin().lines() {
        let mut request: Value = serde_json::from_str(&line?)?;
        if let Some(repeat) = request["repeat"].as_u64() {
            println!("{}", json!({"seconds": measured(u32::try_from(repeat)?, &pass)}));
            continue;
        }
        let op = request["op"].as_str().and_then(Op::named).ok_or("no such operation")?;
        let calls: Vec<Vec<String>> = serde_json::from_value(request["calls"].take())?;
        let answer;
        (pass, answer) = match request["form"].as_str() {
            Some("text") => load::<Text, _>(calls, move |texts| op.call(texts))?,
            Some("value") => load::<Tree, _>(parsed::<Value>(&calls)?, move |it| op.call(it))?,
            Some("typed") => load_typed(op, &calls)?,
            _ => return Err("no such form".into()),
        };
        println!("{answer}");
    }
    Ok(())
}

/// A function of its own, so that `--toggle-collect='*measured*'` leaves the preparation out.
#[inline(never)]
fn measured(repeat: u32, pass: &Pass) -> f64 {
    clock::time(repeat, pass)
}

fn parsed<T: DeserializeOwned>(calls: &[Vec<String>]) -> Result<Vec<Vec<T>>> {
    let parse = |text: &String| Ok(serde_json::from_str(text)?);
    calls.iter().map(|texts| texts.iter().map(parse).collect()).collect()
}

fn load_typed(op: Op, calls: &[Vec<String>]) -> Result<(Pass, Value)> {
    if op == Op::Patch {
        return load_typed_patch(calls);
    }
    let calls = parsed::<Deployment>(calls)?;
    let held: Vec<Vec<_>> = calls.iter().map(|it| it.iter().map(text).collect()).collect();
    let (pass, mut answer) = load(calls, move |objects| op.call(objects))?;
    answer["held"] = json!(held);
    Ok((pass, answer))
}

/// The patch is a `Value`. The type respells some of its values, such as `cpu: 1`, so each result is
/// checked here against that of the texts, which is then the output.
fn load_typed_patch(calls: &[Vec<String>]) -> Result<(Pass, Value)> {
    let mut pairs = Vec::new();
    let mut outputs = Vec::new();
    for texts in calls {
        let object: Deployment = serde_json::from_str(&texts[0])?;
        let patch: Value = serde_json::from_str(&texts[1])?;
        let output = kubepatch::patch(&texts[0], &texts[1])?;
        if kubepatch::patch(&object, &patch)? != serde_json::from_str::<Deployment>(&output)? {
            return Err("a typed patch differs from that of the texts".into());
        }
        pairs.push((object, patch));
        outputs.push(output);
    }
    let (pass, _) = load::<Typed<Deployment>, _>(pairs, |(object, patch)| {
        Ok(Answer::Object(kubepatch::patch(object, patch)?))
    })?;
    Ok((pass, json!({"outputs": outputs})))
}

fn load<F: Form<Object: Serialize, Patch: Serialize>, Documents: 'static>(
    calls: Vec<Documents>,
    call: impl Fn(&Documents) -> Result<Answer<F>> + 'static,
) -> Result<(Pass, Value)> {
    let output = |documents| {
        Ok(match call(documents)? {
            Answer::Patch(patch) => text(&patch),
            Answer::Object(object) => text(&object),
            Answer::Unchecked => String::new(),
        })
    };
    let outputs = calls.iter().map(output).collect::<Result<Vec<_>>>()?;
    let pass = move || calls.iter().for_each(|documents| drop(black_box(call(documents))));
    Ok((Box::new(pass), json!({"outputs": outputs})))
}

/// The JSON text of a document in any form.
fn text(document: &impl Serialize) -> String {
    match json!(document) {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
