package llm

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const item = `{"line":2,"category":"error","weight":3,"reason":"a ] b"}`

var claim = Claim{2, "error", 3, "a ] b"}

func TestClaimsAreFoundInUntidyAnswers(t *testing.T) {
	for _, text := range []string{
		`{"points":[` + item + `]}`,
		"Sure [see below]:\n```json\n{\"points\": [" + item + "]}\n```\nDone.",
		"<think>\"points\":[1]</think>\n[" + item + "]",
		`{"points":[{"Line":"2","category":" Error","weight":"3","reason":"a ]\nb"}]}`,
	} {
		if got, err := (Reply{Text: text}).Claims(); err != nil || !slices.Equal(got, []Claim{claim}) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "none", "<think>\n[" + item + "]", `{"points":7}`, `{"points":[` + item + `,`} {
		if got, err := (Reply{Text: text}).Claims(); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestACutOffAnswerKeepsItsWholeItems(t *testing.T) {
	const opening = `{"points":[`
	whole := opening + strings.Repeat(item+",", 3)
	rapid.Check(t, func(t *rapid.T) {
		text := whole[:rapid.IntRange(len(opening), len(whole)).Draw(t, "cut")]
		got, err := Reply{Text: text, CutOff: true}.Claims()
		if err != nil || !slices.Equal(got, slices.Repeat([]Claim{claim}, strings.Count(text, item))) {
			t.Fatalf("%q gave %v, %v", text, got, err)
		}
	})
}

func FuzzClaims(f *testing.F) {
	f.Add("<think>[</think>```json\n{\"points\": [{\"line\": 3, \"category\": \"error\", \"weight\": \"2\", \"reason\": \"r\"}]}", false)
	f.Fuzz(func(t *testing.T, text string, cutOff bool) {
		claims, _ := Reply{Text: text, CutOff: cutOff}.Claims()
		for _, claim := range claims {
			if claim.Weight < 0 || claim.Weight > 10 || claim.Reason != printable(claim.Reason) && len([]rune(claim.Reason)) < 200 {
				t.Fatalf("%+v", claim)
			}
		}
	})
}
