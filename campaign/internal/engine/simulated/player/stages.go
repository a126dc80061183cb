package main

import (
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/sim/driver"
)

// stages implements engine.Stages with the world's amendments.
type stages struct{ needs engine.Needs }

func (s stages) Needs() engine.Needs { return s.needs }
func (stages) Ahead() bool           { return driver.AmendmentIsAhead() }

func (stages) Follow(began time.Time, take func(fault.Sequence)) {
	driver.ExpectAmendments(began, func(text []byte) {
		stage, err := fault.Parse(string(text))
		if err != nil {
			panic(err) // Conan itself has written it
		}
		take(stage)
	})
}
