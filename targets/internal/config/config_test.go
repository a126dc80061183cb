package config

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/system"
)

const (
	head  = "version: 1\ntiming: {election: 100ms}\n"
	start = "node: {command: [server]}\n"
	puts  = "workload:\n  http:\n    put: {method: PUT, path: '/{{key}}', body: '{{value}}'}\n"
)

func describe(t *testing.T, text string) *system.System {
	t.Helper()
	described, err := Decode("conan.yaml", t.TempDir(), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return described
}

// clusterAt has a node for each client address.
func clusterAt(t *testing.T, clients ...system.Address) system.Cluster {
	cluster := system.Cluster{
		Binary: "/bin/server", Timing: system.Timing{Election: 100 * time.Millisecond, Heartbeat: 10 * time.Millisecond},
		Dial: func(ctx context.Context, address string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", address)
		},
		StartCommand: func(command system.Command) (*child.Piped, error) {
			cmd := exec.Command(command.Args[0], command.Args[1:]...)
			cmd.Dir, cmd.Env = command.Dir, append(child.Environment(), command.Env...)
			return child.StartPiped(cmd)
		},
	}
	for i, client := range clients {
		name := "n" + string(rune('1'+i))
		cluster.Nodes = append(cluster.Nodes, system.Node{Number: i + 1, Name: name, Dir: t.TempDir(), Addresses: system.Addresses{
			Client: client, Peer: system.Address{Host: name, Port: 1}, Advertise: system.Address{Host: name, Port: 2},
		}})
	}
	return cluster
}

func TestMistakesNameTheirLineAndCure(t *testing.T) {
	for text, want := range map[string]string{
		head + start + puts + "replika: {}":                                               `:7: unknown key "replika"; did you mean "replica"`,
		"version: 1\ntiming: {election: 100}\n" + start + puts:                            `:2: .*no unit; did you mean 100ms`,
		"version: 1\n" + start + puts:                                                     `:1: the election timeout is missing`,
		head + "node:\n  command:\n  - a\n  - --p={{peer.prot}}\n" + puts:                 `:6: unknown variable {{peer.prot}}; did you mean "peer.port"`,
		head + "node:\n  command:\n  - a\n  - --id={{.Name}}\n" + puts:                    `:6: unknown variable {{.Name}}; did you mean "name"`,
		head + "node:\n  command:\n  - a\n  - --id={{name}\n" + puts:                      `:6: "{{name}" is not closed`,
		head + "node:\n  command:\n  - a\n  - --id=${name}\n" + puts:                      `:6: \${name} is no variable; did you mean {{name}}`,
		head + "node:\n  command:\n  - {{binary}}\n" + puts:                               `:5: .*quotes`,
		head + "node:\n  command: [a, --id={{name}}]\n" + puts:                            `:4: .*quotes`,
		head + "node:\n  command: [a, '{{key}}']\n" + puts:                                `:4: unknown variable {{key}}`,
		head + "node:\n  command: ['{{extra}}', a]\n" + puts:                              `:4: {{extra}} may stand once`,
		head + "node:\n  command: [a, '{{extra}}', '{{extra}}']\n" + puts:                 `:4: {{extra}} may stand once`,
		head + "node:\n  command: server --fast\n" + puts:                                 `:4: command: expected a list`,
		head + "node:\n  command: ['{{binary}} --fast']\n" + puts:                         `:4: no shell splits`,
		head + "node:\n  command:\n  -\n" + puts:                                          `:5: expected text`,
		head + "node:\n  command: [a]\n  files: {../x: y}\n" + puts:                       `:5: .*inside the node's folder`,
		head + start + puts + "knobs: {batch: [1, 2]}":                                    `:7: nothing uses the knob "batch"`,
		head + start + puts + "knobs: {batch: 1}":                                         `:7: batch: expected a list`,
		head + start + puts + "knobs: {batch: []}":                                        `:7: .*needs a list of values`,
		head + start + puts + "knobs: {batch: [1, ~]}":                                    `:7: expected text`,
		head + start + puts + "knobs: {batch: ['{{id}}']}":                                `:7: .*plain text`,
		head + start + puts + "knobs: {a b: [1]}":                                         `:7: a knob's name`,
		head + "node: {command: [a, '{{knobs.bach}}']}\n" + puts + "knobs: {batch: [1]}":  `:3: .*did you mean "knobs.batch"`,
		head + start + puts + "smaller: [3]":                                              `:7: .*less than nodes`,
		head + start:                                                                      `:1: the workload needs exactly one`,
		head + start + puts + "  consistency: eventaul":                                   `:7: .*did you mean "eventual"`,
		head + start + puts + "    get: {path: /k1}":                                      `:7: get must send {{key}}`,
		head + start + puts + "    get: {path: 'http://example.com/{{key}}'}":             `:7: .*one of the node's addresses`,
		head + start + puts + "    delete: {path: '/{{key}}'}":                            `:7: delete has no body, so name its method`,
		head + start + puts + "    insert: {path: /rows, body: '{{value}}'}":              `:\d: insert and list go together`,
		head + start + puts + "    cas: {path: '/{{key}}/{{expect}}', body: '{{value}}'}": `:7: say how a cas`,
		head + start + puts + "logs: {fatal: ['oh (no']}":                                 `:7: .*missing closing \)`,
		head + start + puts + "build: {binary: sh, env: {A: b}}":                          `:7: .*build.env would do nothing`,
		head + start + puts + "build: {env: {GOFLAGS: -race -mod=vendor}}":                `:7: Conan sets -mod itself`,
		head + start + puts + "build: {env: {A: '{{root}}'}}":                             `:7: a Go build has no variable {{root}}`,
		head + start + puts + "build: {env: {A: '${CONAN_NEVER_SET}'}}":                   `:7: .*CONAN_NEVER_SET, which is not set`,
		head + start + puts + "build: {command: [make]}":                                  `:7: say which program`,
	} {
		_, err := Decode("conan.yaml", "", []byte(text))
		if exit.Code(err) != exit.BadInput || !regexp.MustCompile("^conan.yaml"+want).MatchString(err.Error()) {
			t.Errorf("%s\ngave %v\nwant %s", text, err, want)
		}
	}
}

func TestLaunch(t *testing.T) {
	clean := head + `node:
  command: ["{{binary}}", "{{id}}", "{{members}}", "{{others}}", "{{extra}}", "{{election.ms}}"]
  member: "{{name}}={{advertise}}"
  self: "{{name}}={{peer}}"
  bootstrap: [--new]
  join: ["--join={{n1.advertise.host}}"]
  tuning: [--small]
  env: {ME: "{{name}}"}
  files: {etc/app.json: '{"a":{"beat":"{{heartbeat}}"}}'}
` + puts
	saved := "\ufeff" + strings.NewReplacer("\n", "\r\n", "version: 1", `Version: "1"`, "{{name}}", "{{ Name }}", "100ms", "100 MS", "PUT", "put").Replace(clean)
	for _, text := range []string{clean, saved} {
		described, cluster := describe(t, text), clusterAt(t, system.Address{}, system.Address{})
		check := func(node system.Node, want string) {
			t.Helper()
			launch, err := described.Launch(node, cluster)
			file, _ := os.ReadFile(filepath.Join(node.Dir, "etc/app.json"))
			if got := strings.Join(append(launch.Args, launch.Env...), " "); err != nil || got != want || string(file) != `{"a":{"beat":"10ms"}}` {
				t.Errorf("got %q with the file %s, %v\nwant %q", got, file, err, want)
			}
		}
		check(cluster.Nodes[0], "/bin/server 1 n1=n1:1,n2=n2:2 n2=n2:2 --new --small 100 ME=n1")
		check(cluster.Nodes[1], "/bin/server 2 n1=n1:2,n2=n2:1 n1=n1:2 --join=n1 --small 100 ME=n2")
		cluster.Nodes[1].Restarted, cluster.Untuned = true, true
		check(cluster.Nodes[1], "/bin/server 2 n1=n1:2,n2=n2:1 n1=n1:2 100 ME=n2")
	}
}

func TestKnobsReachTheCommand(t *testing.T) {
	described := describe(t, head+puts+`node: {command: [server, "--batch={{knobs.batch}}", "{{knobs.fast}}", ""]}
knobs:
  Batch: [64, 1]
  fast: ["", --fast]
`)
	if want := map[string][]string{"batch": {"64", "1"}, "fast": {"", "--fast"}}; !reflect.DeepEqual(described.Knobs, want) {
		t.Errorf("the knobs are %q, want %q", described.Knobs, want)
	}
	cluster := clusterAt(t, system.Address{})
	for want, chosen := range map[string]map[string]string{"server --batch=64 ": nil, "server --batch=1 --fast ": {"batch": "1", "fast": "--fast"}} {
		cluster.Knobs = chosen
		if launch, err := described.Launch(cluster.Nodes[0], cluster); err != nil || strings.Join(launch.Args, " ") != want {
			t.Errorf("with %v the command is %q, %v; want %q", chosen, launch.Args, err, want)
		}
	}
}

func TestDamagedFilesAreRefusedOrUsable(t *testing.T) {
	example, err := os.ReadFile("../../../examples/kv/conan.yaml")
	if err != nil {
		t.Fatal(err)
	}
	cluster := clusterAt(t, system.Address{})
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(example)).Draw(t, "from")
		to := min(len(example), from+rapid.IntRange(0, 40).Draw(t, "length"))
		text := string(example[:from]) + rapid.StringMatching(`[{}\[\]:,"\n *&a0-]{0,3}`).Draw(t, "insert") + string(example[to:])
		refusedOrUsable(t, text, cluster)
	})
}

