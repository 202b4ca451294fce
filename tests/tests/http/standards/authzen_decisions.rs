//! What a decision point answers, and that answering changes nothing.

use std::time::Duration;

use permdock_approvals::relations::Holder;
use permdock_approvals::{Paging, Refusal};
use permdock_tests::{Framework, Health, on_both};
use serde_json::{Value, json};

use crate::standards::shop::{
    Shop, ask, evaluate, no, order, question, stored, ticket, user, with, yes,
};

on_both! {
    a_decision_says_why,
    policies_see_properties_and_context,
    an_input_is_never_passed_over,
    an_undeclared_tenant_field_is_confined,
    a_grant_of_some_fields_says_which,
    actions_can_be_renamed,
    nothing_is_asked_or_spent,
    a_caller_stays_in_its_tenant,
    an_outage_is_no_decision,
    a_hanging_lookup_is_an_outage,
    action_search_lists_what_is_granted,
}

async fn a_decision_says_why(framework: Framework) {
    let (_, app) = Shop::start(framework);
    let denied = |denial: Value| with(no("denied"), "context.denials", json!([denial]));
    let frozen = json!({ "reason": "deny", "detail": { "name": "frozen" } });
    let no_grant = json!({ "role": "manager", "reason": "no-grant" });
    let read = || question("ann", "order.read", "1");
    for (body, expected) in [
        (read(), yes()),
        (question("ann", "order.list", "any"), yes()),
        (question("ann", "order.ship", "1"), no("approval-required")),
        (question("ann", "order.ship", "2"), denied(frozen)),
        (question("max", "order.read", "1"), denied(no_grant)),
        (question("ann", "order.read", "3"), no("not-found")),
        (question("ann", "order.read", "4"), no("not-found")),
        (question("ann", "order.read", "x"), no("not-found")),
        (question("ann", "order.burn", "1"), no("unknown-action")),
        (with(read(), "resource.type", json!("ticket")), no("unknown-action")),
        (question("zed", "order.read", "1"), no("unknown-subject")),
        (with(read(), "subject.type", json!("robot")), no("unknown-subject")),
    ] {
        assert_eq!(evaluate(&app, body.clone()).await, expected, "{body}");
    }
}

async fn policies_see_properties_and_context(framework: Framework) {
    let (_, app) = Shop::start(framework);
    let read = with(question("ann", "ticket.read", "t"), "resource.properties.level", json!(2));
    let refund = question("ann", "order.refund", "1");
    let close = question("ann", "ticket.close", "t");
    for (body, path, granted, refused) in [
        (read, "subject.properties.level", json!(2), json!(1)),
        (refund, "action.properties.amount", json!(100), json!(101)),
        (close, "context.office", json!(true), json!(false)),
    ] {
        assert_eq!(evaluate(&app, body.clone()).await["decision"], false, "without {path}");
        assert_eq!(evaluate(&app, with(body.clone(), path, granted)).await, yes(), "{path}");
        assert_eq!(evaluate(&app, with(body.clone(), path, refused)).await["decision"], false);
        let mistyped = ask(&app, "evaluation", with(body, path, json!("x"))).await.expect(400);
        assert!(mistyped.text.contains(path), "{}", mistyped.text);
    }
}

async fn an_input_is_never_passed_over(framework: Framework) {
    let (shop, app) = Shop::start(framework);
    let create =
        |org| with(question("ann", "order.create", ""), "action.properties.org", json!(org));
    assert_eq!(evaluate(&app, question("ann", "order.create", "")).await, yes());
    let unread = ask(&app, "evaluation", create("globex")).await.expect(500);
    assert!(unread.text.contains("add `.input("), "{}", unread.text);
    let unfound = ask(&app, "evaluation", question("ann", "note.read", "1")).await.expect(500);
    assert!(unfound.text.contains("add `.load("), "{}", unfound.text);

    let app = shop.serve(framework, |shop| shop.pdp().input(order::Create));
    assert_eq!(evaluate(&app, create("acme")).await, yes());
    let foreign = evaluate(&app, create("globex")).await;
    assert_eq!(foreign["context"]["denials"][0]["reason"], "tenant-mismatch");
}

async fn an_undeclared_tenant_field_is_confined(framework: Framework) {
    let (_, app) = Shop::start(framework);
    let refund = |org| {
        let input = json!({ "amount": 5, "org": org });
        with(question("ann", "order.refund", "1"), "action.properties", input)
    };
    assert_eq!(evaluate(&app, refund("acme")).await, yes());
    let foreign = evaluate(&app, refund("globex")).await;
    assert_eq!(foreign["context"]["denials"][0]["reason"], "tenant-mismatch");
}

async fn a_grant_of_some_fields_says_which(framework: Framework) {
    let (_, app) = Shop::start(framework);
    let open = |input| with(question("ann", "ticket.open", ""), "action.properties", input);
    let granted = evaluate(&app, open(json!({ "title": "Help" }))).await;
    assert_eq!(granted, with(yes(), "context.fields", json!(["title"])));
    let denied = evaluate(&app, open(json!({ "urgent": true }))).await;
    assert_eq!(denied["context"]["denials"][0]["detail"]["field"], "urgent");
}

