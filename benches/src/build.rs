//! Clean release builds, each timed once.

use std::time::Instant;

use crate::Result;
use crate::report::{Target, ratio, time};
use crate::scratch::{Crate, permdock_core};

pub fn run() -> Result {
    let ours = clean_build(&permdock_core())?;
    let casbin = clean_build("casbin = \"2\"\n")?;
    time("clean release build of permdock-core", ours);
    time("clean release build of casbin", casbin);
    ratio("permdock-core / casbin", ours / casbin, Target::AtMost(0.5));
    Ok(())
}

fn clean_build(dependency: &str) -> Result<f64> {
    let scratch = Crate::new("clean", "clean-target", dependency)?;
    scratch.write("lib.rs", "")?;
    scratch.cargo(&["fetch"])?;
    scratch.remove_target()?;
    let start = Instant::now();
    scratch.cargo(&["build", "--release", "--offline"])?;
    Ok(start.elapsed().as_nanos() as f64)
}
