package main

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"conan.example/conan/internal/sim/driver"
)

func init() {
	roles["filer"] = filer
	// "amended" runs gossips and a filer for a second, or until no amendment is left. Each amendment names a fault.
	scenarios["amended"] = func([]string) {
		const filing = gossips + 1
		nodes := map[int]*driver.Process{filing: start(filing, "filer")}
		for machine := 1; machine <= gossips; machine++ {
			nodes[machine] = start(machine, "gossip")
		}
		driver.ExpectAmendments(time.Now(), func(fault []byte) {
			output = fmt.Appendln(output, "amended at", time.Now().UnixNano())
			switch string(fault) {
			case "pause":
				time.AfterFunc(200*time.Millisecond, nodes[1].Pause())
			case "restart", "erase":
				if nodes[filing].Kill(); string(fault) == "erase" {
					check(os.RemoveAll(fmt.Sprint("n", filing)))
				}
				nodes[filing] = startProgram(filing, "world", "filer")
			}
		})
		for time.Sleep(time.Second); driver.AmendmentIsAhead(); {
			time.Sleep(100 * time.Millisecond)
		}
		for machine := 1; machine <= filing; machine++ {
			output = append(output, logOf(machine)...)
		}
	}
}

// filer prints all that a branch could have left wrong in its files: names, positions, mappings, times and locks.
func filer() {
	locked := must(os.OpenFile("lock", os.O_RDWR|os.O_CREATE, 0o600))
	check(syscall.Flock(int(locked.Fd()), syscall.LOCK_EX|syscall.LOCK_NB))
	check(locked.Truncate(4096))
	mapped := must(syscall.Mmap(int(locked.Fd()), 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED))
	nameless := must(os.Create("nameless"))
	check(os.Remove("nameless"))
	check(os.MkdirAll("folder", 0o700))
	name := "folder/0"
	moving := must(os.Create(name))
	for turn := 1; ; turn++ {
		time.Sleep(70 * time.Millisecond)
		mapped[0]++
		fmt.Fprint(moving, turn)
		fmt.Fprint(nameless, turn)
		next := fmt.Sprint("folder/", turn)
		check(os.Rename(name, next))
		name = next
		second := must(os.Open("lock"))
		fmt.Println(mapped[0], string(must(os.ReadFile(name))), must(nameless.Stat()).Size(), must(os.ReadDir("folder")), must(os.Stat(name)).ModTime(),
			syscall.Flock(int(second.Fd()), syscall.LOCK_EX|syscall.LOCK_NB))
		second.Close()
	}
}