async fn actions_can_be_renamed(framework: Framework) {
    let app = Shop::new(|builder| builder)
        .serve(framework, |shop| shop.pdp().rename(order::Read, "see").rename(ticket::Read, "see"));
    for key in ["order.read", "ticket.read"] {
        let body = question("ann", key, "1");
        assert_eq!(evaluate(&app, body.clone()).await, no("unknown-action"));
        assert_eq!(evaluate(&app, with(body, "action.name", json!("see"))).await, yes());
    }
}

async fn nothing_is_asked_or_spent(framework: Framework) {
    let (Shop { permdock, .. }, app) = Shop::start(framework);
    let (ann, max, row) = (user("ann", 0).unwrap(), user("max", 0).unwrap(), stored(1).unwrap());
    let (ship, export) = (question("ann", "order.ship", "1"), question("ann", "order.export", "1"));
    for _ in 0..3 {
        evaluate(&app, ship.clone()).await;
        let granted = evaluate(&app, export.clone()).await;
        assert_eq!(granted["decision"], true);
        assert_eq!(granted["context"]["quota"]["remaining"], 0);
        assert_eq!(granted["context"]["obligations"][0]["name"], "stamp");
    }
    assert!(permdock.mine(&ann, Paging::default()).await.unwrap().items.is_empty());
    permdock.enforce(&ann, order::Export, &row).await.unwrap();
    assert_eq!(evaluate(&app, export).await["context"]["denials"][0]["reason"], "limit");

    let Err(Refusal::ApprovalRequired(request)) = permdock.enforce(&ann, order::Ship, &row).await
    else {
        panic!("shipping needs approval")
    };
    permdock.approve(&max, request.id, None).await.unwrap();
    let call = ask(&app, "evaluation", ship).header("permdock-approval", request.token.to_string());
    assert_eq!(call.await.json, no("approval-required"));
    permdock.resume(&ann, order::Ship, &row, request.token).await.unwrap();
}

async fn a_caller_stays_in_its_tenant(framework: Framework) {
    let (shop, app) = Shop::start(framework);
    let body = question("gus", "order.read", "3");
    assert_eq!(evaluate(&app, body.clone()).await, no("unknown-subject"));
    assert_eq!(ask(&app, "search/action", &body).await.json, json!({ "results": [] }));
    let of_no_member =
        app.post("/access/v1/evaluation").by("visitor").json(question("ann", "order.read", "1"));
    assert_eq!(of_no_member.await.expect(200).json, no("unknown-subject"));
    let app = shop.serve(framework, |shop| shop.pdp().across_tenants());
    assert_eq!(evaluate(&app, body).await, yes());
}

async fn an_outage_is_no_decision(framework: Framework) {
    let (shop, app) = Shop::start(framework);
    for (switch, key) in [
        (&shop.authentication, "order.read"),
        (&shop.directory, "order.read"),
        (&shop.loader, "order.read"),
        (&shop.store.reads, "order.export"),
        (&shop.relations.health, "order.watch"),
    ] {
        let body = with(question("ann", key, "1"), "evaluations", json!([{}]));
        for endpoint in ["evaluation", "evaluations", "search/action"] {
            switch.set(Health::Down("a private cause"));
            let answer = ask(&app, endpoint, &body).await.expect(503);
            assert!(answer.json.is_string() && !answer.text.contains("private"), "{}", answer.text);
            switch.set(Health::Up);
            ask(&app, endpoint, &body).await.expect(200);
        }
    }
}

async fn a_hanging_lookup_is_an_outage(framework: Framework) {
    let shop = Shop::new(|builder| builder.deadline(Duration::from_millis(20)));
    let app = shop.serve(framework, Shop::pdp);
    for switch in [&shop.loader, &shop.directory] {
        switch.set(Health::Hanging);
        ask(&app, "evaluation", question("ann", "order.read", "1")).await.expect(503);
    }
}

async fn action_search_lists_what_is_granted(framework: Framework) {
    let (shop, app) = Shop::start(framework);
    shop.relations.inner.insert("order", 1, "watcher", Holder::id("max"));
    for (who, resource, id, expected) in [
        ("ann", "order", "1", &["order.read", "order.export", "order.list", "order.create"][..]),
        ("ann", "order", "3", &["order.list", "order.create"]),
        ("ann", "order", "4", &["order.list", "order.create"]),
        ("max", "order", "1", &["order.watch"]),
        ("max", "order", "2", &[]),
        ("zed", "order", "1", &[]),
        ("ann", "planet", "1", &[]),
    ] {
        let body = with(question(who, resource, id), "action", Value::Null);
        let results = Vec::from_iter(expected.iter().map(|name| json!({ "name": name })));
        assert_eq!(
            ask(&app, "search/action", &body).await.json,
            json!({ "results": results }),
            "{body}"
        );
    }
    let no_id = with(question("ann", "order", "1"), "resource.id", Value::Null);
    ask(&app, "search/action", no_id).await.expect(400);
}
