package browser

import (
	"context"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (p *Page) awaitUsable(selector string) {
	p.tb.Helper()
	p.Wait(selector+" to be shown and enabled", "(e => e.checkVisibility() && !e.matches(':disabled'))("+find(selector)+")")
}

// Click clicks the middle of an element with the mouse.
func (p *Page) Click(selector string) {
	p.tb.Helper()
	p.click(selector, "width / 2", "height / 2")
}

// ClickAt clicks so many pixels from an element's top left corner.
func (p *Page) ClickAt(selector string, x, y float64) {
	p.tb.Helper()
	p.click(selector, fmt.Sprint(x), fmt.Sprint(y))
}

func (p *Page) click(selector, across, down string) {
	p.tb.Helper()
	p.awaitUsable(selector)
	at := Evaluate[[]float64](p, fmt.Sprintf(`(e => {
		e.scrollIntoView({block: 'center'});
		const {x, y, width, height} = e.getBoundingClientRect();
		return [x + %s, y + %s];
	})(%s)`, across, down, find(selector)))
	p.Do("click "+selector, chromedp.MouseEvent("mouseMoved", at[0], at[1]), chromedp.MouseClickXY(at[0], at[1]))
}

// Press focuses an element and presses keys, which may be those of chromedp's package kb.
func (p *Page) Press(selector, keys string) {
	p.tb.Helper()
	p.awaitUsable(selector)
	Evaluate[bool](p, find(selector)+".focus(), true")
	p.Do("press keys in "+selector, keystrokes(keys))
}

// keystrokes sends each character with its key's press, as a keyboard does.
// chromedp.KeyEvent sends it afterwards, even if the page has prevented the press's default.
func keystrokes(keys string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		for _, key := range keys {
			events := kb.Encode(key)
			if len(events) == 3 {
				events[0].Text, events[0].UnmodifiedText = events[1].Text, events[1].UnmodifiedText
				events = slices.Delete(events, 1, 2)
			}
			for _, event := range events {
				if _, err := cdp.Call(ctx, target, input.DispatchKeyEvent, *event); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Type replaces the text of a field, a key at a time.
func (p *Page) Type(selector, text string) {
	p.tb.Helper()
	p.awaitUsable(selector)
	Evaluate[bool](p, find(selector)+".select(), true")
	if text == "" {
		text = kb.Backspace
	}
	p.Press(selector, text)
}

// Choose picks the option of a select that has this value.
func (p *Page) Choose(selector, value string) {
	p.tb.Helper()
	p.awaitUsable(selector)
	p.Wait(fmt.Sprintf("%s to offer %q", selector, value), "[..."+find(selector)+".options].some(o => o.value === "+Quote(value)+")")
	Evaluate[bool](p, fmt.Sprintf(`(e => {
		e.value = %s;
		return ['input', 'change'].every(type => e.dispatchEvent(new Event(type, {bubbles: true})));
	})(%s)`, Quote(value), find(selector)))
}
