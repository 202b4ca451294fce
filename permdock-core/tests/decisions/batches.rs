//! `simulate`, `filter` and checking by wire key.

use permdock_approvals::{MemoryStore, PermDock, Timestamp};
use permdock_core::prelude::*;
use serde::Serialize;
use serde_json::json;

use crate::support::{DOC, Doc, User, json, said_at, second, told, user};

#[derive(Serialize)]
pub struct Resize {
    size: u32,
}

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Editor],
    doc: Doc {
        id: id,
        actions: [Read, Grow(Resize), Shrink(Resize), Move(Resize), Publish, Preview, Print],
        collection: [List, Create(Resize)],
    },
    docs { collection: [#[name = "re-index"] Reindex] },
}

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Editor).when(|doc, user| doc.owner == user.id);
    allow(doc::Grow).to(Role::Editor).when(|doc, _, resize| resize.size > doc.size);
    allow([doc::Shrink, doc::List, doc::Create, docs::Reindex]).to(Role::Editor);
    deny(doc::Shrink).when(|_, _, resize| resize.size == 0);
    allow(doc::Move).to(Role::Editor).approval(human().show([input.size]));
    allow(doc::Publish).to(Role::Editor);
    ask(doc::Publish).when(|doc, _| doc.size > 100).approval(human());
    allow(doc::Preview).to(Role::Editor).valid_until("1970-01-01T00:16:40Z");
    allow(doc::Print).to(Role::Editor).limit(quota(1, "1h"));
}

const THEIRS: Doc = Doc { id: 2, owner: "bob", size: 500, locked: false };

fn editor() -> Subject {
    Subject::new(user(&["editor"]))
}

#[test]
fn a_mixed_batch_is_answered_in_order_at_its_instant() {
    let resize = Resize { size: 11 };
    let checks = [
        Check::new(doc::Read, &THEIRS),
        Check::new(doc::Grow, (&DOC, &resize)),
        Check::new(doc::Publish, &THEIRS),
        Check::new(doc::List, ()),
        Check::new(doc::Create, &resize),
        Check::by_key("doc.fly", &DOC),
        Check::new(doc::Preview, &DOC),
    ];
    let at = |unix| editor().simulate(&checks, second(unix)).iter().map(told).collect::<Vec<_>>();
    let mut expected =
        ["editor: condition", "granted", "ask", "granted", "granted", "no-grant", "granted"];
    assert_eq!(at(999), expected);
    expected[6] = "editor: inactive-grant";
    assert_eq!(at(1_000), expected);
    assert_eq!(editor().simulate(&[], second(0)), []);
}

#[test]
fn a_simulated_check_is_the_decision_itself() {
    let editor = editor();
    for row in [DOC, THEIRS] {
        let simulated = editor.simulate(&[Check::new(doc::Publish, &row)], second(5_000));
        assert_eq!(simulated, [editor.decide(doc::Publish, &row).report()]);
    }
}

#[test]
fn alternatives_are_as_of_the_same_instant() {
    let lists_preview = |unix| {
        let reports = editor().simulate(&[Check::new(doc::Read, &THEIRS)], second(unix));
        json(&reports[0])["alternatives"].as_array().unwrap().contains(&json!("doc.preview"))
    };
    assert_eq!((lists_preview(999), lists_preview(1_000)), (true, false));
}

#[tokio::test]
async fn only_the_handle_simulates_a_quota_and_it_spends_nothing() {
    let (editor, print) = (editor(), || Check::new(doc::Print, &DOC));
    assert_eq!(said_at(&editor, print(), 10), "limit-unavailable");

    let builder = PermDock::builder().clock(|| Timestamp::UNIX_EPOCH);
    let permdock = builder.store(MemoryStore::new()).build().unwrap();
    let checks = [print(), print()];
    let at = async |unix| permdock.simulate(&editor, &checks, second(unix)).await.unwrap();
    assert_eq!(json(&at(10).await[1])["quota"], json!({ "remaining": 0, "resetsAt": 3_600 }));
    permdock.enforce(&editor, doc::Print, &DOC).await.unwrap();
    assert_eq!(
        json(at(3_599).await[0].denials()),
        json!([{ "role": null, "reason": "limit", "detail": { "count": 1, "window": 3_600, "resetsAt": 3_600 } }])
    );
    assert!(at(3_600).await[0].is_granted());
}

#[test]
fn filter_keeps_granted_rows_in_order() {
    let (editor, rows) = (editor(), [DOC, THEIRS, Doc { id: 3, ..DOC }]);
    let borrowed: Vec<&Doc> = editor.filter(doc::Read, &rows).collect();
    assert_eq!(borrowed.iter().map(|doc| doc.id).collect::<Vec<_>>(), [1, 3]);
    // The second would need approval.
    let owned: Vec<Doc> = editor.filter(doc::Publish, rows).collect();
    assert_eq!(owned.iter().map(|doc| doc.id).collect::<Vec<_>>(), [1, 3]);
    assert_eq!(Subject::anonymous().filter(doc::Read, rows).count(), 0);
}

#[test]
fn a_key_decides_like_its_type() {
    let editor = editor();
    for row in [DOC, THEIRS] {
        assert_eq!(editor.decide_by_key("doc.read", &row), editor.decide(doc::Read, &row).report());
        assert_eq!(
            editor.decide_by_key("doc.publish", &row),
            editor.decide(doc::Publish, &row).report()
        );
    }
    assert_eq!(editor.decide_by_key("doc.list", &()), editor.decide(doc::List, ()).report());
    assert!(editor.decide_by_key("docs.re-index", &()).is_granted());
}

#[test]
fn an_unknown_key_or_a_wrong_row_is_denied() {
    for key in ["", "doc", "doc.", "doc.*", "doc:read", "DOC.READ", "doc.read ", "docs.reindex"] {
        assert_eq!(
            json(editor().decide_by_key(key, &DOC)),
            json!({ "outcome": "denied", "denials": [{ "role": null, "reason": "no-grant" }], "alternatives": [] }),
            "{key:?}"
        );
    }
    assert_eq!(told(&editor().decide_by_key("doc.read", &())), "validation");
    assert_eq!(
        editor().decide_by_key("doc.read", &7).to_string(),
        "doc.read is denied (validation)"
    );
}

#[test]
fn by_key_a_rule_that_reads_the_input_fails_closed() {
    let said = |key| told(&editor().decide_by_key(key, &DOC));
    assert_eq!(said("doc.grow"), "no-grant");
    assert_eq!(said("doc.shrink"), "no-grant");
    assert_eq!(said("doc.move"), "ask");
    assert_eq!(said("doc.create"), "granted");
}
