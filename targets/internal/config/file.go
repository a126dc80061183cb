package config

import (
	"regexp"
	"slices"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
)

const formatVersion = 1

// A file is a conan.yaml. The help tags become the descriptions in its JSON Schema.
type file struct {
	Version         int      `yaml:"version" need:"" help:"The format's version: 1."`
	Name            string   `yaml:"name" help:"What results call the system. Default: the folder's name."`
	Build           build    `yaml:"build" help:"How to get the program."`
	Nodes           int      `yaml:"nodes" help:"The size of a cluster. Default: 3."`
	Smaller         []int    `yaml:"smaller" help:"Sizes below nodes that some rounds take instead, such as [3, 1]."`
	Timing          timing   `yaml:"timing" need:"" help:"The timers that nodes run with. Faults and the workload are scaled by them."`
	Node            node     `yaml:"node" need:"" help:"How to start a node."`
	Knobs           knobs    `yaml:"knobs" help:"Settings that vary from round to round: each name with its values, the default first. Use one as {{knobs.NAME}}."`
	DurabilityKnobs []string `yaml:"durability_knobs" help:"The knobs that keep their default in rounds with a power cut, because their other values give up that promise."`
	Status          *status  `yaml:"status" help:"The request for a node's role and term. Default: what the hooks report."`
	Replica         *replica `yaml:"replica" help:"The request for a node's own copy of the data."`
	Workload        workload `yaml:"workload" need:"" help:"What clients do: one of http, sql and driver."`
	Replace         *replace `yaml:"replace" help:"How a member leaves, and how a new one joins. Without it there is no replace fault."`
	Errors          verdicts `yaml:"errors" help:"What the errors that clients get mean."`
	Logs            logs     `yaml:"logs" help:"What log lines mean."`
	Setup           command  `yaml:"setup" help:"A command to run once there is a leader, before the first write."`
	SetupFirst      bool     `yaml:"setup_first" help:"Run setup without waiting for a leader, for a system that has none until then."`
	Oracle          command  `yaml:"oracle" help:"A command that judges each round. It reads the history, and reports by printing and exiting with 1."`
}

type timing struct {
	Election  time.Duration `yaml:"election" need:"" help:"The election timeout."`
	Heartbeat time.Duration `yaml:"heartbeat" help:"The heartbeat interval. Default: a tenth of election."`
	Stock     time.Duration `yaml:"stock" help:"The election timeout that the system ships with. Simulated rounds run with it."`
}

type node struct {
	Command   command             `yaml:"command" need:"" help:"The program and its arguments."`
	Bootstrap command             `yaml:"bootstrap" help:"More arguments for the first start of n1."`
	Join      command             `yaml:"join" help:"More arguments for the first start of each other node."`
	Tuning    command             `yaml:"tuning" help:"More arguments that suit short rounds, such as frequent snapshots."`
	Member    template            `yaml:"member" help:"How {{members}} and {{others}} write one node. Default: {{advertise}}."`
	Self      template            `yaml:"self" help:"How {{members}} writes the node itself, if it listens at its own entry. Default: as member."`
	Separator *string             `yaml:"separator" help:"What stands between members. Default: a comma."`
	Env       map[string]template `yaml:"env" help:"Environment variables."`
	Files     map[string]template `yaml:"files" help:"Files to write in the node's folder, by name."`
	Ready     *ready              `yaml:"ready" help:"What to wait for after starting n1, before the others start."`
}

type ready struct {
	Path template `yaml:"path" help:"An HTTP path that answers with 2xx."`
	Log  pattern  `yaml:"log" help:"A regular expression that the node's output matches."`
	Each bool     `yaml:"each" help:"Wait after every node, not just n1."`
}

type workload struct {
	HTTP        *httpWorkload `yaml:"http" help:"A request for each operation."`
	SQL         *sqlWorkload  `yaml:"sql" help:"Conan's own statements, on two tables that it creates."`
	Driver      *driver       `yaml:"driver" help:"A process that makes the calls, and speaks JSON lines."`
	Chores      []request     `yaml:"chores" help:"Requests for upkeep that leaves the data as it is, such as a snapshot or a backup. Some rounds make them."`
	LargeValues bool          `yaml:"large_values" help:"Some rounds may pad values to as much as 256 KiB."`
	Consistency consistency   `yaml:"consistency" help:"What the system promises. Default: linearizable."`
	Serves      servers       `yaml:"serves" help:"Which nodes take calls in a healthy cluster. Default: all."`
}

type verdicts struct {
	Failed   patterns `yaml:"failed" help:"Errors after which a write surely had no effect. Any other leaves its outcome unknown."`
	Expected patterns `yaml:"expected" help:"Other errors that faults may cause. If given, an answer that matches neither list is a finding."`
	Reads    patterns `yaml:"reads" help:"More errors that are expected, but only of a read."`
	Lost     patterns `yaml:"lost" help:"Errors that say that data is gone. If one is still given after the time to recover, its words name the finding."`
}

type logs struct {
	Fatal    patterns `yaml:"fatal" help:"Lines that are findings. Go panics always are."`
	Expected patterns `yaml:"expected" help:"Lines that are no finding. Nor is an exit whose last line is one."`
}

type consistency history.Consistency

func (consistency) choices() []history.Consistency {
	return []history.Consistency{history.Linearizable, history.StaleReads, history.Eventual}
}

func (c *consistency) UnmarshalText(text []byte) error {
	choice, err := suggest.Choose("consistency", string(text), c.choices())
	*c = consistency(choice)
	return err
}

type servers string

const leaderOnly servers = "leader"

func (servers) choices() []servers { return []servers{"all", leaderOnly} }

func (s *servers) UnmarshalText(text []byte) (err error) {
	*s, err = suggest.Choose("value for serves", string(text), s.choices())
	return err
}

type pattern struct{ compiled *regexp.Regexp }

func (p *pattern) DecodeYAML(value yamlfile.Value) (err error) {
	var text string
	if err := value.Decode(&text); err != nil {
		return err
	}
	if text == "" {
		return value.Errorf("an empty pattern would match everything")
	}
	if p.compiled, err = regexp.Compile(text); err != nil {
		return value.Errorf("%w; a pattern is a regular expression, so put \\ before a ( [ * or + that stands for itself", err)
	}
	return nil
}

type patterns []pattern

func (p patterns) compiled() []*regexp.Regexp {
	var all []*regexp.Regexp
	for _, one := range p {
		if one.compiled != nil {
			all = append(all, one.compiled)
		}
	}
	return all
}

func (p patterns) match(text string) bool {
	return slices.ContainsFunc(p.compiled(), func(r *regexp.Regexp) bool { return r.MatchString(text) })
}
