package conan

import "embed"

// Source is the module cut down to the program that plays a round inside the simulation. An installed Conan
// compiles that program with the user's Go, since it needs the simulated standard library.
//
//go:embed go.mod go.sum files.go
//go:embed campaign/fault/*.go campaign/internal/engine/*.go campaign/internal/engine/simulated/player/*.go
//go:embed campaign/internal/inject/*.go campaign/internal/round/*.go campaign/internal/workload/*.go
//go:embed targets/*.go targets/internal/*/*.go targets/internal/*/conan.yaml
//go:embed internal/artifact/*.go internal/bounded/*.go internal/cache/*.go internal/child/*.go internal/exit/*.go
//go:embed internal/history/*.go internal/hookrule/*.go internal/jsonlines/*.go internal/monitor/*.go
//go:embed internal/progress/*.go internal/protocol/*.go internal/record/*.go internal/suggest/*.go
//go:embed internal/sim/damage/*.go internal/sim/driver/*.go internal/sim/wire/*.go internal/system/*.go internal/yamlfile/*.go
var Source embed.FS