func FuzzDecode(f *testing.F) {
	for _, example := range []string{"kv", "libraft", "raft-rs", "ratis", "opengauss"} {
		text, err := os.ReadFile("../../../examples/" + example + "/conan.yaml")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if regexp.MustCompile(`separator:.*\{\{`).MatchString(text) {
			t.Skip("a separator is plain text, so its braces rightly reach the node")
		}
		refusedOrUsable(t, text, clusterAt(t, system.Address{}))
	})
}

func refusedOrUsable(t rapid.TB, text string, cluster system.Cluster) {
	described, err := Decode("conan.yaml", "", []byte(text))
	if err != nil {
		if exit.Code(err) != exit.BadInput || !regexp.MustCompile(`^conan.yaml:\d+: `).MatchString(err.Error()) {
			t.Fatalf("%s\ngave %v", text, err)
		}
	} else if launch, err := described.Launch(cluster.Nodes[0], cluster); err != nil || strings.Contains(strings.Join(launch.Args, " "), "{{") {
		t.Fatalf("%s\nlaunches %q, %v", text, launch.Args, err)
	}
}

func TestReferenceCoversTheSchema(t *testing.T) {
	page, err := os.ReadFile("../../../docs/conan-yaml.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	describe(t, example)

	var walk func(schema object)
	walk = func(schema object) {
		properties, _ := schema["properties"].(object)
		for name, property := range properties {
			if !regexp.MustCompile("[`.# {]"+name+"[`.:\n]").Match(page) || property.(object)["description"] == "" {
				t.Errorf("the key %q is missing from the reference, or has no description", name)
			}
			walk(property.(object))
		}
	}
	walk(Schema())
	if _, err := json.Marshal(Schema()); err != nil || !reflect.DeepEqual(Schema()["required"], []string{"version", "timing", "node", "workload"}) {
		t.Errorf("the schema requires %v, %v", Schema()["required"], err)
	}
}
