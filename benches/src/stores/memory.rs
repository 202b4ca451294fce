//! The memory store, which shows what an approval costs apart from a database.

use ed25519_dalek::pkcs8::EncodePrivateKey;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use permdock_approvals::evidence::SigningKey;
use permdock_approvals::{MemoryStore, PermDock};

use super::steps::ALICE;
use crate::payouts::All;
use crate::report::{Target, ratio, time};
use crate::timing::race;
use crate::{Result, runtime};

const CYCLES: usize = 500;

pub fn run() -> Result {
    let runtime = &runtime()?;
    let filled = |permdock: PermDock<All>, stored: usize| {
        let mut ids = 0..;
        let mut cycles = move || {
            runtime.block_on(async {
                for id in ids.by_ref().take(CYCLES) {
                    ALICE.cycle(&permdock, id).await.expect("every cycle ends in a clearance");
                }
                permdock.flush().await;
            });
        };
        (0..stored / CYCLES).for_each(|_| cycles());
        cycles
    };
    let pem = ed25519_dalek::SigningKey::from_bytes(&[7; 32]).to_pkcs8_pem(LineEnding::LF)?;
    let signing = PermDock::builder().signing_key(SigningKey::from_pem(&pem)?);
    let [small, large, signed] = race(
        CYCLES,
        [
            &mut filled(PermDock::new(MemoryStore::new()), 1_000),
            &mut filled(PermDock::new(MemoryStore::new()), 100_000),
            &mut filled(signing.store(MemoryStore::new()).build()?, 1_000),
        ],
    );
    time("ask, approve and resume, from 1,000 requests", small);
    time("the same, from 100,000 requests", large);
    time("the same, from 1,000 requests, with a signing key", signed);
    ratio("a cycle, large / small", large / small, Target::AtMost(2.0));
    Ok(())
}
