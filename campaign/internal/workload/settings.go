package workload

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/suggest"
)

// Settings shape a round's load. A zero field takes its default, which for the later ones is none.
type Settings struct {
	// Duration is how long the clients run if no fault prolongs the round.
	Duration time.Duration `yaml:"duration,omitempty" json:"duration_ns"`
	// Interval is a client's mean rest between calls.
	Interval time.Duration `yaml:"interval,omitempty" json:"interval_ns"`
	// Timeout is how long a client waits for a reply.
	Timeout time.Duration `yaml:"timeout,omitempty" json:"timeout_ns"`
	// Clients counts those on each node. Every second one only reads, so that a node is still read
	// while its writes hang.
	Clients int `yaml:"clients,omitempty" json:"clients"`
	Keys    int `yaml:"keys,omitempty" json:"keys"`

	// Patient counts further clients on each node, which wait for a reply until the faults are over.
	Patient int `yaml:"patient,omitempty" json:"patient,omitempty"`
	// SlowAfter is a number of calls in the round. Past it the clients rest ever longer, which bounds the work of a long round.
	SlowAfter int `yaml:"slow_after,omitempty" json:"slow_after,omitempty"`
	// Mix has the share of each action. Without it, clients use the registers or the table.
	Mix map[string]int `yaml:"mix,omitempty" json:"mix,omitempty"`
	// ValueSize is the bytes to which each value is padded.
	ValueSize int `yaml:"value_size,omitempty" json:"value_size,omitempty"`

	// Watchers counts the watch streams on each node. Every second one is short-lived.
	Watchers int `yaml:"watchers,omitempty" json:"watchers,omitempty"`
	// Watches counts those that share a stream. The default is one.
	Watches int `yaml:"watches,omitempty" json:"watches,omitempty"`
	// WatchLag makes watchers read by fits: at once, a revision in this time, or after a stop of this time.
	WatchLag time.Duration `yaml:"watch_lag,omitempty" json:"watch_lag_ns,omitempty"`
	// Progress is the mean time between a watcher's requests for a progress notice.
	Progress time.Duration `yaml:"progress,omitempty" json:"progress_ns,omitempty"`
}

// WithDefaults fills the zero fields, scaling times by the election timeout.
func (s Settings) WithDefaults(election time.Duration) Settings {
	s.Duration = cmp.Or(s.Duration, 10*election)
	s.Interval = cmp.Or(s.Interval, 3*election/10)
	s.Timeout = cmp.Or(s.Timeout, 3*election)
	s.Clients = cmp.Or(s.Clients, 2)
	s.Keys = cmp.Or(s.Keys, 3)
	return s
}

// Allowing returns the settings for a target whose calls take that long when all is well. The defaults
// assume that a call is quicker than an election. If it is not, nearly all would time out and prove nothing.
func (s Settings) Allowing(latency, election time.Duration) Settings {
	if latency > election {
		s.Timeout, s.Duration = max(s.Timeout, 4*latency), max(s.Duration, 10*latency)
	}
	return s
}

// restAfter is a client's mean rest once the round has had so many calls. Past SlowAfter it grows with their square.
func (s Settings) restAfter(calls int) time.Duration {
	if s.SlowAfter == 0 || calls <= s.SlowAfter {
		return s.Interval
	}
	times := float64(calls) / float64(s.SlowAfter)
	return time.Duration(min(times*times*float64(s.Interval), float64(time.Hour)))
}

// WithoutMembers returns the settings for a round in which a fault changes the members, so that clients must not.
func (s Settings) WithoutMembers() Settings {
	s.Mix = maps.Clone(s.Mix)
	delete(s.Mix, memberAction)
	return s
}

// AddsMembers reports whether clients may add a member that is never started.
func (s Settings) AddsMembers() bool { return s.Mix[memberAction] > 0 }

type span struct {
	key   string
	value time.Duration
}

func (s Settings) spans() []span {
	return []span{{"duration", s.Duration}, {"interval", s.Interval}, {"timeout", s.Timeout}, {"watch_lag", s.WatchLag}, {"progress", s.Progress}}
}

type count struct {
	key         string
	value, most int
}

func (s Settings) counts() []count {
	return []count{
		{"clients", s.Clients, 100}, {"keys", s.Keys, 1000}, {"patient", s.Patient, 100}, {"slow_after", s.SlowAfter, 1e6},
		{"value_size", s.ValueSize, history.MaxValueSize}, {"watchers", s.Watchers, 100}, {"watches", s.Watches, 1000},
	}
}

// A SettingError says which setting is wrong.
type SettingError struct {
	// Key is its path in YAML, below the workload: "mix.put".
	Key string
	Err error
}

func (e *SettingError) Error() string { return e.Err.Error() }
func (e *SettingError) Unwrap() error { return e.Err }

func wrong(key, format string, args ...any) error {
	return &SettingError{key, fmt.Errorf("workload.%s %s", key, fmt.Sprintf(format, args...))}
}

const maxShare = 1000

// Validate returns a *SettingError for a setting that is out of its limits.
func (s Settings) Validate() error {
	for _, span := range s.spans() {
		if span.value != 0 && (span.value < time.Millisecond || span.value > time.Hour) {
			return wrong(span.key, "must be from 1ms to 1h, not %s", span.value)
		}
	}
	for _, count := range s.counts() {
		if count.value < 0 || count.value > count.most {
			return wrong(count.key, "must be from 1 to %d, not %d", count.most, count.value)
		}
	}
	var names []string
	for _, action := range actions {
		names = append(names, action.name)
	}
	total := 0
	for _, name := range slices.Sorted(maps.Keys(s.Mix)) {
		if known, err := suggest.Choose("action", name, names); err != nil {
			return &SettingError{"mix." + name, err}
		} else if known != name {
			return wrong("mix."+name, "must be written %q", known)
		}
		if total += s.Mix[name]; s.Mix[name] < 0 || s.Mix[name] > maxShare {
			return wrong("mix."+name, "must be from 0 to %d, not %d", maxShare, s.Mix[name])
		}
	}
	switch {
	case len(s.Mix) > 0 && total == 0:
		return wrong("mix", "needs an action whose share is above 0")
	case s.Watchers == 0 && (s.Watches != 0 || s.WatchLag != 0 || s.Progress != 0):
		return wrong("watchers", "must be at least 1 for watches, watch_lag or progress to have any effect")
	}
	return nil
}

// OfferedBy returns a *SettingError if the settings ask for more than a system with these operations serves.
func (s Settings) OfferedBy(kinds []history.Kind) error {
	for _, action := range actions {
		if s.Mix[action.name] > 0 && !action.offeredBy(kinds) {
			return wrong("mix."+action.name, "cannot be used: this target has no such operation")
		}
	}
	switch {
	case s.Watchers > 0 && !slices.Contains(kinds, history.Watch):
		return wrong("watchers", "cannot be used: this target has no watches")
	case s.ValueSize > 0 && !slices.Contains(kinds, history.Large):
		return wrong("value_size", "cannot be used: this target does not say that it takes large values")
	}
	return nil
}
