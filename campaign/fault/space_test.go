package fault

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSalvageKeepsWhatFitsAnotherBuild(t *testing.T) {
	old, err := Parse(`[{trigger: {point: gone}}, {restart: {node: self}}, {wait: {time: 1s}}, {pause: {node: n5, duration: 1s}},
		{trigger: {point: kept}}, {stall: {time: 1s}}, {restart: {node: self}}]`)
	space := Space{Nodes: 3, Kinds: []Kind{Restart, Pause}, MaxSteps: 12}
	const want = "[{trigger: {point: kept}}, {restart: {node: self}}]"
	if got := space.Salvage(old, []string{"kept"}); err != nil || got.String() != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOnlyShapedSpacesVaryTheSetting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		space Space
		sizes int
	}{
		{Space{Nodes: 5, Sizes: []int{5, 3, 1}, Kinds: Kinds(), Shapes: true}, 3},
		{Space{Nodes: 5, Sizes: []int{5, 3, 1}, Kinds: []Kind{Drop}, Shapes: true}, 2},
		{Space{Nodes: 5, Sizes: []int{5}, Kinds: PaperKinds()}, 1},
	} {
		sizes, long := map[int]bool{}, false
		for range 200 {
			setting := c.space.DrawSetting(random)
			if err := c.space.Allows(setting); err != nil {
				t.Fatal(err)
			}
			sizes[setting.Nodes], long = true, long || setting.Stretch > 1
		}
		if len(sizes) != c.sizes || long != c.space.Shapes {
			t.Errorf("%+v drew the sizes %v, and long rounds: %v", c.space, sizes, long)
		}
	}
}

func TestTriggersOnPointsAndPeersAreChecked(t *testing.T) {
	for text, want := range map[string]string{
		`[{trigger: {point: save, message: MsgApp}}]`:                               "a point has no message",
		`[{trigger: {point: save}}, drop]`:                                          "only stall",
		`[{trigger: {point: save, node: self}}]`:                                    `cannot be "self"`,
		`[{trigger: {point: lost}}]`:                                                `no point or marker "lost"`,
		`[{trigger: {when: before, role: leader, op: send, peer: n4}}]`:             "no n4",
		`[{trigger: {when: before, role: leader, op: send, node: n1, peer: n1}}]`:   "sends itself",
		`[{trigger: {point: Save, node: leader, within: 1s}}, {stall: {time: 1s}}]`: "",
	} {
		sequence, err := Parse(text)
		if err == nil {
			err = sequence.Validate(3, nil)
		}
		if err == nil {
			err = sequence.ValidatePoints([]string{"save"})
		}
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
