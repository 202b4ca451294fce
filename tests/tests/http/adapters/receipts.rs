//! The signed verdict, over HTTP.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use permdock_approvals::evidence::{SigningKey, Verifier};
use permdock_tests::{Framework, Payouts, on_both};

on_both! { a_receipt_is_for_those_whom_it_concerns }

pub fn key() -> SigningKey {
    let der = [STANDARD.decode("MC4CAQAwBQYDK2VwBCIEIA==").unwrap(), vec![7; 32]].concat();
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} PRIVATE KEY-----"));
    SigningKey::from_pem(&format!("{begin}\n{}\n{end}", STANDARD.encode(der))).unwrap()
}

async fn a_receipt_is_for_those_whom_it_concerns(framework: Framework) {
    let keyless = Payouts::start(framework).await;
    let app = keyless.another(framework, |it| it.signing_key(key())).await;
    let ask = app.approved(app.refund(250).by("alice"), &["bob"]).await;
    let path = format!("/approvals/{}/receipt", ask.id);

    let answer = app.get(&path).by("alice").await.expect(200);
    let receipt = answer.json["receipt"].as_str().unwrap();
    let claims = key().public_key().claims(receipt, "permdock-approval+jwt").unwrap();
    assert_eq!((&claims["verdict"], &claims["resolvedBy"]), (&"approved".into(), &"bob".into()));

    app.get(&path).await.expect(401);
    app.get(&path).by("gina").await.expect(404);
    keyless.get(&path).by("alice").await.expect(404);
}
