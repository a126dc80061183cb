package config

import (
	"strconv"
	"strings"
	"testing"
)

func FuzzAnswer(f *testing.F) {
	f.Add([]byte(`{"raft":{"term":"18446744073709551615"}}`), "raft.term")
	f.Add([]byte(`{"rows":[{"v":"c1-1"},{"v":2}]}`), "rows.#.v")
	f.Add([]byte("c1-1\r\nc2-1\n"), "")
	f.Add([]byte("<html>"), "value")
	f.Fuzz(func(t *testing.T, body []byte, path string) {
		found, err := neededField(body, path)
		number, numberErr := numberField(body, path)
		if path != "" && numberErr == nil && (err != nil || strings.TrimLeft(found.String(), "0") != strings.TrimLeft(strconv.FormatUint(number, 10), "0")) {
			t.Fatalf("read %d from %q, %v", number, found.String(), err)
		}
		words(found.String())
	})
}
