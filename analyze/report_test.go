package analyze

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"conan.example/conan/internal/needs"
	"conan.example/conan/internal/results"
)

// staleRead is a round whose every text holds markup.
func staleRead(markup string) *results.Rows {
	const ms = int64(time.Millisecond)
	return &results.Rows{
		Findings: []results.Finding{{Oracle: "inconsistency", Signature: markup, Title: markup, Evidence: "panic: " + markup, File: "findings/it's/sequence.yaml"}},
		Roles:    []results.RoleChange{{Node: 1, Time: -0.2, Role: "leader", Term: 2}, {Node: 2, Time: 0.03, Role: "leader", Term: 3}},
		Faults:   []results.Fault{{Step: 1, Kind: "partition", Node: 1, Start: 0.02, End: 0.1, Detail: markup}},
		Operations: []results.Operation{
			{Node: 1, Kind: "put", Key: markup, Value: markup, Outcome: "ok", StartNS: 1 * ms, EndNS: 10 * ms},
			{Client: 1, Node: 2, Kind: "put", Key: markup, Value: "new", Outcome: "ok", StartNS: 40 * ms, EndNS: 50 * ms},
			{Client: 2, Node: 3, Kind: "put", Key: markup, Value: "late", Outcome: "unknown", Error: markup, StartNS: 45 * ms, EndNS: 90 * ms},
			{Node: 1, Kind: "get", Key: markup, Read: markup, Outcome: "ok", StartNS: 60 * ms, EndNS: 70 * ms},
		},
	}
}

func reportText(t *testing.T, m madeUp) string {
	t.Helper()
	path, err := Report(m.save(t, t.TempDir()))
	must(t, err)
	page, err := os.ReadFile(path)
	must(t, err)
	return string(page)
}

func TestByzantineFindingsComeLast(t *testing.T) {
	page := reportText(t, madeUp{Campaign: results.Campaign{ID: "c"}, rounds: 1, finding: &results.Rows{Findings: []results.Finding{
		{Signature: "a", Title: "forged", Byzantine: true}, {Signature: "b", Title: "honest"},
	}}})
	if !strings.Contains(page, `"finding-0">Finding: honest`) || !strings.Contains(page, `"finding-1">Byzantine finding: forged`) {
		t.Errorf("got %s", page)
	}
}

func TestSymptomsGoUnderTheirCause(t *testing.T) {
	page := reportText(t, madeUp{Campaign: results.Campaign{ID: "c"}, rounds: 1, finding: &results.Rows{Findings: []results.Finding{
		{Kind: "stale-read", Name: "stale", Signature: "inconsistency: stale", Title: "a stale read"},
		{Kind: "two-leaders", Name: "two", Signature: "cluster-status: two", Title: "two leaders"},
	}}})
	if !strings.Contains(page, "1 finding in") || !strings.Contains(page, `"finding-0">Finding: two leaders`) || !strings.Contains(page, "<summary>a stale read") {
		t.Errorf("got %s", page)
	}
}

func TestAReportListsSymptomsAsTheCampaignDid(t *testing.T) {
	rows := func() *results.Rows {
		return &results.Rows{Findings: []results.Finding{
			{Kind: "stale-read", Name: "stale", Signature: "inconsistency: stale", Title: "a stale read"},
			{Kind: "two-leaders", Name: "two", Signature: "cluster-status: two", Title: "two leaders"},
		}}
	}
	for symptoms, want := range map[string]string{`{}`: "2 findings in", `{"inconsistency: stale": "cluster-status: two"}`: "1 finding in", `{"gone": "too"}`: "2 findings in"} {
		if page := reportText(t, madeUp{Campaign: results.Campaign{ID: "c", Symptoms: symptoms}, rounds: 1, finding: rows()}); !strings.Contains(page, want) {
			t.Errorf("with the symptoms %s, the report does not say %q", symptoms, want)
		}
	}
}

func TestABugsDescriptionIsNoReplaceFlag(t *testing.T) {
	page := reportText(t, madeUp{Campaign: results.Campaign{ID: "c", Replace: "seeded bug stale"}, rounds: 1, finding: staleRead("k")})
	if !strings.Contains(page, "sequence.yaml</pre>") || !strings.Contains(page, "edited (seeded bug stale)") {
		t.Errorf("got %s", page)
	}
}

// browse returns the page as Chromium holds it once its scripts have run. Chromium can reach loopback only.
func browse(t *testing.T, chromium, path string) *html.Node {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, chromium, "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir="+t.TempDir(),
		"--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--enable-logging=stderr", "--dump-dom", "file://"+path)
	var log bytes.Buffer
	cmd.Stderr = &log
	dom, err := cmd.Output()
	// A script's error reaches the console, and so does any load that the page's policy blocks.
	if err != nil || strings.Contains(log.String(), ":CONSOLE") {
		t.Fatalf("opening %s: %v\n%s", path, err, &log)
	}
	page, err := html.Parse(bytes.NewReader(dom))
	must(t, err)
	return page
}

// contents returns the text of each kind of element, and the values of each attribute, as "@name".
func contents(page *html.Node) map[string]string {
	all := map[string]string{}
	for node := range page.Descendants() {
		if node.Type == html.TextNode {
			all[node.Parent.Data] += node.Data + "\n"
		}
		for _, attribute := range node.Attr {
			all["@"+attribute.Key] += attribute.Val + "\n"
		}
	}
	return all
}

func TestReportInChromium(t *testing.T) {
	needs.Programs(t, "chromium")
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the page fetched %s", r.URL) }))
	defer server.Close()
	markup := "</script></title></pre><marquee>bold</marquee><img src=" + server.URL + ">"
	campaign := results.Campaign{ID: "c", Replace: "go.etcd.io/raft/v3=/a,b c,example.com/x=/x"}
	dir := madeUp{Campaign: campaign, rounds: 4, reach: 3, finding: staleRead(markup)}.save(t, t.TempDir())
	path, err := Report(dir)
	must(t, err)

	page := contents(browse(t, "chromium", path))
	wantIn(t, page, "pre", "panic: "+markup)
	_, arguments, _ := strings.Cut(page["pre"], "conan replay ")
	arguments, _, _ = strings.Cut(arguments, "\n")
	words, err := exec.CommandContext(t.Context(), "sh", "-c", "printf '%s|' "+arguments).Output()
	must(t, err)
	if want := dir + "/findings/it's/sequence.yaml|--replace|go.etcd.io/raft/v3=/a,b c|--replace|example.com/x=/x|"; string(words) != want {
		t.Errorf("a shell reads the replay command as %s, want %s", words, want)
	}
	wantIn(t, page, "text", "n1\n", "n3\n", "leader, term 3", "partition")
	wantIn(t, page, "@class", "witness")
	wantIn(t, page, "td", "raft.go:103", "insert")
	for link := range strings.Lines(page["@src"] + page["@href"]) {
		if !strings.HasPrefix(link, "data:") && !strings.HasPrefix(link, "#") {
			t.Errorf("the page needs %s", link)
		}
	}

	viewPath := filepath.Join(dir, "view.html")
	must(t, os.WriteFile(viewPath, []byte(page["@srcdoc"]), 0o666))
	view := contents(browse(t, "chromium", viewPath))
	wantIn(t, view, "text", `c0: get -> "`+markup)
	wantIn(t, view, "script", `\u0026lt;marquee`) // a state, which porcupine's tooltip treats as HTML
	if page["marquee"]+view["marquee"] != "" {
		t.Error("markup became an element")
	}
}
