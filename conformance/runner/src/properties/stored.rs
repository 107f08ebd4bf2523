use kubepatch::Write;
use serde_json::{Value, json};

use super::{NOW, refused};
use crate::promises::{Finding, require};

/// The two small languages of a stored object. Text that is a JSON object is read as `FieldsV1`,
/// and any other as a quantity. Each must read back as it was written.
///
/// # Errors
/// What changed on the way.
pub fn stored(input: &[u8]) -> Finding {
    match (serde_json::from_slice(input), str::from_utf8(input)) {
        (Ok(fields @ Value::Object(_)), _) => fields_round_trip(&fields),
        (_, Ok(text)) => quantity_round_trip(text),
        _ => Ok(()),
    }
}

fn fields_round_trip(fields: &Value) -> Finding {
    let entry = json!({
        "manager": "other", "operation": "Update", "apiVersion": "v1",
        "fieldsType": "FieldsV1", "fieldsV1": fields,
    });
    let pod = |metadata| json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata});
    let mut live = pod(json!({"name": "web", "managedFields": [entry]}));
    live["spec"] = json!({"containers": [{"name": "a", "ports": [{"containerPort": 80}]}]});
    let manifest = pod(json!({"name": "web", "generateName": "w"}));
    let applied =
        Write::by("ci").validate(false).now(NOW).force(true).apply(Some(&live), &manifest);
    let _ = (kubepatch::extract(&live, "other"), kubepatch::migrate(&live, &["other"], "ci"));

    let owned = |object: &Value| {
        let owners =
            kubepatch::owners(object)?.into_iter().filter(|owner| owner.manager == "other");
        // As in Go, a negative zero reads back as an integer.
        let mut paths: Vec<_> =
            owners.map(|owner| owner.path.to_string().replace("-0.0", "0")).collect();
        paths.retain(|path| !path.starts_with(".metadata"));
        paths.sort();
        Ok(paths)
    };
    let (Ok(before), Ok(applied)) = (owned(&live), applied) else {
        return Ok(());
    };
    let after = owned(&applied).map_err(refused("our own FieldsV1"))?;
    require(before == after, &format!("{before:?} were written as {after:?}"))
}

fn quantity_round_trip(text: &str) -> Finding {
    let Ok(canonical) = store_quantity(&json!(text)) else {
        return Ok(());
    };
    let again = store_quantity(&canonical).map_err(refused("our own quantity"))?;
    require(again == canonical, &format!("{canonical} is stored as {again}"))?;
    let (Some(before), Some(after)) = (magnitude(text), canonical.as_str().and_then(magnitude))
    else {
        return Ok(());
    };
    // Kubernetes rounds up to a billionth, and caps what has a binary suffix near 2^63.
    let is_close = (before - after).abs() <= 1e-9 + before.abs() * 1e-12 || before.abs() > 9e18;
    require(is_close, &format!("{before} became {canonical}"))
}

fn store_quantity(quantity: &Value) -> kubepatch::Result<Value> {
    // Not a list of resources, which a server rounds to thousandths.
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"},
        "spec": {"volumes": [{"name": "a", "emptyDir": {"sizeLimit": quantity}}]},
    });
    let mut stored = Write::by("ci").validate(false).now(NOW).apply(None, &pod)?;
    Ok(stored["spec"]["volumes"][0]["emptyDir"]["sizeLimit"].take())
}

/// Roughly the number that a quantity stands for.
fn magnitude(quantity: &str) -> Option<f64> {
    if let Ok(plain) = quantity.parse() {
        return Some(plain);
    }
    let (rest, base) =
        quantity.strip_suffix('i').map_or((quantity, 1000_f64), |rest| (rest, 1024.0));
    let (power, suffix) =
        (-3..).zip("num kMGTPE".chars()).find(|&(_, suffix)| rest.ends_with(suffix))?;
    Some(rest.strip_suffix(suffix)?.parse::<f64>().ok()? * base.powi(power))
}
