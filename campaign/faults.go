package campaign

import (
	"strings"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/suggest"
)

const noFaults = "none"

// ParseFaults reads a comma-separated list of kinds of fault, or "none", for Options.Faults.
func ParseFaults(list string) ([]fault.Kind, error) {
	kinds := []fault.Kind{}
	if strings.EqualFold(strings.TrimSpace(list), noFaults) {
		return kinds, nil
	}
	for name := range strings.SplitSeq(list, ",") {
		kind, err := suggest.Choose("fault", name, fault.Kinds())
		if err != nil {
			return nil, exit.Inputf("%w (or \"none\" alone)", err)
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

func join(kinds []fault.Kind) string {
	if len(kinds) == 0 {
		return noFaults
	}
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind)
	}
	return strings.Join(names, ",")
}
