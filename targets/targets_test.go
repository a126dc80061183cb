package targets

import (
	"strings"
	"testing"
)

func TestAnUnknownTargetListsTheBuiltInOnesInOrder(t *testing.T) {
	for range 50 {
		if _, err := Resolve("zookeeper"); err == nil || !strings.HasSuffix(err.Error(), "use one of: etcd, hashicorp-raft, nats") {
			t.Fatal(err)
		}
	}
}
