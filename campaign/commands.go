package campaign

import (
	"conan.example/conan/campaign/internal/debugger"
	"conan.example/conan/campaign/internal/doctor"
	"conan.example/conan/campaign/internal/finding"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/observe"
	"conan.example/conan/campaign/internal/overhead"
	"conan.example/conan/campaign/internal/replay"
	"conan.example/conan/campaign/internal/search"
)

// A Source says what to build. Its zero value is ./conan.yaml if there is one, and else built-in etcd.
type Source = lab.Source

// A Summary is what a campaign did and found, over all its runs.
type Summary = finding.Summary

// A Finding is one cause, with how many rounds showed it.
type Finding = finding.Finding

// The rest of this file is for Conan's own command line and experiments, and may change with any release.
type (
	ReplayOptions  = replay.Options
	ReplaySummary  = replay.Summary
	RegressOptions = replay.RegressOptions
	DebugOptions   = debugger.Options
	ShrinkOptions  = replay.ShrinkOptions
	DoctorOptions  = doctor.Options
	MonitorOptions = observe.Options
	Bench          = overhead.Bench
)

// The commands beside Run, and the names that Options.Baseline takes.
var (
	Replay    = replay.Run
	Regress   = replay.Regress
	Debug     = debugger.Run
	Shrink    = replay.Shrink
	Doctor    = doctor.Run
	Monitor   = observe.Run
	AddKnown  = finding.AddKnown
	Baselines = search.Baselines
)
