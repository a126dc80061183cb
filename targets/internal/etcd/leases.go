package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"conan.example/conan/internal/history"
)

func (c *client) lease(ctx context.Context, call history.Call) (history.Reply, error) {
	leases := pb.NewLeaseClient(c.etcd.ActiveConnection())
	if call.Kind == history.Grant {
		_, err := leases.LeaseGrant(ctx, &pb.LeaseGrantRequest{ID: int64(call.ID), TTL: int64(call.TTL.Seconds())}, bare...)
		return history.Reply{}, err
	}
	_, err := leases.LeaseRevoke(ctx, &pb.LeaseRevokeRequest{ID: int64(call.ID)}, bare...)
	if errors.Is(rpctypes.Error(err), rpctypes.ErrLeaseNotFound) {
		return history.Reply{}, nil
	}
	return history.Reply{Swapped: true}, err
}

func (c *client) renew(ctx context.Context, call history.Call) (history.Reply, error) {
	stream, err := pb.NewLeaseClient(c.etcd.ActiveConnection()).LeaseKeepAlive(ctx, bare...)
	if err != nil {
		return history.Reply{}, err
	}
	// Recv tells why a send failed.
	_ = stream.Send(&pb.LeaseKeepAliveRequest{ID: int64(call.ID)})
	response, err := stream.Recv()
	return history.Reply{Swapped: response.GetTTL() > 0}, err
}

// leaseView lists the leases that the node itself has.
func (c *client) leaseView(ctx context.Context) (string, error) {
	response, err := pb.NewLeaseClient(c.etcd.ActiveConnection()).LeaseLeases(ctx, &pb.LeaseLeasesRequest{}, bare...)
	var ids []int64
	for _, lease := range response.GetLeases() {
		ids = append(ids, lease.ID)
	}
	slices.Sort(ids)
	return fmt.Sprintf("%x", ids), err
}
