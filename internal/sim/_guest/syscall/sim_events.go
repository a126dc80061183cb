package syscall

import "runtime"

// A simEvent is something that will happen to one end of a connection.
type simEvent struct {
	at    int64
	order uint64 // breaks ties, first come first served
	// position is how much of the sender's data has arrived with this event.
	position int64
	end      simEndID
	// generation tells whether the connection is still the one that the event was meant for.
	generation uint32
	kind       simEventKind
}

func (e *simEvent) before(other *simEvent) bool {
	return e.at < other.at || e.at == other.at && e.order < other.order
}

// simEvents is a binary heap, earliest first.
type simEvents struct {
	count  int
	pushed uint64
	heap   [1 << 20]simEvent
}

func (q *simEvents) earliest() int64 {
	if q.count == 0 {
		return simNever
	}
	return q.heap[0].at
}

func (q *simEvents) push(e simEvent) {
	if q.count == len(q.heap) {
		runtime.SimRefuse("limit", "had over a million packets in flight")
	}
	q.pushed++
	e.order = q.pushed
	i := q.count
	for ; i > 0 && e.before(&q.heap[(i-1)/2]); i = (i - 1) / 2 {
		q.heap[i] = q.heap[(i-1)/2]
	}
	q.heap[i] = e
	q.count++
}

func (q *simEvents) pop() simEvent {
	q.count--
	first, last := q.heap[0], q.heap[q.count]
	i := 0
	for child := 1; child < q.count; child = 2*i + 1 {
		if child+1 < q.count && q.heap[child+1].before(&q.heap[child]) {
			child++
		}
		if !q.heap[child].before(&last) {
			break
		}
		q.heap[i], i = q.heap[child], child
	}
	q.heap[i] = last
	return first
}
