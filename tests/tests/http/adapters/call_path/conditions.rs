//! A call is decided once, so a condition cannot answer twice.

use permdock_approvals::{BoxError, DecisionEvent};
use permdock_core::{Check, Decision};
use permdock_tests::{Framework, on_both, run_case};

use super::depot::{Depot, Label, Running, parcel};
use super::socket::Sending;

on_both! {
    each_condition_runs_at_most_once,
    a_condition_that_holds_only_once_brings_its_terms,
}

#[track_caller]
fn assert_at_most_once(depot: &Depot) {
    let runs = depot.condition_runs();
    assert_eq!(runs.iter().max(), Some(&1), "{runs:?}");
}

fn discard(_: &DecisionEvent) -> Result<(), BoxError> {
    Ok(())
}

async fn each_condition_runs_at_most_once(framework: Framework) {
    let app = Running::start_with(framework, |builder| builder.sink(discard)).await;
    let trace = async |text, ask| {
        let body = format!(r#"{{"text":"{text}"}}"#);
        let answer = Sending::whole(&app, "/parcels/1/trace", ask, &body).await.answer().await;
        // A refusal also tries `parcel.rush`, as an alternative.
        assert_at_most_once(&app.depot);
        answer
    };
    assert_eq!(trace("small", None).await.expect(200).text, "1");
    trace("urgent", None).await.expect(200);
    let ask = trace("large", None).await.ask();
    trace("large", Some(&ask)).await.not_resumed("approval-pending");
    app.approve(&ask).by("bob").await.expect(200);
    trace("large", Some(&ask)).await.expect(200);
    app.depot.change(|parcel| parcel.locked = true);
    trace("urgent", None).await.denied("deny");
}

async fn a_condition_that_holds_only_once_brings_its_terms(framework: Framework) {
    let app = Running::start(framework).await;
    assert_eq!(
        app.post("/parcels/1/rush").by("alice").await.expect(200).text,
        "1 owed, Some(4) left"
    );
    app.post("/parcels/1/rush").by("alice").await.denied("condition");
}

#[test]
fn the_handle_and_a_pure_decision_ask_once_too() {
    run_case(async {
        let depot = Depot::new(|builder| builder.sink(discard)).await;
        let (alice, parcel) = (Depot::caller(Some(b"alice"), None), depot.parcel());
        for (text, runs) in [("small", true), ("urgent", true), ("large", false)] {
            let label = Label { text: text.to_owned() };
            let enforced = depot.permdock.enforce(&alice, parcel::Trace, (&parcel, &label)).await;
            assert_eq!(enforced.is_ok(), runs);
            assert_at_most_once(&depot);
        }

        let informed =
            depot.permdock.inform(&alice, &[Check::new(parcel::Rush, &parcel)]).await.unwrap();
        depot.condition_runs();
        let Decision::Granted(granted) = informed.decide(parcel::Rush, &parcel) else {
            panic!("denied")
        };
        assert_eq!((granted.obligations().len(), granted.quota().unwrap().remaining), (1, 4));
        assert_at_most_once(&depot);
    });
}
