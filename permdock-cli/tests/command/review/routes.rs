use permdock_axum::catalog::{Catalog, with_routes};
use permdock_axum::prelude::*;
use permdock_axum::routing::get;
use permdock_axum::{Router, approval_routes};

use crate::review::doctor::findings;
use crate::review::support::{User, diff, may_widen_either_way, says, widens};

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Clerk],
    report { collection: [List, Export] },
}

#[policy]
fn rules() {
    allow(report::All).to(Role::Clerk);
}

#[derive(Clone)]
struct App(PermDock<All>);

impl PermDockState for App {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, _: &mut axum::http::request::Parts) -> Result<Subject, BoxError> {
        Ok(Subject::anonymous())
    }
}

#[public]
async fn open() {}

#[protect(report::List)]
async fn list() {}

#[protect(report::Export)]
async fn export() {}

#[observe(report::List)]
async fn observed() {}

#[protect(guard = [report::List, report::Export])]
async fn guarded(_guard: Guard<All>) {}

fn of(router: Router<App>) -> Catalog {
    with_routes::<All>(router.manifest())
}

#[test]
fn changes_to_routes() {
    let protected = || Router::new().route("/reports", get(list));
    let listed = of(protected());
    let public = of(Router::new().route("/reports", get(open)));
    widens(&listed, &public, "GET /reports: is now public; before, protected by `report.list`");
    may_widen_either_way(&listed, &of(Router::new().route("/reports", get(export))));
    widens(&listed, &of(protected().route("/reports/all", get(export))), "a new route");
    widens(
        &listed,
        &of(protected().nest("/inbox", approval_routes())),
        "under the rules of `approvals`",
    );
    assert_eq!(
        diff(&listed, &Catalog::of::<All>()),
        ["uncompared routes: the new catalog lists none"]
    );
}

#[test]
fn a_removed_route_may_leave_its_requests_to_another() {
    let pages = || Router::new().route("/{page}", get(open));
    says(
        &of(pages().route("/reports", get(list))),
        &of(pages()),
        "may now reach `GET /{page}`, which is public",
    );
}

#[test]
fn the_doctor_lists_permissions_without_a_route() {
    assert_eq!(
        findings(&of(Router::new().route("/reports", get(list)))),
        ["unrouted report.export: no route in the catalog is protected by it"]
    );
    assert!(findings(&Catalog::of::<All>()).is_empty());
}

#[test]
fn an_observed_route_is_unprotected() {
    let watched = of(Router::new().route("/reports", get(observed)));
    let words = "unprotected, and only observed for `report.list`";
    widens(&of(Router::new().route("/reports", get(list))), &watched, words);
    let finding = "observed GET /reports: it is unprotected: `report.list` is only observed";
    assert!(findings(&watched).contains(&finding.to_owned()), "{:?}", findings(&watched));
}

#[test]
fn checks_inside_a_handler_protect_its_route() {
    let checked = of(Router::new().route("/reports", get(guarded)));
    let words = "checked in its handler for `report.export` or `report.list`";
    widens(&checked, &of(Router::new().route("/reports", get(open))), words);
    assert!(findings(&checked).is_empty());
}
