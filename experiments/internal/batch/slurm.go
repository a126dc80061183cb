// Package batch hands a plan's shards to Slurm or Kubernetes. It imports plan and the helpers under internal.
package batch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"conan.example/conan/experiments/internal/plan"
	"conan.example/conan/internal/exit"
)

const logsDir = "logs"

// A JobArray is the Slurm tasks that run what is left of a plan, one for each shard.
type JobArray struct {
	// Shards lists those with work left, from 1.
	Shards  []int    `json:"shards"`
	Command []string `json:"command"`
	Logs    string   `json:"logs"`
	// Job is Slurm's id for it, once it is submitted.
	Job string `json:"job,omitempty"`

	submitted bool   // sbatch --quiet gives no id
	remarks   string // sbatch's standard error
}

// Slurm says how Slurm is to run a plan.
type Slurm struct {
	Shards int
	// Args go to sbatch, and override its others.
	Args []string
}

// JobArray cuts the pieces that are left into shards. The tasks run this same binary, and need it and the output
// folder at the same paths.
func (s Slurm) JobArray(p *plan.Plan, options plan.Options, left []plan.Piece) (*JobArray, error) {
	binary, binaryErr := os.Executable()
	out, err := filepath.Abs(options.Out)
	if err := cmp.Or(binaryErr, err); err != nil {
		return nil, err
	}
	if strings.Contains(out, `\`) {
		return nil, exit.Inputf("Slurm cannot log to %s, which has a backslash; choose another --out", out)
	}
	array := &JobArray{Shards: []int{}, Logs: filepath.Join(out, logsDir)}
	var indexes []string
	for index := 1; index <= s.Shards; index++ {
		if slices.ContainsFunc(left, func(c plan.Piece) bool { return plan.Shard{Index: index, Count: s.Shards}.Has(c.Position) }) {
			array.Shards, indexes = append(array.Shards, index), append(indexes, strconv.Itoa(index))
		}
	}
	if len(indexes) == 0 {
		return array, nil
	}
	task := shellquote.Join(append([]string{"exec", binary}, options.Arguments(cmp.Or(p.File, p.Name), out)...)...)
	array.Command = []string{
		"sbatch", "--parsable", "--job-name=conan-" + p.Name, "--array=" + strings.Join(indexes, ","), "--cpus-per-task=2", "--requeue",
		"--open-mode=append", "--output=" + filepath.Join(strings.ReplaceAll(array.Logs, "%", "%%"), "shard-%a.log"),
	}
	if slices.ContainsFunc(left, func(c plan.Piece) bool { return !c.IsCampaign() }) {
		array.Command = append(array.Command, "--exclusive") // a timing needs its machine to itself
	}
	array.Command = append(append(array.Command, s.Args...), fmt.Sprintf(`--wrap=%s --shard="$SLURM_ARRAY_TASK_ID/%d"`, task, s.Shards))
	return array, nil
}

// Submit hands the array to Slurm, unless it is empty.
func (a *JobArray) Submit(ctx context.Context) error {
	if len(a.Shards) == 0 {
		return nil
	}
	if _, err := exec.LookPath(a.Command[0]); err != nil {
		return fmt.Errorf("%w; run this on a machine that submits to Slurm", err)
	}
	if err := os.MkdirAll(a.Logs, 0o755); err != nil {
		return exit.Inputf("creating the output folder: %w", err)
	}
	var remarks bytes.Buffer
	sbatch := exec.CommandContext(ctx, a.Command[0], a.Command[1:]...)
	sbatch.Stderr = &remarks
	reply, err := sbatch.Output()
	a.Job, _, _ = strings.Cut(strings.TrimSpace(string(reply)), ";") // a cluster's name may follow
	a.remarks = remarks.String()
	switch _, failed := errors.AsType[*exec.ExitError](err); {
	case failed && a.Job != "": // with --wait, sbatch exits as its tasks did
		return fmt.Errorf("job %s ran and failed (%w); its logs are in %s", a.Job, err, a.Logs)
	case failed:
		return fmt.Errorf("the job array was refused: %s", strings.TrimSpace(a.remarks))
	}
	a.submitted = err == nil && !slices.Contains(a.Command, "--test-only")
	return err
}

func (a *JobArray) String() string {
	switch {
	case len(a.Shards) == 0:
		return "Nothing is left to submit.\n"
	case !a.submitted:
		return a.remarks + shellquote.Join(a.Command...) + "\n"
	}
	return a.remarks + fmt.Sprintf("Submitted %s for the shards %v, which log to %s.\nThe same command submits whatever they leave unfinished.\n", strings.TrimSpace("job "+a.Job), a.Shards, a.Logs)
}
