// Package remains takes from a round's folder what the nodes have left there, for either engine. It imports engine, round and the packages under internal.
package remains

import (
	"fmt"
	"os"
	"regexp"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/round"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/monitor"
	"conan.example/conan/internal/record"
)

// Attach adds the logs and the trace to a record, and copies the nodes' data if the input asks for that. Of a long log it
// keeps the end, and whatever may be a finding.
func Attach(played *record.Round, dir string, input engine.Input, fatal []*regexp.Regexp) {
	played.RawTrace = monitor.ReadTrace(dir)
	for node := 1; node <= input.Nodes && played.Failure == ""; node++ {
		log, err := os.ReadFile(round.LogPath(dir, node))
		if err == nil && input.KeepIn != "" {
			if err := copyFolder(round.DataPath(dir, node), round.DataPath(input.KeepIn, node)); err != nil {
				played.NotKept = fmt.Sprintf("keeping the data of n%d: %v", node, err)
			}
		}
		if err != nil {
			played.Failure = err.Error()
		}
		played.Logs = append(played.Logs, check.Abridge(log, fatal))
	}
}
