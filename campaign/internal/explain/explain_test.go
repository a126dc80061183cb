package explain

import (
	"fmt"
	"strings"
	"testing"

	"conan.example/conan/campaign/fault"
)

func TestOneNodesLossesDoNotHideAnothers(t *testing.T) {
	var lost []string
	for i := range 100 {
		lost = append(lost, fmt.Sprint("n1: the creation of tmp", i))
	}
	const cause = "n3: the removal of log/2"
	if text := describeDamage(fault.PowerLoss, append(lost, cause)); !strings.Contains(text, cause) {
		t.Errorf("%q is missing from:%s", cause, text)
	}
}
