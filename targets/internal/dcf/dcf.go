// Package dcf recognises a checkout of DCF, openGauss's consensus library, and describes the example
// node on it. It imports config, system, examples and the helpers under internal.
package dcf

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"conan.example/conan"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/system"
	"conan.example/conan/targets/internal/config"
)

// IsCheckout reports whether dir holds DCF's source.
func IsCheckout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "src", "interface", "dcf_interface.h"))
	return err == nil
}

// Checkout describes the example node on the DCF at dir.
func Checkout(dir string) (*system.System, error) {
	root, err := unpackExample()
	if err != nil {
		return nil, fmt.Errorf("unpacking the node for DCF: %w", err)
	}
	file, err := conan.Files.ReadFile("examples/dcf/" + config.FileName)
	if err != nil {
		return nil, err
	}
	described, err := config.Decode("examples/dcf/"+config.FileName, filepath.Join(root, "dcf"), file)
	if err != nil {
		return nil, err
	}
	described.Target, described.Recipe.Dir = dir, dir
	return described, nil
}

// unpackExample returns a folder of the cache that holds the embedded files, and is named by their content.
func unpackExample() (string, error) {
	names, _ := fs.Glob(conan.Files, "examples/*/*")
	var texts [][]byte
	for _, name := range names {
		text, _ := conan.Files.ReadFile(name)
		texts = append(texts, text)
	}
	examples, _ := fs.Sub(conan.Files, "examples")
	return cache.Fill(context.Background(), "examples", cache.Key(names, texts), nil, func(draft string) error { return os.CopyFS(draft, examples) })
}
