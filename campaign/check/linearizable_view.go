package check

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"conan.example/conan/campaign/history"
)

// WriteView writes porcupine's view of an Illegal judgement of h, as a page that needs no network.
// It shows the one key, from a little before the witness up to the operation that cannot be placed.
func (l Linearizability) WriteView(w io.Writer, h history.History, timeout time.Duration) error {
	if len(l.Witness) == 0 {
		return errors.New("drawing the history: the judgement has no witness")
	}
	culprit := l.Witness[len(l.Witness)-1]
	_, h = decidingPart(matching(h, func(op history.Operation) bool { return op.Key == l.Key && op.Start <= culprit.End }), timeout)
	model, operations := registerSearch(h)
	verdict, info := porcupine.CheckOperationsVerbose(model, operations, timeout)
	if verdict == porcupine.Illegal {
		model, operations = skipToWitness(model, operations, longestOrders(info), l.Witness)
		verdict, info = porcupine.CheckOperationsVerbose(model, operations, timeout)
	}
	if verdict != porcupine.Illegal {
		return errors.New("drawing the history: the search ran out of time")
	}
	longestOrders(info)
	model.DescribeOperation = func(input, _ any) string {
		step := input.(*registerStep)
		return fmt.Sprintf("c%d: %s", step.Client, step.Summary())
	}
	// porcupine shows an operation as text, but a state as HTML.
	model.DescribeState = func(state any) string { return html.EscapeString(history.Quote(state.(registerState).value)) }
	var page strings.Builder
	if err := porcupine.Visualize(model, info, &page); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.Replace(page.String(), "render(data)\n    </script>", renderWhenSized, 1))
	return err
}

// renderWhenSized replaces the page's last line. The page measures its text, which reads as nothing
// in a frame that has no size yet. It then scrolls to the end, where the trouble is.
const renderWhenSized = `const show = () => { render(data); scrollTo(document.documentElement.scrollWidth, 0) }
      innerWidth ? show() : addEventListener('resize', show, {once: true})
    </script>`

// longestOrders cuts info down to its few longest partial orders, and returns them. porcupine lists them in
// the order of a map, so this also makes the page the same each time.
func longestOrders(info porcupine.LinearizationInfo) [][]int {
	const few = 5
	orders := info.PartialLinearizations()
	slices.SortFunc(orders[0], func(a, b []int) int { return cmp.Or(cmp.Compare(len(b), len(a)), slices.Compare(a, b)) })
	orders[0] = orders[0][:min(len(orders[0]), few)]
	return orders[0]
}

// skipToWitness starts the model part of the way along the longest order, and returns the operations that are left.
func skipToWitness(model porcupine.Model, operations []porcupine.Operation, orders [][]int, witness history.History) (porcupine.Model, []porcupine.Operation) {
	const context = 3 // operations to show before the witness
	var order []int
	if len(orders) > 0 {
		order = orders[0]
	}
	from := slices.MinFunc(witness, func(a, b history.Operation) int { return cmp.Compare(a.Start, b.Start) }).Start
	skip := slices.IndexFunc(order, func(i int) bool {
		step := operations[i].Input.(*registerStep)
		return step.Outcome == history.OK && step.End >= from || slices.Contains(witness, step.Operation)
	})
	if skip < 0 {
		skip = len(order)
	}
	skip = max(0, skip-context)
	state := model.Init()
	for _, i := range order[:skip] {
		_, state = model.Step(state, operations[i].Input, nil)
	}
	model.Init = func() any { return state }

	var left []porcupine.Operation
	lanes := map[int]time.Duration{} // when each is free; clients cannot be lanes, as an open write fills one for good
	for i, op := range operations {
		step, place := op.Input.(*registerStep), slices.Index(order, i)
		idle := step.Outcome == history.Unknown && place < 0 && step.Start < from
		if step.endMark || idle || place >= 0 && place < skip {
			continue
		}
		op.ClientId = 0
		for free, used := lanes[0]; used && free >= step.Start; free, used = lanes[op.ClientId] {
			op.ClientId++
		}
		lanes[op.ClientId] = time.Duration(op.Return)
		left = append(left, op)
	}
	return model, left
}
