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

	"conan.example/conan/internal/history"
)

// WriteView writes porcupine's view of an Illegal judgement of h, as a page that needs no network.
// It shows the witness and the few operations before its last, which cannot be placed.
func (l Linearizability) WriteView(w io.Writer, h history.History, timeout time.Duration) error {
	if len(l.Witness) == 0 {
		return errors.New("drawing the history: the judgement has no witness")
	}
	shown := matching(l.Witness, bearsOnRegister)
	culprit := shown[len(shown)-1]
	onKey := matching(h, func(op *history.Operation) bool { return op.Key == l.Key && bearsOnRegister(op) })
	for _, op := range neighbours(onKey, culprit) {
		if !slices.Contains(l.Witness, *op) {
			shown = append(shown, op)
		}
	}
	slices.SortStableFunc(shown, byStart)
	var operations []porcupine.Operation
	for lane, op := range shown {
		end := max(op.Start, op.End)
		if op.Outcome == history.Unknown {
			end = max(end, culprit.End)
		}
		operations = append(operations, porcupine.Operation{ClientId: lane, Input: op, Call: int64(op.Start), Return: int64(end)})
	}
	model := excerptModel(shown, culprit)
	verdict, info := porcupine.CheckOperationsVerbose(model, operations, timeout)
	if verdict != porcupine.Illegal {
		return errors.New("drawing the history: the search ran out of time")
	}
	keepLongestOrders(info)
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

// keepLongestOrders cuts info down to its few longest partial orders. porcupine lists them in
// the order of a map, so this also makes the page the same each time.
func keepLongestOrders(info porcupine.LinearizationInfo) {
	const few = 5
	orders := info.PartialLinearizations()
	slices.SortFunc(orders[0], func(a, b []int) int { return cmp.Or(cmp.Compare(len(b), len(a)), slices.Compare(a, b)) })
	orders[0] = orders[0][:min(len(orders[0]), few)]
}

// excerptModel is a register for a few operations out of many. It takes on trust a value whose write is not among
// them, and the judgement that the culprit has no place.
func excerptModel(shown []*history.Operation, culprit *history.Operation) porcupine.Model {
	writes := indexWrites(shown)
	return porcupine.Model{
		Init: func() any { return "" },
		Step: func(state, input, _ any) (bool, any) {
			op := input.(*history.Operation)
			if seen, ok := valueBefore(op); op == culprit || ok && seen != state && writes.only(seen) != nil {
				return false, state
			}
			if value, ok := valueAfter(op); ok || mayWrite(op) {
				return true, value
			}
			return true, state
		},
		DescribeOperation: func(input, _ any) string {
			op := input.(*history.Operation)
			return fmt.Sprintf("c%d: %s", op.Client, op.Summary())
		},
		// porcupine shows an operation as text, but a state as HTML.
		DescribeState: func(state any) string { return html.EscapeString(history.Quote(state.(string))) },
	}
}
