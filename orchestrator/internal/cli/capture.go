package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

type captureFlags struct {
	exportFlags
	scheme string
	limit  uint
}

func captureCommand(c console, deployed deployedLabs) *cobra.Command {
	var f captureFlags
	command := &cobra.Command{
		Use:   "capture [NAME] LINK",
		Short: "Record a link of a deployed lab as pcapng, in lab time, until Ctrl-C",
		Example: `  gselab capture leaf0-spine0 --scheme roce -c 1000
  gselab capture demo leaf0-spine0 -o - | wireshark -k -i -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return errors.New("give one link, such as leaf0-spine0")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			r, err := deployed.find(args[:len(args)-1]...)
			if err != nil {
				return err
			}
			capture, err := live.NewLinkCapture(r, f.scheme, args[len(args)-1])
			if err != nil {
				return err
			}
			return f.record(command.Context(), c, capture)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write to a new `FILE`, or with - to standard output (default: LINK.pcapng)")
	flags.BoolVar(&f.force, "force", false, "replace FILE if it exists")
	flags.StringVar(&f.scheme, "scheme", "", "record the link of the scheme `NAME` (default: the first)")
	flags.UintVarP(&f.limit, "count", "c", 0, "stop after `N` frames")
	return command
}

func (f *captureFlags) record(ctx context.Context, c console, capture *live.LinkCapture) error {
	if f.output == "-" {
		_, err := capture.Record(ctx, c.stdout.to, c.stderr, f.limit)
		return err
	}
	name := cmp.Or(f.output, results.CaptureFile(capture.Link))
	file, err := createFile(name, f.force)
	if err != nil {
		return err
	}
	frames, err := capture.Record(ctx, file, c.stderr, f.limit)
	err = errors.Join(err, file.Close())
	if info, unknown := os.Lstat(name); unknown == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return errors.Join(err, os.Remove(name))
	}
	fmt.Fprintf(c.stderr, "Wrote %s to %s\n", spelling.Count(frames, "frame"), spelling.Printable(name))
	return err
}
