package campaign

import (
	"conan.example/conan/internal/live/round"
	"conan.example/conan/internal/suggest"
)

// OptInOracles returns the names that Options.Oracles takes. Each objects to something that systems allow.
func OptInOracles() []string { return []string{round.TimedOutWrites} }

func chooseOracles(names []string) (oracles []string, err error) {
	for _, name := range names {
		if name, err = suggest.Choose("oracle", name, OptInOracles()); err != nil {
			return nil, err
		}
		oracles = append(oracles, name)
	}
	return oracles, nil
}
