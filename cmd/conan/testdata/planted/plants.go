package main

// This file joins a copy of examples/kv, and plants in it the bugs that $PLANT names.

import (
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

func planted(name string) bool { return slices.Contains(strings.Fields(os.Getenv("PLANT")), name) }

// count returns how often it has been called with this file, by any process.
func count(path string) int64 {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	_, _ = file.Write([]byte{0})
	size, _ := file.Seek(0, io.SeekCurrent)
	return size
}

var (
	sink   []byte
	shared int
)

func plant(inner http.Handler, node *raft.Raft, data *store, s settings) http.Handler {
	first, home := s.id == "n1", os.Getenv("PLANT_HOME")
	inner = plantInMachine(inner, data, s)
	atStart(s, first, home)
	var calls atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := r.URL.Query().Get("key")
		byClient := strings.HasPrefix(key, "k")
		if byClient && calls.Add(1) == 5 && count(filepath.Join(s.dir, "struck")) == 1 {
			go strike(first, home)
		}
		if planted("big-term") && len(node.Stats()["term"]) > 3 {
			go panic("the term is absurd")
		}
		if planted("race") {
			shared++
		}
		switch {
		case planted("no-calls") && byClient:
			http.Error(w, "busy", statusNoEffect)
		case planted("no-cas") && r.URL.Path == "/cas":
			http.NotFound(w, r)
		case planted("slow-stale") && key != "":
			if r.Header.Get(forwardedHeader) == "" {
				time.Sleep(500 * time.Millisecond)
			}
			if r.URL.Path == "/get" && s.id == "n2" {
				reply(w, result{})
			} else {
				inner.ServeHTTP(w, r)
			}
		case r.URL.Path == "/dump" && s.id == "n2" && calls.Load() > 0 && (planted("lag") || planted("diverge")):
			copied := data.local()
			if copied.Data["k1"] = "wrong"; planted("lag") {
				copied.Index = 1
			}
			reply(w, copied)
		default:
			inner.ServeHTTP(w, r)
		}
	})
}

func atStart(s settings, first bool, home string) {
	restarted := count(filepath.Join(s.dir, "starts")) == 2
	_, noFinding := os.Stat(filepath.Join(home, "out", "findings"))
	switch {
	case planted("udp"):
		if _, err := net.ListenPacket("udp", "127.0.0.1:0"); err != nil {
			log.Fatal(err)
		}
	case planted("idle-raft"):
		config := raft.DefaultConfig()
		config.LocalID = "idle"
		logs := raft.NewInmemStore()
		_, transport := raft.NewInmemTransport("")
		if _, err := raft.NewRaft(config, newStore(), logs, logs, raft.NewInmemSnapshotStore(), transport); err != nil {
			log.Fatal(err)
		}
	case planted("second-crash") && restarted && noFinding == nil && count(filepath.Join(home, "reruns"))%2 == 1:
		panic("a second bug")
	case planted("restart-crash") && restarted:
		panic("cannot restart")
	case planted("restart-exit") && restarted:
		os.Exit(7)
	case planted("rare-restart-crash") && restarted:
		if n := count(filepath.Join(home, "restarts")); n == 1 || n > 24 {
			panic("cannot restart")
		}
	}
}

// strike runs once on each node, while the clients are busy.
func strike(first bool, home string) {
	if !first {
		log.Print("metrics: listen tcp :9100: bind: address already in use")
		return
	}
	if planted("fatal") {
		log.Print("FATAL the cache is cold")
	}
	if planted("other-fatal") {
		log.Print("FATAL the log has a hole")
	}
	if planted("long-log") {
		_, _ = os.Stderr.WriteString(strings.Repeat("all is well here\n", 9<<20/17))
	}
	if planted("full-disk") {
		_ = os.MkdirAll(filepath.Join(home, "out"), 0o700)
		_ = os.WriteFile(filepath.Join(home, "out", "findings"), nil, 0o600) // so that no folder can be made there
	}
	switch {
	case planted("panic"):
		panic("planted")
	case planted("huge"):
		sink = make([]byte, 32<<40)
	}
}
