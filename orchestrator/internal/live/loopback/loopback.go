// Package loopback serves HTTP to the users of this machine, and not to the web pages that they visit.
package loopback

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Listen listens on a free port.
func Listen() (net.Listener, error) { return listenOn(0) }

func listenOn(port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:"+strconv.Itoa(port))
}

// FreeAddress returns a host and port for another program to listen on, with SO_REUSEADDR as Go's servers do.
// It leaves a connection there in TIME_WAIT, so for a minute Linux gives the port to nobody who asks for a free one.
func FreeAddress() (string, error) {
	listener, err := Listen()
	if err != nil {
		return "", err
	}
	defer listener.Close()
	address := listener.Addr().String()
	client, err := new(net.Dialer).DialContext(context.Background(), "tcp", address)
	if err != nil {
		return "", err
	}
	defer client.Close()
	server, err := listener.Accept()
	if err != nil {
		return "", err
	}
	return address, server.Close() // the end that closes first is the one that waits
}

// Serve answers at address, a host and port, until stop is called.
func Serve(handler http.Handler) (address string, stop func() error, err error) {
	return ServeOn(0, handler)
}

// ServeOn is Serve on a given port, or on a free one for zero.
func ServeOn(port int, handler http.Handler) (address string, stop func() error, err error) {
	listener, err := listenOn(port)
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: guard(handler), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // ends with Close
	return listener.Addr().String(), server.Close, nil
}

// guard refuses what a browser sends for another site. A site that points its
// own name at loopback still sends that name as Host, and any other sends its Origin.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		if !isLocal("//"+r.Host) || origin != "" && !isLocal(origin) {
			http.Error(w, "this is served on loopback only, and not to other sites: open it as localhost or 127.0.0.1", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// isLocal allows any port, as a tunnel may change it.
func isLocal(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname()) // the zero address is not loopback
	return ip.IsLoopback() || strings.EqualFold(parsed.Hostname(), "localhost")
}
