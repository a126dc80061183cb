package history

// StartingFrom returns h with a put of value to each key before all else. For the empty value it returns h.
func (h History) StartingFrom(value string) History {
	if value == "" || len(h) == 0 {
		return h
	}
	var puts History
	seen := map[string]bool{}
	before := h[0].Start - 1
	for _, op := range h {
		if op.Kind.OnRegister() && !seen[op.Key] {
			seen[op.Key] = true
			puts = append(puts, Operation{Call: Call{Kind: Put, Key: op.Key, Value: value}, Reply: Reply{Outcome: OK}, Start: before, End: before})
		}
	}
	return append(puts, h...)
}
