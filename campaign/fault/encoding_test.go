package fault

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestParse(t *testing.T) {
	want := Sequence{
		{Kind: OnTrigger, Trigger: Trigger{Site: Site{Before, Leader, Send}, Message: "MsgApp", Nth: 3, Count: 1}},
		{Kind: Drop},
		{Kind: Wait, Time: 1500 * time.Millisecond},
		{Kind: Partition, Node: "n2", Peers: []Node{"n1", LeaderNode}, Direction: Outbound, Duration: time.Second},
	}
	for name, text := range map[string]string{
		"clean": "- trigger: {when: before, role: leader, op: send, message: MsgApp, nth: 3}\n- drop: {}\n- wait: {time: 1.5s}\n" +
			"- partition: {node: n2, peers: [n1, leader], direction: out, duration: 1s}\n",
		"as typed on Windows": "\ufeff# mine\r\n- Trigger:\r\n    When: Before\r\n    role: LEADER\r\n    op: send\r\n    message: MsgApp\r\n    nth: \"3\"\r\n- drop\r\n" +
			"- wait: {time: 1500 ms}\r\n- partition: {node: N2, peers: [n1, Leader], direction: Out, duration: '1s'}\r\n",
	} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestParseNamesLineAndCause(t *testing.T) {
	for step, want := range map[string]string{
		"dealy: {time: 1s}":                             `did you mean "delay"?`,
		"delay: {tme: 1s}":                              `did you mean "time"?`,
		"delay: {time: 300}":                            "has no unit",
		"trigger: {when: null, role: leader, op: send}": "when is missing",
		"delay":                     "time is missing",
		"drop: {node: n1}":          `unknown argument "node"`,
		"clock: {node: n1, by: 30}": "has no unit",
		"trigger: {when: before, role: leader, op: send, during: boot}": "only with a point",
		"term: {by: 1.5}":                                 "whole number",
		"{drop: {}, stall: {time: 1s}}":                   "one kind",
		"trigger: {when: during, role: leader, op: send}": `unknown when "during"`,
	} {
		_, err := Parse("- drop\n- " + step)
		if err == nil || !strings.Contains(err.Error(), "sequence:2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want line 2 and %q", step, err, want)
		}
	}
}

func TestWrittenSequencesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sequence := drawSpace(t).Generate(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		sequence = append(sequence, Step{Kind: Restart, Node: "n1", Down: time.Duration(rapid.Int64Range(0, 1e10).Draw(t, "down"))})
		if got, err := Parse(sequence.String()); err != nil || !reflect.DeepEqual(got, sequence) {
			t.Fatalf("%s read back as %s, %v", sequence, got, err)
		}
		text, err := json.Marshal(sequence)
		if err != nil {
			t.Fatal(err)
		}
		var got Sequence
		if err := json.Unmarshal(text, &got); err != nil || !reflect.DeepEqual(got, sequence) {
			t.Fatalf("%s read back as %s, %v", text, got, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("- trigger: {when: before, role: leader, op: send}\n- drop\n- partition: {node: n1, peers: [n2], duration: 1s}")
	f.Add("- &a {delay: {time: 1s}}\n- *a")
	f.Fuzz(func(t *testing.T, text string) {
		sequence, err := Parse(text)
		if err != nil || sequence.Validate(5, testMessages) != nil {
			return
		}
		if again, err := Parse(sequence.String()); err != nil || again.String() != sequence.String() {
			t.Fatalf("%s read back as %s, %v", sequence, again, err)
		}
	})
}
