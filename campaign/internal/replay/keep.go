package replay

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/finding"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/seqfile"
)

const (
	dataDir = "data"
	// pendingDir has the nodes' data of each run, until it is known which run is kept.
	pendingDir = ".runs"
)

// A keeper keeps one run of a replay: the first that shows the signature, or else the first of all.
type keeper struct {
	out, signature string
	// idle says that no run is to be kept.
	idle   bool
	kept   *lab.Result
	number int
}

func (k *keeper) isSettled() bool { return k.idle || k.kept != nil && k.kept.Shows(k.signature) }

// prepare has a run leave what keeping it takes. A live run cannot be made again once it has proved to be the one.
func (k *keeper) prepare(input engine.Input, index int) engine.Input {
	if !k.isSettled() {
		input.KeepTrace, input.KeepIn = true, filepath.Join(k.out, pendingDir, strconv.Itoa(index))
	}
	return input
}

func (k *keeper) offer(result *lab.Result, number int) error {
	spare := result
	if !k.isSettled() && (k.kept == nil || result.Shows(k.signature)) {
		spare, k.kept, k.number = k.kept, result, number
	}
	if spare == nil {
		return nil
	}
	return os.RemoveAll(spare.KeepIn)
}

func (k *keeper) finish(ctx context.Context) error {
	defer os.RemoveAll(filepath.Join(k.out, pendingDir))
	if k.kept == nil {
		return nil
	}
	var shown string
	if violation, ok := k.kept.Violation(k.signature); ok && k.signature != "" {
		shown = violation.Signature()
	} else if causes := k.kept.Causes(); len(causes) > 0 {
		shown = causes[0].RootAmong(causes).Signature()
	}
	err := finding.KeepRun(ctx, k.out, seqfile.Of(k.kept, shown), k.kept)
	if k.kept.NotKept != "" {
		err = errors.Join(err, errors.New(k.kept.NotKept))
	}
	// A cluster that could not be started has no data.
	if moveErr := os.Rename(k.kept.KeepIn, filepath.Join(k.out, dataDir)); !errors.Is(moveErr, fs.ErrNotExist) {
		err = errors.Join(err, moveErr)
	}
	return err
}
