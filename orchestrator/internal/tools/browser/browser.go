// Package browser drives a page in Chromium, for tests. Only tests import it.
//
// Whatever waits has a deadline, and names what it waited for. The test fails
// if the page writes to the console, or asks for anything outside its own origin.
package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"gselab/orchestrator/internal/tools/testkit"
)

const (
	// patience bounds one action or wait, on a machine that may be very busy.
	patience     = time.Minute
	startTimeout = 2 * time.Minute
	pollInterval = 50 * time.Millisecond
)

// Page is a tab in a browser of its own, which closes with the test.
type Page struct {
	tb      testing.TB
	ctx     context.Context
	watcher *watcher
}

// Need returns the path of Chromium, or skips the test. Call it before a costly set-up.
func Need(tb testing.TB) (path string) {
	tb.Helper()
	var err error
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err = exec.LookPath(name); err == nil {
			break
		}
	}
	testkit.Need(tb, "chromium: apt-get install chromium", err)
	return path
}

// Open loads an address in a window of this size, in pixels.
func Open(tb testing.TB, address string, width, height int) *Page {
	tb.Helper()
	// Chromium's sandbox does not start as root, which CI is.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(Need(tb)), chromedp.NoSandbox,
		chromedp.StartTimeout(startTimeout), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	w := new(watcher)
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(w.note))
	tb.Cleanup(func() {
		closeTab()
		stopBrowser()
		for _, complaint := range w.take() {
			tb.Error(complaint)
		}
	})
	// The browser lives as long as the context of its first action, so that has no deadline.
	testkit.Must(tb, chromedp.Do(ctx, chromedp.EmulateViewport(int64(width), int64(height))))
	p := &Page{tb, ctx, w}
	p.Visit(address)
	return p
}

// For returns the same page for a subtest.
func (p *Page) For(tb testing.TB) *Page { return &Page{tb, p.ctx, p.watcher} }

// Visit loads an address, and allows requests to its origin.
func (p *Page) Visit(address string) {
	p.tb.Helper()
	p.watcher.allowOrigin(address)
	p.Do("load "+address, chromedp.Navigate(address))
}

// Reload loads the page again.
func (p *Page) Reload() {
	p.tb.Helper()
	p.Do("reload", chromedp.Reload())
}

// Resize gives the window another size.
func (p *Page) Resize(width, height int) {
	p.tb.Helper()
	p.Do("resize", chromedp.EmulateViewport(int64(width), int64(height)))
}

// AllowStatus lets the server refuse one request with this HTTP status, which Chromium writes to the console.
func (p *Page) AllowStatus(status int) { p.watcher.allowStatus(status) }

// Do takes steps that Page has no method for. what names them in a failure.
func (p *Page) Do(what string, steps ...chromedp.Action[chromedp.Void]) {
	p.tb.Helper()
	run(p, what, chromedp.Steps(steps...))
}

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.tb.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		p.tb.Fatalf("%s: %v", what, err)
	}
	return value
}

// Evaluate returns the value of a JavaScript expression, or what its promise resolves to.
func Evaluate[T any](p *Page, expression string) T {
	p.tb.Helper()
	return run(p, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Screenshot writes what the window shows to a PNG file.
func (p *Page) Screenshot(file string) {
	p.tb.Helper()
	testkit.Must(p.tb, os.WriteFile(file, run(p, fmt.Sprint("screenshot for ", file), chromedp.CaptureScreenshot()), 0o600))
}
