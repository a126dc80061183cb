package tree

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"conan.example/conan/internal/child"
)

// FetchCrate has cargo download NAME@VERSION, from the registry that the user has set, into the empty folder dir.
func FetchCrate(ctx context.Context, crate, dir string) error {
	scratch, err := os.MkdirTemp("", "conan-crate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	name, version, _ := strings.Cut(crate, "@")
	manifest := fmt.Sprintf("[workspace]\n[package]\nname = \"conan-fetch\"\nversion = \"0.0.0\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n"+
		"[dependencies]\n%q = { version = %q, default-features = false }\n", name, "="+version)
	if err := os.WriteFile(filepath.Join(scratch, "Cargo.toml"), []byte(manifest), 0o600); err != nil {
		return err
	}
	output, err := run(ctx, scratch, "cargo", "metadata", "--quiet", "--format-version=1")
	if err != nil {
		return err
	}
	var metadata struct {
		Packages []struct {
			Name, Version string
			Manifest      string `json:"manifest_path"`
		}
	}
	if err := json.Unmarshal(output, &metadata); err != nil {
		return fmt.Errorf("reading the output of cargo metadata: %w", err)
	}
	for _, found := range metadata.Packages {
		if found.Name == name && found.Version == version {
			return os.CopyFS(dir, os.DirFS(filepath.Dir(found.Manifest)))
		}
	}
	return errors.New("cargo did not download that version")
}

// FetchSourcesJar has mvn download the sources of GROUP:ARTIFACT:VERSION, and unpacks them into the empty folder dir.
func FetchSourcesJar(ctx context.Context, artifact, dir string) error {
	scratch, err := os.MkdirTemp("", "conan-jar-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if _, err := run(ctx, scratch, "mvn", "--batch-mode", "--quiet", "dependency:copy", "-Dartifact="+artifact+":jar:sources", "-DoutputDirectory="+scratch); err != nil {
		return err
	}
	files, err := os.ReadDir(scratch)
	for _, file := range files {
		if strings.HasSuffix(file.Name(), ".jar") {
			jar, err := zip.OpenReader(filepath.Join(scratch, file.Name()))
			if err != nil {
				return err
			}
			defer jar.Close()
			return os.CopyFS(dir, jar)
		}
	}
	return errors.Join(err, errors.New("mvn did not download a jar"))
}

func run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	process, err := child.Start(cmd)
	if err != nil {
		return nil, err
	}
	if state := process.Wait(); !state.Success() {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("%s ended with %s:\n%s%s", args[0], state, &stdout, &stderr))
	}
	return stdout.Bytes(), nil
}
