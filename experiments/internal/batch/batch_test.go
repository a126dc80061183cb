package batch

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/goccy/go-yaml"
	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"conan.example/conan/experiments/internal/plan"
	"conan.example/conan/internal/exit"
)

const threeTimings = "experiments: [{kind: overhead, targets: [etcd], time: 1s, repetitions: 3}]"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, dir, text string) *plan.Plan {
	t.Helper()
	path := filepath.Join(dir, "plan.yaml")
	must(t, os.WriteFile(path, []byte("version: 1\n"+text), 0o600))
	p, err := plan.Load(fstest.MapFS{}, path)
	must(t, err)
	return p
}

func TestAJobArrayHasTheShardsWithWorkLeft(t *testing.T) {
	p := load(t, t.TempDir(), threeTimings)
	out := filepath.Join(t.TempDir(), "it's 100% $mine")
	left := slices.Delete(p.Pieces(), 1, 2)
	array, err := Slurm{Shards: 4, Args: []string{"--time=5"}}.JobArray(p, plan.Options{Out: out, Jobs: 2}, left)
	must(t, err)
	for _, want := range []string{"--array=1,3", "--exclusive", "--time=5", "--output=" + filepath.Dir(out) + "/it's 100%% $mine/logs/shard-%a.log"} {
		if !slices.Contains(array.Command, want) {
			t.Errorf("%q lacks %s", array.Command, want)
		}
	}
	task, err := shellquote.Split(array.Command[len(array.Command)-1])
	if want := []string{"experiment", p.File, "--out=" + out, "--jobs=2", "--shard=$SLURM_ARRAY_TASK_ID/4"}; err != nil || !slices.Equal(task[2:], want) {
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

func TestAManifestCarriesItsPlan(t *testing.T) {
	p := load(t, t.TempDir(), threeTimings)
	job := IndexedJob{Shards: 3, Image: "a: b", Claim: "007"}
	manifest, err := job.Manifest(p, plan.Options{Out: "$(HOME)"})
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
	p = load(t, t.TempDir(), "strategies: {mine: sh ./mine.sh}\nexperiments: [{kind: coverage, targets: [etcd], strategies: [mine], rounds: 1}]")
	if _, err := job.Manifest(p, plan.Options{}); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), "mine.sh") {
		t.Errorf("a plan with a local file gave %v", err)
	}
}

func TestAManifestRefusesOnlyFilesThatGoWithThePlan(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "plans")
	must(t, os.Mkdir(dir, 0o755))
	for script, refused := range map[string]bool{"../mine.sh": true, dir + "/mine.sh": true, dir + "-tools/mine.sh": false} {
		text := "strategies: {mine: sh " + script + "}\nexperiments: [{kind: coverage, targets: [etcd], strategies: [mine], rounds: 1}]"
		p := load(t, dir, text)
		if _, err := (IndexedJob{Shards: 1}).Manifest(p, plan.Options{}); (err != nil) != refused {
			t.Errorf("%s gave %v", script, err)
		}
	}
}
