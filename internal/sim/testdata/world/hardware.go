package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"conan.example/conan/internal/sim/driver"
)

func init() {
	roles["probe-disk"] = probeDisk
	roles["tell-time"] = func() {
		for {
			fmt.Println(time.Now().UnixMilli())
			time.Sleep(time.Second)
		}
	}
	scenarios["bad-disk"] = func([]string) { badDisk() }
	scenarios["slow-disk"] = func(args []string) { slowDisk(args[0]) }
	scenarios["corrupt"] = func([]string) { corrupt() }
	scenarios["file-lock"] = func([]string) { fileLock() }
	scenarios["clock"] = func([]string) { clock() }
}

func probeDisk() {
	file := must(os.Create("data"))
	sparse := must(os.Create("sparse"))
	check(sparse.Truncate(1 << 20))
	for size, probes := int64(0), int64(0); ; probes++ {
		time.Sleep(100 * time.Millisecond)
		n, appending := file.WriteAt(make([]byte, 4096), size)
		size += int64(n)
		_, overwriting := file.WriteAt([]byte("x"), 0)
		_, filling := sparse.WriteAt([]byte("x"), probes*4096)
		fmt.Printf("append: %v; overwrite: %v; hole: %v; sync: %v; elsewhere: %v\n", appending, overwriting, filling != nil, file.Sync(), os.WriteFile("../other", []byte("x"), 0o600))
	}
}

func lastLineOf(machine int) string {
	lines := strings.Split(strings.TrimSpace(string(logOf(machine))), "\n")
	return lines[len(lines)-1]
}

func badDisk() {
	disk := mount(false)
	start(1, "probe-disk")
	soon := func(want string) {
		time.Sleep(time.Second)
		expect(lastLineOf(1) == want+"; elsewhere: <nil>", "want %q, got %q", want, lastLineOf(1))
	}
	const sound = "append: <nil>; overwrite: <nil>; hole: false; sync: <nil>"
	soon(sound)
	expect(time.Since(disk.LastFailure()) > time.Hour, "a sound disk has failed")
	heal := disk.Fill()
	soon("append: write data: no space left on device; overwrite: <nil>; hole: true; sync: <nil>")
	expect(time.Since(disk.LastFailure()) < time.Second, "the failure was not noted")
	heal()
	heal = disk.Break()
	soon("append: write data: input/output error; overwrite: write data: input/output error; hole: true; sync: sync data: input/output error")
	heal()
	soon(sound)
}

// slowDisk also shows that only the slow machine waits.
func slowDisk(program string) {
	defer mount(false).Slow(time.Minute)()
	node, began := startProgram(1, program, "unsynced"), time.Now()
	time.Sleep(time.Second)
	expect(time.Since(began) < 2*time.Second, "the driver waited for another machine's sync")
	took := node.Wait().At.Sub(began)
	expect(took > time.Minute && took < time.Minute+time.Second, "one slow sync took %s", took)
}

func corrupt() {
	disk, kinds := mount(false), map[bool]bool{}
	check(os.WriteFile("n1/conf", []byte("settings"), 0o600))
	expect(must(disk.Corrupt([]string{"conf"})) == "", "a disk with no data was damaged")
	for range 20 {
		// The zeros stand for room that has been set aside.
		whole := append(bytes.Repeat([]byte("data"), 100), make([]byte, 1<<16)...)
		check(os.WriteFile("n1/file", whole, 0o600))
		how, damaged := must(disk.Corrupt([]string{"conf"})), filesOf("n1")["file"]
		expect(!bytes.HasPrefix(damaged, whole[:400]) && strings.HasPrefix(how, "file "), "%q left the data whole", how)
		kinds[len(damaged) < len(whole)] = true
	}
	expect(len(kinds) == 2, "want both flipped bits and a cut end")
}

func fileLock() {
	const openFileSetLockWait = 38
	for _, lock := range []func(*os.File) error{
		func(file *os.File) error { return syscall.Flock(int(file.Fd()), syscall.LOCK_EX) },
		func(file *os.File) error {
			return syscall.FcntlFlock(file.Fd(), openFileSetLockWait, &syscall.Flock_t{Type: syscall.F_WRLCK})
		},
	} {
		first, second, began := must(os.Create("lock")), must(os.Create("lock")), time.Now()
		check(lock(first))
		time.AfterFunc(time.Second, func() { check(first.Close()) })
		check(lock(second))
		expect(time.Since(began).Truncate(time.Second/10) == time.Second, "the lock came after %s", time.Since(began))
		check(second.Close())
	}
}

func clock() {
	node := start(1, "tell-time")
	// over returns how many of the node's seconds pass in ten real ones, and how far ahead its clock then is.
	over := func() (ticks int, ahead time.Duration) {
		before := bytes.Count(logOf(1), []byte("\n"))
		time.Sleep(10 * time.Second)
		var millis int64
		must(fmt.Sscan(lastLineOf(1), &millis))
		return bytes.Count(logOf(1), []byte("\n")) - before, time.Until(time.UnixMilli(millis))
	}
	want := func(wantTicks int, wantAhead time.Duration) {
		ticks, ahead := over()
		expect(ticks == wantTicks && ahead <= wantAhead && ahead > wantAhead-time.Second, "%d ticks and %s ahead, not %d and %s", ticks, ahead, wantTicks, wantAhead)
	}
	heal := driver.SkewClock(1, -time.Hour, 1)
	want(10, -time.Hour)
	node.Kill()
	start(1, "tell-time")
	want(10, -time.Hour)
	heal()
	heal = driver.SkewClock(1, 0, 2)
	want(20, 10*time.Second)
	heal()
	heal = driver.SkewClock(1, 0, 0.5)
	want(5, 5*time.Second)
	heal()
	want(10, 5*time.Second)
}
