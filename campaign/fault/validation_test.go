package fault

import (
	"strings"
	"testing"
)

var testMessages = []MessageType{{Name: "MsgApp", Duplicable: true, HasTerm: true}, {Name: "MsgProp"}, {Name: "MsgVote", Duplicable: true, HasTerm: true}}

func TestValidate(t *testing.T) {
	const before, after = "{trigger: {when: before, role: leader, op: send}}, ", "{trigger: {when: after, role: leader, op: send}}, "
	const proposal = "{trigger: {when: before, role: follower, op: send, message: msgprop}}, "
	for steps, want := range map[string]string{
		"":                                       "",
		"{restart: {node: leader}}":              "",
		before + "drop, {restart: {node: self}}": "",
		after + "{delay: {time: 1s}}":            "",
		proposal + "drop":                        "",
		"drop":                                   "no trigger",
		"{stall: {time: 1s}}":                    "no trigger",
		"{restart: {node: self}}":                "no trigger",
		before + "{wait: {time: 1s}}, drop":      "step 3: drop: no trigger",
		after + "drop":                           "has gone",
		after + "{term: {by: 1}}":                "has gone",
		after + "{duplicate: {time: 1s}}":        "has gone",
		proposal + "{duplicate: {time: 1s}}":     "twice",
		proposal + "{term: {by: 1}}":             "no term",
		before + "{term: {by: 0}}":               "must not be 0",
		before + "{delay: {time: -1s}}":          "above 0",
		"{powerloss: {node: all, down: 1s}}, {clock: {node: n1, by: -24h}}, {clock: {node: n1, rate: 0.5, duration: 1s}}": "",
		"{restart: {node: all}}":                                               "only the node of a powerloss",
		"{clock: {node: n1, rate: 1}}":                                         "give a jump",
		"{clock: {node: n1, rate: -2}}":                                        "rate must be from",
		"{clock: {node: n1, by: 9000h}}":                                       "either way",
		"{slowdisk: {node: n1, time: 0s, duration: 1s}}":                       "above 0",
		"{trigger: {point: disk-sync, during: Boot}}, {corrupt: {node: self}}": "",
		"{wait: {time: 1s}}, {trigger: {point: disk-sync, during: boot}}":      "only the first step",
		"{restart: {node: n6}}":                                                "no n6",
		"{restart: {node: n0}}":                                                "unknown node",
		"{netloss: {node: n1, percent: 101, duration: 1s}}":                    "from 1 to 100",
		"{trigger: {when: before, role: leader, op: send, nth: 0}}":            "1 or more",
		"{trigger: {when: before, role: leader, op: send, message: MsgAp}}":    `did you mean "MsgApp"?`,
	} {
		sequence, err := Parse("[" + steps + "]")
		if err != nil {
			t.Fatal(err)
		}
		if err := sequence.Validate(5, testMessages); (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", steps, err, want)
		}
	}
}
