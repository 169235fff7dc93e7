package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The figure's layout, in pixels.
const (
	width               = 860
	plotLeft, plotRight = 150, 760
	plotTop             = 84
	rowHeight           = 42
	rivalSpacing        = 11
	footHeight          = 58
)

// The figure brings its own background, so it can be read on any page. Rivals
// differ in shape too, for readers who cannot tell the colours apart.
const style = `svg{font:13px system-ui,sans-serif;--paper:#fff;--ink:#1f2328;--faint:#f3f5f7;--grid:#d0d7de;--r0:#0072b2;--r1:#00875f;--r2:#d55e00}
@media(prefers-color-scheme:dark){svg{--paper:#0d1117;--ink:#e6edf3;--faint:#171d26;--grid:#39414b;--r0:#56b4e9;--r1:#3fc79a;--r2:#f59b42}}
text{fill:var(--ink)}.paper{fill:var(--paper)}.stripe{fill:var(--faint)}.tie{fill:var(--grid)}.grid{stroke:var(--grid)}.even{stroke:var(--ink)}
.r0{color:var(--r0)}.r1{color:var(--r1)}.r2{color:var(--r2)}path{fill:currentColor;stroke:currentColor;stroke-width:1.5}`

// markers are a diamond, a square and a circle around the pen, one for each rival.
var markers = []string{"m0-4.5 4.5 4.5-4.5 4.5-4.5-4.5z", "m-3-3h6v6h-6z", "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"}

// logAxis runs between two powers of two, and holds 1.
type logAxis struct{ low, high float64 }

func (a logAxis) x(ratio float64) float64 {
	return plotLeft + (plotRight-plotLeft)*(math.Log2(ratio)-a.low)/(a.high-a.low)
}

func (all findings) axis() logAxis {
	a := logAxis{-1, 1}
	for _, f := range all {
		for _, d := range f.tuned.duels(f.tuned.objective) {
			if d.ratio != nil {
				a.low, a.high = min(a.low, math.Log2(*d.ratio.Low)), max(a.high, math.Log2(*d.ratio.High))
			}
		}
	}
	return logAxis{math.Floor(a.low), math.Ceil(a.high)}
}

type drawing struct{ strings.Builder }

func (d *drawing) add(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

func (d *drawing) text(x float64, y int, anchor, text string) {
	d.add(`<text x="%.1f" y="%d" text-anchor="%s">%s</text>`, x, y, anchor, html.EscapeString(text))
}

// mark draws a rival's marker at x, on a line from left to right.
func (d *drawing) mark(rival int, left, x, right float64, y int) {
	d.add(`<path class="r%d" d="M%.1f %dH%.1fM%.1f %d%s"/>`, rival, left, y, right, x, y, markers[rival])
}

// figure draws each tuned duel as a ratio with its interval, in SVG.
func (all findings) figure() string {
	var d drawing
	a, bottom := all.axis(), plotTop+len(all)*rowHeight
	d.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`, width, bottom+footHeight)
	d.add("<title>GSE against each tuned rival</title>\n<style>%s</style>", style)
	d.add(`<rect class="paper" width="100%%" height="100%%" rx="6"/>`)
	for row := 0; row < len(all); row += 2 {
		d.add(`<rect class="stripe" y="%d" width="100%%" height="%d"/>`, plotTop+row*rowHeight, rowHeight)
	}
	d.legend(a)
	d.grid(a, bottom)
	for row, f := range all {
		middle := plotTop + row*rowHeight + rowHeight/2
		d.text(12, middle+4, "start", f.title)
		d.text(width-12, middle+4, "end", f.tuned.hardest().outcome.String())
		for i, duel := range f.tuned.duels(f.tuned.objective) {
			y := middle + (i-len(rivals)/2)*rivalSpacing
			if r := duel.ratio; r != nil {
				d.mark(i, a.x(*r.Low), a.x(r.Value), a.x(*r.High), y)
			} else {
				d.text(plotLeft+4, y+4, "start", "no ratio to "+duel.rival)
			}
		}
	}
	d.add("</svg>")
	return d.String()
}

func (d *drawing) legend(a logAxis) {
	const y, spacing = 26, 150
	d.text(12, y+4, "start", "GSE against")
	for i, rival := range rivals {
		x := float64(plotLeft + 12 + i*spacing)
		d.mark(i, x-12, x, x+12, y)
		d.text(x+20, y+4, "start", rival)
	}
	d.text(a.x(1)-12, plotTop-12, "end", "← GSE is better")
	d.text(a.x(1)+12, plotTop-12, "start", "GSE is worse →")
	d.text(width-12, plotTop-12, "end", "the case")
}

func (d *drawing) grid(a logAxis, bottom int) {
	const mostTicks = 8
	d.add(`<rect class="tie" x="%.1f" y="%d" width="%.1f" height="%d"/>`, a.x(1/tieFactor), plotTop, a.x(tieFactor)-a.x(1/tieFactor), bottom-plotTop)
	step := math.Ceil((a.high - a.low) / mostTicks)
	for power := step * math.Ceil(a.low/step); power <= a.high; power += step {
		x, class, label := a.x(math.Exp2(power)), "grid", fmt.Sprint(math.Exp2(math.Abs(power)))
		switch {
		case power == 0:
			class = "even"
		case power < 0:
			label = "1/" + label
		}
		d.add(`<line class="%s" x1="%.1f" x2="%.1[2]f" y1="%[3]d" y2="%d"/>`, class, x, plotTop, bottom+4)
		d.text(x, bottom+20, "middle", label)
	}
	d.text((plotLeft+plotRight)/2, bottom+44, "middle", "GSE ÷ rival with the same NIC, all tuned, with 95% intervals. The band is a tie: within "+percent(tieFactor)+".")
}
