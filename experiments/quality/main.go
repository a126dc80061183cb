// Command quality scores a discoverer's points by precision and recall against the labels in labels/.
// It imports discover and the helpers under internal.
//
//	go run ./experiments/quality experiments/quality/labels/*.yaml
package main

import (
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
	list          bool
}

func main() {
	var opts options
	flag.StringVar(&opts.points, "points", "", "score this points file instead of the static discoverer")
	flag.StringVar(&opts.asked, "asked", "", "score only the functions under \"asked\" in this output of conan discover --llm --json")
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
	var points []artifact.Point
	if opts.points != "" {
		points, err = discover.ReadPoints(opts.points)
	} else {
		points, err = staticPoints(ctx, labels)
	}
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
		labels.Module, labels.ModuleVersion, s.matched+len(s.missed), s.matched+len(s.extra), s.matched, s.sameCategory, s.precision(), s.recall())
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

func staticPoints(ctx context.Context, labels *labelSet) ([]artifact.Point, error) {
	dir, err := gomodule.Download(ctx, labels.Module+"@"+labels.ModuleVersion)
	if err != nil {
		return nil, err
	}
	result, err := discover.Static(ctx, discover.Request{Dir: dir})
	return result.Points, err
}
