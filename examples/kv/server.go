package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"time"

	"github.com/hashicorp/raft"
)

const (
	forwardedHeader = "Kv-Forwarded"
	enqueueTimeout  = 5 * time.Second

	// A client must be able to tell these two apart: only after the first is it safe to try again.
	statusNoEffect = http.StatusServiceUnavailable
	statusUnknown  = http.StatusBadGateway
)

// A server answers clients:
//
//	GET  /get?key=K
//	POST /put?key=K&value=V
//	POST /delete?key=K
//	POST /cas?key=K&expect=OLD&value=NEW
//	POST /snapshot take a snapshot now
//	POST /handover pass the leadership on, if this node has it
//	POST /join?id=ID&raft=ADDRESS and /leave?id=ID change the members, if this node leads
//	GET  /status   this node's role and term
//	GET  /dump     this node's own copy of the data
type server struct {
	raft    *raft.Raft
	store   *store
	proxies map[raft.ServerAddress]http.Handler
	pending chan struct{} // a slot for each command that is not yet committed
}

func newServer(node *raft.Raft, data *store, config settings) http.Handler {
	s := &server{raft: node, store: data, proxies: map[raft.ServerAddress]http.Handler{}, pending: make(chan struct{}, config.maxPending)}
	for _, m := range config.members {
		// A proxy that gets no answer replies with statusUnknown.
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: m.http})
		proxy.Transport = &http.Transport{} // the default one would obey HTTP_PROXY
		s.proxies[raft.ServerAddress(m.raft)] = proxy
	}
	mux := http.NewServeMux()
	mux.Handle("/get", s.handle(http.MethodGet, "get"))
	mux.Handle("/put", s.handle(http.MethodPost, "put"))
	mux.Handle("/delete", s.handle(http.MethodPost, "delete"))
	mux.Handle("/cas", s.handle(http.MethodPost, "cas"))
	mux.Handle("/snapshot", upkeep(func(url.Values) raft.Future { return node.Snapshot() }))
	mux.Handle("/handover", upkeep(func(url.Values) raft.Future { return node.LeadershipTransfer() }))
	mux.Handle("/join", upkeep(func(query url.Values) raft.Future {
		return node.AddVoter(raft.ServerID(query.Get("id")), raft.ServerAddress(query.Get("raft")), 0, enqueueTimeout)
	}))
	mux.Handle("/leave", upkeep(func(query url.Values) raft.Future {
		return node.RemoveServer(raft.ServerID(query.Get("id")), 0, enqueueTimeout)
	}))
	mux.HandleFunc("/status", s.status)
	mux.HandleFunc("/dump", func(w http.ResponseWriter, _ *http.Request) { reply(w, data.local()) })
	return mux
}

func (s *server) handle(method, op string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		switch {
		case r.Method != method:
			// HTTP clients repeat a GET by themselves, which a write must not be.
			http.Error(w, "use "+method, http.StatusMethodNotAllowed)
		case query.Get("key") == "":
			http.Error(w, "give a key", http.StatusBadRequest)
		case s.raft.State() != raft.Leader:
			s.forward(w, r)
		default:
			s.execute(r.Context(), w, command{Op: op, Key: query.Get("key"), Value: query.Get("value"), Expect: query.Get("expect")})
		}
	}
}

// execute puts reads through the log too: a node that thinks it leads may have been replaced.
func (s *server) execute(ctx context.Context, w http.ResponseWriter, c command) {
	entry, err := json.Marshal(c)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	select {
	case s.pending <- struct{}{}:
		defer func() { <-s.pending }()
	case <-ctx.Done():
		http.Error(w, "too many commands are waiting", statusNoEffect)
		return
	}
	future := s.raft.Apply(entry, enqueueTimeout)
	switch err := future.Error(); {
	case err == nil:
		reply(w, future.Response())
	case errors.Is(err, raft.ErrNotLeader), errors.Is(err, raft.ErrEnqueueTimeout):
		http.Error(w, err.Error(), statusNoEffect)
	default: // the entry is in this node's log, and the next leader may commit it
		http.Error(w, err.Error(), statusUnknown)
	}
}

// forward passes a request to the leader, once at most.
func (s *server) forward(w http.ResponseWriter, r *http.Request) {
	leader, _ := s.raft.LeaderWithID()
	proxy, known := s.proxies[leader]
	if !known || r.Header.Get(forwardedHeader) != "" {
		http.Error(w, "no leader", statusNoEffect)
		return
	}
	r.Header.Set(forwardedHeader, "1")
	proxy.ServeHTTP(w, r)
}

func upkeep(start func(url.Values) raft.Future) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			http.Error(w, "use POST", http.StatusMethodNotAllowed)
		} else if err := start(r.URL.Query()).Error(); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		}
	}
}

func (s *server) status(w http.ResponseWriter, _ *http.Request) {
	stats := s.raft.Stats()
	term, _ := strconv.ParseUint(stats["term"], 10, 64)
	reply(w, map[string]any{"role": stats["state"], "term": term})
}

func reply(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
