package experiments

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Shard is one of Count parts of a plan, numbered from 1. Its zero value is the whole plan.
type Shard struct{ Index, Count int }

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return Shard{}, fmt.Errorf("write it as I/N with I from 1 to N, such as 1/4")
	}
	return Shard{index, count}, nil
}

// has deals pieces out in turn. Each deal starts one shard later, or with as many shards as
// strategies, each strategy would be measured on a machine of its own.
func (s Shard) has(position int) bool {
	return s.Count == 0 || (position+position/s.Count)%s.Count == s.Index-1
}

// arguments gives the command line of any shard, but for its --shard.
func (o Options) arguments(plan, out string) []string {
	args := []string{"experiment", plan, "--out=" + out}
	if len(o.Only) > 0 {
		args = append(args, "--only="+strings.Join(o.Only, ","))
	}
	if o.Jobs > 0 {
		args = append(args, fmt.Sprint("--jobs=", o.Jobs))
	}
	for _, name := range slices.Sorted(maps.Keys(o.Checkouts)) {
		args = append(args, "--target="+name+"="+o.Checkouts[name])
	}
	return args
}
