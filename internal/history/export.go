package history

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"olympos.io/encoding/edn"
)

// compareFailed is the :error of a CAS that ran and found another value. Jepsen has only :fail for it,
// as for one that never ran.
const compareFailed = "compare-failed"

// nothing is the value of an empty register. It cannot be nil, which to Knossos means that a read's result is not
// known: a read that shows a value to be lost would then pass.
const nothing = ":conan/nothing"

// WriteEDN writes h as Jepsen writes history.edn: a map a line, for each invocation and each completion.
// Values are [key value] tuples, as in jepsen.independent, and a delete is a write of nothing.
// A model of Knossos's starts at nil, so each register is first emptied by a write that is marked :setup.
// Appends, reads of a log and the optional kinds have no such form, and are left out.
func WriteEDN(w io.Writer, h History) error {
	type moment struct {
		op         int
		time       time.Duration
		completion int // 0 or 1; at equal times invocations come first, so that no order is invented
	}
	var moments []moment
	for i, op := range h {
		if op.Kind.OnRegister() || op.Kind.OnTable() {
			moments = append(moments, moment{i, op.Start, 0}, moment{i, max(op.Start, op.End), 1})
		}
	}
	slices.SortStableFunc(moments, func(a, b moment) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.completion, b.completion))
	})

	buffer := bufio.NewWriter(w)
	processes := newProcesses(h)
	process := make([]int, len(h))
	first := writeSetup(buffer, h)
	for index, m := range moments {
		op := h[m.op]
		kind, extra := "invoke", ""
		if m.completion == 0 {
			process[m.op] = processes.take(op.Client)
		} else {
			processes.release(op, process[m.op])
			kind, extra = completion(op)
		}
		if op.Node != 0 {
			extra += fmt.Sprintf(`, :node "n%d"`, op.Node)
		}
		function, value := arguments(op, kind == "ok")
		// The buffer keeps its first error for Flush.
		_, _ = fmt.Fprintf(buffer, "{:index %d, :time %d, :type :%s, :process %d, :f :%s, :value [%s %s]%s}\n",
			first+index, m.time.Nanoseconds(), kind, process[m.op], function, quote(op.Key), value, extra)
	}
	return buffer.Flush()
}

// writeSetup returns how many lines it wrote.
func writeSetup(buffer *bufio.Writer, h History) (lines int) {
	emptied := map[string]bool{}
	for _, op := range h {
		if !op.Kind.OnRegister() || emptied[op.Key] {
			continue
		}
		emptied[op.Key] = true
		for _, kind := range []string{"invoke", "ok"} {
			_, _ = fmt.Fprintf(buffer, "{:index %d, :time 0, :type :%s, :process 0, :f :write, :value [%s %s], :setup true}\n",
				lines, kind, quote(op.Key), nothing)
			lines++
		}
	}
	return lines
}

func completion(op Operation) (kind, extra string) {
	if op.Error != "" {
		extra = ", :error " + quote(op.Error)
	}
	switch {
	case op.Outcome == Unknown:
		return "info", extra
	case op.Outcome == Failed:
		return "fail", extra
	case op.Kind == CAS && !op.Swapped:
		return "fail", ", :error :" + compareFailed
	}
	return "ok", extra
}

func arguments(op Operation, answered bool) (function, value string) {
	if op.Kind == Get && !answered {
		return "read", "nil"
	}
	switch op.Kind {
	case Get:
		return "read", register(op.Read)
	case List:
		if !answered || op.Read == "" {
			return "list", "nil"
		}
		return "list", quote(op.Read)
	case Put:
		return "write", register(op.Value)
	case Delete:
		return "write", nothing
	case CAS:
		return "cas", "[" + register(op.Expect) + " " + register(op.Value) + "]"
	}
	return string(op.Kind), register(op.Value)
}

func register(value string) string {
	if value == "" {
		return nothing
	}
	return quote(value)
}

func quote(s string) string {
	text, _ := edn.Marshal(s) // a string always has a form
	return string(text)
}

// processes numbers clients as Jepsen does. A process has one call open at a time, and is never heard from
// after :info, so its client goes on under a number that is higher by the count of clients.
type processes struct {
	clients int
	idle    map[int][]int
	used    map[int]int
}

func newProcesses(h History) *processes {
	p := &processes{idle: map[int][]int{}, used: map[int]int{}}
	for _, op := range h {
		p.clients = max(p.clients, op.Client+1)
	}
	return p
}

func (p *processes) take(client int) int {
	if idle := p.idle[client]; len(idle) > 0 {
		p.idle[client] = idle[1:]
		return idle[0]
	}
	p.used[client]++
	return client + (p.used[client]-1)*p.clients
}

func (p *processes) release(op Operation, process int) {
	if op.Outcome != Unknown {
		p.idle[op.Client] = append(p.idle[op.Client], process)
	}
}
