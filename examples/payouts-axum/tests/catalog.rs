//! Keeps `catalog.json` current, so that a pull request shows who gains or loses access.

use payouts::All;
use payouts_axum::routes;
use permdock_axum::catalog;

#[test]
fn the_catalog_is_current() {
    catalog::assert_current::<All>("catalog.json", routes().manifest());
}
