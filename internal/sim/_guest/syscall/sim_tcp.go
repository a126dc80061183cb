package syscall

// This is TCP as a program can see it: ordered bytes, bounded buffers, and loss that shows only as delay.

const (
	// A connection buffers simWindow bytes at the receiver, and as many again at the sender, in each direction.
	simWindow     = 128 << 10
	simBufferSize = 2 * simWindow

	// The retransmission timeout doubles up to the lowest cap that Linux can be given.
	simLongestRetry = 1e9
	// Linux gives up after these many nanoseconds, with its default numbers of retries.
	simDialPatience, simSendPatience = 127e9, 924e9
)

type simEndID int32

func (id simEndID) end() *simEnd { return &simWorld.ends[id] }

type simEndState uint8

const (
	simClosed simEndState = iota // or not opened yet
	simConnecting
	simOpen
)

type simEventKind uint8

const (
	simNothing simEventKind = iota
	// Packets that arrive from the event's end at its peer.
	simSYN
	simSYNACK
	simData
	simFIN
	simRST
	// Timers of the event's end.
	simRedial
	simRetry
)

// A simEnd is one end of a connection, with the stream that it sends.
type simEnd struct {
	id, next   simEndID
	generation uint32
	state      simEndState
	machine    int
	address    simAddress
	chance     simStream

	reader, writer simWaiter
	// drained is set once no more data will come.
	drained bool
	// broken is set by a reset or a timeout. The first call afterwards gets err.
	broken bool
	err    Errno

	// These count the bytes of the outgoing stream: consumed <= arrived <= sent <= written.
	consumed, arrived, sent, written int64
	// origin is the position that is at the start of the ring buffer.
	origin int64
	// ending is the FIN or RST that follows the data, and endingSent is the one that has left.
	ending, endingSent simEventKind
	lastArrival        int64
	// retryAfter is the current retransmission timeout, or 0 while nothing is being retransmitted.
	retryAfter int64
	// stalledSince is when the dial or the retransmissions began.
	stalledSince int64
}

func (e *simEnd) peer() *simEnd  { return (e.id ^ 1).end() }
func (e *simEnd) link() *simLink { return &simWorld.links[e.machine][e.peer().machine] }

// ring returns the buffer from a position of the outgoing stream up to where it wraps around.
func (e *simEnd) ring(position int64) []byte {
	return simWorld.buffers[e.id][(position-e.origin)%simBufferSize:]
}

func (e *simEnd) schedule(kind simEventKind, at int64) {
	simWorld.events.push(simEvent{at: at, kind: kind, end: e.id, generation: e.generation, position: e.sent})
}

// send puts a packet that will not be lost on the wire.
func (e *simEnd) send(kind simEventKind) {
	at := simWorld.Now + simPacketLatency.draw(&e.chance) + e.link().delay
	e.lastArrival = max(e.lastArrival, (at/simArrivalGrid+1)*simArrivalGrid)
	e.schedule(kind, e.lastArrival)
	simWorld.Packets++
	simDigestNumber(uint64(e.lastArrival))
	simDigestNumber(uint64(e.sent)<<24 | uint64(e.machine)<<16 | uint64(e.peer().machine)<<8 | uint64(kind))
}

// roundTripFails draws whether a packet or its answer is lost.
func (e *simEnd) roundTripFails() bool {
	return e.link().loses(&e.chance) || e.peer().link().loses(&e.chance)
}

// dial sends the first packet of the handshake.
func (e *simEnd) dial() {
	switch {
	case e.state != simConnecting:
	case simWorld.Now-e.stalledSince >= simDialPatience:
		e.fail(ETIMEDOUT)
	case e.roundTripFails():
		e.dialLater()
	default:
		e.send(simSYN)
	}
}

func (e *simEnd) dialLater() { e.schedule(simRedial, simWorld.Now+simLongestRetry) }

// transmit sends what the peer has room for, unless earlier data waits to be retransmitted.
func (e *simEnd) transmit() {
	limit := min(e.written, e.consumed+simWindow)
	ends := e.ending != e.endingSent && limit == e.written
	if e.retryAfter != 0 || limit == e.sent && !ends {
		return
	}
	if e.link().loses(&e.chance) {
		e.stall()
		return
	}
	e.sent = limit
	if ends {
		e.endingSent = e.ending
		e.send(e.ending)
	} else {
		e.send(simData)
	}
	// With only the way back cut, this packet arrives, but the sender stops for want of acknowledgements.
	if e.peer().link().loss >= simCertain {
		e.stall()
	}
}

// stall sets the retransmission timer.
func (e *simEnd) stall() {
	if e.retryAfter == 0 {
		e.stalledSince = simWorld.Now
	}
	e.retryAfter = min(max(2*e.retryAfter, simWorld.Retransmit), simLongestRetry)
	e.schedule(simRetry, simWorld.Now+e.retryAfter)
}

