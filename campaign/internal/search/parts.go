package search

import "strings"

// A part of the default search can be left out, to measure what it is worth.
type part string

const (
	branching  part = "branching"  // going on from a moment of an earlier round
	aim        part = "aim"        // choosing that round and moment by what has had the fewest faults
	situations part = "situations" // telling moments apart by the state of the cluster
	orders     part = "orders"     // and by the rare event that they follow
	variety    part = "variety"    // spreading the families over many fresh rounds
	tactics    part = "tactics"    // what goes with a fault to give it its best chance
	succession part = "succession" // striking each new leader in turn
	thrift     part = "thrift"     // favouring the clusters and rounds that cost little
)

const withoutPrefix = "without-"

// Ablations returns the names of the default search with one part left out.
func Ablations() (names []string) {
	for _, one := range []part{branching, aim, situations, orders, variety, tactics, succession, thrift} {
		names = append(names, withoutPrefix+string(one))
	}
	return names
}

// ReadsMoments reports whether the built-in strategy of that name has a use for them.
func ReadsMoments(name string) bool {
	return name == Default || strings.HasPrefix(name, withoutPrefix) && name != withoutPrefix+string(branching)
}
