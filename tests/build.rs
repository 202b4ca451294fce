//! Writes the generated policies of the `reference` suite, because a policy has to be compiled.

#[path = "tests/reference/generate.rs"]
mod generate;
#[path = "tests/reference/model.rs"]
mod model;
#[path = "tests/reference/print.rs"]
mod print;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let rules = generate::rules();
    let source = [
        print::module("written", &rules),
        print::module("shuffled", &generate::shuffled(rules.clone())),
        print::module("tightened", &generate::tightened(rules)),
    ];
    let folder = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    Ok(std::fs::write(folder.join("policies.rs"), source.concat())?)
}
