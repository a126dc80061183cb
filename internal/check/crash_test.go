package check

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
)

func signaturesOf(round Round) (signatures []string) {
	for _, found := range Judge(round).Violations {
		signatures = append(signatures, found.Signature())
	}
	return signatures
}

// The etcd logs come from campaigns. The others are what each runtime printed for a small program.
func TestCrashSignatures(t *testing.T) {
	const preVote = "panic in raft.(*raft).send: term should be set when sending NAME"
	for name, want := range map[string]string{
		"etcd-prevote":        preVote,
		"etcd-prevote-reply":  preVote,
		"etcd-empty-snapshot": "panic in raft.(*raft).maybeSendSnapshot: need non-empty snapshot",
		"go-nil":              "panic in main.(*store).apply: runtime error: invalid memory address or nil pointer dereference",
		"go-cgo":              "panic in main._Cfunc_step: SIGSEGV: segmentation violation",
		"c-assert":            "assertion in log_truncate: index > commit + 1",
		"c-double-free":       "memory error in an unknown place: free(): double free detected in tcache N",
		"c-sanitizer":         "memory error in log_term: heap-use-after-free",
		"cpp-assert":          "assertion in store::log::cut: index > commit",
		"cpp-exception":       "exception in an unknown place: std::out_of_range: no entry at index N",
		"java-uncaught":       "exception in Node.truncate: IllegalStateException: index N is committed in group-N",
		"java-flag":           `exception in Node.main: NumberFormatException: For input string: "--prot"`,
		"java-caught":         "",
		"java-bind":           "exception in Node.main: BindException: Address already in use",
		"go-race":             "data race between main.(*node).currentTerm and main.(*node).startElection",
		"go-handler":          "panic in main.(*server).get: no entry N",
		"rust-panic":          "panic in raft/src/raft_log.rs: to_commit N is out of range [last_index N]",
		"rust-unwrap":         "panic in raft/src/raft_log.rs:4: called `Option::unwrap()` on a `None` value",
	} {
		log, err := os.ReadFile(filepath.Join("testdata", "crashes", name+".log"))
		if err != nil {
			t.Fatal(err)
		}
		round := healthyRound()
		round.Logs[1] = log
		if got := strings.TrimPrefix(strings.Join(signaturesOf(round), "; "), "unexpected-output: "); got != want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
		round.Booted = false
		if got, crash := signaturesOf(round), want != "" && name != "java-flag" && name != "java-bind"; (len(got) > 0) != crash {
			t.Errorf("%s at boot: got %q", name, got)
		}
	}
}

func TestSignalIsACrashEvenAtBoot(t *testing.T) {
	for how, want := range map[string][]string{
		"signal: segmentation fault":               {"unexpected-output: exit (signal: segmentation fault): with no last words"},
		"signal: segmentation fault (core dumped)": {"unexpected-output: exit (signal: segmentation fault): with no last words"},
		"signal: aborted":                          nil,
		"exit status 1":                            nil,
	} {
		round := healthyRound()
		round.Booted, round.Exits = false, []record.Exit{{Node: 1, How: how}}
		if got := signaturesOf(round); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", how, got)
		}
	}
}

func TestOneCauseHasOneSignature(t *testing.T) {
	for _, pair := range [][2]string{
		{"no reply in 1.5s", "no reply in 300ms"},
		{"voters [1 2 3] disagree", "voters [4 5] disagree"},
		{"member 4ebc645f6dfae4ac at /dev/shm/a/n1", "member 91BC3C398FB3C146 at /tmp/b"},
		{"lost 0d9f6a0e-abcd-4c4e-8f00-5a1b2c3d4e5f", "lost \x1b[31m7c1e2b3a-1111-4aaa-beef-0123456789ab\x1b[0m"},
	} {
		if a, b := generalise(pair[0]), generalise(pair[1]); a != b {
			t.Errorf("%q differs from %q", a, b)
		}
	}
	var errors []string
	for _, text := range []string{"read tcp 10.0.0.1:4->10.0.0.2:5: i/o timeout", "dial tcp 10.0.0.2:5: connect: connection refused"} {
		errors = append(errors, unexpectedErrors(Round{Round: &record.Round{History: history.History{{Reply: history.Reply{Error: "503: " + text, Unexpected: true}}}}})[0].Signature())
	}
	if errors[0] != errors[1] {
		t.Errorf("got %q", errors)
	}
}

