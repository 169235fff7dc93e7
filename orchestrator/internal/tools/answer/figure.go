package main

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// The figure's layout, in pixels.
const (
	gridLeft, gridTop     = 210, 104
	cellWidth, cellHeight = 56, 25
	rightMargin, footing  = 40, 74
)

// The figure brings its own background, so it can be read on any page.
const style = `svg{font:13px system-ui,sans-serif;--paper:#fff;--ink:#1f2328;--c0:#d5e8f5;--c1:#fdf1dc;--c2:#fbd29b;--c3:#f2a15c}
@media(prefers-color-scheme:dark){svg{--paper:#0d1117;--ink:#e6edf3;--c0:#173a55;--c1:#3a3020;--c2:#64401a;--c3:#934a12}}
text{fill:var(--ink)}.paper{fill:var(--paper)}.c0{fill:var(--c0)}.c1{fill:var(--c1)}.c2{fill:var(--c2)}.c3{fill:var(--c3)}`

// shades has the ratio at which each colour but the last ends.
var shades = []float64{tieFactor, 1.25, 2}

type drawing struct{ strings.Builder }

func (d *drawing) add(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

func (d *drawing) text(x, y int, anchor, text string) {
	d.add(`<text x="%d" y="%d" text-anchor="%s">%s</text>`, x, y, anchor, html.EscapeString(text))
}

func (d *drawing) cell(x, y int, ratio float64, text string) {
	shade, _ := slices.BinarySearch(shades, ratio)
	d.add(`<rect class="c%d" x="%d" y="%d" width="%d" height="%d"/>`, shade, x, y, cellWidth-2, cellHeight-2)
	d.text(x+cellWidth/2-1, y+cellHeight-9, "middle", text)
}

// figure draws each scheme's time in each case as a multiple of the quickest scheme's, in SVG.
func (a *answer) figure() string {
	var d drawing
	schemes, rows := a.oneSite.Schemes, len(a.oneSite.cases())+len(a.twoSites.cases())
	d.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`,
		gridLeft+len(schemes)*cellWidth+rightMargin, gridTop+rows*cellHeight+footing)
	d.add("<title>Each scheme's time in each case, as a multiple of the quickest</title>\n<style>%s</style>", style)
	d.add(`<rect class="paper" width="100%%" height="100%%" rx="6"/>`)
	d.text(12, 24, "start", "Time, as a multiple of the quickest")
	d.text(gridLeft-10, gridTop-10, "end", "quickest (µs)")
	for i, scheme := range schemes {
		d.add(`<text transform="translate(%d %d) rotate(-45)">%s</text>`, gridLeft+i*cellWidth+cellWidth/2, gridTop-8, html.EscapeString(scheme))
	}
	y := gridTop
	for _, c := range a.comparisons() {
		for _, name := range c.cases() {
			d.row(y, c.outcome, name)
			y += cellHeight
		}
	}
	d.legend(y + 14)
	d.add("</svg>")
	return d.String()
}

func (d *drawing) row(y int, o *outcome, name string) {
	means := each(o.Schemes, func(scheme string) float64 { return o.mean(name, scheme, jobTime) })
	best := slices.Min(means)
	d.text(12, y+cellHeight-9, "start", capital(name))
	d.text(gridLeft-10, y+cellHeight-9, "end", micros(best))
	for i, scheme := range o.Schemes {
		text := fmt.Sprintf("%.2f", means[i]/best)
		if o.spread(name, scheme) >= tieFactor {
			text += "†"
		}
		d.cell(gridLeft+i*cellWidth, y, means[i]/best, text)
	}
}

func (d *drawing) legend(y int) {
	for i, limit := range shades {
		d.cell(gridLeft+i*cellWidth, y, limit, fmt.Sprintf("≤ %g", limit))
	}
	last := shades[len(shades)-1]
	d.cell(gridLeft+len(shades)*cellWidth, y, 2*last, fmt.Sprintf("> %g", last))
	d.text(gridLeft, y+cellHeight+18, "start", "† The searches' settings differ here by "+percent(tieFactor)+" or more.")
}
