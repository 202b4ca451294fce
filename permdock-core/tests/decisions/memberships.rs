//! Roles per tenant, team and row, and an active tenant that the caller chooses.

use permdock_approvals::{MemoryStore, PermDock, Refusal, Timestamp};
use permdock_core::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::{json, said, said_at, second};

pub struct Person {
    id: &'static str,
    org: Option<&'static str>,
    roles: Vec<&'static str>,
    staff: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub struct Page {
    id: u32,
    org: &'static str,
    team: Option<&'static str>,
}

#[derive(Serialize, Deserialize)]
pub struct Draft {
    team: String,
}

define_permissions! {
    principal: Person { id: id, tenant: org, roles: roles, global_roles: staff },
    roles: [Viewer, Editor: Viewer],
    global_roles: [Auditor: Viewer],
    page: Page {
        id: id,
        tenant: org,
        team: team,
        actions: [Read, Edit, Like, Move(Draft { team: team })],
        collection: [List, Create(Draft { team: team })],
    },
    #[hidden]
    secret: Page { id: id, tenant: org, actions: [Edit] },
    search { collection: [Shared, Own] },
}

#[policy]
fn pages() {
    allow([page::Read, page::List]).to(Role::Viewer);
    allow([page::Edit, page::Create, page::Move, secret::Edit]).to(Role::Editor);
    allow(page::Like).to(authenticated());
    allow(search::Shared).to(authenticated()).limit(quota(1, "1h").per_tenant());
    allow(search::Own).to(authenticated()).limit(quota(1, "1h"));
}

const PAGE: Page = Page { id: 1, org: "acme", team: Some("design") };
const FOREIGN: Page = Page { org: "globex", ..PAGE };

fn person(org: &'static str) -> Person {
    Person { id: "ann", org: Some(org), roles: Vec::new(), staff: Vec::new() }
}

fn acme(role: &str) -> Membership {
    Membership::of("acme").roles([role])
}

fn member(memberships: impl IntoIterator<Item = Membership>) -> Subject {
    Subject::new(person("acme")).with_memberships(memberships)
}

fn draft(team: &str) -> Draft {
    Draft { team: team.to_owned() }
}

#[test]
fn only_the_active_tenants_memberships_count() {
    let both = [acme("viewer"), Membership::of("globex").roles([Role::Editor])];
    let in_tenant = |org| Subject::new(person(org)).with_memberships(both.clone());
    assert!(in_tenant("acme").can(page::Read, &PAGE));
    assert_eq!(said(in_tenant("acme").decide(page::Edit, &PAGE)), "viewer: no-grant");
    assert_eq!(said(in_tenant("acme").decide(page::Read, &FOREIGN)), "viewer: tenant-mismatch");
    assert!(in_tenant("globex").can(page::Edit, &FOREIGN));
    assert!(!in_tenant("globex").can(page::Read, &PAGE));
    assert_eq!(in_tenant("globex").identity().unwrap().roles, ["editor"]);
}

#[test]
fn choosing_a_tenant_does_not_join_it() {
    let stranger = Subject::new(Person { roles: vec!["editor"], ..person("globex") })
        .with_memberships([acme("editor"), Membership::untenanted().roles(["editor"])]);
    assert_eq!(said(stranger.decide(page::Edit, &FOREIGN)), "editor: no-membership");
    assert_eq!(said(stranger.decide(page::List, ())), "viewer: no-membership");
    assert_eq!(said(stranger.decide(page::Like, &FOREIGN)), "editor: no-grant, no-membership");
    assert_eq!(said(member([]).decide(page::Read, &PAGE)), "no-membership");
    assert!(member([Membership::of("acme")]).can(page::Like, &PAGE));

    let nowhere = Subject::new(Person { org: None, ..person("") })
        .with_memberships([acme("editor"), Membership::untenanted().roles(["editor"])]);
    assert_eq!(said(nowhere.decide(page::List, ())), "no-membership");
}

#[tokio::test]
async fn choosing_a_tenant_neither_drains_its_quota_nor_renews_ones_own() {
    let builder = PermDock::builder().clock(|| Timestamp::UNIX_EPOCH);
    let permdock = builder.store(MemoryStore::new()).build().unwrap();
    let stranger = |org| Subject::new(Person { id: "eve", ..person(org) }).with_memberships([]);
    permdock.enforce(&stranger("acme"), search::Shared, ()).await.unwrap();
    permdock.enforce(&member([acme("viewer")]), search::Shared, ()).await.unwrap();
    permdock.enforce(&stranger("one"), search::Own, ()).await.unwrap();
    let again = permdock.enforce(&stranger("two"), search::Own, ()).await;
    assert!(matches!(again, Err(Refusal::Denied(denied)) if denied.has(Reason::Limit)));
}

#[test]
fn a_team_role_holds_on_that_teams_rows_and_inputs() {
    let ann = member([acme("viewer"), acme("editor").team("design")]);
    assert!(ann.can(page::Edit, &PAGE));
    for team in [Some("sales"), Some("desig"), Some("designs"), Some(""), None] {
        let page = Page { team, ..PAGE };
        assert_eq!(said(ann.decide(page::Edit, &page)), "editor: scope, viewer: no-grant");
        assert!(ann.can(page::Read, &page));
    }
    assert!(!ann.can(page::Edit, &FOREIGN));
    assert!(!ann.can(secret::Edit, &PAGE));
    assert!(ann.can(page::Create, &draft("design")));
    assert!(!ann.can(page::Create, &draft("sales")));
    assert!(ann.can(page::Move, (&PAGE, &draft("design"))));
    assert_eq!(ann.identity().unwrap().roles, ["viewer"]);
}

#[test]
fn a_team_role_cannot_move_a_row_into_another_team() {
    assert!(!member([acme("editor").team("design")]).can(page::Move, (&PAGE, &draft("sales"))));
}

mod over_http {
    use axum::body::Body;
    use axum::http::Request;
    use axum::http::request::Parts;
    use permdock_axum::prelude::*;
    use permdock_axum::{Router, routing::post};
    use tower::ServiceExt;

