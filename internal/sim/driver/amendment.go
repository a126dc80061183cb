package driver

import (
	"fmt"
	"time"

	"conan.example/conan/internal/sim/wire"
)

// ExpectAmendments makes the times of the world's amendments count from origin. At each, take is called on a goroutine of
// its own. No time passes until it blocks.
func ExpectAmendments(origin time.Time, take func(input []byte)) {
	theKernel.expectAmendments(origin.UnixNano(), func() { go take(fetchAmendment()) })
}

// fetchAmendment needs no lock: it is called between turns, when no other request is under way.
func fetchAmendment() []byte {
	reply, err := ask(wire.Request{Amendment: true})
	if err != nil {
		panic(fmt.Sprint("the simulation's host is gone: ", err))
	}
	return reply.Amendment
}

// AmendmentIsAhead reports whether one is still to come.
func AmendmentIsAhead() bool { return theKernel.stopIsAhead() }
