package yamlfile

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"conan.example/conan/internal/exit"
)

type sample struct {
	Count int           `yaml:"count"`
	Wait  time.Duration `yaml:"wait"`
	Fast  bool          `yaml:"fast"`
	Words []string      `yaml:"words"`
}

const clean = "count: 3 # a comment\nwait: 1.5s\nfast: true\nwords: [No, 007]\n"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := sample{3, 1500 * time.Millisecond, true, []string{"No", "007"}}
	for _, text := range []string{
		clean, wide, "\ufeff" + clean, "---\n" + clean, strings.ReplaceAll(clean, "\n", "\r\n"),
		"Count: '3'\nWAIT: 1.5 S\nfast: Yes\nwords:\n- No\n- \"007\"",
	} {
		var got sample
		if _, err := Decode("f", []byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestAnAliasMeansTheLastAnchorBeforeIt(t *testing.T) {
	var got sample
	if _, err := Decode("f", []byte("words: [&w a, *w, &w b, *w]"), &got); err != nil || strings.Join(got.Words, "") != "aabb" {
		t.Errorf("got %q, %v", got.Words, err)
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"# a\r\n# b\r\nwiat: 1s":               `3: unknown key "wiat"; did you mean "wait"`,
		"count: 1\nwait: 50":                   `2: .*no unit; did you mean 50ms`,
		"count: 1\nCount: 2":                   `2: .*given twice`,
		"count: 1,5":                           `1: .*a whole number`,
		"count: 1\n---\ncount: 2":              `3: a second YAML document`,
		"words:\n\t- a":                        `2: .*spaces, not tabs`,
		"```yaml\n" + clean + "```":            "1: .*remove the ``` lines",
		"count:\u00a01\nfast: true":            `1: .*line 1 has a no-break space`,
		"words: [a{{b}}]":                      `1: .*put quotes`,
		"words: " + strings.Repeat("[", 10000): `1: nested deeper`,
		"# nothing":                            `1: the file is empty`,
	} {
		_, err := Decode("f", []byte(text), &sample{})
		if exit.Code(err) != exit.BadInput || !regexp.MustCompile("^f:"+want).MatchString(err.Error()) {
			t.Errorf("%.60q gave %v, want %s", text, err, want)
		}
	}
}
