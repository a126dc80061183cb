package explain

import (
	"fmt"
	"strings"
	"testing"

	"conan.example/conan/internal/record"
)

func TestOneNodesLossesDoNotHideAnothers(t *testing.T) {
	var lost []string
	for i := range 100 {
		lost = append(lost, fmt.Sprint("n1: the creation of tmp", i))
	}
	const cause = "n3: the removal of log/2"
	var d document
	d.listLongDamage([]record.Fired{{Damage: append(lost, cause)}})
	if text := d.String(); !strings.Contains(text, cause) {
		t.Errorf("%q is missing from:%s", cause, text)
	}
}
