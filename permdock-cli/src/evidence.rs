//! `permdock evidence export` and `permdock evidence verify`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Write};
use std::path::Path;

use permdock_approvals::evidence::{
    self, Baseline, InvalidKey, PublicKey, SigningKey, Totals, Verifier,
};
use permdock_approvals::store::Store;

use crate::args::{Export, Verify};
use crate::failure::Failure;
use crate::{database, terminal};

const MAX_KEY_BYTES: u64 = 16 * 1024;

pub(crate) async fn export(args: &Export) -> Result<(), Failure> {
    let key =
        args.signing_key.as_deref().map(|path| read_key(path, SigningKey::from_pem)).transpose()?;
    let store = database::open(&args.database).await?;
    let totals = match &args.output {
        None => write(&*store, key, &args.tenant, io::stdout()).await?,
        Some(path) => {
            let writing = async |file: &File| write(&*store, key, &args.tenant, file).await;
            write_whole(path, writing).await?
        }
    };
    terminal::tell(&format!("Exported {}.", counted(totals)));
    Ok(())
}

/// Gives a file its name only once it is whole, and leaves nothing behind if it is interrupted.
async fn write_whole<T>(
    path: &Path,
    write: impl AsyncFnOnce(&File) -> Result<T, Failure>,
) -> Result<T, Failure> {
    // Never overwrite a file: an earlier export may be the only proof of what the database once
    // held. This only says so early.
    if path.symlink_metadata().is_ok() {
        return Err(unopened(path)(io::ErrorKind::AlreadyExists.into()));
    }
    let interrupted = interruption().map_err(Failure::Runtime)?;
    let mut partial = tempfile::Builder::new();
    let folder = path.parent().unwrap_or(Path::new(""));
    // `File` gives it the permissions of any other new file.
    let partial = partial.prefix(".permdock-").make_in(folder, |path| File::create_new(path));
    let partial = partial.map_err(unopened(path))?;
    let written = tokio::select! {
        written = write(partial.as_file()) => written?,
        () = interrupted => return Err(Failure::Interrupted),
    };
    partial.as_file().sync_all().map_err(Failure::Output)?;
    partial.persist_noclobber(path).map_err(|failed| unopened(path)(failed.error))?;
    Ok(written)
}

/// Catches the signals that ask a command to stop, from this call on.
#[cfg(unix)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}

async fn write(
    store: &dyn Store,
    key: Option<SigningKey>,
    tenants: &[String],
    out: impl Write,
) -> Result<Totals, Failure> {
    // Tenants without a chain are tracked, so that a misspelt name is an error and not an empty
    // export.
    let unseen = RefCell::new(tenants.iter().map(String::as_str).collect::<BTreeSet<_>>());
    let wanted = |tenant: Option<&str>| {
        tenants.is_empty() || tenant.is_some_and(|tenant| unseen.borrow_mut().remove(tenant))
    };
    let (out, bar) = (BufWriter::new(out), terminal::progress());
    let progress = |totals: Totals| bar.set_position(totals.records);
    let totals = match key {
        Some(key) => evidence::export_sealed(store, &key, wanted, out, progress).await?,
        None => evidence::export(store, wanted, out, progress).await?,
    };
    unseen
        .into_inner()
        .first()
        .map_or(Ok(totals), |&tenant| Err(Failure::UnknownTenant(tenant.to_owned())))
}

pub(crate) fn verify(args: &Verify) -> Result<(), Failure> {
    let keys = args.public_key.iter().map(|path| read_key(path, PublicKey::from_pem));
    let keys: Vec<PublicKey> = keys.collect::<Result<_, _>>()?;
    let input: Box<dyn BufRead> = if args.file != Path::new("-") {
        Box::new(BufReader::new(File::open(&args.file).map_err(unopened(&args.file))?))
    } else if io::stdin().is_terminal() {
        return Err(Failure::NoInput);
    } else {
        Box::new(io::stdin().lock())
    };
    let bar = terminal::progress();
    let trust = Trust { keys, hashes: &args.trust };
    let verifier = (!trust.keys.is_empty()).then_some(&trust as &dyn Verifier);
    let mut baseline = Baseline::default();
    if let Some(path) = &args.since {
        let earlier = BufReader::new(File::open(path).map_err(unopened(path))?);
        evidence::verify_since(earlier, verifier, &mut baseline, |_| {})
            .map_err(Failure::Earlier)?;
    }
    let progress = move |totals: Totals| bar.set_position(totals.records);
    let verified = evidence::verify_since(input, verifier, &mut baseline, progress)?;
    let since = if args.since.is_some() { "It holds all of the earlier export.\n" } else { "" };
    let strength = match (verified.signed, verified.sealed) {
        (true, true) => "Every chain is signed, and the export is sealed.",
        _ if args.sealed => return Err(Failure::Unsealed),
        (true, false) => {
            "Every chain is signed. The export has no seal, so a whole chain may be missing."
        }
        (false, _) => {
            "No signature was checked, so a chain may be rewritten or cut short; pass --public-key."
        }
    };
    terminal::print(&format!("Verified {}.\n{strength}\n{since}", counted(verified.totals)))
}

struct Trust<'a> {
    keys: Vec<PublicKey>,
    hashes: &'a [String],
}

impl Verifier for Trust<'_> {
    fn claims(&self, jws: &str, kind: &str) -> Option<serde_json::Value> {
        self.keys.claims(jws, kind)
    }

    fn trusts(&self, hash: &str) -> bool {
        self.hashes.iter().any(|trusted| trusted == hash)
    }
}

fn read_key<K>(path: &Path, parse: fn(&str) -> Result<K, InvalidKey>) -> Result<K, Failure> {
    let mut pem = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_KEY_BYTES).read_to_end(&mut pem))
        .map_err(unopened(path))?;
    parse(&String::from_utf8_lossy(&pem))
        .map_err(|source| Failure::Key { path: path.to_owned(), source })
}

fn unopened(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |source| Failure::File { path: path.to_owned(), source }
}

fn counted(Totals { chains, records, unsealed, .. }: Totals) -> String {
    let plural = |count| if count == 1 { "" } else { "s" };
    let rest =
        if unsealed == 0 { String::new() } else { format!(", and {unsealed} not yet sealed") };
    format!("{records} record{} in {chains} chain{}{rest}", plural(records), plural(chains))
}
