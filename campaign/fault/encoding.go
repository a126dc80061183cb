package fault

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
)

type arguments struct{ required, optional []string }

func (a arguments) all() []string { return slices.Concat(a.required, a.optional) }

var argumentsOf = map[Kind]arguments{
	OnTrigger: {[]string{"when", "role", "op"}, []string{"message", "group", "node", "peer", "nth", "count", "within"}},
	Wait:      {required: []string{"time"}},
	At:        {required: []string{"time"}},
	Delay:     {required: []string{"time"}},
	Drop:      {},
	Term:      {required: []string{"by"}},
	Restart:   {[]string{"node"}, []string{"down"}},
	NetLoss:   {required: []string{"node", "percent", "duration"}},
	NetDelay:  {required: []string{"node", "time", "duration"}},
	Stall:     {required: []string{"time"}},
	Duplicate: {required: []string{"time"}},
	Partition: {[]string{"node", "duration"}, []string{"with", "peers", "direction"}},
	Pause:     {required: []string{"node", "duration"}},
	Stop:      {[]string{"node"}, []string{"down"}},
	Replace:   {required: []string{"node"}},
	PowerLoss: {[]string{"node"}, []string{"with", "down"}},
	SlowDisk:  {required: []string{"node", "time", "duration"}},
	DiskError: {required: []string{"node", "duration"}},
	DiskFull:  {required: []string{"node", "duration"}},
	Corrupt:   {required: []string{"node"}},
	Clock:     {[]string{"node"}, []string{"by", "rate", "duration"}},
}

var pointArguments = arguments{[]string{"point"}, []string{"node", "during", "nth", "count", "within"}}

func (s Step) arguments() arguments {
	if s.Kind == OnTrigger && s.Trigger.Point != "" {
		return pointArguments
	}
	return argumentsOf[s.Kind]
}

// argument returns a pointer to the field that a file calls name.
func (s *Step) argument(name string) any {
	if s.Kind == Clock && name == "by" {
		return &s.Jump
	}
	return map[string]any{
		"when": &s.Trigger.When, "role": &s.Trigger.Role, "op": &s.Trigger.Op,
		"message": &s.Trigger.Message, "group": &s.Trigger.Group, "nth": &s.Trigger.Nth, "count": &s.Trigger.Count,
		"peer": &s.Trigger.Peer, "point": &s.Trigger.Point, "within": &s.Trigger.Within, "during": &s.Trigger.During,
		"node": &s.Node, "with": &s.With, "peers": &s.Peers, "direction": &s.Direction,
		"time": &s.Time, "duration": &s.Duration, "down": &s.Down, "percent": &s.Percent, "by": &s.By, "rate": &s.Rate,
	}[name]
}

// Parse reads a sequence written as a YAML or JSON list. It does not validate it.
func Parse(text string) (Sequence, error) {
	var sequence Sequence
	_, err := yamlfile.Decode("sequence", []byte(text), &sequence)
	return sequence, err
}

// DecodeYAML reads "kind: {arguments}", or a bare kind that needs none.
func (s *Step) DecodeYAML(value yamlfile.Value) error {
	name, given, err := splitStep(value)
	if err != nil {
		return err
	}
	if s.Kind, err = suggest.Choose("step", name, append([]Kind{OnTrigger, Wait, At}, Kinds()...)); err != nil {
		return value.Errorf("%w", err)
	}
	wanted, seen := argumentsOf[s.Kind], map[string]bool{}
	known := wanted.all()
	if s.Kind == OnTrigger {
		s.Trigger, known = Trigger{Nth: 1, Count: 1}, append(known, "point", "during")
		if slices.ContainsFunc(given, func(e yamlfile.Entry) bool { return strings.EqualFold(e.Key, "point") }) {
			wanted = pointArguments
		}
	}
	for _, entry := range given {
		name, err := suggest.Choose("argument", entry.Key, known)
		if err != nil {
			return entry.Value.Errorf("%s: %w", s.Kind, err)
		}
		if name == "during" && !slices.Contains(wanted.all(), name) {
			return entry.Value.Errorf("%s: during goes only with a point, such as disk-write", s.Kind)
		}
		if !slices.Contains(wanted.all(), name) {
			return entry.Value.Errorf("%s: a point has no message, so %s does not go with it", s.Kind, name)
		}
		if seen[name] {
			return entry.Value.Errorf("%s: %s is given twice", s.Kind, name)
		}
		_, seen[name] = entry.Value.Text()
		if err := entry.Value.Decode(s.argument(name)); err != nil {
			return err
		}
	}
	for _, name := range wanted.required {
		if !seen[name] {
			return value.Errorf("%s: %s is missing; it needs %s", s.Kind, name, strings.Join(wanted.required, ", "))
		}
	}
	return nil
}

