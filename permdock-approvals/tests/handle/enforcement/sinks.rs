//! The tracing sink, and sinks that misbehave.

use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use permdock_approvals::{BoxError, DecisionEvent, Outcome, TracingSink};
use permdock_core::{Actor, Reason};
use tracing::Instrument;
use tracing::instrument::WithSubscriber;

use crate::enforcement::bank::*;
use crate::enforcement::policy::{Account, account};

const BACKLOG: usize = 4_096;

/// A log that reports each line, and then waits until its gate is dropped.
struct Log {
    lines: Sender<String>,
    gate: Receiver<()>,
}

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        _ = self.lines.send(String::from_utf8_lossy(line).into_owned());
        _ = self.gate.recv();
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Runs `calls` with a log of its own, and fails rather than hangs if they block.
fn logged(calls: impl AsyncFnOnce(Bank) + Send + 'static) -> (Receiver<String>, Sender<()>) {
    let ((lines, log), (gate, held), (done, finished)) = (channel(), channel(), channel());
    let writer = Mutex::new(Log { lines, gate: held });
    let subscriber = tracing_subscriber::fmt().with_ansi(false).without_time().with_writer(writer);
    std::thread::spawn(move || {
        permdock_tests::run_case(calls(Bank::in_memory()).with_subscriber(subscriber.finish()));
        done.send(()).unwrap();
    });
    finished.recv_timeout(Duration::from_secs(30)).expect("the calls block or fail");
    (log, gate)
}

fn next(log: &Receiver<String>) -> String {
    log.recv_timeout(Duration::from_secs(30)).expect("a line is logged")
}

#[test]
fn the_tracing_sink_logs_one_line_in_the_calls_span() {
    let (log, _) = logged(async |bank| {
        let handle = bank.another(|builder| builder.sink(TracingSink)).await;
        let bot = teller().with_actor(Actor::agent("bot")).with_all_scopes();
        let (account, transfer) = (account(), transfer(500));
        let wire = handle.enforce(&bot, account::Wire, (&account, &transfer));
        asked(wire.instrument(tracing::info_span!("job", run = 7)).await);
    });
    let line = next(&log);
    for part in [
        r#"INFO job{run=7}: permdock::decision: outcome="approval-required" permission="account.wire""#,
        r#"row="a1" rule=ask 'large' at "#,
        r#"principal="tess" tenant="acme" actor="bot" token=pd1."#,
        " request=",
        r#"adapter="direct""#,
    ] {
        assert!(line.contains(part), "{part} is not in {line}");
    }
    assert!(!line.to_lowercase().contains("private"), "{line}");
}

#[test]
fn hostile_text_stays_text_in_the_log() {
    const HOSTILE: &str = "x\" outcome=\"forged\r\n\u{1b}[2J\u{202e}";
    let (log, _) = logged(async |bank| {
        let handle = bank.another(|builder| builder.sink(TracingSink)).await;
        let row = Account { id: HOSTILE.into(), org: HOSTILE, ..sealed() };
        let subject = person(HOSTILE, HOSTILE, &["teller", HOSTILE])
            .with_actor(Actor::agent(HOSTILE))
            .with_all_scopes()
            .break_glass("fraud", HOSTILE);
        handle.enforce(&subject, account::Read, &row).await.unwrap();
        denied(handle.enforce(&subject, account::Close, &row).await, Reason::UnknownRole);
    });
    for line in [next(&log), next(&log)] {
        assert_eq!(
            (line.matches("forged").count(), line.matches("outcome=\"").count()),
            (6, 1),
            "{line}"
        );
        assert!(!line.trim_end().contains(|c: char| c.is_control() || c == '\u{202e}'), "{line:?}");
    }
}

#[test]
fn a_sink_that_fails_or_panics_changes_nothing_and_hears_the_next_event() {
    let (heard, outcomes) = channel();
    let (log, _) = logged(async move |bank| {
        let faulty = move |event: &DecisionEvent| -> Result<(), BoxError> {
            heard.send(event.outcome)?;
            assert_eq!(event.outcome, Outcome::Granted, "a panicking sink");
            Err("disk\nfull".into())
        };
        let handle = bank.another(|builder| builder.sink(faulty)).await;
        for _ in 0..2 {
            handle.enforce(&teller(), account::Read, &account()).await.unwrap();
            denied(handle.enforce(&teller(), account::Read, &sealed()).await, Reason::Deny);
        }
        assert_eq!(handle.dropped_events(), 0);
    });
    assert_eq!(Vec::from_iter(outcomes), [Outcome::Granted, Outcome::Denied].repeat(2));
    assert!(next(&log).contains(r#"was not delivered cause="disk\nfull""#));
    assert!(next(&log).contains("panicked"));
}

#[test]
fn a_stuck_log_blocks_no_call_and_its_losses_are_counted() {
    const CALLS: usize = BACKLOG + 100;
    let (count, dropped) = channel();
    let (log, gate) = logged(async move |bank| {
        let handle = bank.another(|builder| builder.sink(TracingSink)).await;
        for _ in 0..CALLS {
            handle.enforce(&teller(), account::Read, &account()).await.unwrap();
        }
        denied(handle.enforce(&teller(), account::Read, &sealed()).await, Reason::Deny);
        count.send(handle.dropped_events() as usize).unwrap();
    });
    // The sink holds one more event than its queue, once its thread has started.
    let dropped = dropped.recv().unwrap();
    assert!((100..=101).contains(&dropped), "{dropped}");

    drop(gate);
    let lines: Vec<_> = (0..CALLS + 2 - dropped).map(|_| next(&log)).collect();
    let (warnings, events): (Vec<_>, Vec<_>) =
        lines.iter().partition(|line| line.contains("too slow"));
    assert_eq!(events.len() + dropped, CALLS + 1);
    assert!(warnings[0].contains(&format!("dropped={dropped}")), "{warnings:?}");
}

#[test]
fn a_stuck_sink_does_not_hold_up_another() {
    logged(async |bank| {
        let ((_gate, held), (heard, outcomes)) = (channel::<()>(), channel());
        let stuck = move |_: &DecisionEvent| Ok(held.recv()?);
        let healthy = move |event: &DecisionEvent| Ok(heard.send(event.outcome)?);
        let handle = bank.another(|builder| builder.sink(stuck).sink(healthy)).await;
        for _ in 0..3 {
            handle.enforce(&teller(), account::Read, &account()).await.unwrap();
            assert_eq!(outcomes.recv(), Ok(Outcome::Granted));
        }
    });
}
