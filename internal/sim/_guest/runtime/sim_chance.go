package runtime

// Each goroutine has a random stream of its own for each purpose, and its streams follow from its parent's.
// So one more draw, or one more goroutine, leaves all unrelated draws as they were.

const (
	simForPrograms = iota // math/rand
	simForMaps
	simForSelect
	simForSwitches
	simForEntropy // crypto/rand
	simForChildren
	simPurposes
)

// A simGoroutine is the simulation's part of a g.
type simGoroutine struct {
	id    uint64
	draws [simPurposes]uint64
	// steps counts the switch points and clock readings since the goroutine last blocked by itself.
	steps uint32
	// preempted says that it has lost the thread without doing so.
	preempted bool
	// callbacks is how many calls from C the goroutine is inside.
	callbacks uint32
	// system marks the runtime's own goroutines, those of finalizers too. They run first and take no virtual time.
	system bool
}

// SimHash mixes two numbers into one that looks random, with SplitMix64's finalizer.
//
//go:nosplit
func SimHash(a, b uint64) uint64 {
	x := a + (b+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

//go:nosplit
func (s *simGoroutine) draw(purpose uint64) uint64 {
	s.draws[purpose]++
	return SimHash(s.id^simProcess.seed, s.draws[purpose]*simPurposes+purpose)
}

func simNewGoroutine(child, parent *g) {
	child.sim = simGoroutine{system: isSystemGoroutine(child, false)}
	if !child.sim.system {
		child.sim.id = parent.sim.draw(simForChildren)
	}
}

func simSelectOrder(n uint32) uint32 { return uint32(getg().sim.draw(simForSelect) % uint64(n)) }

// SimEntropy returns eight bytes of what the process gets in place of the kernel's randomness.
func SimEntropy() uint64 { return getg().sim.draw(simForEntropy) }
