# shellcheck shell=bash
# What every job starts with: the repository's root, and the tools that a build needs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

apt_install() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

# Usage: need PROGRAM PACKAGE...
need() {
  command -v "$1" >/dev/null || apt_install "${@:2}"
}

# Runs a jq filter on each crate of the workspace.
each_crate() {
  cargo metadata --locked --no-deps --format-version 1 | jq -r ".packages[] | $1"
}

# SQLite, tree-sitter and the TLS libraries are compiled from source.
need cc build-essential
need jq jq
