package etcd

import (
	"context"
	"errors"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"conan.example/conan/internal/system"
)

// membership implements system.Membership as etcd's manual has it: a new member joins as a learner, and is then promoted.
type membership struct{}

// through does a step by way of another node. It gives the step the member with the node's peer address, if there is one.
func through(ctx context.Context, other system.Client, node system.Node, step func(context.Context, *client, *pb.Member) error) error {
	c := other.(*client)
	ctx, cancel := context.WithTimeout(ctx, 3*c.election)
	defer cancel()
	response, err := c.etcd.MemberList(ctx)
	if err != nil {
		return err
	}
	for _, member := range response.Members {
		if slices.Contains(member.PeerURLs, peerURL(node)) {
			return step(ctx, c, member)
		}
	}
	return step(ctx, c, nil)
}

func peerURL(node system.Node) string { return "http://" + node.Advertise.String() }

func others(node system.Node, clients []system.Client) []system.Client {
	return slices.Delete(slices.Clone(clients), node.Number-1, node.Number)
}

func throughAny(ctx context.Context, node system.Node, clients []system.Client, step func(context.Context, *client, *pb.Member) error) (err error) {
	for _, other := range others(node, clients) {
		if err = through(ctx, other, node, step); err == nil {
			break
		}
	}
	return err
}

func (membership) Remove(ctx context.Context, node system.Node, clients []system.Client) error {
	return throughAny(ctx, node, clients, func(ctx context.Context, c *client, member *pb.Member) (err error) {
		if member != nil {
			_, err = c.etcd.MemberRemove(ctx, member.ID)
		}
		return err
	})
}

// Announce waits until every node knows the new member. That one learns its id from whichever peer answers
// first, and one that lags would give it the id of the old member at the same address.
func (membership) Announce(ctx context.Context, node system.Node, clients []system.Client) error {
	for _, other := range others(node, clients) {
		err := through(ctx, other, node, func(ctx context.Context, c *client, member *pb.Member) (err error) {
			if member == nil {
				_, err = c.etcd.MemberAddAsLearner(ctx, []string{peerURL(node)})
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (membership) Admit(ctx context.Context, node system.Node, clients []system.Client) error {
	return throughAny(ctx, node, clients, func(ctx context.Context, c *client, member *pb.Member) (err error) {
		if member == nil {
			return errors.New("the cluster does not list it")
		} else if member.IsLearner {
			_, err = c.etcd.MemberPromote(ctx, member.ID)
		}
		return err
	})
}
