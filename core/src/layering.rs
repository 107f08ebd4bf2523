//! Holds the modules to their order: each uses only those before it.

use std::fs;
use std::path::Path;

/// Modules on one line may use each other.
const LAYERS: &[&[&str]] = &[
    &["sort", "spelling", "operation", "path"],
    &["error"],
    &["document"],
    &["time", "quantity", "release", "text"],
    &["schema"],
    &["patch"],
    &["fieldmanager"],
    &["cel"],
    &["validation"],
    &["apiserver"],
    &["kubectl"],
    &["overlay", "preview", "pulumi"],
    &["check"],
    &["call"],
    &["api"],
];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

/// Adds each `crate::name` below `path` that is no module of `layer` or an earlier one.
fn find_breaches(path: &Path, layer: usize, breaches: &mut Vec<String>) {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flatten().for_each(|entry| find_breaches(&entry.path(), layer, breaches));
    }
    let text = fs::read_to_string(path).expect("a source file");
    // Tests and the links of documentation may name anything.
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let code = lines.filter(|line| {
        !path.ends_with("tests.rs")
            && !path.ends_with("twins.rs")
            && !line.trim_start().starts_with("//")
    });
    for used in code.flat_map(|line| line.split("crate::").skip(1)) {
        let module =
            used.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        if layer_of(module).is_none_or(|used| used > layer) {
            breaches.push(format!("{} uses crate::{used}", path.display()));
        }
    }
}

#[test]
fn no_module_uses_a_later_one() {
    let mut breaches = Vec::new();
    for entry in
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).expect("the sources").flatten()
    {
        let module = entry.file_name().to_string_lossy().trim_end_matches(".rs").to_owned();
        if module != "lib" && module != "layering" {
            let layer = layer_of(&module).unwrap_or_else(|| panic!("give {module} a layer"));
            find_breaches(&entry.path(), layer, &mut breaches);
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}
