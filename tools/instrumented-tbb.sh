#!/usr/bin/env bash
# Builds Debian's oneTBB under ThreadSanitizer into DIR/lib. The packaged library hands tasks from
# thread to thread unseen, so that all which they touch looks like a race.
set -euo pipefail
mkdir -p "$1/lists/partial"
cd "$1"
[[ -e lib/libtbb.so ]] && exit

read -r _ mirror _ < <(apt-cache policy libtbb-dev | grep -m1 /main)
echo "deb-src $mirror bookworm main" >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$PWD/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
"${apt[@]}" update
"${apt[@]}" source onetbb

cmake -S onetbb-*/ -B build -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=RelWithDebInfo \
  -DTBB_SANITIZE=thread -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBB_ENABLE_IPO=OFF
cmake --build build --target tbb
mkdir -p lib
cp -a build/*/libtbb.so* lib
