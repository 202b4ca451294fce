//! Follows the tour that the binary prints.
#![cfg(unix)]

#[cfg(test)]
#[path = "../../payouts/tests/support/tour.rs"]
mod tour;

#[test]
fn the_tour_survives_a_kill_between_any_two_steps() {
    tour::follow(env!("CARGO_BIN_EXE_payouts-axum"));
}
