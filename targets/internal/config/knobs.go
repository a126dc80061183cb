package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
)

// knobs has each knob's values, the default first.
type knobs map[string][]template

const knobPrefix = "knobs."

var knobName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

func (k *knobs) DecodeYAML(value yamlfile.Value) error {
	entries, err := value.Entries()
	*k = knobs{}
	for _, entry := range entries {
		name := strings.ToLower(entry.Key)
		var values []template
		if err := entry.Value.Decode(&values); err != nil {
			return err
		}
		switch {
		case !knobName.MatchString(name):
			return entry.Value.Errorf("a knob's name has letters, digits, - and _, and starts with a letter; %q does not", entry.Key)
		case (*k)[name] != nil:
			return entry.Value.Errorf("the knob %q is given twice", name)
		case len(values) == 0:
			return entry.Value.Errorf("the knob %q needs a list of values, such as [64, 1], with the default first", name)
		}
		for _, v := range values {
			if strings.Contains(v.text, "{{") {
				return v.source.Errorf("a knob's value is plain text, and cannot hold a variable")
			}
		}
		(*k)[name] = values
	}
	return err
}

func (k knobs) lists() map[string][]string {
	lists := map[string][]string{}
	for name, values := range k {
		for _, value := range values {
			lists[name] = append(lists[name], value.text)
		}
	}
	return lists
}

// variables gives each knob its chosen value, or else its default.
func (k knobs) variables(chosen map[string]string) variables {
	all := variables{}
	for name, values := range k {
		value, ok := chosen[name]
		if !ok {
			value = values[0].text
		}
		all[knobPrefix+name] = value
	}
	return all
}

// isKnob reports whether t is one knob and nothing else.
func (t template) isKnob() bool {
	return placeholder.FindString(t.text) == t.text && strings.HasPrefix(nameIn(t.text), knobPrefix)
}

// validateKnobs catches a knob that is turned in vain: one that no template would miss.
func (c *config) validateKnobs() error {
	names := slices.Sorted(maps.Keys(c.Knobs))
	for i, name := range c.DurabilityKnobs {
		if c.DurabilityKnobs[i] = strings.ToLower(name); c.Knobs[c.DurabilityKnobs[i]] == nil {
			return c.doc.Errorf("durability_knobs", "there is no knob %q; %s", name, suggest.Hint(name, names))
		}
	}
	for _, name := range names {
		values := c.Knobs[name]
		delete(c.Knobs, name)
		unused := c.validateTemplates() == nil
		if c.Knobs[name] = values; unused {
			return values[0].source.Errorf("nothing uses the knob %q; put {{%s%s}} in node.tuning", name, knobPrefix, name)
		}
	}
	return nil
}
