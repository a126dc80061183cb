package main

import (
	"bufio"
	cryptorand "crypto/rand"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"

	"conan.example/conan/internal/sim/driver"
)

const gossips = 3

var garbage []byte

func init() {
	roles["gossip"] = func() { gossip(false) }
	roles["noisy"] = func() { gossip(true) }
	// "gossip ROLE" runs three nodes through some faults, and outputs their logs.
	scenarios["gossip"] = func(args []string) {
		var nodes []*driver.Process
		for machine := 1; machine <= gossips; machine++ {
			nodes = append(nodes, start(machine, args[0]))
		}
		driver.Disturb(driver.Disturbance{Node: 3, Loss: 0.1})
		time.Sleep(time.Second)
		nodes[0].Kill()
		start(1, args[0])
		time.AfterFunc(300*time.Millisecond, nodes[1].Pause())
		time.Sleep(time.Second)
		for machine := 1; machine <= gossips; machine++ {
			output = append(output, logOf(machine)...)
		}
	}
}

// An ownLogger takes a lock and reads the clock on the way to a line, as many programs' do.
type ownLogger struct{ sync.RWMutex }

var own ownLogger

func (l *ownLogger) Noticef(format string, values ...any) { l.write(fmt.Sprintf(format, values...)) }

func (l *ownLogger) write(line string) {
	l.RLock()
	defer l.RUnlock()
	log.Println(time.Now().Unix(), line)
}

// gossip sends its peers everything that could differ between two runs. If noisy, it also logs and allocates.
func gossip(noisy bool) {
	surroundings := describeSurroundings()
	fmt.Println(surroundings)
	var mu sync.Mutex
	heard := map[int]int{}
	for peer := 1; peer <= gossips; peer++ {
		for range 3 {
			go func() {
				for {
					time.Sleep(rand.N(40 * time.Millisecond))
					c, err := net.Dial("tcp", addressOf(peer))
					if err != nil {
						continue
					}
					mu.Lock()
					for key := range heard {
						fmt.Fprint(c, key, " ")
						break
					}
					mu.Unlock()
					fmt.Fprintln(c, time.Now().UnixNano(), cryptorand.Text(), surroundings)
					c.Close()
				}
			}()
		}
	}
	journal := must(os.Create("journal"))
	serve(func(c *net.TCPConn) {
		line, _ := bufio.NewReader(c).ReadString('\n')
		if noisy {
			log.Println("heard", len(line), "bytes")
			own.Noticef("and says so twice")
			garbage = make([]byte, 256<<10)
		}
		io.WriteString(journal, line)
		check(journal.Sync())
		mu.Lock()
		defer mu.Unlock()
		heard[rand.IntN(100)]++
		fmt.Printf("%s %.50s\n", must(journal.Stat()).ModTime().Format(time.RFC3339Nano), line)
	})
}

func describeSurroundings() string {
	for _, name := range []string{"c", "a", "d", "b"} {
		check(os.WriteFile(name, nil, 0o666))
	}
	info := must(os.Stat("a"))
	_, cgroupErr := os.ReadFile("/proc/self/cgroup")
	var disk syscall.Statfs_t
	check(syscall.Statfs(".", &disk))
	random := make([]byte, 4)
	must(must(os.Open("/dev/urandom")).Read(random))
	return fmt.Sprint(os.Args[0], " ", os.Environ(), os.Getpid(), os.Getppid(), os.Getuid(), must(os.Hostname()), must(os.Executable()),
		must(filepath.EvalSymlinks(must(filepath.Abs("a")))), runtime.NumCPU(), runtime.GOMAXPROCS(8), cgroupErr, disk, random,
		info.Mode(), info.ModTime(), info.Sys().(*syscall.Stat_t).Uid, must(must(os.Open(".")).Readdirnames(0)), must(os.CreateTemp("", "")).Name())
}
