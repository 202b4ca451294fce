//! Writes the generated policies of the `reference_evaluator` suite, because a policy has to be compiled.

#[path = "tests/reference_evaluator/generate.rs"]
mod generate;
#[path = "tests/reference_evaluator/model.rs"]
mod model;
#[path = "tests/reference_evaluator/print.rs"]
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
