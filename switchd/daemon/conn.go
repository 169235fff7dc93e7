package daemon

import (
	"errors"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"gselab/switchd/internal/control"
)

// serveBlocking takes conn out of the runtime's poller, which would hand each
// step from one thread to another.
func serveBlocking(conn *net.UnixConn, server *control.Server) error {
	polled, err := conn.File()
	if err != nil {
		return errors.Join(err, conn.Close())
	}
	socket, err := unix.Dup(int(polled.Fd()))
	if err := errors.Join(err, polled.Close(), conn.Close()); err != nil {
		return err
	}
	if err := unix.SetNonblock(socket, false); err != nil {
		return errors.Join(err, unix.Close(socket))
	}
	blocking := &blockingConn{os.NewFile(uintptr(socket), controlSocket)}
	return errors.Join(server.Serve(blocking), blocking.Close())
}

// blockingConn is the orchestrator's connection, at first as a file that blocks.
type blockingConn struct{ io.ReadWriteCloser }

// UsePoller is for a node on the wall clock. Its requests are far apart, and a long wait in a read would rouse the runtime's monitor.
func (c *blockingConn) UsePoller() error {
	file, blocks := c.ReadWriteCloser.(*os.File)
	if !blocks {
		return nil
	}
	polled, err := net.FileConn(file)
	if err != nil {
		return err
	}
	c.ReadWriteCloser = polled
	return file.Close()
}
