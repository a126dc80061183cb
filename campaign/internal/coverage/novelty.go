package coverage

import (
	"fmt"
	"hash/fnv"
	"math/bits"
	"slices"

	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/record"
)

// Novelty holds the features that a campaign's rounds have shown. No feature has a node's name in it.
type Novelty map[uint64]bool

// Add returns those of the features that are new.
func (n Novelty) Add(features []uint64) (added []uint64) {
	for _, f := range features {
		if !n[f] {
			n[f], added = true, append(added, f)
		}
	}
	return added
}

func feature(parts ...any) uint64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, parts...)
	return hash.Sum64()
}

// Features returns the points and messages of a round, and the states that its cluster passed through.
func Features(result *lab.Result) []uint64 {
	if !result.Booted || result.Inconclusive != "" {
		return nil
	}
	var features []uint64
	for key, count := range counters(result.Caused) {
		// Higher counts follow the load more than the faults.
		features = append(features, feature(key, min(bits.Len64(count), 3)))
	}
	for _, group := range result.Groups() {
		latest := make([]record.RoleChange, result.Nodes)
		for _, change := range group.Roles {
			if latest[change.Node-1] = change; change.Role == record.Leader && change.Time > 0 {
				features = append(features, feature(abstractState(latest, change.Term)))
			}
		}
	}
	return features
}

// abstractState describes a cluster at an election: which kinds of node it has, by role, by how stale
// their term is, and by whether they lacked commits when they last changed.
func abstractState(nodes []record.RoleChange, term uint64) []string {
	kinds := make([]string, len(nodes))
	for i, node := range nodes {
		kinds[i] = fmt.Sprint(node.Role, min(term-min(term, node.Term), 2), node.Behind > 0)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}
