// Package coverage reads from records what a round reached: its fitness, its novelty, and the messages and points
// that triggers can aim at. It imports lab, fuzz, fault and the packages under internal.
package coverage

import (
	"iter"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/record"
)

// A Survey learns which messages and points really occur, so that few rounds wait on a trigger that
// never comes. A lone node runs other code than a member of a cluster, so it is surveyed apart.
type Survey struct {
	cluster, alone census
	// functions is by the number of the point or marker.
	functions []string
}

type census struct {
	rounds, calmRounds int
	seen               map[counter]*frequency
	// groups has the names of Raft groups that every round with no fault has had. Others are drawn anew at each boot.
	groups []string
}

// A counter names one of the counts in a record: a message type at a trigger point, or a point's number with the site atPoint.
type counter struct{ site, number int }

const atPoint = -1

type frequency struct{ rounds, calmRounds, total int }

func counters(counts record.Counts) iter.Seq2[counter, uint64] {
	return func(yield func(counter, uint64) bool) {
		for site, messages := range counts.Messages {
			for message, count := range messages {
				if count > 0 && !yield(counter{site, message}, count) {
					return
				}
			}
		}
		for point, count := range counts.Points {
			if count > 0 && !yield(counter{atPoint, point}, count) {
				return
			}
		}
	}
}

func (s counter) in(counts *record.Counts) uint64 {
	if s.site == atPoint {
		return counts.Points[s.number]
	}
	return counts.Messages[s.site][s.number]
}

// Observe takes in a round.
func (s *Survey) Observe(result *lab.Result) {
	if !result.Booted {
		return
	}
	c := &s.cluster
	if result.Nodes == 1 {
		c = &s.alone
	}
	calm := len(result.Fired) == 0
	if c.rounds++; calm {
		c.calmRounds++
	}
	var groups []string
	for _, group := range result.Groups() {
		if len(result.OtherGroups) > 0 && (c.seen == nil || slices.Contains(c.groups, group.GroupName)) {
			groups = append(groups, group.GroupName)
		}
	}
	if calm {
		c.groups = slices.Sorted(slices.Values(groups))
	}
	if c.seen == nil {
		c.seen = map[counter]*frequency{}
	}
	for key, count := range counters(result.Traffic) {
		if c.seen[key] == nil {
			c.seen[key] = &frequency{}
		}
		c.seen[key].rounds++
		c.seen[key].total += int(count)
		if calm {
			c.seen[key].calmRounds++
		}
	}
}

func (c *census) figures(f *frequency) (calm bool, share, perRound float64) {
	// A busy machine can cause an election in a round with no fault, but not in most.
	return 4*f.calmRounds > 3*c.calmRounds, float64(f.rounds) / float64(c.rounds), float64(f.total) / float64(f.rounds)
}

// Traffic lists the messages that have been seen. The paper has no trigger at a candidate.
func (s *Survey) Traffic(messages []fault.MessageType, candidates bool) []fault.Traffic {
	var traffic []fault.Traffic
	for number, site := range fault.Sites() {
		for i, message := range messages {
			if f := s.cluster.seen[counter{number, i}]; f != nil && (site.Role != fault.Candidate || candidates) {
				seen := fault.Traffic{Site: site, Message: message.Name}
				seen.Calm, seen.Share, seen.PerRound = s.cluster.figures(f)
				traffic = append(traffic, seen)
			}
		}
	}
	return traffic
}

// Groups lists the Raft groups that a trigger can name.
func (s *Survey) Groups() []string { return s.cluster.groups }

// Points lists the points and markers that have been reached.
func (s *Survey) Points(l *lab.Lab) []fault.Reach {
	for len(s.functions) < len(l.Points) {
		s.functions = append(s.functions, l.Build.FunctionAt(len(s.functions)))
	}
	var reached []fault.Reach
	for number, name := range l.Points {
		for _, c := range []*census{&s.cluster, &s.alone} {
			f := c.seen[counter{atPoint, number}]
			if f == nil {
				continue
			}
			reach := fault.Reach{Point: name, Function: s.functions[number], Alone: c == &s.alone}
			reach.Calm, reach.Share, reach.PerRound = c.figures(f)
			reached = append(reached, reach)
		}
	}
	return reached
}

// Openings lists what a trigger could have matched in a round, each with the faults that it followed.
func Openings(result *lab.Result) []fuzz.Opening {
	var found []fuzz.Opening
	points, messages, sites := result.Lab.Points, result.Lab.Messages, fault.Sites()
	for key, count := range counters(result.Traffic) {
		opening := fuzz.Opening{First: -1, Last: -1, Matches: int(count)}
		switch {
		case key.site == atPoint:
			opening.Point = points[key.number]
		case key.number < len(messages):
			opening.Site, opening.Message = sites[key.site], messages[key.number].Name
		default:
			continue
		}
		// Traffic starts after the boot and ends at the healing, but a fault's counts include the boot.
		atBoot := key.in(&result.Counts) - key.in(&result.Caused)
		for _, fired := range result.Fired {
			before := key.in(fired.Counts) - atBoot
			if before == 0 {
				opening.First = fired.Step
			}
			if before < count {
				opening.Last, opening.Matches = fired.Step, int(count-before)
			}
		}
		found = append(found, opening)
	}
	return found
}
