package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
)

var errEnoughFrames = errors.New("enough frames")

// liveCapture is one use of `gselab capture`.
type liveCapture struct {
	exportFlags
	scheme        string
	limit, frames uint

	lab  *live.Record
	link engine.Link
}

func (a *App) captureCommand() *cobra.Command {
	var c liveCapture
	command := &cobra.Command{
		Use:   "capture [NAME] LINK",
		Short: "Record a link of a deployed lab as pcapng, in lab time, until Ctrl-C",
		Example: `  sudo gselab capture leaf0-spine0 --scheme roce -c 1000
  sudo gselab capture demo leaf0-spine0 -o - | wireshark -k -i -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return errors.New("give one link, such as leaf0-spine0")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) (err error) {
			if c.lab, err = a.labToView(args[:len(args)-1]); err != nil {
				return err
			}
			if err := c.aim(args[len(args)-1]); err != nil {
				return err
			}
			if c.output == "-" {
				return c.record(command.Context(), a.output.to, a.Stderr)
			}
			file, err := createFile(c.output, c.force)
			if err != nil {
				return err
			}
			err = errors.Join(c.record(command.Context(), file, a.Stderr), file.Close())
			if info, unknown := os.Lstat(c.output); unknown == nil && info.Mode().IsRegular() && info.Size() == 0 {
				return errors.Join(err, os.Remove(c.output))
			}
			fmt.Fprintf(a.Stderr, "Wrote %s to %s\n", count(int64(c.frames), "frame"), printable(c.output))
			return err
		},
	}
	flags := command.Flags()
	flags.StringVarP(&c.output, "output", "o", "", "write to a new `FILE`, or with - to standard output (default: LINK.pcapng)")
	flags.BoolVar(&c.force, "force", false, "replace FILE if it exists")
	flags.StringVar(&c.scheme, "scheme", "", "record the link of the scheme `NAME` (default: the first)")
	flags.UintVarP(&c.limit, "count", "c", 0, "stop after `N` frames")
	return command
}

func (c *liveCapture) aim(linkName string) error {
	scheme, err := liveScheme(c.lab, c.scheme)
	if err != nil {
		return err
	}
	l, err := lab.Load(c.lab.LabFile(), lab.Overrides{})
	if err != nil {
		return err
	}
	index, err := l.FindLink(linkName)
	if err != nil {
		return inputError{err}
	}
	c.scheme, c.link = scheme.Name, c.lab.Links[index]
	c.output = cmp.Or(c.output, results.CaptureFile(c.link))
	return nil
}

// record flushes after each step, so that a reader at the end of a pipe keeps up.
func (c *liveCapture) record(ctx context.Context, to, progress io.Writer) error {
	writer, err := run.NewLinkWriter(to, c.lab.Nodes[c.link.A.Node].Name, c.lab.Nodes[c.link.B.Node].Name)
	if err != nil {
		return err
	}
	begun := false
	err = c.lab.Client().Capture(ctx, c.scheme, []engine.End{c.link.A, c.link.B}, func(frames []live.Frame) error {
		if !begun {
			begun = true
			fmt.Fprintf(progress, "Capturing %s of %s; Ctrl-C ends it\n", c.link.Name, c.scheme)
		}
		for i := range frames {
			direction := 0
			if frames[i].Node != c.link.A.Node {
				direction = 1
			}
			if err := writer.WriteFrame(&frames[i].Captured, direction); err != nil {
				return err
			}
			if c.frames++; c.frames == c.limit {
				return cmp.Or(writer.Flush(), errEnoughFrames)
			}
		}
		return writer.Flush()
	})
	if errors.Is(err, errEnoughFrames) || errors.Is(err, context.Canceled) || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}
