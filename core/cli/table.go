package cli

import (
	"slices"
	"strings"

	"errand/core/message"

	"github.com/charmbracelet/x/ansi"
)

// cell is one piece of text in a table. The table cleans it.
type cell struct {
	text string
	tint tint
}

// measured is a cell that is clean, with the columns that it takes.
type measured struct {
	cell
	width int
}

func measure(one cell) measured {
	if isPlainASCII(one.text) {
		return measured{one, len(one.text)}
	}
	one.text = cleanLine(one.text)
	return measured{one, ansi.StringWidth(one.text)}
}

func text(s string) cell { return cell{text: s} }

// table lines up rows under their headings, and leaves out columns with nothing in them.
type table struct {
	headings []message.Code
	widths   []int
	cells    []measured
	indent   string
	keepLong bool // let the last column wrap rather than cut it
}

// newTable takes the codes of its headings.
func newTable(headings ...message.Code) *table {
	return &table{headings: headings, widths: make([]int, len(headings))}
}

// newList is a table without headings, under a line of text.
func newList(columns int) *table { return &table{widths: make([]int, columns), indent: "  "} }

// newFacts is a list of labels and values, which are never cut.
func newFacts() *table { return &table{widths: make([]int, 2), keepLong: true} }

func (t *table) add(row ...cell) {
	for i, one := range row {
		m := measure(one)
		t.widths[i] = max(t.widths[i], m.width)
		t.cells = append(t.cells, m)
	}
}

// fact adds a labelled value, unless it is empty.
func (t *table) fact(label string, value cell) {
	if value.text != "" {
		t.add(cell{label, dim}, value)
	}
}

const (
	gap       = 2
	narrowest = 12 // below this, the last column is not worth showing
)

// draw prints the table. On a terminal its last column is cut to fit; names never are.
func (c *cli) draw(t *table) {
	if len(t.cells) == 0 {
		return
	}
	var headings []measured
	for i, heading := range t.headings {
		if headings = append(headings, measure(cell{c.words(heading), dim})); t.widths[i] > 0 {
			t.widths[i] = max(t.widths[i], headings[i].width)
		}
	}
	last := len(t.widths) - 1
	if room := c.screen.columns - len(t.indent); c.screen.columns > 0 && !t.keepLong {
		for _, width := range t.widths[:last] {
			if width > 0 {
				room -= width + gap
			}
		}
		if room < min(narrowest, t.widths[last]) {
			room = 0
		}
		t.widths[last] = min(t.widths[last], room)
	}
	if headings != nil {
		c.drawRow(t, headings)
	}
	for rest := t.cells; len(rest) > 0; rest = rest[last+1:] {
		c.drawRow(t, rest[:last+1])
	}
}

func (c *cli) drawRow(t *table, row []measured) {
	line := append(c.out.AvailableBuffer(), t.indent...)
	owed := 0 // spaces, written only if text follows them
	for i, one := range row {
		if t.widths[i] == 0 {
			continue
		}
		if one.width > t.widths[i] {
			one.text = clip(one.text, t.widths[i])
		}
		if one.text != "" {
			line = append(append(line, strings.Repeat(" ", owed)...), c.screen.paint(one.tint, one.text)...)
			owed = 0
		}
		owed += t.widths[i] - one.width + gap
	}
	_, _ = c.out.Write(append(line, '\n'))
}

// section prints a heading and its list, unless the list is empty.
func (c *cli) section(heading message.Code, list *table) {
	if len(list.cells) > 0 {
		c.line("\n" + c.screen.paint(bold, c.words(heading)))
		c.draw(list)
	}
}

// joined puts the parts that are not empty in a row.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
