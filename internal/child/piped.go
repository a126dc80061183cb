package child

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// A Piped is a running program whose standard input and output its caller holds, and closes. The simulation makes them too.
type Piped struct {
	Input  io.WriteCloser
	Output io.ReadCloser
	// Done is closed when it has ended, and Ending then says how.
	Done   <-chan struct{}
	Ending func() Ending
	// Kill does not wait for the end.
	Kill func()
}

// An Ending says how a program ended.
type Ending struct {
	// How is "exit status 2", "signal: killed" or the like. Code is -1 after a signal.
	How  string
	Code int
	// LastErrors is the end of its standard error, unless that went elsewhere.
	LastErrors string
}

// StartPiped starts cmd as Start does.
func StartPiped(cmd *exec.Cmd) (*Piped, error) {
	// The pipe of cmd.StdoutPipe would be closed at the program's end, perhaps before it has been read.
	output, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	var stderr Tail
	if cmd.Stdout = stdout; cmd.Stderr == nil {
		cmd.Stderr = &stderr
	}
	// The program's own children may keep its standard error open.
	cmd.WaitDelay = time.Second
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	process, err := Start(cmd)
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	return &Piped{
		Input: input, Output: output, Done: process.Done(), Kill: func() { process.Signal(syscall.SIGKILL) },
		Ending: func() Ending {
			state := process.Wait()
			return Ending{state.String(), state.ExitCode(), stderr.String()}
		},
	}, nil
}

// A Tail keeps the end of what is written to it.
type Tail []byte

func (t *Tail) Write(data []byte) (int, error) {
	const most = 500
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-most):]
	return len(data), nil
}

func (t Tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t), "")) }
