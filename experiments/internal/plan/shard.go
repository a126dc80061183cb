package plan

import (
	"fmt"
	"strconv"
	"strings"
)

// A Shard is one of Count parts of a plan, numbered from 1. Its zero value is the whole plan.
type Shard struct{ Index, Count int }

// Set reads "I/N".
func (s *Shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return fmt.Errorf("write it as I/N with I from 1 to N, such as 1/4")
	}
	s.Index, s.Count = index, count
	return nil
}

// Has reports whether the piece at a position is in the shard. It deals pieces out in turn. Each deal starts one shard later, or with as many shards as
// strategies, each strategy would be measured on a machine of its own.
func (s Shard) Has(position int) bool {
	return s.Count == 0 || (position+position/s.Count)%s.Count == s.Index-1
}
