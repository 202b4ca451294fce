//! The printed rows, and the closing table of targets.

use std::cell::{Cell, RefCell};
use std::time::Duration;

thread_local! {
    static SECTION: Cell<&'static str> = const { Cell::new("") };
    /// Each ratio that has a target, as its row of the table, and whether it is met.
    static TARGETS: RefCell<Vec<(String, bool)>> = const { RefCell::new(Vec::new()) };
}

/// Where a ratio should lie.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

pub fn section(name: &'static str) {
    SECTION.set(name);
    println!("\n{name}");
}

pub fn time(label: &str, nanoseconds: f64) {
    println!("  {label:<56}{}", with_unit(nanoseconds));
}

/// The median, and the 99th percentile where there are enough calls to have one.
pub fn percentiles(label: &str, mut calls: Vec<Duration>) {
    calls.sort();
    let at = |percent: usize| with_unit(calls[calls.len() * percent / 100].as_nanos() as f64);
    match calls.len() {
        ..1_000 => println!("  {label:<56}{}", at(50)),
        _ => println!("  {label:<56}{}    p99 {}", at(50), at(99)),
    }
}

fn with_unit(nanoseconds: f64) -> String {
    let (value, unit) = match nanoseconds {
        ..1e3 => (nanoseconds, "ns"),
        ..1e6 => (nanoseconds / 1e3, "µs"),
        ..1e9 => (nanoseconds / 1e6, "ms"),
        _ => (nanoseconds / 1e9, "s"),
    };
    let decimals = if value < 100.0 { 2 } else { 0 };
    format!("{value:>9.decimals$} {unit}")
}

pub fn ratio(label: &str, ratio: f64, target: impl Into<Option<Target>>) {
    let row = format!("{label:<56}{ratio:>9.2} ×");
    println!("  {row}");
    let (target, met) = match target.into() {
        Some(Target::AtMost(most)) => (format!("≤ {most}"), ratio <= most),
        Some(Target::AtLeast(least)) => (format!("≥ {least}"), ratio >= least),
        None => return,
    };
    let row = format!("{:<18}{row}    {target:<8}", SECTION.get());
    TARGETS.with_borrow_mut(|targets| targets.push((row, met)));
}

pub fn targets() {
    let targets = TARGETS.take();
    let met = targets.iter().filter(|(_, met)| *met).count();
    println!("\n{met} of {} targets are met", targets.len());
    for (row, met) in targets {
        println!("  {row}{}", if met { "met" } else { "MISSED" });
    }
}
