package inject_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"conan.example/conan/clients"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/needs"
)

const clientsDir = "../../../clients/"

// Each function here returns the command line of a driver. It builds the client from the sources that
// Conan embeds, as a user of that language would, with warnings as errors.

func buildGo(t *testing.T) []string {
	driver := filepath.Join(t.TempDir(), "driver")
	must[[]byte](t)(os.ReadFile(clientsDir + "testdata/godriver/main.go")) // so that an edit outdates a cached result
	shell(t, clientsDir, `go build -o "$1" ./testdata/godriver`, driver)
	return []string{driver}
}

func buildC(t *testing.T) []string {
	needs.Programs(t, "cc", "cmake", "make")
	needs.Libraries(t, "libnghttp2")
	dir := unpack(t, clients.C, "testdata/cdriver")
	shell(t, dir, `
		CFLAGS='-O2 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror' cmake -S c -B client
		cmake --build client
		cmake --install client --prefix installed
		cmake -S testdata/cdriver -B driver -DCMAKE_PREFIX_PATH="$PWD/installed"
		cmake --build driver
		export PKG_CONFIG_PATH="$(echo installed/lib*/pkgconfig):$PKG_CONFIG_PATH"
		cc -Wall -Wextra -Werror testdata/cdriver/driver.c $(pkg-config --cflags --libs conan-client)
		cc -std=c89 -pedantic-errors -fsyntax-only c/conan.h`)
	return []string{filepath.Join(dir, "driver", "driver")}
}

func buildJava(t *testing.T) []string {
	needs.Programs(t, "java", "javac", "mvn")
	dir := unpack(t, clients.Java, "testdata/javadriver")
	shell(t, dir, `
		export MAVEN_OPTS="-XX:TieredStopAtLevel=1 $MAVEN_OPTS"
		mvn -q -B -f java compile dependency:copy-dependencies -Dmaven.compiler.failOnWarning
		javac -Xlint:all -Werror -cp java/target/classes -d java/target/classes testdata/javadriver/Driver.java`)
	target := filepath.Join(dir, "java", "target")
	return []string{"java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp", target + "/classes:" + target + "/dependency/*", "Driver"}
}

func buildRust(t *testing.T) []string {
	needs.Programs(t, "cargo")
	dir := unpack(t, clients.Rust, "testdata/rustdriver", "bench/rust")
	for _, name := range []string{"Cargo.toml", "Cargo.lock"} {
		if err := os.WriteFile(filepath.Join(dir, name), must[[]byte](t)(os.ReadFile(clientsDir+name)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// The cache spares later runs the compiling of h2 and tokio.
	shell(t, dir, `cargo build --locked -p driver --target-dir "$1" && cp "$1/debug/driver" .`, must[string](t)(cache.Dir("test-cargo")))
	return []string{filepath.Join(dir, "driver")}
}

// unpack copies a client, and some folders beside it, to a temporary folder.
func unpack(t *testing.T, client fs.FS, folders ...string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, client); err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(clientsDir+folder)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func shell(t *testing.T, dir, script string, arguments ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-ec", script, "sh"}, arguments...)...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
