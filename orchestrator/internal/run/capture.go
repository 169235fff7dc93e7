package run

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// LinkWriter writes a link's frames as pcapng, with an interface per direction.
// Lab time zero is the Unix epoch.
type LinkWriter struct{ *pcapgo.NgWriter }

// NewLinkWriter begins the capture of a link between the nodes a and b.
func NewLinkWriter(w io.Writer, a, b string) (LinkWriter, error) {
	direction := func(from, to string) pcapgo.NgInterface {
		return pcapgo.NgInterface{Name: from + " to " + to, LinkType: layers.LinkTypeEthernet}
	}
	options := pcapgo.NgWriterOptions{SectionInfo: pcapgo.NgSectionInfo{Application: "gselab"}}
	writer, err := pcapgo.NewNgWriterInterface(w, direction(a, b), options)
	if err == nil {
		_, err = writer.AddInterface(direction(b, a))
	}
	return LinkWriter{writer}, err
}

// WriteFrame adds a frame. Direction 0 is from a, and 1 from b.
func (w LinkWriter) WriteFrame(f *node.Captured, direction int) error {
	return w.WritePacket(gopacket.CaptureInfo{
		Timestamp:     time.Unix(0, int64(f.At/units.Nanosecond)),
		CaptureLength: len(f.Bytes), Length: len(f.Bytes), InterfaceIndex: direction,
	}, f.Bytes)
}

// captures writes a file per captured link.
type captures []*capture

type capture struct {
	ends   [2]engine.End
	file   *os.File
	writer LinkWriter
	frames []directed
}

type directed struct {
	*node.Captured
	direction int
}

func (cs *captures) open(plan *engine.Plan, dir string) error {
	for _, link := range plan.Links {
		if !link.Captured {
			continue
		}
		file, err := os.Create(filepath.Join(dir, results.CaptureFile(link)))
		if err != nil {
			return err
		}
		writer, err := NewLinkWriter(file, plan.Nodes[link.A.Node].Name, plan.Nodes[link.B.Node].Name)
		if err != nil {
			return errors.Join(err, file.Close())
		}
		*cs = append(*cs, &capture{ends: [2]engine.End{link.A, link.B}, file: file, writer: writer})
	}
	return nil
}

// write adds the frames of one step, which all started within it.
func (cs captures) write(nodes []node.Status) error {
	for _, c := range cs {
		c.frames = c.frames[:0]
		for direction, end := range c.ends {
			sent := nodes[end.Node].Captured
			for i := range sent {
				if sent[i].Port == end.Port {
					c.frames = append(c.frames, directed{&sent[i], direction})
				}
			}
		}
		slices.SortStableFunc(c.frames, func(a, b directed) int { return cmp.Compare(a.At, b.At) })
		for _, f := range c.frames {
			if err := c.writer.WriteFrame(f.Captured, f.direction); err != nil {
				return err
			}
		}
	}
	return nil
}

func (cs captures) close() (err error) {
	for _, c := range cs {
		err = errors.Join(err, c.writer.Flush(), c.file.Close())
	}
	return err
}
