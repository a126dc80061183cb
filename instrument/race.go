package instrument

import (
	"debug/buildinfo"
	"runtime/debug"
	"slices"

	"conan.example/conan/internal/exit"
)

// checkRace refuses Options.Race for a program that Conan does not compile with the go command.
func checkRace(recipe Recipe, options Options) error {
	switch {
	case !options.Race:
		return nil
	case recipe.Copy != nil:
		return exit.Inputf("--race turns on Go's race detector, and %s is not written in Go", recipe.Name)
	case recipe.Binary != "":
		return exit.Inputf("--race needs Go source to build, and %s is run as it is; give build.main in place of build.binary, or build it with \"go build -race\" and leave out --race", recipe.Binary)
	}
	return nil
}

// HasRaceDetector reports whether the binary was compiled with Go's race detector. It asks the binary
// itself, since GOFLAGS or the user's own build command can turn that on as well as Options.Race.
func (b *Build) HasRaceDetector() bool {
	info, err := buildinfo.ReadFile(b.Binary)
	return err == nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
