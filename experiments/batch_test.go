package experiments

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/gofrs/flock"
	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

const threeTimings = "experiments: [{kind: overhead, targets: [etcd], time: 1s, repetitions: 3}]"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func finishTiming(t *testing.T, dir string) {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o755))
	must(t, results.Overheads.Write(dir, nil))
}

func TestAJobArrayHasTheShardsWithWorkLeft(t *testing.T) {
	plan, err := loadText(t, threeTimings)
	must(t, err)
	out := filepath.Join(t.TempDir(), "it's 100% $mine")
	finishTiming(t, filepath.Join(out, "overhead/etcd/2"))
	array, err := schedule(t, plan.file, Options{Out: out, Jobs: 2}).JobArray(4, []string{"--time=5"})
	must(t, err)
	for _, want := range []string{"--array=1,3", "--exclusive", "--time=5", "--output=" + filepath.Dir(out) + "/it's 100%% $mine/logs/shard-%a.log"} {
		if !slices.Contains(array.Command, want) {
			t.Errorf("%q lacks %s", array.Command, want)
		}
	}
	task, err := shellquote.Split(array.Command[len(array.Command)-1])
	if want := []string{"experiment", plan.file, "--out=" + out, "--jobs=2", "--shard=$SLURM_ARRAY_TASK_ID/4"}; err != nil || !slices.Equal(task[2:], want) {
		t.Errorf("a task runs %q: %v", task, err)
	}
}

func TestSubmitSaysWhatSbatchDid(t *testing.T) {
	for _, test := range []struct{ script, flag, want string }{
		{"echo '7;cluster'", "", "Submitted job 7 "},
		{"echo 7; exit 3", "--wait", "job 7 ran and failed"},
		{"echo no such partition >&2; exit 1", "", "refused: no such partition"},
		{"echo would start at noon >&2", "--test-only", "would start at noon\nsh -c"},
	} {
		array := &JobArray{Shards: []int{1}, Logs: t.TempDir(), Command: []string{"sh", "-c", test.script, test.flag}}
		if err := array.Submit(t.Context()); !strings.Contains(fmt.Sprint(err, array), test.want) {
			t.Errorf("%s gave %v and %s", test.script, err, array)
		}
	}
}

func TestAPieceIsNotRunBesideOrAfterAnotherProcess(t *testing.T) {
	plan, err := loadText(t, threeTimings)
	must(t, err)
	s := schedule(t, plan.file, Options{Out: t.TempDir()})
	outcome := Outcome{Dir: filepath.Join(s.Out, s.todo[0].dir)}
	finishTiming(t, outcome.Dir)
	other := flock.New(outcome.Dir + ".lock")
	must(t, other.Lock())
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.runOnce(ended, s.todo[0], &outcome, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("it did not wait for the lock: %v", err)
	}
	must(t, other.Close())
	must(t, s.runOnce(t.Context(), s.todo[0], &outcome, nil))
	if _, err := os.Stat(other.Path()); err == nil || !strings.Contains(outcome.Summary, "another process") {
		t.Errorf("got %+v, and the lock file gives %v", outcome, err)
	}
}

func TestAManifestCarriesItsPlan(t *testing.T) {
	plan, err := loadText(t, threeTimings)
	must(t, err)
	job := IndexedJob{Shards: 3, Image: "a: b", Claim: "007"}
	manifest, err := plan.Manifest(job, Options{Out: "$(HOME)"})
	must(t, err)
	document, err := yaml.YAMLToJSON([]byte(manifest))
	must(t, err)
	for path, want := range map[string]string{
		"items.0.binaryData.plan":                                              `"` + base64.StdEncoding.EncodeToString([]byte("version: 1\n"+threeTimings)) + `"`,
		"items.1.spec.template.spec.shareProcessNamespace":                     "true",
		"items.1.spec.completions":                                             "3",
		"items.1.spec.template.spec.containers.0.image":                        `"a: b"`,
		"items.1.spec.template.spec.containers.0.args":                         `["experiment","/plans/plan.yaml","--out=/results/$$(HOME)"]`,
		"items.1.spec.template.spec.volumes.0.persistentVolumeClaim.claimName": `"007"`,
	} {
		if got := gjson.GetBytes(document, path+"|@ugly").Raw; got != want {
			t.Errorf("%s is %s", path, got)
		}
	}
	plan, err = loadText(t, "strategies: {mine: sh ./mine.sh}\nexperiments: [{kind: coverage, targets: [etcd], strategies: [mine], rounds: 1}]")
	must(t, err)
	if _, err := plan.Manifest(job, Options{}); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), "mine.sh") {
		t.Errorf("a plan with a local file gave %v", err)
	}
}

func TestAManifestRefusesOnlyFilesThatGoWithThePlan(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "plans")
	must(t, os.Mkdir(dir, 0o755))
	for script, refused := range map[string]bool{"../mine.sh": true, dir + "/mine.sh": true, dir + "-tools/mine.sh": false} {
		text := "version: 1\nstrategies: {mine: sh " + script + "}\nexperiments: [{kind: coverage, targets: [etcd], strategies: [mine], rounds: 1}]"
		must(t, os.WriteFile(filepath.Join(dir, "plan.yaml"), []byte(text), 0o600))
		plan, err := Load(filepath.Join(dir, "plan.yaml"))
		must(t, err)
		if _, err := plan.Manifest(IndexedJob{Shards: 1}, Options{}); (err != nil) != refused {
			t.Errorf("%s gave %v", script, err)
		}
	}
}
