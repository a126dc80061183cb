package yamlfile

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"conan.example/conan/internal/exit"
)

func lines(count int, line func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func TestHugeMappingsAreRefusedBeforeTheyAreParsed(t *testing.T) {
	for want, text := range map[string]string{
		"f:20001: past the limit": lines(MaxKeys+1, func(i int) string { return fmt.Sprintf("k%d: 1", i) }),
		"f:40001: past the limit": lines(MaxKeys+1, func(i int) string { return fmt.Sprintf("k%d:\n- 1", i) }),
		"f:33: past the limit":    lines(maxDepth+1, func(i int) string { return strings.Repeat(" ", i) + "k:" }),
	} {
		if _, err := Decode("f", []byte(text), &sample{}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	var list []sample
	if _, err := Decode("f", []byte(lines(MaxKeys+1, func(int) string { return "- count: 1\n  fast: on" })), &list); err != nil || len(list) != MaxKeys+1 {
		t.Errorf("read %d small mappings: %v", len(list), err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte("%YAML 1.2\n---\nwords: &w\n  - !!str a\n  - |\n    b\nmore: {a: [*w]}\n? count\n: 2\n"))
	located := regexp.MustCompile(`^f:\d+: `)
	f.Fuzz(func(t *testing.T, text []byte) {
		var into struct {
			sample
			More map[string][][]string `yaml:"more"`
		}
		if _, err := Decode("f", text, &into); err != nil && (exit.Code(err) != exit.BadInput || !located.MatchString(err.Error())) {
			t.Fatalf("an error with no line: %v", err)
		}
	})
}
