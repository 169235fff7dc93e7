package browser

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Quote returns text as a JavaScript string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

func find(selector string) string { return "document.querySelector(" + Quote(selector) + ")" }

// await polls an expression until its text is accepted. An exception is a text too, as the page may not be ready.
func (p *Page) await(what, expression string, accept func(string) bool) {
	p.tb.Helper()
	guarded := "(() => { try { return String(" + expression + "); } catch (error) { return 'threw ' + error.name; } })()"
	var got string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if got = Evaluate[string](p, guarded); accept(got) {
			return
		}
	}
	p.tb.Fatalf("waited %v for %s; last got %.2000q", patience, what, got)
}

// Wait waits until a JavaScript condition holds. what names it in a failure.
func (p *Page) Wait(what, condition string) {
	p.tb.Helper()
	p.await(what, "Boolean("+condition+")", func(got string) bool { return got == "true" })
}

// WaitValue waits until a JavaScript expression, as a string, is want.
func (p *Page) WaitValue(expression, want string) {
	p.tb.Helper()
	p.await(fmt.Sprintf("%s to be %q", expression, want), expression, func(got string) bool { return got == want })
}

// shownText is an expression for what a user reads in an element, with each run of white space as one space.
func shownText(selector string) string {
	return "(e => e.checkVisibility() ? e.innerText : '')(" + find(selector) + `).replace(/\s+/g, ' ').trim()`
}

// WaitText waits until the first element that matches shows this text, among any other.
func (p *Page) WaitText(selector, text string) {
	p.tb.Helper()
	p.await(fmt.Sprintf("%s to show %q", selector, text), shownText(selector), func(got string) bool { return strings.Contains(got, text) })
}

// Text returns what the first element that matches shows, once there is one.
func (p *Page) Text(selector string) string {
	p.tb.Helper()
	p.Wait(selector, find(selector))
	return Evaluate[string](p, shownText(selector))
}
