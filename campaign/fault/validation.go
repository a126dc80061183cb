package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conan.example/conan/internal/suggest"
)

// The limits on a sequence.
const (
	maxSequenceSteps = 1000
	maxDuration      = 10 * time.Minute
	// A clock may jump by a year, and run so many times too fast or too slow.
	maxJump = 365 * 24 * time.Hour
	maxRate = 16
)

// A MessageType is a message of the consensus library, and what may be done to it.
type MessageType struct {
	Name string `json:"name"`
	// Duplicable says that the protocol must tolerate the message twice.
	Duplicable bool `json:"duplicable"`
	HasTerm    bool `json:"has_term"`
}

// Allows reports whether a fault can act on a message of this type.
func (m MessageType) Allows(kind Kind) bool {
	return (kind != Duplicate || m.Duplicable) && (kind != Term || m.HasTerm)
}

// A StepError says which step of a sequence is wrong.
type StepError struct {
	Index int
	Err   error
}

func (e *StepError) Error() string { return fmt.Sprintf("step %d: %v", e.Index+1, e.Err) }
func (e *StepError) Unwrap() error { return e.Err }

// Validate returns a *StepError for the first step that could never act on a cluster of so many
// nodes. With no message types given, the names of messages are not checked.
func (s Sequence) Validate(nodes int, messages []MessageType) error {
	if len(s) > maxSequenceSteps {
		return &StepError{maxSequenceSteps, fmt.Errorf("a sequence has at most %d steps", maxSequenceSteps)}
	}
	for i, step := range s {
		err := step.validateArguments(nodes)
		if err == nil {
			err = step.validatePlace(s.triggerOf(i), messages)
		}
		if err == nil && i > 0 && step.Trigger.During == Boot {
			err = errors.New("only the first step can be during the boot")
		}
		if err == nil && step.Kind == At && step.Time <= s[:i].LastAt() {
			err = fmt.Errorf("its time must be later than that of the one before, which is %s", s[:i].LastAt())
		}
		if err != nil {
			return &StepError{i, fmt.Errorf("%s: %w", step.Kind, err)}
		}
	}
	return nil
}

// ValidatePoints returns a *StepError for the first trigger on a point that is not among the names.
func (s Sequence) ValidatePoints(names []string) error {
	for i, step := range s {
		point := step.Trigger.Point
		isPoint := func(name string) bool { return strings.EqualFold(name, point) }
		switch {
		case point == "" || slices.ContainsFunc(names, isPoint):
		case slices.ContainsFunc(DiskMarkers(), isPoint):
			return &StepError{i, fmt.Errorf("%s: only the simulation engine has the marker %q", step.Kind, point)}
		default:
			return &StepError{i, fmt.Errorf("%s: this build has no point or marker %q; its build.json, from \"conan instrument\", lists them", step.Kind, point)}
		}
	}
	return nil
}

func (s Step) validateArguments(nodes int) error {
	if _, ok := argumentsOf[s.Kind]; !ok {
		return errors.New("not a kind of step")
	}
	if s.Kind == Clock && s.Jump == 0 && (s.Rate == 0 || s.Rate == 1) {
		return errors.New("give a jump such as \"by: -30s\", or a rate other than 1")
	}
	for _, name := range s.arguments().all() {
		if err := s.validateArgument(name, nodes); err != nil {
			return err
		}
	}
	return nil
}

