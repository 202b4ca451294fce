//! The AuthZEN working group's Todo scenario, against the example's decision point.

use actix_web::HttpRequest;
use actix_web::web::{Data, ServiceConfig};
use authzen_todo::{All, Directory, Subject};
use permdock_actix::{BoxError, PermDock, PermDockState, authzen_routes};
use permdock_tests::{Framework, run_case};
use serde::Deserialize;
use serde_json::Value;

use crate::data;

const SET: &str = "authzen-todo";
const URL: &str = "https://todo.example";

#[derive(Deserialize)]
struct Cases {
    evaluation: Vec<Case>,
    evaluations: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    request: Value,
    expected: Value,
}

struct OnActix(PermDock<All>);

impl PermDockState for OnActix {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, request: &HttpRequest) -> Result<Subject, BoxError> {
        Ok(authzen_todo::authenticate(request.headers().get("authorization").map(AsRef::as_ref)))
    }
}

async fn all_46_decisions(framework: Framework) {
    let directory = Directory::read(&data::path(SET, "users.json")).unwrap();
    let state = Data::new(OnActix(PermDock::builder().build().unwrap()));
    let routes = authzen_routes(authzen_todo::pdp(URL, directory.clone())).unwrap();
    let routes = routes.with_state(state).unwrap();
    let server = framework
        .serve(authzen_todo::app(URL, directory).unwrap(), move |config: &mut ServiceConfig| {
            routes.config()(config)
        });

    let cases: Cases = data::read(SET, "decisions-authorization-api-1_0-02.json");
    let mut decisions = 0;
    for (endpoint, member, cases) in [
        ("evaluation", "decision", cases.evaluation),
        ("evaluations", "evaluations", cases.evaluations),
    ] {
        for Case { request, expected } in cases {
            let call = server.post(&format!("/access/v1/{endpoint}")).by("pep").json(&request);
            assert_eq!(call.await.expect(200).json[member], expected, "{request}");
            decisions += expected.as_array().map_or(1, Vec::len);
        }
    }
    assert_eq!(decisions, 46);
}

#[test]
#[ignore = "needs PERMDOCK_CONFORMANCE_DIR"]
fn todo_on_axum() {
    run_case(all_46_decisions(Framework::Axum));
}

#[test]
#[ignore = "needs PERMDOCK_CONFORMANCE_DIR"]
fn todo_on_actix() {
    run_case(all_46_decisions(Framework::Actix));
}
