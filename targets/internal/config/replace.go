package config

import (
	"cmp"
	"context"
	"time"

	"conan.example/conan/internal/system"
)

type replace struct {
	Leave request  `yaml:"leave" need:"" help:"The request that removes {{member.name}} from the cluster. It must succeed if that is no member."`
	Start command  `yaml:"start" help:"More arguments for every start of a new member, in the place of bootstrap and join."`
	Join  *request `yaml:"join" help:"The request that adds {{member.name}}, once it has started, if it does not join by itself. It may be repeated."`
}

func memberVariables(member system.Node) variables {
	prefixed := variables{}
	for name, value := range ownVariables(member) {
		prefixed["member."+name] = value
	}
	return prefixed
}

func (c *config) validateReplace(known variables) error {
	if c.Replace == nil {
		return nil
	}
	withMember := known.with(memberVariables(system.Node{}))
	err := cmp.Or(c.Replace.Leave.validate(c.doc, "replace.leave", withMember), c.Replace.Start.check(known))
	if c.Replace.Join != nil {
		err = cmp.Or(err, c.Replace.Join.validate(c.doc, "replace.join", withMember))
	}
	return err
}

// Remove, Announce and Admit implement system.Membership.
func (r *replace) Remove(ctx context.Context, member system.Node, clients []system.Client) error {
	return askAny(ctx, r.Leave, member, clients)
}

func (r *replace) Announce(_ context.Context, member system.Node, clients []system.Client) error {
	// Only Conan's own client needs telling: its requests and its status may have the member's name and id.
	node := clients[member.Number-1].(*client).node
	own := ownVariables(member)
	node.variables.Store(new(node.scope().with(variables{"name": own["name"], "id": own["id"]})))
	return nil
}

func (r *replace) Admit(ctx context.Context, member system.Node, clients []system.Client) error {
	if r.Join == nil {
		return nil
	}
	return askAny(ctx, *r.Join, member, clients)
}

// askAny asks each node in turn until one agrees, since it may have to be the leader. The member itself comes last.
func askAny(ctx context.Context, r request, member system.Node, clients []system.Client) (err error) {
	for i := range clients {
		c := clients[(member.Number+i)%len(clients)].(*client)
		if err = c.askWithin(ctx, 3*c.election, r, memberVariables(member)); err == nil {
			break
		}
	}
	return err
}

func (c *client) askWithin(ctx context.Context, timeout time.Duration, r request, call variables) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := c.node.ask(ctx, r, call)
	return err
}
