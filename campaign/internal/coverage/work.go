package coverage

import (
	"time"

	"conan.example/conan/campaign/internal/lab"
)

// Work estimates the processor seconds that a simulated round takes from its start. The costs were fitted to etcd's rounds.
func Work(result *lab.Result) float64 {
	const perTurn, perStart, perValue = 34 * time.Microsecond, 25 * time.Millisecond, 25 * time.Microsecond
	values := len(result.History) * result.Nodes
	for _, operation := range result.History {
		if operation.Detail != nil {
			for _, notice := range operation.Detail.Notices {
				values += len(notice.Events)
			}
		}
	}
	starts := 1 + result.Nodes + len(result.Restarts)
	return (time.Duration(result.Turns)*perTurn + time.Duration(starts)*perStart + time.Duration(values)*perValue).Seconds()
}
