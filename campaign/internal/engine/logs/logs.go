// Package logs adds the nodes' logs to a record, for either engine. It imports round and the ground floor.
package logs

import (
	"os"
	"regexp"

	"conan.example/conan/campaign/internal/round"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/record"
)

// Attach reads the logs in a round's folder. Of a long one it keeps the end, and whatever may be a finding.
func Attach(played *record.Round, dir string, nodes int, fatal []*regexp.Regexp) {
	for node := 1; node <= nodes && played.Failure == ""; node++ {
		log, err := os.ReadFile(round.LogPath(dir, node))
		if err != nil {
			played.Failure = err.Error()
		}
		played.Logs = append(played.Logs, check.Abridge(log, fatal))
	}
}
