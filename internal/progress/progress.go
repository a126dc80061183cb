// Package progress shows how far a long job has got: a bar on a terminal, plain lines elsewhere.
// It imports nothing of Conan's.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const plainLineInterval = 5 * time.Second

// A Display is safe for concurrent use. A nil Display shows nothing.
type Display struct {
	mu       sync.Mutex
	out      io.Writer
	terminal bool
	bar      *progressbar.ProgressBar
	lastLine time.Time
}

// New returns a Display that writes to out, or nil if out is nil.
func New(out io.Writer) *Display {
	if out == nil {
		return nil
	}
	file, ok := out.(*os.File)
	return &Display{out: out, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

// Logf prints a line that stays.
func (d *Display) Logf(format string, args ...any) {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.clearBar()
	_, _ = fmt.Fprintf(d.out, format+"\n", args...)
}

// Update says that done of total steps are finished. The status should make sense without a bar.
func (d *Display) Update(done, total int, status string) {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.terminal {
		if done == total || time.Since(d.lastLine) >= plainLineInterval {
			d.lastLine = time.Now()
			_, _ = fmt.Fprintln(d.out, status)
		}
		return
	}
	if d.bar == nil {
		d.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(d.out), progressbar.OptionSetWidth(12),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionClearOnFinish())
	}
	d.bar.Describe(status)
	_ = d.bar.Set(done)
}

// Done removes the bar.
func (d *Display) Done() {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.clearBar()
}

func (d *Display) clearBar() {
	if d.bar != nil {
		_ = d.bar.Clear()
		d.bar = nil
	}
}
