//! Keeps a policy's catalog in the repository, where a pull request shows what changed.

use std::path::Path;
use std::{env, fs, io};

use permdock_core::Policy;
use permdock_core::catalog::model;
pub use permdock_core::catalog::{Catalog, InvalidCatalog};
use similar::TextDiff;

use crate::http::access::Access;
use crate::http::manifest::Route;

const UPDATE: &str = "PERMDOCK_UPDATE_CATALOG";
const SHOWN_LINES: usize = 200;

/// The catalog of a policy, with the routes of a checked router's `manifest()`.
pub fn with_routes<V: Policy>(routes: &[Route]) -> Catalog {
    let route = |Route { method, path, access }: &Route| model::Route {
        path: path.clone(),
        method: (*method).to_owned(),
        access: match *access {
            Access::Public => model::Access::Public,
            Access::Protected { permission, .. } | Access::AuthZen { permission } => {
                model::Access::Permission(permission.into())
            }
            Access::Checked { before, inside } => {
                let [before, inside] =
                    [before, inside].map(|keys| keys.iter().map(|&key| key.to_owned()).collect());
                model::Access::Checked { before, inside }
            }
            Access::Observed { permission } => model::Access::Observed(permission.into()),
            other => model::Access::OwnRules(format!("{other:?}").to_lowercase()),
        },
    };
    Catalog { routes: routes.iter().map(route).collect(), ..Catalog::of::<V>() }
}

/// A test that `file` is the catalog of this policy and these routes, which may be `&[]`.
///
/// With `PERMDOCK_UPDATE_CATALOG=1` in the environment, it writes the file instead. Under
/// `cargo test`, a relative path starts at the package's folder.
///
/// # Panics
///
/// If the file is missing, unreadable or out of date. The message shows the difference.
#[track_caller]
#[expect(clippy::panic, reason = "it is a test's assertion")]
pub fn assert_current<V: Policy>(file: impl AsRef<Path>, routes: &[Route]) {
    let (file, current) = (file.as_ref(), with_routes::<V>(routes));
    let Some(fault) = fault(file, &current) else {
        return;
    };
    let name = file.display();
    if env::var_os(UPDATE).is_none_or(|value| value != "1") {
        panic!("{name}: {fault}\nTo write it, run this test with {UPDATE}=1, and commit the file.");
    }
    if let Err(error) = fs::write(file, current.to_json()) {
        panic!("cannot write {name}: {error}");
    }
}

fn fault(file: &Path, current: &Catalog) -> Option<String> {
    match fs::read(file).map(|bytes| Catalog::from_json(&bytes)) {
        Ok(Ok(saved)) if saved == *current => None,
        Ok(Ok(saved)) => Some(difference(&saved.to_json(), &current.to_json())),
        Ok(Err(invalid)) => Some(invalid.to_string()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Some("there is no catalog yet".to_owned())
        }
        Err(error) => Some(format!("cannot read it: {error}")),
    }
}

fn difference(saved: &str, current: &str) -> String {
    // Past the time limit the difference is still right, only longer than it need be.
    let diff =
        TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(saved, current);
    let text = diff.unified_diff().context_radius(6).header("the file", "the code").to_string();
    let mut lines: Vec<&str> = text.lines().take(SHOWN_LINES + 1).collect();
    if let Some(last) = lines.get_mut(SHOWN_LINES) {
        *last = "(and more)";
    }
    format!("the catalog is out of date\n\n{}\n", lines.join("\n"))
}
