//! The `permdock` command, run as a process.
#![cfg(test)]

mod evidence;
mod gate;
mod review;
