package campaign

import (
	"slices"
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

func needsMessage(k fault.Kind) bool { return k.ActsOnMessage() && k != fault.Stall }
func needsRule(k fault.Kind) bool    { return k == fault.Term || k == fault.Duplicate }

// dropImpossibleFaults leaves out those that the target or the engine does not allow, and says so.
func (r *runner) dropImpossibleFaults() error {
	name := r.lab.System.Name
	for _, obstacle := range []struct {
		applies    bool
		blocks     func(fault.Kind) bool
		why, which string
	}{
		{len(r.lab.Messages)+len(r.lab.Points) == 0, fault.Kind.ActsOnMessage, name + " has no hooks or points", "message faults and stall are"},
		{len(r.lab.Messages) == 0, needsMessage, "no hook rule fits " + name, "message faults are"},
		{r.lab.HooksWrites, needsRule, "no hook rule fits " + name, "a message is one write to another node, and term and duplicate are"},
		{!r.lab.Exact(), fault.Kind.NeedsSimulation, "the live engine runs " + name, "disk and clock faults are"},
		{r.lab.System.Membership == nil, fault.Replace.Is, "nothing says how a member leaves and joins " + name, "the fault \"replace\" is"},
	} {
		asked := r.Faults
		if !obstacle.applies || !slices.ContainsFunc(asked, obstacle.blocks) {
			continue
		}
		if r.Faults = slices.DeleteFunc(slices.Clone(asked), obstacle.blocks); len(r.Faults) == 0 {
			return exit.Inputf("%s, so the faults %s cannot act on it", obstacle.why, join(asked))
		}
		r.display.Logf("%s, so %s left out", strings.ToUpper(obstacle.why[:1])+obstacle.why[1:], obstacle.which)
	}
	return nil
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
