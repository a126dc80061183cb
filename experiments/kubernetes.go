package experiments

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
	"slices"
	"strings"
	"text/template"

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
func (p *Plan) Manifest(job IndexedJob, options Options) (string, error) {
	out := path.Join(resultsMount, cmp.Or(options.Out, p.name))
	if options.Out != "" && !filepath.IsLocal(options.Out) {
		return "", exit.Inputf("with --kubernetes, --out is a folder inside the volume, such as %s", p.name)
	}
	options.Out = ""
	if err := p.checkOptions(&options, p.pieces()); err != nil {
		return "", err
	}
	if local := p.localFile(); local != "" {
		return "", exit.Inputf("the plan needs %s, which a pod would not have", local)
	}
	values := struct {
		IndexedJob
		Name, Results, Plans, PlanFile, PlanText string
		Args                                     []string
	}{IndexedJob: job, Results: resultsMount, Plans: plansMount, PlanFile: p.name + ".yaml"}
	values.Name = strings.TrimRight(fmt.Sprintf("%.50s", notInName.ReplaceAllString("conan-"+strings.ToLower(p.name), "-")), "-")
	plan := p.name
	if p.file != "" {
		text, err := os.ReadFile(p.file)
		if err != nil {
			return "", err
		}
		plan, values.PlanText = path.Join(plansMount, values.PlanFile), base64.StdEncoding.EncodeToString(text)
	}
	for _, arg := range options.arguments(plan, out) {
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

// localFile returns a file that the plan needs and that is in its folder or named from there, or "".
func (p *Plan) localFile() string {
	var needed []string
	for _, e := range p.experiments {
		needed = slices.Concat(needed, e.Targets, e.Points)
		for _, strategy := range e.Strategies {
			needed = append(needed, p.commands[strategy]...)
		}
	}
	for _, entry := range needed {
		if inside, err := filepath.Rel(p.path("."), entry); p.relative[entry] || err == nil && filepath.IsLocal(inside) {
			return entry
		}
	}
	return ""
}
