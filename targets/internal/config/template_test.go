package config

import (
	"strconv"
	"testing"

	"conan.example/conan/internal/yamlfile"
)

func FuzzTemplate(f *testing.F) {
	for _, text := range []string{"--id={{name}}", "{{ Peer.Port }}{{name}}", `{"a":{"b":{{name}}}}`, "${name} {{name", "{{{name}}}", "{{}}"} {
		f.Add(text)
	}
	known := variables{"name": "{{peer.port}}", "peer.port": "1"}
	f.Fuzz(func(t *testing.T, text string) {
		var read template
		if _, err := yamlfile.Decode("f", []byte(strconv.Quote(text)), &read); err != nil || read.check(known) != nil {
			return
		}
		// Every variable of a template that passes is filled, and only once.
		want := placeholder.ReplaceAllStringFunc(read.text, func(match string) string { return known[nameIn(match)] })
		if got := read.fill(known); got != want {
			t.Fatalf("%q is filled as %q, not %q", read.text, got, want)
		}
	})
}
