//! The same document in other bytes, so that comparing bytes cannot flatter a result.

use serde_json::Value;

/// Compact JSON with line breaks and indentation added, and its keys in the same order.
#[must_use]
pub fn indented(compact: &str) -> String {
    let mut out = String::new();
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    let new_line = |depth: usize| format!("\n{}", "  ".repeat(depth));
    for c in compact.chars() {
        if !in_string && matches!(c, '}' | ']') {
            depth -= 1;
            out += &new_line(depth);
        }
        out.push(c);
        match c {
            '"' if !escaped => in_string = !in_string,
            '{' | '[' | ',' if !in_string => {
                depth += usize::from(c != ',');
                out += &new_line(depth);
            }
            ':' if !in_string => out.push(' '),
            _ => {}
        }
        escaped = c == '\\' && !escaped;
    }
    out
}

/// Compact JSON with the keys of every object in descending order.
#[must_use]
pub fn reordered(value: &Value) -> String {
    match value {
        Value::Object(members) => {
            let mut members: Vec<_> = members
                .iter()
                .map(|(key, member)| format!("{}:{}", Value::from(key.as_str()), reordered(member)))
                .collect();
            members.sort_by(|a, b| b.cmp(a));
            format!("{{{}}}", members.join(","))
        }
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(reordered).collect();
            format!("[{}]", items.join(","))
        }
        scalar => scalar.to_string(),
    }
}
