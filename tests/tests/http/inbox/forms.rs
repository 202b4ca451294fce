//! What the forms do.

use payouts::{NewRefund, demo, refund};
use permdock_core::Check;
use permdock_tests::{Framework, Payouts, on_both};

use crate::inbox::{form, says};

on_both! {
    a_verdict_leads_back_to_the_inbox,
    a_refusal_keeps_the_note,
    a_requester_cancels_and_asks_again,
    a_plan_is_approved_by_the_ids_that_were_shown,
    a_plans_button_leaves_out_a_previewed_step,
    only_this_sites_forms_are_taken,
}

async fn a_verdict_leads_back_to_the_inbox(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.release(&app.payout().await).by("alice").await.ask();
    let path = format!("/approvals/{}/approve", ask.id);
    let page = form(&app, &path, "note=a%0D%0Ab").by("bob").await.expect(200);
    says(&page, &["You signed “Release payout 1”. It needs more approvals."]);

    let body = "home=//other.example/";
    let headers = [
        "authorization: Bearer carol",
        "sec-fetch-site: same-origin",
        "content-type: application/x-www-form-urlencoded",
        &format!("content-length: {}", body.len()),
    ];
    let answer = app.raw("POST", &path, &headers, body).await.expect(303);
    assert_eq!(answer.header("location").unwrap(), format!("/approvals?done={}", ask.id));
    let request = app.request(&ask).by("alice").await.json;
    assert_eq!([&request["status"], &request["approvals"][0]["note"]], ["approved", "a\nb"]);
}

async fn a_refusal_keeps_the_note(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.refund(500).by("alice").await.ask();
    let longest = format!("note={}xx", "x%0D%0A".repeat(999));
    for verdict in ["approve", "reject"] {
        let path = format!("/approvals/{}/{verdict}", ask.id);
        let page = form(&app, &path, &format!("{longest}y")).by("bob").await.expect(400);
        says(&page, &["Nothing was changed", "The note must have at most 2,000 characters."]);
        assert!(page.text.contains("x\nxxy</textarea>"));
    }
    let path = format!("/approvals/{}/reject", ask.id);
    says(&form(&app, &path, &longest).by("bob").await.expect(200), &["is rejected"]);
    let late = form(&app, &path, "note=%3Cb%3Emine").by("carol").await.expect(409);
    says(&late, &["This request is already rejected.", "Rejected by bob", "&#60;b&#62;mine"]);
    says(&form(&app, &path, "note=mine").by("gina").await.expect(404), &["No such", "mine"]);
}

async fn a_requester_cancels_and_asks_again(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.refund(500).by("alice").await.ask();
    app.reject(&ask).by("bob").await.expect(200);
    says(&app.get("/approvals?view=mine").by("alice").await, &["Ask again"]);
    let page = form(&app, &format!("/approvals/{}/repeat", ask.id), "").by("alice").await;
    says(&page, &["“Create refund” is waiting for approval.", "Cancel request"]);
    says(&app.get("/approvals").by("bob").await, &["This repeats an earlier request"]);

    let pending = app.get("/approvals/pending").by("bob").await;
    let cancel = format!("/approvals/{}/cancel", pending.ids()[0]);
    says(&form(&app, &cancel, "").by("bob").await.expect(403), &["Only whoever made"]);
    says(&form(&app, &cancel, "").by("alice").await.expect(200), &["is cancelled"]);
}

async fn a_plan_is_approved_by_the_ids_that_were_shown(framework: Framework) {
    let app = Payouts::start(framework).await;
    let refunds = [200, 300, 400, 500].map(|amount| NewRefund { amount, to: "x".to_owned() });
    let checks = refunds.each_ref().map(|input| Check::new(refund::Create, input));
    let alice = demo::authenticate(Some(b"Bearer alice"));
    let steps = app.permdock.ask_plan(&alice, &checks).await.unwrap();
    let ids: Vec<_> = steps.iter().map(|step| step.request.as_ref().unwrap().id).collect();
    let page = app.get("/approvals").by("bob").await;
    says(&page, &["4 steps of one plan", "as step 2 of a plan", "Approve these 4 steps"]);
    assert!(ids.iter().all(|id| page.text.contains(&format!("name=\"id\" value=\"{id}\""))));

    let both = |a: usize, b: usize| {
        form(&app, "/approvals/approve", &format!("id={}&id={}", ids[a], ids[b])).by("bob")
    };
    assert_eq!(both(0, 1).await.expect(200).text.matches("is approved").count(), 2);
    says(&both(1, 2).await.expect(409), &["You signed 1 of 2 steps.", "Not signed."]);
    assert_eq!(app.get("/approvals/pending").by("bob").await.ids(), [ids[3].to_string()]);
}

async fn a_plans_button_leaves_out_a_previewed_step(framework: Framework) {
    let app = Payouts::start(framework).await;
    let refunds = [1, 2, 20_000].map(|length| NewRefund { amount: 500, to: "x".repeat(length) });
    let checks = refunds.each_ref().map(|input| Check::new(refund::Create, input));
    let steps = app.permdock.ask_plan(&demo::authenticate(Some(b"Bearer alice")), &checks).await;
    let long = steps.unwrap()[2].request.as_ref().unwrap().id;
    let page = app.get("/approvals").by("bob").await;
    says(&page, &["3 steps of one plan", "Approve these 2 steps", "leaves out the steps"]);
    assert!(!page.text.contains(&format!("value=\"{long}\"")));
}

async fn only_this_sites_forms_are_taken(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.refund(500).by("alice").await.ask();
    let post = || {
        let call = app.approve(&ask).header("cookie", "a=b; demo_user=bob");
        call.header("content-type", "application/x-www-form-urlencoded").body("note=x")
    };
    for (name, value) in
        [("sec-fetch-site", "same-site"), ("origin", "https://other.example"), ("origin", "null")]
    {
        says(&post().header(name, value).await.expect(403), &["another site"]);
    }
    post().await.problem(400, "validation");
    assert_eq!(app.request(&ask).by("bob").await.json["status"], "pending");
}
