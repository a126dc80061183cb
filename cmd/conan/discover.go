package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"conan.example/conan/discover"
)

func init() { commands = append(commands, newDiscover) }

func newDiscover(out *console) *cobra.Command {
	var request discover.Request
	cmd := &cobra.Command{
		Use:     "discover DIR",
		Short:   "Find the state change points in a system's source",
		Example: "  conan discover ./etcd",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Dir = args[0]
			result, err := discover.Static(cmd.Context(), request)
			if err != nil {
				return err
			}
			return out.print(result, fmt.Sprintf("%d points in %d functions\n", len(result.Points), result.Functions))
		},
	}
	cmd.Flags().StringVar(&request.Main, "main", "", "search only what this Go package imports")
	cmd.Flags().StringArrayVar(&request.Modules, "module", nil, "search this Go dependency too (repeatable)")
	return cmd
}
