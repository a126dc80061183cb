#!/bin/sh
# Starts one openGauss node in the current folder.
# Usage: start.sh LIBDCF TEMPLATE ID "ID,HOST,DCF_PORT,HA_PORT ..." [ARGUMENT]...
set -eu
libdcf=$1 template=$2 id=$3 members=$4
shift 4

# Nodes that are copies of one folder need no "gs_ctl build" from the primary.
if [ ! -d data ]; then
	rm -rf copy && cp -a --sparse=always "$template" copy
	# The path is relative, because the primary sends its postgresql.conf to the standbys.
	echo "include '../conan.conf'" >>copy/postgresql.conf
	mv copy data
fi

field() { echo "$1" | cut -d, -f"$2"; }
for member in $members; do
	if [ "$(field "$member" 1)" = "$id" ]; then self=$member; fi
done
list='' role=LEADER link=0
for member in $members; do
	host=$(field "$member" 2)
	list="$list${list:+,}{\"stream_id\":1,\"node_id\":$(field "$member" 1),\"ip\":\"$host\",\"port\":$(field "$member" 3),\"role\":\"$role\"}"
	role=FOLLOWER
	if [ "$member" != "$self" ]; then
		link=$((link + 1))
		echo "replconninfo$link = 'localhost=$(field "$self" 2) localport=$(field "$self" 4) remotehost=$host remoteport=$(field "$member" 4)'"
	fi
done >>conan.conf
echo "dcf_config = '[$list]'" >>conan.conf

GAUSSHOME=$(dirname "$(dirname "$(command -v gaussdb)")")
export GAUSSHOME
libraries=$(dirname "$libdcf")

# The server leaves a file in /dev/shm, so it gets one of its own. Conan's files, which are two folders up, may
# be under the real one, so they are mounted again.
CONAN_FILES=$(dirname "$(dirname "$PWD")")
export CONAN_FILES
# shellcheck disable=SC2016
with_own_shm='mount -t tmpfs tmpfs /dev/shm && mkdir -p "$CONAN_FILES" &&
	mount --no-canonicalize --bind ../.. "$CONAN_FILES" && exec "$@"'

# In DCF mode a primary that loses its lead exits, and expects a cluster manager to start it again.
# An IPC namespace frees the server's shared memory when Conan kills it.
# A standby with no leader says so thousands of times a second, which would soon exceed Conan's limit on a log.
while :; do
	rm -f data/postmaster.pid
	unshare --map-current-user --keep-caps --ipc --mount sh -c "$with_own_shm" sh \
		env LD_LIBRARY_PATH="$libraries:$GAUSSHOME/lib" LD_PRELOAD="$libraries/libconan.so" \
		gaussdb -D "$PWD/data" -M standby "$@" 2>&1 |
		grep -av --line-buffered 'DCF leader does not exist\|DCF failed to query leader info' | tee last-run.log
	grep -q 'Exit postmaster when demoting' last-run.log || exit 1
done
