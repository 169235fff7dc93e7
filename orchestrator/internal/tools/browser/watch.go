package browser

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
)

// watcher collects what a page should not do.
type watcher struct {
	mu         sync.Mutex
	origins    []string
	statuses   []int
	complaints []string
}

func origin(address string) string {
	parsed, err := url.Parse(strings.TrimPrefix(address, "blob:"))
	if err != nil {
		return address
	}
	return parsed.Scheme + "://" + parsed.Host
}

func (w *watcher) allowOrigin(address string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.origins = append(w.origins, origin(address))
}

func (w *watcher) allowStatus(status int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.statuses = append(w.statuses, status)
}

func (w *watcher) note(event any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		w.complain("the page threw: %s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception)
	case *runtime.EventConsoleAPICalled:
		w.complain("the page called console.%s", e.Type)
	case *log.EventEntryAdded:
		isLogged := func(status int) bool { return strings.Contains(e.Entry.Text, fmt.Sprint("status of ", status)) }
		if allowed := slices.IndexFunc(w.statuses, isLogged); allowed >= 0 {
			w.statuses = slices.Delete(w.statuses, allowed, allowed+1)
		} else {
			w.complain("the console has: %s %s", e.Entry.Text, e.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		if address := e.Request.URL; !strings.HasPrefix(address, "data:") && !slices.Contains(w.origins, origin(address)) {
			w.complain("the page asked for %s, which is not its own", address)
		}
	}
}

func (w *watcher) complain(format string, args ...any) {
	w.complaints = append(w.complaints, fmt.Sprintf(format, args...))
}

func (w *watcher) take() (complaints []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	complaints, w.complaints = w.complaints, nil
	return complaints
}
