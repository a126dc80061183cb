package conan

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// Long enough for a node to be paused in the middle of a call.
const callTimeout = time.Minute

const frameHeader = 5 // a compression flag and a length

// A connection makes unary gRPC calls, which need no more than net/http's unencrypted HTTP/2.
type connection struct {
	transport *http.Transport
	node      uint64
	dead      atomic.Bool
}

func dial(address string, node uint64) *connection {
	network := "tcp"
	if path, ok := strings.CutPrefix(address, "unix:"); ok {
		network, address = "unix", path
	}
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return &connection{node: node, transport: &http.Transport{
		Protocols:          &protocols,
		DisableCompression: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, network, address)
		},
	}}
}

// call sends the node's number as field 1 and the rest from field 2 on. It returns the reply's fields
// by number, all zero if the call failed.
func (c *connection) call(method string, fields ...uint64) (reply [6]uint64) {
	if c.dead.Load() {
		return reply
	}
	frame := make([]byte, frameHeader, 64)
	for i, value := range append([]uint64{c.node}, fields...) {
		frame = binary.AppendUvarint(append(frame, byte(i+1)<<3), value)
	}
	binary.BigEndian.PutUint32(frame[1:], uint32(len(frame)-frameHeader))

	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://conan/conan.v1.Conan/"+method, bytes.NewReader(frame))
	if err != nil {
		return reply
	}
	request.Header = http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		// A call also times out if the node is paused meanwhile, and Conan is still there then.
		if ctx.Err() == nil {
			c.dead.Store(true)
		}
		return reply
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || len(body) < frameHeader || response.Trailer.Get("Grpc-Status") != "0" {
		return reply
	}
	return decode(body[frameHeader:])
}

func decode(message []byte) (fields [6]uint64) {
	reader := bytes.NewReader(message)
	for {
		tag, err := binary.ReadUvarint(reader)
		if err != nil || tag&7 != 0 {
			return fields
		}
		if value, err := binary.ReadUvarint(reader); err == nil && tag>>3 < uint64(len(fields)) {
			fields[tag>>3] = value
		}
	}
}
