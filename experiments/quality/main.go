// Command quality scores a discoverer's points by precision and recall against the labels in labels/.
// It imports discover and the helpers under internal.
//
//	go run ./experiments/quality experiments/quality/labels/*.yaml
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"conan.example/conan/discover"
	"conan.example/conan/experiments/internal/gomodule"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
)

type options struct {
	points, asked string
	source, write string
	random        int
	list          bool
}

func main() {
	var opts options
	flag.StringVar(&opts.points, "points", "", "score this points file instead of the static discoverer")
	flag.StringVar(&opts.asked, "asked", "", "score only the functions under \"asked\" in this output of conan discover --llm --json")
	flag.IntVar(&opts.random, "random", 0, "score this many random statements instead of the static discoverer")
	flag.StringVar(&opts.source, "source", "", "a checkout of the library (default: its Go module is downloaded)")
	flag.StringVar(&opts.write, "write", "", "also write the scored points to this file, for a campaign on a program that imports the library")
	flag.BoolVar(&opts.list, "list", false, "list the missed labels and the extra points")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: quality [flags] LABELS.yaml...")
		flag.PrintDefaults()
		os.Exit(exit.BadInput)
	}
	for _, path := range flag.Args() {
		if err := report(context.Background(), os.Stdout, path, opts); err != nil {
			fmt.Fprintln(os.Stderr, "quality:", err)
			os.Exit(exit.Code(err))
		}
	}
}

func report(ctx context.Context, out io.Writer, path string, opts options) error {
	labels, err := readLabels(path)
	if err != nil {
		return err
	}
	points, err := choosePoints(ctx, labels, opts)
	if err != nil {
		return err
	}
	if opts.asked != "" {
		if err := labels.keepAsked(opts.asked); err != nil {
			return err
		}
	}
	s := labels.score(points)
	var text strings.Builder
	fmt.Fprintf(&text, "%s@%s: %d labels, %d points, %d matched (%d in the same category): precision %.3f, recall %.3f\n",
		cmp.Or(labels.Module, labels.Repository), cmp.Or(labels.ModuleVersion, labels.Commit), s.matched+len(s.missed), s.matched+len(s.extra), s.matched, s.sameCategory, s.precision(), s.recall())
	if opts.list {
		for _, label := range s.missed {
			fmt.Fprintf(&text, "missed %s:%d %s %s\n", label.File, label.Line, label.Function, label.Category)
		}
		for _, point := range s.extra {
			fmt.Fprintf(&text, "extra %s:%d %s %s\n", point.File, point.Line, point.Function, point.Category)
		}
	}
	_, err = io.WriteString(out, text.String())
	return err
}

func choosePoints(ctx context.Context, labels *labelSet, opts options) (points []artifact.Point, err error) {
	switch {
	case opts.points != "" && opts.random > 0:
		return nil, exit.Inputf("give -points or -random, not both")
	case opts.write != "" && labels.Module == "":
		return nil, exit.Inputf("-write names files by their Go module, and %s is none", labels.Repository)
	case opts.points != "":
		if points, err = discover.ReadPoints(opts.points); err != nil || opts.write == "" {
			return points, err
		}
	}
	dir := opts.source
	if dir == "" && labels.Module == "" {
		return nil, exit.Inputf("%s is no Go module; give -source a checkout of it at %s", labels.Repository, labels.Commit)
	}
	if dir == "" {
		if dir, err = gomodule.Download(ctx, labels.Module+"@"+labels.ModuleVersion); err != nil {
			return nil, err
		}
	}
	statements, err := labels.statements(dir)
	switch {
	case err != nil:
		return nil, err
	case opts.random > 0:
		points = sample(statements, opts.random)
	case opts.points == "":
		result, err := discover.Static(ctx, discover.Request{Dir: dir})
		if err != nil {
			return nil, err
		}
		points = result.Points
	}
	if opts.write != "" {
		err = labels.writeForCampaign(opts.write, points, statements)
	}
	return points, err
}