func (e *simEnd) retry() {
	if !e.roundTripFails() {
		e.retryAfter = 0
		e.transmit()
		return
	}
	if simWorld.Now-e.stalledSince >= simSendPatience && !e.broken {
		e.fail(ETIMEDOUT)
		e.reset()
	}
	e.stall()
}

func (event simEvent) happen() {
	from := event.end.end()
	if from.generation != event.generation {
		return
	}
	switch to := from.peer(); event.kind {
	case simRedial:
		from.dial()
	case simRetry:
		from.retry()
	case simSYN:
		to.answer()
	case simSYNACK:
		if to.state == simConnecting {
			to.state = simOpen
			to.writer.wake()
		}
	case simData, simFIN:
		to.receive(event.position, event.kind == simFIN)
	case simRST:
		to.receiveReset()
	}
}

// answer accepts or refuses a connection, on behalf of the machine that was dialed.
func (e *simEnd) answer() {
	switch listener := simFindListener(e.machine, e.address); {
	case listener == nil:
		e.send(simRST)
	case listener.queued == simBacklog:
		e.peer().dialLater()
	default:
		e.state = simOpen
		listener.enqueue(e)
		e.send(simSYNACK)
	}
}

func (e *simEnd) receive(position int64, last bool) {
	if e.broken {
		return
	}
	from := e.peer()
	if e.state == simClosed && position > from.arrived {
		e.reset()
		return
	}
	from.arrived = position
	e.drained = e.drained || last
	e.reader.wake()
}

func (e *simEnd) receiveReset() {
	switch {
	case e.broken:
	case e.state == simConnecting:
		e.fail(ECONNREFUSED)
	case e.drained:
		e.fail(EPIPE)
	default:
		e.fail(ECONNRESET)
	}
}

// fail breaks this end, and drops what it has not sent.
func (e *simEnd) fail(err Errno) {
	e.broken, e.err = true, err
	e.written, e.ending = e.sent, e.endingSent
	e.reader.wake()
	e.writer.wake()
}

// reset drops what this end has not sent, and tells the peer.
func (e *simEnd) reset() {
	e.written, e.ending = e.sent, simRST
	e.transmit()
}

func (e *simEnd) takeError() (err Errno) {
	err, e.err = e.err, 0
	return err
}

func (e *simEnd) read(into []byte) (int, Errno) {
	from := e.peer()
	into = into[:min(int64(len(into)), from.arrived-from.consumed)]
	switch {
	case len(into) > 0:
	case e.drained:
		return 0, 0
	case e.broken:
		return 0, e.takeError()
	default:
		return 0, EAGAIN
	}
	n := copy(into, from.ring(from.consumed))
	copy(into[n:], from.ring(from.origin))
	from.consumed += int64(len(into))
	from.transmit()
	// Like Linux, wake a blocked writer only when it can write a good deal.
	if from.written-from.consumed <= simBufferSize-simWindow/2 {
		from.writer.wake()
	}
	return len(into), 0
}

// canWriteToNode reports whether the other end is on another node, and a write would be taken.
func (e *simEnd) canWriteToNode() bool {
	peer := e.peer().machine
	isNode := peer > 0 && peer < FirstHelper && peer != e.machine
	return isNode && e.state == simOpen && !e.broken && e.ending == simNothing && e.written-e.consumed < simBufferSize
}

// write buffers as much of data as there is room for. The caller then calls transmit.
func (e *simEnd) write(data []byte) (int, Errno) {
	switch {
	case e.err != 0:
		return 0, e.takeError()
	case e.broken || e.ending != simNothing:
		return 0, EPIPE
	case e.state == simConnecting || e.written-e.consumed == simBufferSize:
		return 0, EAGAIN
	case e.written == e.consumed:
		// Start an empty ring afresh, so that most connections only ever touch its first page.
		e.origin = e.written
	}
	data = data[:min(int64(len(data)), simBufferSize-(e.written-e.consumed))]
	n := copy(e.ring(e.written), data)
	copy(e.ring(e.origin), data[n:])
	e.written += int64(len(data))
	simDigestBytes(data)
	return len(data), 0
}

func (e *simEnd) closeWrite() {
	if !e.broken && e.ending == simNothing {
		e.ending = simFIN
		e.transmit()
	}
}

// close ends the stream in good order, unless told to abort or data is left unread, which resets the connection.
func (e *simEnd) close(abort bool) {
	peer := e.peer()
	abort = abort || e.state == simConnecting || peer.arrived > peer.consumed
	e.state, e.reader.waiting, e.writer.waiting = simClosed, false, false
	switch {
	case peer.state == simClosed:
		simFreeConnection(e)
	case abort:
		e.reset()
	default:
		e.closeWrite()
	}
}
