package lab

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	// Longer than a boot, so that the next sample includes the load of the round that was just started.
	spareInterval = 400 * time.Millisecond
	spareShare    = 0.15
)

// watchSpareCores signals whenever the processors have been idle enough for one more round. Rounds
// with long faults mostly wait, so no fixed number of them suits every campaign. Only Linux tells.
func watchSpareCores(ctx context.Context) <-chan struct{} {
	spare := make(chan struct{})
	go func() {
		for idle, total, err := processorTicks(); err == nil; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(spareInterval):
			}
			idleBefore, totalBefore := idle, total
			if idle, total, err = processorTicks(); idle-idleBefore > spareShare*(total-totalBefore) {
				select {
				case spare <- struct{}{}:
				default:
				}
			}
		}
	}()
	return spare
}

func processorTicks() (idle, total float64, err error) {
	stat, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, 0, err
	}
	var user, nice, system, waiting, interrupts, soft, stolen float64
	_, err = fmt.Sscanf(string(stat), "cpu %f %f %f %f %f %f %f %f", &user, &nice, &system, &idle, &waiting, &interrupts, &soft, &stolen)
	return idle, user + nice + system + idle + waiting + interrupts + soft + stolen, err
}
