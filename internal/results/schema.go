// Package results is the Parquet schema of Conan's measurements, with its writer and reader.
// Of Conan's packages it imports only the helpers under internal.
package results

// A Campaign is one run of one strategy against one build. Other tables name it by its ID.
type Campaign struct {
	ID      string `json:"campaign"`
	Started string `json:"started"` // RFC 3339, UTC
	// System is the target without its version ("etcd"); Target is what a user would type ("etcd@v3.7.4").
	System  string `json:"system"`
	Target  string `json:"target"`
	Library string `json:"library"` // the consensus library and its version
	Replace string `json:"replace"` // the --replace flags in use, comma-separated, or a plan's words for its edits
	// Strategy is "conan", a baseline's name, or the name of a researcher's strategy.
	Strategy string `json:"strategy"`
	Profile  string `json:"profile"` // "default" or "paper"
	// PointsFrom is who proposed the points: "static", "llm:MODEL", "static+llm:MODEL", "user" or "mixed".
	PointsFrom   string `json:"points_from"`
	Faults       string `json:"faults"` // the kinds allowed, comma-separated, or "none"
	Seed         int64  `json:"seed"`
	Nodes        int64  `json:"nodes"`
	Jobs         int64  `json:"jobs"`
	Settings     string `json:"settings"` // JSON: timing, workload and search settings
	ConanVersion string `json:"conan_version"`
	GoVersion    string `json:"go_version"`
	Machine      string `json:"machine"` // system, architecture and cores
	// HookLines is the most lines that instrumenting added at any one trigger point.
	HookLines int64 `json:"hook_lines"`

	Labels

	// These are known when the campaign stops.
	Seconds      float64 `json:"seconds"`
	BuildSeconds float64 `json:"build_seconds"`
	Finished     bool    `json:"finished"` // false if it was interrupted
	// WhyUntested says why its rounds were too poor to count as a pass, if they were.
	WhyUntested string `json:"untested"`
	// Symptoms is JSON: for each signature that the campaign listed only as a symptom, that of the finding above it.
	Symptoms string `json:"symptoms"`
}

// Labels place a campaign in a plan. They are empty for a campaign run by hand.
type Labels struct {
	Plan       string `json:"plan"`
	Experiment string `json:"experiment"`
	Repetition int64  `json:"repetition"`
	Bug        string `json:"bug"` // the benchmark bug that this build has
	// Inputs is JSON: a digest of the plan's own strategy and points file, by which a resumed plan sees that they changed.
	Inputs string `json:"inputs"`
}

// A Point is a state change point of a campaign's build.
type Point struct {
	Campaign string  `json:"campaign"`
	Point    int64   `json:"point"` // its number in the build, from 0
	ID       string  `json:"id"`
	File     string  `json:"file"`
	Line     int64   `json:"line"`
	Function string  `json:"function"`
	Category string  `json:"category"`
	Weight   float64 `json:"weight"` // as fitness uses it, after calibration
	Reason   string  `json:"reason"`
}

// TooManyInconclusive reports whether so many of the rounds were not judged that finding nothing in the rest is no pass.
func TooManyInconclusive(inconclusive, rounds int) bool { return 5*inconclusive > rounds }

