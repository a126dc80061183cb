// The Go client's driver for the conformance suite.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"sync"

	conan "conan.example/conan/clients/go"
)

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		verb, rest, _ := strings.Cut(lines.Text(), " ")
		var point int
		var a, b, c, d, peer uint64
		_, _ = fmt.Sscan(rest, &point)
		_, _ = fmt.Sscan(rest, &a, &b, &c, &d, &peer)
		answer := "ok"
		switch verb {
		case "hit":
			conan.Hit(point)
		case "storm":
			var threads sync.WaitGroup
			for range 8 {
				threads.Go(func() {
					for range 100 {
						conan.Hit(point)
					}
				})
			}
			threads.Wait()
		case "background":
			go conan.Hit(point)
		case "identify":
			conan.Identify(a)
		case "became":
			conan.Became(conan.Role(a), b)
		case "committed":
			conan.Committed(a, b, c)
		case "granted":
			conan.Granted(a, b)
		case "truncated":
			conan.Truncated(a)
		case "restored":
			conan.Restored(a, b != 0)
		case "trigger":
			action := conan.Trigger(conan.When(a), conan.Role(b), conan.Op(c), int(d), peer)
			answer = fmt.Sprint(action.Drop, action.TermBy, int64(action.Delay), int64(action.Duplicate))
		}
		fmt.Println(answer)
	}
}
