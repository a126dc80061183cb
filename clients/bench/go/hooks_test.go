// Hooks that do not match. `go run ./clients/bench go` runs this with a mapped file.
package hooks

import (
	"testing"

	conan "conan.example/conan/clients/go"
)

func BenchmarkHit(b *testing.B) {
	for b.Loop() {
		conan.Hit(0)
	}
}

func BenchmarkTrigger(b *testing.B) {
	for b.Loop() {
		conan.Trigger(conan.Before, conan.Leader, conan.Send, 0, 2)
	}
}
