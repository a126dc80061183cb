package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"conan.example/conan/internal/sim/driver"
)

const sector, sectors = 512, 16

func init() {
	roles["scribble"] = scribble
	roles["unsynced"] = func() {
		writeAndSync("kept", "safe")
		check(os.WriteFile("risky", []byte("maybe"), 0o600))
	}
	scenarios["power-cuts"] = func([]string) { powerCuts() }
	scenarios["unsynced"] = func(args []string) { unsynced(args[0]) }
}

func mount(journaled bool) *driver.Disk {
	check(os.MkdirAll("n1", 0o700))
	return must(driver.Mount(1, "n1", journaled))
}

func writeAndSync(name, text string) {
	file := must(os.Create(name))
	must(file.WriteString(text))
	check(file.Sync())
	check(file.Close())
}

func logByte(at int) byte { return byte(1 + at%251) }

// scribble changes files at random, and prints each promise that a sync gives it, as "name value".
func scribble() {
	writeAndSync("state", "0")
	writeAndSync("table", strings.Repeat("\x00", sector*sectors))
	folder, table := must(os.Open(".")), must(os.OpenFile("table", os.O_WRONLY, 0))
	log := must(os.OpenFile("log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	check(folder.Sync())
	fmt.Println("ready 1")
	var versions [sectors]int
	var files, removed []string
	logSize, state := 0, 0
	for version := 1; version < 256; version++ {
		switch rand.IntN(9) {
		case 0, 1:
			first := rand.IntN(sectors - 4)
			must(table.WriteAt(bytes.Repeat([]byte{byte(version)}, 4*sector), int64(first*sector)))
			copy(versions[first:], []int{version, version, version, version})
		case 2:
			check(table.Sync())
			for i, synced := range versions {
				fmt.Println("sector"+strconv.Itoa(i), synced)
			}
		case 3:
			record := make([]byte, 1+rand.IntN(10_000))
			for i := range record {
				record[i] = logByte(logSize + i)
			}
			logSize += must(log.Write(record))
		case 4:
			check(log.Sync())
			fmt.Println("log", logSize)
		case 5:
			state = version
			writeAndSync("state.tmp", strconv.Itoa(state))
			check(os.Rename("state.tmp", "state"))
		case 6:
			name := fmt.Sprint("file", version)
			if files = append(files, name); rand.IntN(2) == 0 {
				check(os.WriteFile(name, []byte(name), 0o600))
			} else {
				writeAndSync(name, name)
				fmt.Println(name, 1)
			}
		case 7:
			if len(files) > 0 {
				fmt.Println(files[0], 0)
				check(os.Remove(files[0]))
				files, removed = files[1:], append(removed, files[0])
			}
		case 8:
			check(folder.Sync())
			fmt.Println("state", state)
			for _, name := range removed {
				fmt.Println(name, -1)
			}
		}
		time.Sleep(100 * time.Microsecond)
	}
}

func filesOf(dir string) map[string][]byte {
	files := map[string][]byte{}
	for _, entry := range must(os.ReadDir(dir)) {
		files[entry.Name()] = must(os.ReadFile(dir + "/" + entry.Name()))
	}
	return files
}

// powerCuts holds the disk to its rule: what was synced survives, and each kind of loss occurs.
func powerCuts() {
	disk, seen := mount(true), map[string]int{}
	for range 150 {
		node := startProgram(1, "world", "scribble")
		for !bytes.Contains(logOf(1), []byte("ready")) {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(rand.N(30 * time.Millisecond))
		node.Kill()
		before := filesOf("n1")
		lost := must(disk.LosePower())
		after := filesOf("n1")
		checkPromises(string(logOf(1)), after)
		kinds := lossesBetween(before, after)
		expect(len(kinds) == 0 || len(lost) > 0, "%v went unsaid", kinds)
		for _, kind := range kinds {
			seen[kind]++
		}
		output = fmt.Appendln(output, lost)
		check(os.RemoveAll("n1"))
		check(os.Remove("n1.log"))
	}
	for _, kind := range []string{"whole write", "torn write", "length", "cut append", "rename", "creation", "removal"} {
		expect(seen[kind] > 0, "no %s was ever lost: %v", kind, seen)
	}
}

func checkPromises(log string, files map[string][]byte) {
	promised := map[string]int{}
	for line := range strings.Lines(log) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		promised[name] = must(strconv.Atoi(value))
	}
	for i := range sectors {
		data := files["table"][i*sector:][:sector]
		expect(bytes.Count(data, data[:1]) == sector, "sector %d is torn within", i)
		expect(int(data[0]) >= promised[fmt.Sprint("sector", i)], "sector %d has lost a synced write", i)
	}
	expect(len(files["log"]) >= promised["log"], "the log has lost synced bytes")
	for at, got := range files["log"] {
		expect(got == logByte(at), "the log has a gap at %d", at)
	}
	expect(must(strconv.Atoi(string(files["state"]))) >= promised["state"], "a synced rename is lost")
	for name, promise := range promised {
		data, exists := files[name]
		if strings.HasPrefix(name, "file") {
			expect(promise != 1 || string(data) == name, "the synced %s has %q", name, data)
			expect(promise != -1 || !exists, "%s is back after a synced removal", name)
		}
	}
}

func lossesBetween(before, after map[string][]byte) (kinds []string) {
	note := func(kind string, happened bool) {
		if happened {
			kinds = append(kinds, kind)
		}
	}
	for version := 1; version < 256; version++ {
		had, has := bytes.Count(before["table"], []byte{byte(version)}), bytes.Count(after["table"], []byte{byte(version)})
		note("whole write", had == 4*sector && has == 0)
		note("torn write", had == 4*sector && has > 0 && has < had)
		_, was := before[fmt.Sprint("file", version)]
		_, is := after[fmt.Sprint("file", version)]
		note("creation", was && !is)
		note("removal", is && !was)
	}
	shorter := len(after["log"]) < len(before["log"])
	note("length", shorter)
	note("cut append", shorter && len(after["log"]) > 0 && len(after["log"])%4096 == 0)
	note("rename", !bytes.Equal(before["state"], after["state"]))
	return kinds
}

// unsynced runs a program that syncs one file and not another. Its end loses nothing, and a power cut may.
func unsynced(program string) {
	disk, outcomes := mount(true), map[string]bool{}
	for range 80 {
		expect(startProgram(1, program, "unsynced").Wait().Status == 0, "%s", logOf(1))
		expect(string(filesOf("n1")["risky"]) == "maybe", "the end of a process lost data")
		must(disk.LosePower())
		files := filesOf("n1")
		expect(string(files["kept"]) == "safe", "a synced file has %q", files["kept"])
		data, exists := files["risky"]
		outcomes[fmt.Sprintf("%v %s", exists, data)] = true
		check(os.RemoveAll("n1"))
	}
	expect(len(outcomes) == 3, "want the unsynced file whole, empty and missing, got %v", outcomes)
}