func splitStep(value yamlfile.Value) (kind string, given []yamlfile.Entry, err error) {
	if kind, ok := value.Text(); ok {
		return kind, nil, nil
	}
	entries, err := value.Entries()
	if err != nil {
		return "", nil, err
	}
	if len(entries) != 1 {
		return "", nil, value.Errorf("a step is one kind with its arguments under it, such as \"- delay: {time: 300ms}\"")
	}
	given, err = entries[0].Value.Entries()
	return entries[0].Key, given, err
}

// UnmarshalText accepts any letter case.
func (w *When) UnmarshalText(text []byte) (err error) {
	*w, err = suggest.Choose("when", string(text), []When{Before, After})
	return err
}

// UnmarshalText accepts any letter case.
func (r *Role) UnmarshalText(text []byte) (err error) {
	*r, err = suggest.Choose("role", string(text), []Role{Leader, Follower, Candidate})
	return err
}

// UnmarshalText accepts any letter case.
func (o *Op) UnmarshalText(text []byte) (err error) {
	*o, err = suggest.Choose("op", string(text), []Op{Send, Receive})
	return err
}

// UnmarshalText accepts any letter case.
func (p *Phase) UnmarshalText(text []byte) (err error) {
	*p, err = suggest.Choose("during", string(text), []Phase{Boot, Recovery})
	return err
}

// UnmarshalText accepts any letter case, and "both".
func (d *Direction) UnmarshalText(text []byte) (err error) {
	if *d, err = suggest.Choose("direction", string(text), []Direction{Inbound, Outbound, "both"}); *d == "both" {
		*d = ""
	}
	return err
}

// UnmarshalText accepts any letter case.
func (n *Node) UnmarshalText(text []byte) error {
	*n = Node(strings.ToLower(strings.TrimSpace(string(text))))
	return nil
}

// written returns the names of the arguments that differ from their defaults, with their values.
func (s Step) written() (names []string, values []any) {
	wanted := s.arguments()
	for _, name := range wanted.all() {
		field := reflect.ValueOf(s.argument(name)).Elem()
		value := field.Interface()
		if slices.Contains(wanted.optional, name) && (field.IsZero() || (field.Kind() == reflect.Int && field.Int() == 1)) {
			continue
		}
		if duration, ok := value.(time.Duration); ok {
			value = strings.Replace(duration.String(), "µ", "u", 1)
		}
		names, values = append(names, name), append(values, value)
	}
	return names, values
}

var plainWord = regexp.MustCompile(`^[\w.-]+$`)

// String returns the step as a line of a sequence file has it.
func (s Step) String() string {
	names, values := s.written()
	for i, value := range values {
		text := fmt.Sprint(value)
		if _, list := value.([]Node); list {
			text = strings.ReplaceAll(text, " ", ", ")
		} else if !plainWord.MatchString(text) {
			text = strconv.Quote(text)
		}
		names[i] += ": " + text
	}
	return fmt.Sprintf("%s: {%s}", s.Kind, strings.Join(names, ", "))
}

// String returns the sequence on one line, as Parse reads it.
func (s Sequence) String() string {
	steps := make([]string, len(s))
	for i, step := range s {
		steps[i] = "{" + step.String() + "}"
	}
	return "[" + strings.Join(steps, ", ") + "]"
}

// MarshalYAML keeps the step on one line.
func (s Step) MarshalYAML() ([]byte, error) { return []byte(s.String()), nil }

// MarshalJSON gives the step the shape that it has in a sequence file.
func (s Step) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	names, values := s.written()
	for i, name := range names {
		object[name] = values[i]
	}
	return json.Marshal(map[Kind]any{s.Kind: object})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Step) UnmarshalJSON(data []byte) error {
	_, err := yamlfile.Decode("step", data, s)
	return err
}
