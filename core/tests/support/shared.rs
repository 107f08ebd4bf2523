//! Third-party test material, which lies beside the repository and not in it.

use std::io::Write;
use std::path::{Path, PathBuf};

/// A folder of `../shared`. Without it the test says that it skipped, and in CI it fails.
pub fn folder(name: &str) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(name);
    if folder.exists() {
        return Some(folder);
    }
    let is_set = |variable| std::env::var_os(variable).is_some();
    assert!(!is_set("CI") || is_set("WITHOUT_SHARED"), "CI needs ../shared, or WITHOUT_SHARED=1");
    // Cargo hides what a passing test gives to `eprintln!`, but not this.
    let _ = writeln!(std::io::stderr(), "skipped a test: ../shared/{name} is absent");
    None
}
