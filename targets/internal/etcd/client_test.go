package etcd

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

// A hastyNode times every put out at once, as a node whose clock runs fast does in the end.
type hastyNode struct {
	pb.UnimplementedKVServer
	puts atomic.Int64
}

func (n *hastyNode) Put(context.Context, *pb.PutRequest) (*pb.PutResponse, error) {
	n.puts.Add(1)
	return nil, context.DeadlineExceeded
}

func TestAWriteThatTheNodeTimesOutIsNotRepeated(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	node, server := &hastyNode{}, grpc.NewServer()
	pb.RegisterKVServer(server, node)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
	}
	address := system.Addresses{Client: system.Address{Host: "127.0.0.1", Port: 1}}
	c, err := connect(system.Node{Addresses: address}, system.Cluster{Nodes: []system.Node{{}}, Dial: dial})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	reply := c.Do(t.Context(), history.Call{Kind: history.Put, Key: "k", Value: "v"})
	if node.puts.Load() != 1 || reply.Outcome != history.Unknown || reply.Unexpected {
		t.Errorf("%d puts arrived, and the reply is %+v", node.puts.Load(), reply)
	}
}
