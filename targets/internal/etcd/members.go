package etcd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"

	"conan.example/conan/internal/history"
)

func (c *client) membership(ctx context.Context, call history.Call) (history.Reply, error) {
	switch call.Kind {
	case history.RemoveMember:
		_, err := c.etcd.MemberRemove(ctx, call.ID)
		return history.Reply{}, err
	case history.AddMember:
		add := c.etcd.MemberAdd
		if call.Key == history.Learner {
			add = c.etcd.MemberAddAsLearner
		}
		response, err := add(ctx, []string{c.seats[call.Key]})
		if err != nil {
			return history.Reply{}, err
		}
		return history.Reply{Detail: &history.Detail{Members: []uint64{response.Member.ID}}}, nil
	}
	response, err := c.etcd.MemberList(ctx)
	if err != nil {
		return history.Reply{}, err
	}
	detail := &history.Detail{}
	for _, member := range response.Members {
		if slices.Contains(member.PeerURLs, c.seats[history.Learner]) || slices.Contains(member.PeerURLs, c.seats[history.Voter]) {
			detail.Members = append(detail.Members, member.ID)
		}
	}
	return history.Reply{Detail: detail}, nil
}

// memberView lists the members that the node itself has.
func (c *client) memberView(ctx context.Context) (string, error) {
	response, err := c.etcd.MemberList(ctx, clientv3.WithSerializable())
	if err != nil {
		return "", err
	}
	var members []string
	for _, member := range response.Members {
		role := history.Voter
		if member.IsLearner {
			role = history.Learner
		}
		members = append(members, fmt.Sprintf("%x (%s)", member.ID, role))
	}
	slices.Sort(members)
	return strings.Join(members, ", "), nil
}
