package etcd

import (
	"context"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"conan.example/conan/internal/history"
)

// A resultlessServer says that each transaction succeeded, and gives none of its results.
type resultlessServer struct{ pb.KVClient }

func (resultlessServer) Txn(context.Context, *pb.TxnRequest, ...grpc.CallOption) (*pb.TxnResponse, error) {
	return &pb.TxnResponse{Header: &pb.ResponseHeader{Revision: 2}, Succeeded: true}, nil
}

func TestATransactionWithoutItsResultsIsAFinding(t *testing.T) {
	c := &client{etcd: &clientv3.Client{KV: clientv3.NewKVFromKVClient(resultlessServer{}, nil)}}
	if got := c.Do(t.Context(), history.Call{Kind: history.CAS, Key: "k", Value: "v"}); got.Outcome != history.Unknown || !got.Unexpected {
		t.Errorf("got %+v", got)
	}
}
