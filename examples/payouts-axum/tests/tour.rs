//! Follows the tour that the binary prints.
#![cfg(unix)]

#[cfg(test)]
#[path = "../../payouts/tests/support/tour.rs"]
mod tour;

#[test]
fn the_tour_survives_a_kill_between_any_two_steps() {
    tour::follow(env!("CARGO_BIN_EXE_payouts-axum"));
}

#[test]
fn it_signs_posts_to_a_webhook_and_answers_waiters_when_it_is_terminated() {
    tour::configure_and_terminate(env!("CARGO_BIN_EXE_payouts-axum"));
}
