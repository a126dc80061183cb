package config

import (
	"slices"
	"strings"
)

const dataCorrupted, indexCorrupted = "XX001", "XX002"

// excusedStates are the SQLSTATE classes and codes that a correct server may answer Conan's statements
// with, under faults or load. Any other is a finding: corrupt data or indexes (XX), a missing file (58P01),
// a broken constraint (23). The list of codes is appendix A of PostgreSQL's manual.
var excusedStates = []string{
	"08",    // a broken connection
	"0A",    // a feature that a standby does not support
	"25",    // a standby's refusal to write, or a transaction that timed out
	"40",    // a rollback: a deadlock, or a conflict with another transaction or with recovery
	"53",    // no room, memory or connection left
	"55",    // a lock that is taken, or a server that is still in recovery
	"57",    // a cancellation, or a server that is starting or stopping
	"58000", // a failed system call
	"58030", // a failed read or write
	"72",    // a snapshot that is too old
	// A standby that lags may not have the user, the database, the schema, the tables or their grants yet.
	"28", "3D", "3F", "42P01", "42501",
}

// excusedState also holds for a server that gives no code.
func excusedState(code string) bool {
	return code == "" || slices.ContainsFunc(excusedStates, func(prefix string) bool { return strings.HasPrefix(code, prefix) })
}