func TestExitsAreToldApart(t *testing.T) {
	const segfault = "signal: segmentation fault"
	for want, exit := range map[string]record.Exit{
		"exit (exit status 1): after cannot open segment N":     {How: "exit status 1", Output: "ok\n2026/01/02 03:04:05 cannot open segment 7\n"},
		"exit (exit status 1): after the WAL is torn":           {How: "exit status 1", Output: `{"level":"error","ts":"2026-01-02T03:04:05Z","msg":"the WAL is torn"}`},
		"exit (exit status 1): with no last words":              {How: "exit status 1", Output: "serving\n", Silence: time.Minute},
		"exit (signal: segmentation fault): in log_append":      {How: segfault, Output: "serving\n", Site: "log_append"},
		"exit (signal: segmentation fault): after catching up":  {How: segfault, Output: "2026-01-02T03:04:05.123Z catching up\n"},
		"fatal log line: disk":                                  {How: "signal: aborted", Output: "FATAL disk\n    @ 0x1234 abort\n"},
		"fatal log line: cold; exit (exit status 1): after bye": {How: "exit status 1", Output: "FATAL cold\nbye\n"},
	} {
		round := healthyRound()
		exit.Node = 1
		round.Exits, round.Logs[0] = []record.Exit{exit}, []byte(exit.Output)
		if got := strings.ReplaceAll(strings.Join(signaturesOf(round), "; "), "unexpected-output: ", ""); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALongLogKeepsItsCrashes(t *testing.T) {
	round, filler := healthyRound(), strings.Repeat("all is well\n", maxLogBytes/10)
	log := Abridge([]byte("FATAL early\n"+filler+panicLog+filler), round.FatalLogs)
	if round.Logs[0] = log; len(log) > maxLogBytes+1<<16 || len(signaturesOf(round)) != 2 {
		t.Errorf("%d bytes, with %q", len(log), signaturesOf(round))
	}
}

// These are the signatures that the files of format version 1 hold for each cause.
func TestVersion1SignaturesStillNameTheirCauses(t *testing.T) {
	for stored, change := range map[string]func(*Round){
		"inconsistency: replicas differ":                       func(r *Round) { r.Recovery.Nodes[2].Position = 6 },
		"inconsistency: history is not linearizable":           func(r *Round) { r.History = writeThenRead(history.OK, "") },
		"unexpected-output: exit (signal: segmentation fault)": func(r *Round) { r.Exits = []record.Exit{{Node: 1, How: "signal: segmentation fault", Site: "f"}} },
		"unexpected-output: fatal log line: FATAL": func(r *Round) {
			r.FatalLogs, r.Logs[0] = []*regexp.Regexp{regexp.MustCompile("FATAL")}, []byte("FATAL: no disk")
		},
	} {
		round := healthyRound()
		change(&round)
		cause, migrated := Judge(round).Causes()[0], CauseOfVersion1(stored)
		if !cause.IsNamedBy(stored) || migrated.Signature() != stored || cause.Signature() == stored {
			t.Errorf("%q, migrated as %+v, is now %+v", stored, migrated, cause)
		}
		if other := (Cause{cause.Kind, cause.Name, "another bug"}); other.IsNamedBy(cause.Signature()) {
			t.Errorf("%q also names %+v", cause.Signature(), other)
		}
	}
}

func TestRootOf(t *testing.T) {
	const (
		leaders  = "cluster-status: two leaders in one term"
		commits  = "inconsistency: different entries committed at one index"
		replicas = "inconsistency: replicas differ"
		order    = "inconsistency: history is not linearizable"
		goesBack = "inconsistency: the revision goes back"
		twice    = "inconsistency: an insert is stored more than once"
		late     = "inconsistency: a write reported as failed took effect"
		crash    = "unexpected-output: panic in a.f: oops"
		another  = "unexpected-output: panic in b.g: oops"
		silent   = "out-of-service: a node does not answer"
	)
	for name, c := range map[string]struct{ round, roots []string }{
		"a lost write":                 {[]string{crash, commits, order, replicas, silent}, []string{commits, commits, commits, commits, commits}},
		"a split brain":                {[]string{order, commits, leaders}, []string{leaders, leaders, leaders}},
		"a skipped entry":              {[]string{order, replicas, crash}, []string{replicas, replicas, crash}},
		"a crash and a stale read":     {[]string{crash, order, silent}, []string{crash, order, silent}},
		"a stale read":                 {[]string{goesBack, order}, []string{order, order}},
		"two crashes":                  {[]string{crash, another}, []string{crash, another}},
		"two wrong answers":            {[]string{order, twice}, []string{order, twice}},
		"what a correct system may do": {[]string{commits, late}, []string{commits, late}},
	} {
		var causes []Cause
		for _, signature := range c.round {
			causes = append(causes, CauseOfVersion1(signature))
		}
		for i, signature := range c.round {
			if got := CauseOfVersion1(signature).RootAmong(causes).Signature(); got != c.roots[i] {
				t.Errorf("%s: the root of %q is %q", name, signature, got)
			}
		}
	}
}

func FuzzCrashReport(f *testing.F) {
	logs, _ := filepath.Glob("testdata/crashes/*")
	for _, path := range logs {
		log, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(log)
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		for _, found := range crashes(Round{Round: &record.Round{Booted: true, Logs: [][]byte{log}, Exits: []record.Exit{{Node: 1, How: "exit status 2", Output: string(log)}}}}) {
			if strings.Contains(found.Signature(), "\n") {
				t.Fatalf("the signature %q is not one line", found.Signature())
			}
		}
	})
}

func TestEvidenceOfACrashEndsWithItsProcess(t *testing.T) {
	round := healthyRound()
	round.Logs[0], round.Exits = []byte(panicLog+"starting again\n"), []record.Exit{{Node: 1, How: "exit status 2", Output: panicLog, Restarted: true}}
	if found := Judge(round).Violations; len(found) != 1 || !strings.HasSuffix(found[0].Evidence, "log.go:324 +0xf3") {
		t.Errorf("got %+v", found)
	}
}

func TestARoundThatIsCutShortKeepsItsCrashes(t *testing.T) {
	for log, want := range map[string]int{panicLog: 1, "all is well": 0} {
		verdict := Judge(Round{Round: &record.Round{Failure: "n2 opened a UDP socket", Logs: [][]byte{[]byte(log)}}})
		if len(verdict.Violations) != want || verdict.Inconclusive == "" {
			t.Errorf("got %+v", verdict)
		}
	}
}

func TestALostWriteExplainsOnlyTheSwapsThatMissIt(t *testing.T) {
	of := func(anomaly Anomaly) Cause { return Cause{Kind: NotLinearizable, Detail: string(anomaly)} }
	if !of(LostWrite).Explains(of(WrongSwap)) || of(WrongSwap).Explains(of(LostWrite)) || of(LostWrite).Explains(of(LostWrite)) {
		t.Error("the order of a lost write and a wrong swap is wrong")
	}
}
