// Package version names this build of Conan. It imports nothing of Conan's.
package version

import "runtime/debug"

// String returns the version that the go command stamped into the binary.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
