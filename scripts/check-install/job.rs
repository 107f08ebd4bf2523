//! Prints the patch between two manifests, after checking that it applies.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut objects = Vec::new();
    for name in std::env::args().skip(1) {
        objects.extend(kubepatch::load_yaml(&std::fs::read_to_string(name)?)?);
    }
    let patch = kubepatch::diff(&objects[0], &objects[1])?;
    assert_eq!(kubepatch::patch(&objects[0], &patch)?, objects[1]);
    println!("{patch}");
    Ok(())
}
