// Bench times a hook that does not match in each client named, with that language's usual tool.
// Run it from the checkout's root: go run ./clients/bench go c java rust
//
// The tool runs as a node does in a campaign: with a mapped file in which another point and another
// message type are armed.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"conan.example/conan/internal/monitor"
)

// The scripts run in clients/, with a scratch folder as $1.
var scripts = map[string]string{
	"go": `go test -bench . -count 3 -benchtime 0.5s ./bench/go`,
	"c": `cmake -S bench/c -B "$1" -DCMAKE_BUILD_TYPE=Release >/dev/null
		cmake --build "$1" >/dev/null
		"$1/hooks" --benchmark_repetitions=3 --benchmark_report_aggregates_only`,
	"java": `mvn -q -B -pl bench/java -am compile dependency:build-classpath -Dmdep.outputFile="$1/classpath"
		java -cp "bench/java/target/classes:$(cat "$1/classpath")" org.openjdk.jmh.Main -bm avgt -tu ns -f 1 -wi 2 -w 1s -i 5 -r 500ms`,
	"rust": `cargo bench -q --locked -p hooks -- --warm-up-time 0.5 --measurement-time 1.5 --nresamples 2000`,
}

const leaderSends = 2 // the trigger point before/leader/send

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("name one or more clients: go, c, java, rust")
	}
	for _, client := range os.Args[1:] {
		if err := run(client); err != nil {
			log.Fatalf("%s: %v", client, err)
		}
	}
}

func run(client string) error {
	script, ok := scripts[client]
	if !ok {
		return errors.New("the clients are go, c, java and rust")
	}
	dir, err := os.MkdirTemp("", "conan-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	node, err := monitor.New(dir, 1, 2)
	if err != nil {
		return err
	}
	defer node.Close()
	node.ArmPoint(1, 1)
	node.Arm(1, leaderSends, 1<<1)

	tool := exec.Command("sh", "-ec", script, "sh", dir)
	tool.Dir, tool.Stdout, tool.Stderr = "clients", os.Stdout, os.Stderr
	tool.Env = append(os.Environ(), "CONAN_NODE=1", "CONAN_MAP="+node.Path(1), "CONAN_ADDRESS=unix:"+filepath.Join(dir, "unused"))
	if err := tool.Run(); err != nil {
		return err
	}
	counts := node.Counts()
	hits, triggers := counts.Points[0], counts.Messages[leaderSends][0]
	if hits == 0 || triggers == 0 {
		return errors.New("the hooks did not reach the mapped file, so these are the times of an inert client")
	}
	fmt.Printf("%s: the mapped file counted %d hits and %d messages\n\n", client, hits, triggers)
	return nil
}
