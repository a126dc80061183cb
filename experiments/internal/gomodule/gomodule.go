// Package gomodule fetches the source of a Go module. It imports nothing of Conan's.
package gomodule

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// Download returns the folder of path@version in the module cache.
func Download(ctx context.Context, module string) (string, error) {
	// In a folder of its own, so that no go.sum changes.
	empty, err := os.MkdirTemp("", "conan-download-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(empty)
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", module)
	cmd.Dir, cmd.Stderr = empty, &complaint
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	output, err := cmd.Output()
	var reply struct{ Dir, Error string }
	if err = cmp.Or(err, json.Unmarshal(output, &reply)); err == nil {
		return reply.Dir, nil
	}
	if cause := cmp.Or(reply.Error, string(bytes.TrimSpace(complaint.Bytes()))); cause != "" {
		err = errors.New(cause)
	}
	return "", fmt.Errorf("go mod download %s: %w", module, cmp.Or(ctx.Err(), err))
}
