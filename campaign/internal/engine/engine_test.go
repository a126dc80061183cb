package engine

import (
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/system"
)

func TestStretchingToOtherTimersHappensOnce(t *testing.T) {
	input := Input{Timing: system.Timing{Election: 150 * time.Millisecond}, Sequence: fault.Sequence{{Time: 10 * time.Millisecond, Duration: 300 * time.Millisecond}}}
	input.Workload.Timeout = 450 * time.Millisecond
	for range 2 {
		input = input.At(system.Timing{Election: 3 * time.Second})
		if step := input.Sequence[0]; step.Time != 200*time.Millisecond || step.Duration != 6*time.Second || input.Workload.Timeout != 9*time.Second {
			t.Errorf("got %+v and a timeout of %s", step, input.Workload.Timeout)
		}
	}
}
