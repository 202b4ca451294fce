use permdock_axum::prelude::*;

#[derive(PermDockState)]
struct App(PermDock<payouts::All>);
