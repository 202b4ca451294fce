//! Where well-known programs take a secret that its name does not give away.

use self::Place::{Attached, Input, Operands, Pairs, Prefixed, Setting, Valued};

#[derive(Clone, Copy)]
pub(super) enum Place {
    /// The value of one of these options.
    Valued(&'static [&'static str]),
    /// The rest of a word that starts with this option. The next word is something else.
    Attached(&'static str),
    /// What follows this character in the value of one of these options.
    Prefixed(&'static [&'static str], char),
    /// The value of each `name=value` operand.
    Pairs,
    /// Each operand after the subcommand, unless it is the value of an option.
    Operands,
    /// The word after a secret's name.
    Setting,
    /// Its standard input.
    Input,
}

/// Each row has a program's names, the words that must all be among its arguments, and where its
/// secrets then are.
pub(super) const TAKE_SECRETS: &[(&[&str], &[&str], &[Place])] = &[
    (&["aws"], &["configure", "set"], &[Setting]),
    (&["aws"], &["secretsmanager"], &[Valued(&["--secret-string", "--secret-binary"])]),
    (&["aws"], &["ssm", "SecureString"], &[Valued(&["--value"])]),
    (&["az"], &["keyvault", "secret"], &[Valued(&["--value"])]),
    (&["az"], &["login"], &[Valued(&["-p"])]),
    (&["cargo", "vault", "bao"], &["login"], &[Operands, Input]),
    (&["curl"], &[], &[Prefixed(&["-u", "--user", "-U", "--proxy-user"], ':')]),
    (&["curl"], &[], &[Valued(&["--oauth2-bearer"])]),
    (CONTAINERS, &["login"], &[Valued(&["-p"]), Input]),
    (CONTAINERS, &["secret", "create"], &[Input]),
    (&["doppler", "fly", "flyctl", "supabase"], &["secrets", "set"], &[Pairs]),
    (&["gcloud"], &["secrets"], &[Input]),
    (&["gh"], &["auth", "login"], &[Input]),
    (&["gh"], &["secret", "set"], &[Valued(&["--body", "-b"]), Input]),
    (&["heroku"], &["config:set"], &[Pairs]),
    (&["http", "https", "xh"], &[], &[Prefixed(&["-a"], ':')]),
    (&["keytool", "jarsigner"], &[], &[Valued(&["-storepass", "-keypass"])]),
    (&["kubectl", "oc"], &["create", "secret"], &[Prefixed(&["--from-literal"], '=')]),
    (&["ldapadd", "ldapmodify", "ldapsearch"], &[], &[Valued(&["-w"])]),
    (&["mongo", "mongodump", "mongorestore", "mongosh"], &[], &[Valued(&["-p"])]),
    (&["mysql", "mysqladmin", "mysqldump", "mariadb", "mariadb-dump"], &[], &[Attached("-p")]),
    (&["npm", "pnpm", "yarn"], &["config", "set"], &[Setting]),
    (&["openssl"], &[], &[Prefixed(&["-pass", "-passin", "-passout", "-password"], ':')]),
    (&["redis-cli", "valkey-cli"], &[], &[Valued(&["-a"])]),
    (&["security"], &["add-generic-password"], &[Valued(&["-w"])]),
    (&["sqlcmd"], &[], &[Valued(&["-P"])]),
    (&["sshpass"], &[], &[Valued(&["-p"])]),
    (&["vault", "bao"], &["kv", "patch"], &[Pairs, Input]),
    (&["vault", "bao"], &["kv", "put"], &[Pairs, Input]),
    (&["vault", "bao"], &["operator", "unseal"], &[Operands]),
    (&["vercel"], &["env", "add"], &[Input]),
    (&["wrangler"], &["secret", "put"], &[Input]),
];

const CONTAINERS: &[&str] = &["buildah", "docker", "helm", "nerdctl", "oc", "podman", "skopeo"];

/// Programs whose arguments may be another command, beside the wrappers that the rules know.
pub(super) const CARRIERS: &[&str] = &[
    "bunx",
    "cargo",
    "docker",
    "docker-compose",
    "kubectl",
    "npm",
    "npx",
    "oc",
    "pnpm",
    "podman",
    "ssh",
    "sshpass",
    "uv",
    "yarn",
];

/// What may stand before a command on its line, in a script, a Dockerfile, a workflow or a manual.
pub(super) const LEADS: &[&str] =
    &["!", "$", "-", "RUN", "command:", "do", "else", "if", "run:", "then", "{"];
