//! A token beside SHA-256 of the bytes that it digests.

use std::hint::black_box;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use permdock_core::{Decision, Token};
use sha2::{Digest, Sha256};

use crate::payouts::{Role, numbered, payout, person};
use crate::report::{Target, ratio, time};
use crate::timing::race;
use crate::{Result, office};

/// Bytes in a round.
const HASHED: usize = 10_000_000;

pub fn run() -> Result {
    let (alice, row) = (person("alice", Role::Clerk), numbered(48_213));
    let Decision::Granted(read) = alice.decide(payout::Read, &row) else {
        return Err("a clerk should be allowed to read".into());
    };
    let Decision::ApprovalRequired(release) = alice.decide(payout::Release, &row) else {
        return Err("a release should need approval".into());
    };
    compare("granted", &read_bytes(), || black_box(&read).token())?;
    compare("approval required", &release_bytes(), || black_box(&release).token())?;
    [1, 100, 10_000].into_iter().try_for_each(with_input)
}

fn with_input(lines: usize) -> Result {
    let (clerk, batch) = (office::subject("alice"), office::Batch::seeded(lines));
    let Decision::ApprovalRequired(ask) = clerk.decide(office::batch::Pay, &batch) else {
        return Err("paying a batch should need approval".into());
    };
    let mut sorted = serde_json::to_value(&batch)?;
    sorted.sort_all_objects();
    let bytes = pay_bytes(&sorted.to_string());
    compare(&format!("{lines}-line input"), &bytes, || black_box(&ask).token())?;
    let calls = HASHED / bytes.len();
    let mut write = || (0..calls).for_each(|_| drop(black_box(serde_json::to_vec(&batch))));
    time("serde_json writing the input, unsorted", race(calls, [&mut write])[0]);
    Ok(())
}

fn compare(label: &str, bytes: &[u8], token: impl Fn() -> Token) -> Result {
    if token().to_string() != format!("pd1.{}", URL_SAFE_NO_PAD.encode(Sha256::digest(bytes))) {
        return Err(format!("{label}: these are not the bytes that the token digests").into());
    }
    let calls = HASHED / bytes.len();
    let [ours, hash] = race(
        calls,
        [&mut || (0..calls).for_each(|_| _ = black_box(token())), &mut || {
            (0..calls).for_each(|_| _ = black_box(Sha256::digest(black_box(bytes))));
        }],
    );
    time(&format!("token, {label}"), ours);
    time(&format!("SHA-256 of its {} bytes", bytes.len()), hash);
    ratio(&format!("token / SHA-256, {label}"), ours / hash, Target::AtMost(2.5));
    Ok(())
}

// The crate does not expose what it digests, so the bytes are spelled out here and checked above.

const ABSENT: &[u8] = &[0xff; 4];

fn number(number: usize) -> Vec<u8> {
    (number as u32).to_le_bytes().to_vec()
}

fn fields(texts: &[&str]) -> Vec<u8> {
    texts.iter().flat_map(|text| [number(text.len()), text.as_bytes().to_vec()]).flatten().collect()
}

/// With no issuer, actor, input or extra arguments.
fn call(key: &str) -> Vec<u8> {
    let names = fields(&[key, "48213", "acme", "alice"]);
    [&names, ABSENT, &fields(&["acme"]), &ABSENT.repeat(3), &number(0)].concat()
}

fn grantee(role: &str) -> Vec<u8> {
    [&number(1)[..], b"r", &fields(&[role]), b";"].concat()
}

fn read_bytes() -> Vec<u8> {
    let state = [ABSENT, &number(0), &number(0)].concat();
    [call("payout.read"), state, grantee("clerk"), ABSENT.repeat(2), b"\n".to_vec()].concat()
}

fn release_bytes() -> Vec<u8> {
    let shown = fields(&["amount", "125000", "payee", "\"Northwind Traders\""]);
    let state = [fields(&["3"]), number(0), number(2), shown].concat();
    let stage = [grantee("finance"), number(1), number(0)].concat();
    let terms =
        [number(1), stage, number(30 * 60), number(0), fields(&["\x01\x01\0"]), ABSENT.to_vec()]
            .concat();
    [call("payout.release"), state, grantee("clerk"), ABSENT.repeat(2), terms, b"\n".to_vec()]
        .concat()
}

/// With no row, and a title as the one shown field.
fn pay_bytes(input: &str) -> Vec<u8> {
    let (key, alice, acme) = (fields(&["batch.pay"]), fields(&["alice"]), fields(&["acme"]));
    let names = [&key, ABSENT, ABSENT, &alice, ABSENT, &acme, ABSENT, ABSENT].concat();
    let call = [names, fields(&[input]), number(0)].concat();
    let state = [ABSENT, &number(0), &number(1), &fields(&["title", "\"Suppliers\""])].concat();
    let stage = [grantee("finance"), number(1), number(0)].concat();
    let terms = [number(1), stage, number(0), number(0), fields(&["\x01\0\0"]), ABSENT.to_vec()];
    [call, state, grantee("clerk"), ABSENT.repeat(2), terms.concat(), b"\n".to_vec()].concat()
}
