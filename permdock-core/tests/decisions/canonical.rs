//! How an input is written into a token, in process and from the text that a client sent.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use fastrand::Rng;
use permdock_approvals::{MemoryStore, Paging, PermDock, Refusal};
use permdock_core::Token;
use permdock_core::engine::{Arguments, Call, Evaluation, canonical_text};
use permdock_core::prelude::*;
use serde::{Serialize, Serializer, ser};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::support::{User, assert_all_differ, token, user};

/// One input type that can take any shape.
#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Input {
    Json(Value),
    Wide(i128),
    Float(f64),
    Narrow(f32),
    Map(HashMap<String, Input>),
    Numbered(BTreeMap<i32, Input>),
    List(Vec<Input>),
    Tagged(Box<Tagged>),
    Set(HashSet<u32>),
    Sets(Box<[HashSet<u32>]>),
    Raw(Box<RawValue>),
    Pairs(#[serde(serialize_with = "as_map")] Vec<(&'static str, u32)>),
    Failing(#[serde(serialize_with = "refuse")] ()),
}

#[derive(Debug, Serialize)]
enum Tagged {
    Unit,
    Newtype(Option<Input>),
    Tuple(char, Input),
    Struct { z: Input, a: bool },
}

fn as_map<S: Serializer>(pairs: &[(&str, u32)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().copied())
}

fn refuse<S: Serializer>(_: &(), _: S) -> Result<S::Ok, S::Error> {
    Err(ser::Error::custom("not today"))
}

define_permissions! {
    principal: User { id: id },
    job { collection: [Run(Input)] },
}

#[policy]
fn jobs() {
    allow(job::Run).to(authenticated()).approval(human());
}

fn bound(input: &Input) -> Token {
    token(Subject::new(user(&[])).decide(job::Run, input))
}

fn sent(text: &[u8]) -> Token {
    let (subject, unread) = (Subject::new(user(&[])), Input::Wide(0));
    let text = canonical_text(text).unwrap();
    let arguments = Arguments { input: Some(&text), ..Arguments::default() };
    Evaluation::of(Call::<job::Run>::new(&subject, &unread)).propose(arguments).unwrap().token
}

fn letter(rng: &mut Rng) -> char {
    let awkward = ['a', 'b', '"', '\\', '/', '\n', '\0', '\u{7f}', ' ', '!', ',', ':', 'é', '😀'];
    if rng.u8(..8) == 0 { rng.char(..) } else { awkward[rng.usize(..awkward.len())] }
}

fn word(rng: &mut Rng) -> String {
    (0..rng.u8(..4)).map(|_| letter(rng)).collect()
}

fn arbitrary(rng: &mut Rng, depth: u8) -> Input {
    let (members, next) = (0..rng.u8(..5), depth.saturating_sub(1));
    match rng.u8(..if depth == 0 { 7 } else { 16 }) {
        0 => Input::Json(json!(rng.bool().then(|| rng.bool()))),
        1 => Input::Json(json!(word(rng))),
        2 => Input::Json(json!(rng.u64(..))),
        3 => Input::Wide(rng.i128(..)),
        4 => {
            Input::Float(Some(f64::from_bits(rng.u64(..))).filter(|x| x.is_finite()).unwrap_or(0.))
        }
        5 => Input::Narrow(rng.f32()),
        6 => Input::Tagged(Box::new(Tagged::Unit)),
        7 => Input::Tagged(Box::new(Tagged::Newtype(rng.bool().then(|| arbitrary(rng, next))))),
        8 => Input::Tagged(Box::new(Tagged::Tuple(letter(rng), arbitrary(rng, next)))),
        9 => Input::Tagged(Box::new(Tagged::Struct { z: arbitrary(rng, next), a: rng.bool() })),
        10 => Input::Numbered(members.map(|_| (rng.i32(-20..20), arbitrary(rng, next))).collect()),
        11 | 12 => Input::List(members.map(|_| arbitrary(rng, next)).collect()),
        _ => Input::Map(members.map(|_| (word(rng), arbitrary(rng, next))).collect()),
    }
}

#[test]
fn a_value_and_its_json_have_the_same_token() {
    for seed in 0..1_000 {
        let input = arbitrary(&mut Rng::with_seed(seed), 4);
        for text in [serde_json::to_vec(&input), serde_json::to_vec_pretty(&input)] {
            assert_eq!(bound(&input), sent(&text.unwrap()), "seed {seed}: {input:?}");
        }
    }
}

#[test]
fn numbers_are_exact() {
    let big = 1_i128 << 53;
    assert_all_differ(&[
        ("2^53", bound(&Input::Wide(big))),
        ("2^53 + 1", bound(&Input::Wide(big + 1))),
        ("as text", bound(&Input::Json(json!(big.to_string())))),
        ("2^100", sent(b"1267650600228229401496703205376")),
        ("2^100 + 1", sent(b"1267650600228229401496703205377")),
        ("a tenth", sent(b"0.1")),
        ("nearly a tenth", sent(b"0.10000000000000000001")),
        ("NaN", bound(&Input::Float(f64::NAN))),
        ("infinity", bound(&Input::Float(f64::INFINITY))),
        ("minus infinity", bound(&Input::Narrow(f32::NEG_INFINITY))),
        ("null", bound(&Input::Json(Value::Null))),
        ("NaN as text", bound(&Input::Json(json!("NaN")))),
    ]);
}

#[test]
fn hash_order_does_not_matter() {
    let map = || Input::Map((0..50).map(|n| (n.to_string(), Input::Wide(n))).collect());
    let set = || Input::Set((0..50).collect());
    assert_eq!((0..20).map(|_| bound(&map())).collect::<BTreeSet<_>>().len(), 1);
    assert_eq!((0..20).map(|_| bound(&set())).collect::<BTreeSet<_>>().len(), 1);
    assert_ne!(bound(&set()), bound(&Input::Set((0..51).collect())));
}

#[test]
fn list_order_matters_even_in_a_list_of_sets() {
    let list = |items: [i128; 2]| bound(&Input::List(items.map(Input::Wide).into()));
    let sets = |items: [u32; 2]| bound(&Input::Sets(items.map(|item| [item].into()).into()));
    assert_ne!(list([1, 2]), list([2, 1]));
    assert_ne!(sets([1, 2]), sets([2, 1]));
}

#[test]
fn raw_json_is_bound_as_the_json_that_it_holds() {
    let text = r#"{ "b": [1, 2.50], "a": "\u0041" }"#;
    let raw = Input::List(vec![Input::Raw(RawValue::from_string(text.to_owned()).unwrap())]);
    assert_eq!(bound(&raw), sent(br#"[{"a":"A","b":[1,2.50]}]"#));
}

#[test]
fn ambiguous_or_malformed_text_is_refused() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(canonical_text(nested(32).as_bytes()).is_ok());
    for text in [
        &br#"{"a":1,"a":1}"#[..],
        br#"[0,{"x":{"a":1,"\u0061":2}},0]"#,
        br#""\ud800""#,
        b"\"\xff\"",
        b"",
        b"{",
        b"1 2",
        b"NaN",
        nested(33).as_bytes(),
        nested(100_000).as_bytes(),
    ] {
        assert!(canonical_text(text).is_err(), "{:.40}", String::from_utf8_lossy(text));
    }
}

#[tokio::test]
async fn an_input_that_cannot_be_bound_neither_asks_nor_runs() {
    let (permdock, ann) = (PermDock::new(MemoryStore::new()), Subject::new(user(&[])));
    for (input, cause) in [
        (Input::Failing(()), "not today"),
        (Input::Pairs(vec![("a", 1), ("a", 2)]), "repeated"),
        (Input::Pairs(vec![("a", 2), ("b", 0), ("a", 1)]), "repeated"),
    ] {
        assert!(!ann.can(job::Run, &input));
        for refusal in [
            permdock.enforce(&ann, job::Run, &input).await.unwrap_err(),
            permdock.resume(&ann, job::Run, &input, bound(&input)).await.unwrap_err(),
        ] {
            assert!(matches!(refusal, Refusal::Misconfigured(_)), "{refusal:?}");
            assert!(refusal.to_string().contains(cause), "{refusal}");
        }
    }
    assert!(permdock.mine(&ann, Paging::default()).await.unwrap().items.is_empty());
}