func (s Step) validateArgument(name string, nodes int) error {
	switch value := s.argument(name).(type) {
	case *time.Duration:
		return s.validateTime(name, *value)
	case *float64:
		if inRange := *value >= 1.0/maxRate && *value <= maxRate; *value != 0 && !inRange {
			return fmt.Errorf("rate must be from %g to %d, not %g", 1.0/maxRate, maxRate, *value)
		}
	case *Phase:
		if *value != "" && *value != Boot && *value != Recovery {
			return fmt.Errorf("during must be boot or recovery, not %q", *value)
		}
	case *Node:
		if s.Kind == OnTrigger {
			return s.validateNarrowing(name, *value, nodes)
		}
		if s.Kind != PowerLoss || *value != AllNodes {
			return value.validate(nodes)
		}
	case *[]Node:
		for _, peer := range *value {
			if err := peer.validate(nodes); err != nil {
				return err
			}
			if name == "peers" && peer == s.Node && peer != FollowerNode {
				return fmt.Errorf("%s cannot be cut from itself", peer)
			}
		}
	case *Direction:
		if *value != "" && *value != Inbound && *value != Outbound {
			return fmt.Errorf("direction must be in or out, not %q", *value)
		}
	case *When:
		if !slices.Contains(Sites(), s.Trigger.Site) {
			return fmt.Errorf("%v is not a trigger point", s.Trigger.Site)
		}
	case *int:
		if name == "percent" && (*value < 1 || *value > 100) {
			return fmt.Errorf("percent must be from 1 to 100, not %d", *value)
		} else if *value < 1 {
			return fmt.Errorf("%s must be 1 or more, not %d", name, *value)
		}
	case *int64:
		if *value == 0 {
			return errors.New("by must not be 0, which changes nothing")
		}
	}
	return nil
}

func (s Step) validateTime(name string, value time.Duration) error {
	switch {
	case name == "by" && value.Abs() > maxJump:
		return fmt.Errorf("by must be at most %s either way, not %s", maxJump, value)
	case name == "by", value == 0 && slices.Contains(s.arguments().optional, name):
	case value <= 0 || value > maxDuration:
		return fmt.Errorf("%s must be above 0 and at most %s, not %s", name, maxDuration, value)
	}
	return nil
}

func (s Step) validateNarrowing(name string, node Node, nodes int) error {
	switch {
	case node == "":
		return nil
	case node == SelfNode:
		return fmt.Errorf("%s cannot be \"self\", which is the node that hits the trigger", name)
	case name == "peer" && node == s.Node && node != FollowerNode:
		return fmt.Errorf("%s sends itself no messages", node)
	}
	return node.validate(nodes)
}

func (n Node) validate(nodes int) error {
	switch number := n.Number(); {
	case n == FollowerNode && nodes == 1:
		return errors.New("a cluster of one node has no follower")
	case n == LeaderNode || n == FollowerNode || n == SelfNode:
		return nil
	case n == AllNodes:
		return errors.New("only the node of a powerloss can be \"all\"")
	case number == 0:
		return fmt.Errorf("unknown node %q; use n1 to n%d, leader, follower or self", n, nodes)
	case number > nodes:
		return fmt.Errorf("there is no %s in a cluster of %d", n, nodes)
	}
	return nil
}

func (s Step) validatePlace(trigger *Trigger, messages []MessageType) error {
	switch {
	case s.Kind == OnTrigger:
		_, err := findMessage(s.Trigger.Message, messages)
		return err
	case trigger == nil && s.Kind.ActsOnMessage():
		return errors.New("no trigger comes before it, so it has no message to act on")
	case trigger == nil && (s.Node == SelfNode || slices.Contains(slices.Concat(s.With, s.Peers), SelfNode)):
		return errors.New("no trigger comes before it, so no node is \"self\"")
	case trigger != nil && trigger.Point != "" && s.Kind.ActsOnMessage() && s.Kind != Stall:
		return errors.New("a point has no message to act on; only stall, and the faults on nodes, can follow it")
	case s.Kind != Drop && s.Kind != Term && s.Kind != Duplicate:
		return nil
	case trigger.When == After:
		return errors.New("the message has gone by an \"after\" trigger; use \"when: before\"")
	}
	message, _ := findMessage(trigger.Message, messages)
	switch {
	case message == nil || message.Allows(s.Kind):
		return nil
	case s.Kind == Term:
		return fmt.Errorf("%s carries no term", message.Name)
	default:
		return fmt.Errorf("the protocol need not tolerate %s twice, so what followed would be a false alarm", message.Name)
	}
}

func findMessage(name string, messages []MessageType) (*MessageType, error) {
	if name == "" || messages == nil {
		return nil, nil
	}
	names := make([]string, len(messages))
	for i := range messages {
		if names[i] = messages[i].Name; strings.EqualFold(name, names[i]) {
			return &messages[i], nil
		}
	}
	return nil, fmt.Errorf("unknown message %q; %s", name, suggest.Hint(name, names))
}