// A Round is one boot, workload and check. Rounds are numbered from 1: simulated ones in the order of their inputs,
// and live ones in the order that they finish.
type Round struct {
	Campaign string  `json:"campaign"`
	Round    int64   `json:"round"`
	Elapsed  float64 `json:"elapsed"` // the campaign's seconds when the round finished
	CPU      float64 `json:"cpu"`     // and its processor time, with that of the nodes
	Seconds  float64 `json:"seconds"`
	Verdict  string  `json:"verdict"`  // "pass", "finding" or "inconclusive"
	Reason   string  `json:"reason"`   // why a part of it could not be judged
	Sequence string  `json:"sequence"` // a one-line YAML list
	Steps    int64   `json:"steps"`
	// StepsReached is how many steps ran before the round ended.
	StepsReached int64 `json:"steps_reached"`
	// Operator is how the strategy made the sequence: such as "generate", "branch" or a mutation's name.
	Operator  string  `json:"operator"`
	Fitness   float64 `json:"fitness"`
	Threshold float64 `json:"threshold"`
	Kept      bool    `json:"kept"` // the strategy valued it: for its fitness, or for showing something new
	OK        int64   `json:"ok"`   // client operations, by outcome
	Failed    int64   `json:"failed"`
	Unknown   int64   `json:"unknown"`
	// Calls is JSON: for each kind of call, how many were made and how many ended ok.
	Calls string `json:"calls"`
	// Checks is JSON: each check that applies to the target, and why it did not run if it did not.
	Checks string `json:"checks"`
	// Setting is JSON: the round's cluster size, load and knobs.
	Setting string `json:"setting"`
	// Digest sums up a simulated round's packets, history and logs. It is empty for a live round.
	Digest string `json:"digest"`
	// Features are the search's novelty keys that no earlier round had. Parquet holds eight little-endian bytes for each.
	Features []uint64 `json:"features"`
}

// A Hit is how often a point was reached in a round, over all nodes. Zero counts have no row.
type Hit struct {
	Campaign string `json:"campaign"`
	Round    int64  `json:"round"`
	Point    int64  `json:"point"`
	Count    int64  `json:"count"`
}

// A Fault is a fault that took effect. Times are seconds from the start of the round's workload.
type Fault struct {
	Campaign string  `json:"campaign"`
	Round    int64   `json:"round"`
	Step     int64   `json:"step"` // its place in the sequence, from 1
	Kind     string  `json:"kind"`
	Node     int64   `json:"node"` // from 1
	Start    float64 `json:"start"`
	End      float64 `json:"end"`
	Detail   string  `json:"detail"`
}

// A Finding is one signature shown by one round.
type Finding struct {
	Campaign  string `json:"campaign"`
	Round     int64  `json:"round"`
	ID        string `json:"id"` // the same for every round with this signature
	Oracle    string `json:"oracle"`
	Signature string `json:"signature"`
	// Kind, Name and Detail are the cause from which the signature is printed.
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Detail string `json:"detail"`
	// Rerun is 0 if the round itself showed it. Else it numbers the later run that did, of a variant of the round's sequence.
	Rerun     int64  `json:"rerun"`
	Title     string `json:"title"`
	Byzantine bool   `json:"byzantine"` // a term or corrupt fault fired in this round
	// Circumstances has a word for the cluster's size ("nodes=3"), for each kind of fault and of call in the round,
	// and for each knob that is not at its default ("pre-vote=false").
	Circumstances string `json:"circumstances"`
	// Evidence is the operations or log lines that show it. Only a round with a timeline has it.
	Evidence string `json:"evidence"`
	File     string `json:"file"` // the saved sequence, relative to the campaign's folder
}

// A RoleChange is a node's new role. Only a round that was saved as a finding keeps them.
type RoleChange struct {
	Campaign string  `json:"campaign"`
	Round    int64   `json:"round"`
	Node     int64   `json:"node"`
	Time     float64 `json:"time"` // seconds from the start of the workload; negative during boot
	Role     string  `json:"role"` // "leader", "follower" or "candidate"
	Term     uint64  `json:"term"`
}

// An Operation is a client's call. Only a round that was saved as a finding keeps them.
type Operation struct {
	Campaign string `json:"campaign"`
	Round    int64  `json:"round"`
	Client   int64  `json:"client"`
	Node     int64  `json:"node"`
	Kind     string `json:"kind"`
	Key      string `json:"key"`
	Value    string `json:"value"`
	Expect   string `json:"expect"`
	Outcome  string `json:"outcome"`
	Read     string `json:"read"`
	Swapped  bool   `json:"swapped"`
	Error    string `json:"error"`
	StartNS  int64  `json:"start_ns"`
	EndNS    int64  `json:"end_ns"`
}

// Rows are everything that one round adds to a campaign.
type Rows struct {
	Round      Round
	Hits       []Hit
	Faults     []Fault
	Findings   []Finding
	Roles      []RoleChange
	Operations []Operation
	// Amends says that these rows only add the findings of a rerun to an earlier round.
	Amends bool `json:",omitempty"`
}
