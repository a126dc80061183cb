package tree

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhatALinkLeadsToOutsideIsCopiedAndHashed(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	in := func(name string) string { return filepath.Join(root, name) }
	if err = errors.Join(err, os.Mkdir(in("app"), 0o700), os.Mkdir(in("lib"), 0o700),
		os.WriteFile(in("lib/raft.c"), []byte("old"), 0o600), os.WriteFile(in("app/main.c"), nil, 0o600),
		os.Symlink("../lib", in("app/lib")), os.Symlink("../lib/raft.c", in("app/one.c")), os.Symlink("main.c", in("app/same.c"))); err != nil {
		t.Fatal(err)
	}
	app, err := List(t.Context(), in("app"), nil)
	if err != nil || !slices.Equal(app.Files(), []string{"lib/raft.c", "main.c", "one.c"}) {
		t.Fatal(app.Files(), err)
	}
	before, _ := app.Fingerprint()
	if err := errors.Join(app.CopyTo(in("copy")), os.WriteFile(in("copy/lib/raft.o"), nil, 0o600), os.WriteFile(in("lib/raft.c"), []byte("new"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(in("lib/raft.o")); err == nil {
		t.Error("a write to the copy reached the original")
	}
	if after, _ := app.Fingerprint(); bytes.Equal(before, after) {
		t.Error("a change behind a link left the fingerprint as it was")
	}
	if link, err := os.Readlink(in("copy/same.c")); link != "main.c" {
		t.Errorf("a link inside the tree became %q, %v", link, err)
	}

	if err := os.Symlink("..", in("app/up")); err != nil {
		t.Fatal(err)
	}
	if _, err := List(t.Context(), in("app"), nil); err == nil || !strings.Contains(err.Error(), "leads back") {
		t.Errorf("a link to the tree's parent: %v", err)
	}
}
