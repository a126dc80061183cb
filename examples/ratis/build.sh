#!/bin/sh
# Builds target/kv.jar, and target/kv.jar.jsa, an archive of its parsed classes that makes each boot cheaper.
set -eu
MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS-}" mvn -q -B compile jar:jar dependency:copy-dependencies

cd target
java -XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList=classes.txt -cp "$PWD/kv.jar" kv.Rehearsal rehearsal >rehearsal.log 2>&1 ||
	{ cat rehearsal.log && exit 1; }
# The Conan Client loads these at its first match, which no rehearsal has.
for library in dependency/httpcore5*.jar; do
	[ ! -f "$library" ] || jar --list --file "$library" | sed -n 's/^\(org.*\)\.class$/\1/p' >>classes.txt
done
java -Xshare:dump -XX:SharedClassListFile=classes.txt -XX:SharedArchiveFile=kv.jar.jsa -cp "$PWD/kv.jar" >archive.log
