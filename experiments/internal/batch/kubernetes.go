package batch

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"conan.example/conan/experiments/internal/plan"
	"conan.example/conan/internal/exit"
)

// Where a pod has the volume for results, and a plan that is not built in.
const resultsMount, plansMount = "/results", "/plans"

//go:embed kubernetes.yaml.tmpl
var manifestTemplate string

// An IndexedJob says how Kubernetes is to run a plan.
type IndexedJob struct {
	Shards int
	// Image has conan, go and sh on its PATH. Claim names a PersistentVolumeClaim that all pods can write.
	Image, Claim string
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Manifest returns the job as YAML. The options' paths are those inside a pod, and Out is relative to the volume.
func (job IndexedJob) Manifest(p *plan.Plan, options plan.Options) (string, error) {
	out := path.Join(resultsMount, cmp.Or(options.Out, p.Name))
	if options.Out != "" && !filepath.IsLocal(options.Out) {
		return "", exit.Inputf("with --kubernetes, --out is a folder inside the volume, such as %s", p.Name)
	}
	options.Out = ""
	if err := p.CheckOptions(&options); err != nil {
		return "", err
	}
	if local := p.LocalFile(); local != "" {
		return "", exit.Inputf("the plan needs %s, which a pod would not have", local)
	}
	values := struct {
		IndexedJob
		Name, Results, Plans, PlanFile, PlanText string
		Args                                     []string
	}{IndexedJob: job, Results: resultsMount, Plans: plansMount, PlanFile: p.Name + ".yaml"}
	values.Name = strings.TrimRight(fmt.Sprintf("%.50s", notInName.ReplaceAllString("conan-"+strings.ToLower(p.Name), "-")), "-")
	planArg := p.Name
	if p.File != "" {
		text, err := os.ReadFile(p.File)
		if err != nil {
			return "", err
		}
		planArg, values.PlanText = path.Join(plansMount, values.PlanFile), base64.StdEncoding.EncodeToString(text)
	}
	for _, arg := range options.Arguments(planArg, out) {
		values.Args = append(values.Args, strings.ReplaceAll(arg, "$", "$$")) // Kubernetes expands $(NAME)
	}
	quote := template.FuncMap{"json": func(value any) (string, error) {
		text, err := json.Marshal(value)
		return string(text), err
	}}
	var manifest strings.Builder
	err := template.Must(template.New("job").Funcs(quote).Parse(manifestTemplate)).Execute(&manifest, values)
	return manifest.String(), err
}
