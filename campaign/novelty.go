package campaign

import (
	"fmt"
	"hash/fnv"
	"math/bits"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/live/monitor"
	"conan.example/conan/internal/live/round"
)

// novelty holds the features that a campaign's rounds have shown. No feature has a node's name in it.
type novelty map[uint64]bool

// add returns those of the features that are new.
func (n novelty) add(features []uint64) (added []uint64) {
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

// featuresOf returns the points and messages of a round, and the states that its cluster passed through.
func featuresOf(result *round.Result) []uint64 {
	if !result.Booted || result.Inconclusive != "" {
		return nil
	}
	var features []uint64
	for key, count := range sightings(result.Caused) {
		// Higher counts follow the load more than the faults.
		features = append(features, feature(key, min(bits.Len64(count), 3)))
	}
	latest := make([]monitor.RoleChange, result.Setup.Nodes)
	for _, change := range result.Roles {
		if latest[change.Node-1] = change; change.Role == fault.Leader && change.Time.After(result.Start) {
			features = append(features, feature(abstractState(latest, change.Term)))
		}
	}
	return features
}

// abstractState describes a cluster at an election: which kinds of node it has, by role, by how stale
// their term is, and by whether they lacked commits when they last changed.
func abstractState(nodes []monitor.RoleChange, term uint64) []string {
	kinds := make([]string, len(nodes))
	for i, node := range nodes {
		kinds[i] = fmt.Sprint(node.Role, min(term-min(term, node.Term), 2), node.Behind > 0)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}
