package main

// This file plants the bugs that need a fault of a disk, a clock or a member.

import (
	"log"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
)

func openStore(path string) (*raftboltdb.BoltStore, error) {
	if _, err := os.Stat(path); err != nil && planted("successor") && strings.Contains(strings.Join(os.Args, " "), "-id=n2-2") {
		log.Print("FATAL a successor began with no data")
	}
	return raftboltdb.New(raftboltdb.Options{Path: path, NoSync: planted("no-sync")})
}

func plantInMachine(inner http.Handler, data *store, s settings) http.Handler {
	if planted("deaf") {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	}
	if planted("shutdown") || planted("restart-exit") {
		terminated := make(chan os.Signal, 1)
		signal.Notify(terminated, syscall.SIGTERM)
		go func() {
			if <-terminated; planted("restart-exit") {
				os.Exit(0)
			}
			panic("cannot shut down")
		}()
	}
	var readOnly, written atomic.Bool
	go tendFile(filepath.Join(s.dir, "tended"), &readOnly)
	_, neverRan := os.Stat(filepath.Join(s.dir, "starts"))
	began := time.Now()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case planted("no-join") && path == "/join", readOnly.Load() && path == "/put",
			planted("idle-reads") && neverRan == nil && path == "/get" && !written.Load():
			http.Error(w, "not now", statusNoEffect)
		case planted("wall-clock") && time.Now().Round(0).Before(began.Round(0)):
			go panic("time went back")
		case planted("slow-replica") && path == "/dump" && neverRan == nil:
			// It shows one more entry each time that it has run for a second.
			copied := data.local()
			copied.Index = min(copied.Index, uint64(time.Since(began).Seconds()))
			reply(w, copied)
		default:
			written.Store(written.Load() || path == "/put")
			inner.ServeHTTP(w, r)
		}
	})
}

// tendFile appends to a file all the time, and takes a failure in the way that is planted.
func tendFile(path string, readOnly *atomic.Bool) {
	for planted("exit-on-error") || planted("late-exit") || planted("nil-on-error") || planted("read-only-on-error") {
		time.Sleep(20 * time.Millisecond)
		err := os.WriteFile(path, make([]byte, 8192), 0o600)
		switch {
		case err == nil:
		case planted("exit-on-error"):
			if planted("unhurried") {
				time.Sleep(300 * time.Millisecond)
			}
			log.Fatal("FATAL giving up")
		case planted("late-exit"):
			time.Sleep(2 * time.Second)
			log.Fatal("FATAL giving up")
		case planted("nil-on-error"):
			var missing *store
			missing.state.Index++
		default:
			readOnly.Store(true)
		}
	}
}
