//! Many checks at once.

use std::time::UNIX_EPOCH;

use permdock_approvals::relations::Holder;
use permdock_core::Report;
use permdock_core::prelude::*;

use crate::relations::world::*;

fn reads(docs: &[Doc]) -> Vec<Check<'_, All>> {
    docs.iter().map(|doc| Check::new(doc::Read, doc)).collect()
}

#[tokio::test]
async fn many_rows_take_one_call_for_each_level() {
    let (world, ann) = (World::new(), user("ann"));
    let docs: Vec<Doc> = (0..150).map(|id| doc_in(id, id % 10)).collect();
    (0..10).for_each(|folder| world.nest([folder, 100 + folder % 2]));
    world.tuples.insert("folder", 101, "viewer", Holder::id("ann"));

    let informed = world.permdock.inform(&ann, &reads(&docs)).await.unwrap();
    let readable: Vec<u32> = informed.filter(doc::Read, &docs).map(|doc| doc.id).collect();
    assert_eq!(readable, (1..150).step_by(2).collect::<Vec<_>>());
    assert_eq!(world.calls().iter().map(Vec::len).collect::<Vec<_>>(), [450, 30, 6]);
}

#[tokio::test]
async fn permissions_share_their_lookups() {
    let (world, row) = (World::new(), doc(1));
    world.tuples.insert("doc", 1, "viewer", Holder::id("ann"));
    let checks =
        [Check::new(doc::Read, &row), Check::new(doc::Edit, &row), Check::by_key("doc.read", &row)];
    let reports = world.permdock.simulate(&user("ann"), &checks, UNIX_EPOCH).await.unwrap();
    assert_eq!(reports.iter().map(Report::is_granted).collect::<Vec<_>>(), [true, false, true]);
    assert_eq!(world.calls(), [["doc:1#editor", "doc:1#shortcut", "doc:1#viewer"]]);
}

#[tokio::test]
async fn a_row_that_is_settled_is_not_searched_further() {
    let (world, ann) = (World::new(), user("ann"));
    world.nest(10..20);
    world.tuples.insert("doc", 1, "viewer", Holder::id("ann"));
    world.permdock.inform(&ann, &reads(&[doc_in(1, 10), doc(2)])).await.unwrap();
    assert_eq!(world.calls().len(), 1);
}

#[tokio::test]
async fn what_was_not_loaded_fails_closed() {
    let (world, ann, docs) = (World::new(), user("ann"), [doc(1)]);
    world.tuples.insert("doc", 1, "viewer", Holder::Everyone);
    world.tuples.insert("doc", 2, "viewer", Holder::Everyone);
    let informed = world.permdock.inform(&ann, &reads(&docs)).await.unwrap();
    assert!(informed.can(doc::Read, &docs[0]));

    let same_id = Folder { id: 1, owner: None, parent: None };
    let unloaded = [
        informed.decide(doc::Read, &doc(2)).report(),
        informed.decide(folder::Open, &same_id).report(),
        informed.decide(doc::Edit, &docs[0]).report(),
        informed.decide(doc::Export, &docs[0]).report(),
        ann.decide_by_key("doc.read", &docs[0]),
        ann.decide_by_key("doc.export", &docs[0]),
    ];
    for report in unloaded {
        let reasons: Vec<Reason> = report.denials().iter().map(|denial| denial.reason).collect();
        assert_eq!(reasons, [Reason::RelationUnavailable], "{report}");
    }
}

#[tokio::test]
async fn a_copy_of_a_row_in_another_folder_does_not_borrow_its_facts() {
    let (world, ann) = (World::new(), user("ann"));
    world.tuples.insert("folder", 10, "viewer", Holder::id("ann"));
    for (folders, moved) in [([10, 11], 1), ([11, 10], 0)] {
        let docs = folders.map(|folder| doc_in(1, folder));
        let reports = world.permdock.simulate(&ann, &reads(&docs), UNIX_EPOCH).await.unwrap();
        assert!(!reports[moved].is_granted(), "{}", reports[moved]);
        assert!(reports[1 - moved].is_granted(), "{}", reports[1 - moved]);
    }
    let informed = world.permdock.inform(&ann, &reads(&[doc_in(1, 10)])).await.unwrap();
    assert!(informed.can(doc::Read, &doc_in(1, 10)));
    assert!(!informed.can(doc::Read, &doc_in(1, 11)));
}

#[tokio::test]
async fn an_edited_row_does_not_speak_for_the_rows_inside_it() {
    let (world, ann) = (World::new(), user("ann"));
    world.tuples.insert("folder", 11, "viewer", Holder::id("ann"));
    let (moved, inside) = (Folder { id: 10, owner: None, parent: Some(11) }, doc_in(1, 10));
    let checks = [Check::new(folder::Open, &moved), Check::new(doc::Read, &inside)];
    let informed = world.permdock.inform(&ann, &checks).await.unwrap();
    assert!(informed.can(folder::Open, &moved));
    assert!(!informed.can(doc::Read, &inside));
}
