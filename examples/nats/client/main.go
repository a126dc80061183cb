// The client is the setup command and the driver of examples/nats. It uses NATS's own client library.
//
//	client setup ADDRESS NODES
//	client drive ADDRESS MONITOR-ADDRESS
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	bucket, bucketStream = "registers", "KV_registers"
	logStream            = "log"
	mostReplicas         = 5
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: client setup ADDRESS NODES, or client drive ADDRESS MONITOR-ADDRESS")
	}
	// The client stays with its own server, and keeps no request for a later connection.
	conn, err := nats.Connect(os.Args[2], nats.IgnoreDiscoveredServers(), nats.ReconnectBufSize(-1),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.ReconnectWait(200*time.Millisecond))
	if err != nil {
		log.Fatal(err)
	}
	js, err := jetstream.New(conn)
	if err != nil {
		log.Fatal(err)
	}
	if os.Args[1] == "setup" {
		err = setup(js, os.Args[3])
	} else {
		drive(&session{js: js, monitor: os.Args[3]})
	}
	if err != nil {
		log.Fatal(err)
	}
}

func setup(js jetstream.JetStream, nodes string) error {
	replicas, err := strconv.Atoi(nodes)
	if err != nil || replicas < 2 || replicas > mostReplicas {
		return fmt.Errorf("every node is to hold a replica, so a cluster has 2 to %d nodes, not %s", mostReplicas, nodes)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if _, err := js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucket, Replicas: replicas}); err != nil {
		return err
	}
	_, err = js.CreateStream(ctx, jetstream.StreamConfig{Name: logStream, Replicas: replicas, Duplicates: 24 * time.Hour})
	return err
}

type request struct {
	ID                       int
	Kind, Key, Value, Expect string
	TimeoutMS                int `json:"timeout_ms"`
}

type reply struct {
	ID      int               `json:"id"`
	Outcome string            `json:"outcome"`
	Error   string            `json:"error,omitempty"`
	Read    string            `json:"read,omitempty"`
	Swapped bool              `json:"swapped,omitempty"`
	Rows    []string          `json:"rows,omitzero"`
	Data    map[string]string `json:"data,omitzero"`
}

// drive answers Conan's requests until its input ends.
func drive(s *session) {
	var printing sync.Mutex
	for requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var r request
		if requests.Decode(&r) != nil {
			return
		}
		go func() {
			ctx, cancel := context.WithTimeout(context.Background(), time.Duration(r.TimeoutMS)*time.Millisecond)
			defer cancel()
			answer := s.answer(ctx, r)
			printing.Lock()
			defer printing.Unlock()
			if err := replies.Encode(answer); err != nil {
				log.Fatal(err)
			}
		}()
	}
}
