package seqfile

import (
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/system"
)

func TestStretchingToStockTimingHappensOnce(t *testing.T) {
	target := &system.System{Timing: system.Timing{Election: 150 * time.Millisecond}, StockTiming: system.Timing{Election: 3 * time.Second}}
	file := &File{Input: engine.Input{Sequence: fault.Sequence{{Time: 10 * time.Millisecond, Duration: 300 * time.Millisecond}}}}
	file.Workload.Timeout = 450 * time.Millisecond
	for range 2 {
		file.stretchToStock(target)
		if step := file.Sequence[0]; step.Time != 200*time.Millisecond || step.Duration != 6*time.Second || file.Workload.Timeout != 9*time.Second {
			t.Errorf("got %+v and a timeout of %s", step, file.Workload.Timeout)
		}
	}
}
