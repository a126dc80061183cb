package campaign

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"conan.example/conan/campaign/check"
	"conan.example/conan/internal/live/round"
)

// circumstancesOf gives results.Finding.Circumstances.
func circumstancesOf(result *round.Result, cause check.Cause) string {
	words := map[string]bool{fmt.Sprint("nodes=", result.Setup.Nodes): true}
	for _, fired := range result.Fired {
		words[string(fired.Kind)] = true
	}
	for _, operation := range result.History {
		words[string(operation.Kind)] = true
	}
	if cause.RootAmong(result.Causes()) != cause {
		words["symptom"] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(words)), " ")
}
