// The player plays one round inside a simulated world, as the world's first process. It is the live engine's
// round on simulated machines. Package simulated compiles and starts it.
package main

import (
	"bytes"
	"context"
	"encoding/gob"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/round"
	"conan.example/conan/internal/sim/driver"
	"conan.example/conan/targets"
)

func main() { driver.Main(play) }

func play(text []byte) ([]byte, error) {
	order, err := engine.DecodeOrder(text)
	if err != nil {
		return nil, err
	}
	if order.Target.System, err = targets.FromSpec(order.Spec); err != nil {
		return nil, err
	}
	order.Target.Binary, order.Target.Helpers = engine.NodeProgram, map[string]string{}
	for name := range order.Target.System.Helpers {
		order.Target.Helpers[name] = engine.HelperProgram(name)
	}
	var encoded bytes.Buffer
	err = gob.NewEncoder(&encoded).Encode(round.Play(context.Background(), machines{}, order.Target, order.Input, stages{order.Needs}))
	return encoded.Bytes(), err
}
