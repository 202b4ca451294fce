//! The rows of the printed table.

/// Where a ratio should lie.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

pub fn time(label: &str, nanoseconds: f64) {
    let (value, unit) = match nanoseconds {
        ..1e5 => (nanoseconds, "ns"),
        ..1e8 => (nanoseconds / 1e3, "µs"),
        _ => (nanoseconds / 1e9, "s"),
    };
    let decimals = if value < 100.0 { 2 } else { 0 };
    println!("  {label:<56}{value:>9.decimals$} {unit}");
}

pub fn ratio(label: &str, ratio: f64, target: impl Into<Option<Target>>) {
    let verdict = |met| if met { "met" } else { "MISSED" };
    let target = match target.into() {
        Some(Target::AtMost(most)) => format!("    target ≤ {most}: {}", verdict(ratio <= most)),
        Some(Target::AtLeast(least)) => {
            format!("    target ≥ {least}: {}", verdict(ratio >= least))
        }
        None => String::new(),
    };
    println!("  {label:<56}{ratio:>9.2} ×{target}");
}
