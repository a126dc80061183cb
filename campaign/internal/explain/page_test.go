package explain

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/needs"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

const hostile = `</script><marquee>x</marquee><img src=x onerror=alert(1)>`

// longRun is a made-up round of over 100,000 events, in which n2 panics after a restart.
func longRun() *Account {
	began := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	played := &record.Round{Began: began, Booted: true, Fired: []record.Fired{{Node: 2, Start: time.Second, End: 2 * time.Second}}, Logs: make([][]byte, 3)}
	for i := range 50_000 {
		at := time.Duration(i) * time.Millisecond
		played.History = append(played.History, history.Operation{
			Node: 1 + i%3, Call: history.Call{Kind: history.Get, Key: "k"}, Reply: history.Reply{Outcome: history.OK}, Start: at, End: at + time.Microsecond,
		})
		if i%10 == 0 {
			played.Logs[0] = fmt.Appendf(played.Logs[0], "%s line %d\n", began.Add(at).Format(time.RFC3339Nano), i)
		}
	}
	played.Roles = []record.RoleChange{{Node: 1, Time: -time.Second, Role: record.Leader, Term: 2}}
	played.Logs[1] = []byte("panic: " + hostile + "\n\ngoroutine 1 [running]:\nmain.f()\n")
	played.Exits = []record.Exit{{Node: 2, At: began.Add(30 * time.Second), How: "exit status 2", Output: string(played.Logs[1])}}
	played.Restarts = []record.Restart{{Node: 2, At: began.Add(2 * time.Second)}}
	l := &lab.Lab{Target: engine.Target{System: &system.System{Target: hostile}}, Build: &artifact.Build{}}
	result := l.Judge(engine.Input{Nodes: 3, Sequence: fault.Sequence{{Kind: fault.Restart, Node: "n2"}}}, played)
	return New(result, seqfile.Of(result, result.Violations[0].Signature()), "sequence.yaml")
}

// reader does what a reader would, and prints what the page then shows.
const reader = `<script>
const seen = [], text = selector => [...document.querySelectorAll(selector)].map(e => e.textContent).join("|");
const click = selector => document.querySelector(selector).dispatchEvent(new MouseEvent("click", { bubbles: true }));
const look = name => seen.push(name + ": " + text("#count") + "; rows " + document.querySelectorAll(".row").length +
  "; labels " + text("#drawing text:not(.time)").slice(0, 400) + "; details " + text("#details b") + "; log " + text("#logs .current"));
look("opened");
click(".row");
look("clicked");
click("[value=all]");
click("[name=n3]");
click("[name=logs]");
look("all");
document.getElementById("scroller").scrollTop = 600000;
document.getElementById("scroller").dispatchEvent(new Event("scroll"));
look("scrolled");
click("#out"); click("#out");
look("zoomed");
document.querySelector("[name=search]").value = "LINE 49990";
document.getElementById("controls").dispatchEvent(new Event("input"));
look("searched");
seen.push("elements: " + document.querySelectorAll("marquee, img").length);
document.body.appendChild(document.createElement("samp")).textContent = seen.join("\n");
</script>`

func TestThePageInChromium(t *testing.T) {
	needs.Programs(t, "chromium")
	page, err := longRun().Page()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, append(page, reader...), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir="+t.TempDir(), "--window-size=1400,900",
		"--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr", "--dump-dom", "file://"+path)
	var log bytes.Buffer
	cmd.Stderr = &log
	dom, err := cmd.Output()
	// A script's error reaches the console, and so does any load that the page's policy blocks.
	if err != nil || strings.Contains(log.String(), ":CONSOLE") {
		t.Fatalf("%v\n%s", err, &log)
	}
	_, body, _ := strings.Cut(string(dom), "<samp>")
	body = html.UnescapeString(body)
	for _, want := range []string{
		`opened: 4 of 105,008 events; rows 4; labels becomes leader in term 2\|step 1, restart.*\|starts again\|panic: </script>.*details n2 panic: ` + regexp.QuoteMeta(hostile),
		`clicked: .*details n1 becomes leader in term 2`,
		`all: 71,676 of 105,008 events; rows \d\d;`,
		`scrolled: .*rows \d\d; labels .*client 0: get k.*; log n1 1\d\.\d+s.* line 1\d{4}\n`,
		`zoomed: .*rows \d\d;`,
		`searched: 1 of .*line 49990`,
		`elements: 0`,
	} {
		if !regexp.MustCompile(want).MatchString(body) {
			t.Errorf("no %s in\n%s", want, body)
		}
	}
}
