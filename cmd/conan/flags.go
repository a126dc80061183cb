package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"conan.example/conan/campaign"
)

const jobsDefault = "(default: one for each core under sim, and two for each core when live)"

func addPointsFlag(cmd *cobra.Command, source *campaign.Source) {
	cmd.Flags().StringVar(&source.Points, "points", "", "use the state change points in `FILE` (default: find them statically)")
}

// addSourceFlags adds the flags that say how to build a target.
func addSourceFlags(cmd *cobra.Command, source *campaign.Source) {
	addPointsFlag(cmd, source)
	cmd.Flags().BoolVar(&source.Race, "race", false, "build a Go target with the race detector; each race is a finding")
	addReplaceFlag(cmd, source)
}

func addReplaceFlag(cmd *cobra.Command, source *campaign.Source) {
	cmd.Flags().Func("replace", "use a local copy of a Go module, or of an entry of build.sources, as `MODULE=DIR` (repeatable)", func(value string) error {
		module, dir, _ := strings.Cut(value, "=")
		if module == "" || dir == "" {
			return fmt.Errorf("write it as MODULE=DIR, such as go.etcd.io/raft/v3=./raft")
		}
		if source.Replace == nil {
			source.Replace = map[string]string{}
		}
		source.Replace[module] = dir
		return nil
	})
}
