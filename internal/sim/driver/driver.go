// Package driver is for the first process of a simulated world. It starts, kills and pauses the processes of
// the other machines, and disturbs their disks, their clocks and the network between them. For everything else
// the driver uses the ordinary standard library, whose time and sockets are simulated.
//
// It compiles anywhere, but works only in a program built with sim.Prepare and started by sim.Run.
// It imports wire and damage, and nothing else of Conan's.
package driver

import (
	"errors"
	"fmt"
	"io"
	"os"

	"conan.example/conan/internal/sim/wire"
)

// Root is the world's folder, by a path that is the same on every run and works in every process of the world.
// It is also the driver's working directory.
const Root = wire.Root

// MaxMachines is the highest machine number of a node. They are numbered from 1, and 0 is the driver's own.
const MaxMachines = wire.FirstHelper - 1

var errNotSimulated = errors.New("this program was not built for the simulation")

// Main calls run with the world's input, hands its output to the host, and ends the world.
// If run fails, sim.Run returns a *sim.DriverError with the message.
func Main(run func(input []byte) (output []byte, err error)) {
	if err := exchange(run); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func exchange(run func([]byte) ([]byte, error)) error {
	if theKernel == nil {
		return errNotSimulated
	}
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		return fmt.Errorf("reading the world's input: %w", err)
	}
	output, err := run(input)
	if err != nil {
		return err
	}
	_, err = os.NewFile(wire.OutputFD, "output").Write(output)
	return err
}

// Host returns a machine's IP address. Each machine has its own ports, and its own 127.0.0.1.
func Host(machine int) string {
	if machine == 0 {
		return "10.0.0.254"
	}
	return fmt.Sprint("10.0.0.", machine)
}
