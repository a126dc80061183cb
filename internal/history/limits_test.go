package history

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

func TestDeepNestingIsRefused(t *testing.T) {
	const event = "{:process 0 :type :invoke :f :write :value "
	for _, text := range []string{
		event + strings.Repeat("[", 8*maxEventBytes),
		event + "1 :x " + strings.Repeat("#a ", 2*maxEventBytes),
		"0 :invoke :write " + strings.Repeat("[", 8*maxEventBytes),
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), "the limit of 1 MiB") {
			t.Errorf("%.60s gave %v", text, err)
		}
	}
}

func TestTooManyVersionsAreRefusedBeforeTheyAreDecoded(t *testing.T) {
	text := `{"format":"conan-history","version":1}` + "\n" + `{"detail":{"found":[` + strings.Repeat("{},", maxObjects)
	if _, err := parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), "2: the history has more than the limit") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	var own bytes.Buffer
	if err := Write(&own, History{{Call: Call{Kind: Put, Key: "k", Value: "v"}, Reply: Reply{Outcome: OK}, End: 1}}); err != nil {
		f.Fatal(err)
	}
	f.Add(own.Bytes())
	f.Add([]byte("[{:process 0 :type :invoke :f :cas :value [1 [2 3]]} ; a note\n#jepsen.history.Op{:process 0 :type :ok :f :cas :value [1 [2 3]]}]"))
	f.Add([]byte("INFO jepsen.util - 0\t:invoke\t:write\t3\n0 :info :write :timed-out\n1 :invoke :read nil\n1 :ok :read 3\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		h, err := parse(text)
		if _, located := errors.AsType[lineError](err); err != nil && !located {
			t.Fatalf("an error with no line: %v", err)
		}
		for _, op := range h {
			if op.End < op.Start {
				t.Fatalf("%s ends before it starts", op)
			}
		}
	})
}
