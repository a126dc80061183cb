package hookrule

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/yamlfile"
)

const sound = `version: 1
name: sample
messages:
  - {name: Append, value: APPEND, term: true, duplicable: true}
  - {name: Forward, value: FORWARD}
send:
  - function: send
    type: m->type
    leader: leads
    term: m->term += {{by}};
    later: hold(m, {{nanos}});
    drop: return;
receive:
  - {function: forwarded, message: Forward, leader: leads, drop: return}
became: [{function: set_role, leader: leads, term: term}]
hooks: [{function: tick, before: "int a[1][1] = {{0}}; f({{message.Append}}, {{number(kind)}});"}]
helpers: [{file: raft.c, code: "int x;"}]
`

func decode(text string) error {
	_, err := yamlfile.Decode("rule.yaml", []byte(text), &Rule{})
	return err
}

func TestMistakesNameTheirLine(t *testing.T) {
	if err := decode(sound); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ from, to, want string }{
		{"version: 1\n", "", ":1: the rule's version is missing"},
		{"version: 1", "version: 2", ":1: this Conan reads rule versions up to 1"},
		{"name: Forward", "name: Append", ":5: two messages are named Append"},
		{"function: send", "file: raft.c", ":7: say where"},
		{"type: m->type", "tipe: m->type", `:8: unknown key "tipe"; did you mean "type"?`},
		{"    later: hold(m, {{nanos}});\n", "", ":7: to hold or duplicate a message here"},
		{"+= {{by}}", "+= 1", ":7: a message with a term passes here"},
		{"    drop: return;\n", "", ":7: say how to leave"},
		{"drop: return;", "drop: |\n      free(m);\n      return;", ":7: term, later, drop and lost are one line each"},
		{"message: Forward", "message: Froward", `:14: unknown message Froward; did you mean "Forward"?`},
		{", term: term}]", "}]", ":15: say how to read leader and term"},
		{"message.Append", "message.Apend", ":16: unknown variable {{message.Apend}}"},
		{"; f(", `;\n\n\n\n\nf(`, ":16: a hook has at most five lines"},
		{"file: raft.c", "file: raft.c, name: ../x.c", ":17: name is a file's name"},
	} {
		err := decode(strings.Replace(sound, c.from, c.to, 1))
		if exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), "rule.yaml"+c.want) {
			t.Errorf("%q for %q: got %v, want %q", c.to, c.from, err, c.want)
		}
	}
}

func TestADamagedRuleIsReadOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(sound)).Draw(t, "from")
		to := rapid.IntRange(from, min(from+60, len(sound))).Draw(t, "to")
		text := sound[:from] + rapid.SampledFrom([]string{"", "~", "\n  -\n", "{{", "[]"}).Draw(t, "with") + sound[to:]
		if err := decode(text); err != nil && exit.Code(err) != exit.BadInput {
			t.Fatalf("%v\n%s", err, text)
		}
	})
}

func TestAnEmptyEntryIsRefused(t *testing.T) {
	if err := decode(strings.Replace(sound, "receive:\n", "receive:\n  -\n", 1)); exit.Code(err) != exit.BadInput {
		t.Errorf("got %v", err)
	}
}

func FuzzRule(f *testing.F) {
	f.Add(sound)
	f.Fuzz(func(t *testing.T, text string) {
		if err := decode(text); err != nil && exit.Code(err) != exit.BadInput {
			t.Fatal(err)
		}
	})
}

func TestShippedRulesCanBeRead(t *testing.T) {
	for _, name := range shippedRuleNames() {
		if rule, err := Shipped(name); err != nil || rule.Name != name {
			t.Errorf("%s: %+v, %v", name, rule, err)
		}
	}
}