    use super::*;

    #[protect(page::Create)]
    async fn create() {}

    #[derive(Clone)]
    struct App {
        permdock: PermDock<All>,
        role: &'static str,
    }

    impl PermDockState for App {
        type Policy = All;

        fn permdock(&self) -> &PermDock<All> {
            &self.permdock
        }

        async fn subject(&self, _: &mut Parts) -> Result<Subject, BoxError> {
            Ok(member([acme(self.role).team("design")]))
        }
    }

    async fn status(role: &'static str, body: &'static str) -> u16 {
        let permdock = PermDock::<All>::new(MemoryStore::new());
        let router = Router::new().route("/", post(create));
        let app: axum::Router = router.with_state(App { permdock, role }).unwrap();
        let request = Request::post("/").header("content-type", "application/json");
        app.oneshot(request.body(Body::from(body)).unwrap()).await.unwrap().status().as_u16()
    }

    #[tokio::test]
    async fn a_team_member_is_not_refused_before_the_input_names_the_team() {
        assert_eq!(status("editor", r#"{"team":"design"}"#).await, 200);
        assert_eq!(status("editor", r#"{"team":"sales"}"#).await, 403);
        assert_eq!(status("viewer", "{").await, 403);
    }
}

#[test]
fn a_row_role_holds_on_that_row_alone() {
    let guest = member([acme("editor").row(page::All, 1)]);
    assert!(guest.can(page::Edit, &PAGE) && guest.can(page::Read, &PAGE));
    assert_eq!(said(guest.decide(page::Edit, &Page { id: 11, ..PAGE })), "editor: scope");
    assert_eq!(said(guest.decide(secret::Edit, &PAGE)), "editor: scope");
    assert_eq!(said(guest.decide(page::List, ())), "editor: scope");
    assert!(!guest.can(page::Edit, &FOREIGN));
    assert!(!guest.can(page::Like, &Page { id: 2, ..PAGE }));
}

#[test]
fn a_membership_ends_on_its_second() {
    let ann = member([acme("viewer").until(second(200)), acme("editor").until(second(100))]);
    let (edit, like) = (|| Check::new(page::Edit, &PAGE), || Check::new(page::Like, &PAGE));
    assert_eq!(said_at(&ann, edit(), 99), "granted");
    assert_eq!(said_at(&ann, edit(), 100), "editor: expired-membership, viewer: no-grant");
    assert_eq!(said_at(&ann, like(), 199), "granted");
    assert!(said_at(&ann, like(), 200).contains("no-membership"));
    assert!(!ann.can(page::Read, &PAGE));
    assert!(member([acme("viewer").until(second(1 << 40))]).can(page::Read, &PAGE));
}

#[test]
fn a_global_role_needs_no_membership_and_no_membership_gives_one() {
    let auditor = Subject::new(Person { staff: vec!["auditor"], ..person("acme") });
    let auditor = auditor.with_memberships([acme("editor")]);
    assert!(auditor.can(page::Read, &FOREIGN));
    assert!(!auditor.can(page::Edit, &FOREIGN));
    let outside = Subject::new(Person { staff: vec!["auditor"], ..person("initech") });
    assert!(outside.with_memberships([]).can(page::Read, &PAGE));

    assert_eq!(said(member([acme("auditor")]).decide(page::Read, &PAGE)), "auditor: unknown-role");
}

#[test]
fn unknown_names_hold_nothing_and_are_reported_once() {
    let ann = Subject::new(Person { roles: vec!["root", "Editor"], ..person("acme") })
        .with_memberships([acme("root"), acme("viewer"), Membership::of("globex").roles(["boss"])]);
    assert_eq!(ann.unknown_roles(), ["Editor", "root"]);
    assert!(ann.can(page::Read, &PAGE));
    assert_eq!(
        said(ann.decide(page::Edit, &PAGE)),
        "Editor: unknown-role, root: unknown-role, viewer: no-grant"
    );
}

#[tokio::test]
async fn foreign_and_hidden_rows_are_concealed() {
    let (permdock, viewer) = (PermDock::new(MemoryStore::new()), member([acme("viewer")]));
    let concealed = |result| matches!(result, Err(Refusal::Denied(denied)) if denied.concealed);
    assert!(!concealed(permdock.enforce(&viewer, page::Edit, &PAGE).await));
    assert!(concealed(permdock.enforce(&viewer, page::Edit, &FOREIGN).await));
    assert!(concealed(permdock.enforce(&viewer, secret::Edit, &PAGE).await));
    assert!(concealed(permdock.enforce(&member([]), page::Read, &PAGE).await));
}

#[test]
fn a_stored_membership_round_trips_and_a_misspelt_limit_is_refused() {
    let membership = acme("editor").team("design").row(page::All, 1).until(second(9));
    let stored = json!({ "tenant": "acme", "team": "design", "row": ["page", "1"], "roles": ["editor"], "until": 9 });
    assert_eq!(json(&membership), stored);
    assert_eq!(serde_json::from_value::<Membership>(stored).unwrap(), membership);
    let misspelt = json!({ "tenant": "acme", "roles": ["editor"], "untill": 9 });
    assert!(serde_json::from_value::<Membership>(misspelt).is_err());
}

mod without_tenants {
    use permdock_core::prelude::*;

    use crate::support::{DOC, Doc, User, said, user};

    define_permissions! {
        principal: User { id: id, roles: roles },
        roles: [Viewer, Editor],
        doc: Doc { id: id, actions: [Edit] },
    }

    #[policy]
    fn docs() {
        allow(doc::Edit).to(Role::Editor);
    }

    #[test]
    fn there_is_no_tenant_to_be_missing_from() {
        let with = |membership: Membership| {
            Subject::new(user(&["viewer"])).with_memberships([membership.roles(["editor"])])
        };
        assert!(with(Membership::untenanted().row(doc::All, 1)).can(doc::Edit, &DOC));
        assert_eq!(said(with(Membership::of("acme")).decide(doc::Edit, &DOC)), "viewer: no-grant");
    }
}
