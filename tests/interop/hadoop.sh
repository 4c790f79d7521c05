#!/usr/bin/env bash
# Has real Hadoop read what sheaf writes.
#
#   hadoop.sh SHEAF [SUITE...]     suites: checker, mapfiles, codecs, streaming; all by default
set -euo pipefail

if (($# == 0)); then
  echo "usage: $0 PATH_TO_SHEAF [checker|mapfiles|codecs|streaming]..." >&2
  exit 2
fi

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tools/peers.sh
source "$here/../../tools/peers.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

class_path=$(compile_with_hadoop "$here" "$scratch/classes")
java -XX:+UseParallelGC -Dslf4j.internal.verbosity=ERROR -cp "$class_path" \
  interop.Main "$here/../data" "$scratch" "$@"
