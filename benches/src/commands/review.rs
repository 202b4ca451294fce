//! `diff` and `doctor`, on catalogs of many copies of the office's invoices.

use std::fs;

use permdock_core::catalog::Catalog;
use serde_json::{Map, Value, json};

use super::Shell;
use crate::Result;
use crate::office::All;
use crate::sampling::sample;

pub fn run() -> Result {
    let shell = Shell::new("review")?;
    for (resources, rounds) in [(10, 51), (3_000, 5)] {
        fs::write(shell.directory.join("old.json"), catalog(resources, false)?)?;
        fs::write(shell.directory.join("new.json"), catalog(resources, true)?)?;
        let labels = ["diff", "doctor"].map(|name| format!("{name}, {} rules", 3 * resources));
        sample(rounds, labels, |_| {
            let (diff, changes) = shell.run("diff old.json new.json", &[])?;
            assert!(changes.contains(&format!("Widened ({})", resources / 10)), "{changes}");
            Ok([diff, shell.run("doctor new.json", &[])?.0])
        })?;
    }
    Ok(())
}

/// In a widened one, viewers may release every tenth resource.
fn catalog(resources: usize, widened: bool) -> Result<String> {
    let mut catalog: Value = serde_json::from_str(&Catalog::of::<All>().to_json())?;
    let (invoice, mut copies) = (catalog["resources"]["invoice"].to_string(), Map::new());
    for number in 0..resources {
        let name = format!("invoice{number}");
        let mut copy = invoice.replace("\"invoice", &format!("\"{name}"));
        if widened && number.is_multiple_of(10) {
            copy = copy.replace("\"clerk\"", "\"viewer\"");
        }
        copies.insert(name, serde_json::from_str(&copy)?);
    }
    catalog["resources"] = json!(copies);
    Ok(serde_json::to_string_pretty(&catalog)?)
}
