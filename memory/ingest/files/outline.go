package files

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// outline gathers a file's blocks of text. Once a limit is passed it is full, and takes no more.
type outline struct {
	blocks []block
	size   int
	// refusal names a limit other than MaxText.
	refusal error
	// quoted is how many quotations the next block lies inside.
	quoted int
	// title is the latest heading, which tells apart tables that have the same rows and columns.
	title string
}

// block is text, or the statements of one table.
type block struct {
	text       string
	statements []statement
	title      string
	quoted     int
}

func (o *outline) full() bool { return o.size > MaxText || o.refusal != nil }

func (o *outline) verbatim(text string) {
	text = strings.TrimRightFunc(strings.TrimLeft(text, "\n"), unicode.IsSpace)
	if text != "" && !o.full() {
		o.blocks = append(o.blocks, block{text: text, quoted: o.quoted})
		o.size += len(text)
	}
}

// paragraph keeps the line breaks in text, and squeezes other white space.
func (o *outline) paragraph(text string) {
	var lines []string
	for line := range strings.Lines(text) {
		line = squeeze(line)
		if line != "" || len(lines) > 0 && lines[len(lines)-1] != "" {
			lines = append(lines, line)
		}
	}
	o.verbatim(strings.Join(lines, "\n"))
}

// takeUnfinished takes back a paragraph that the end of a page cut off, for the next page to finish.
func (o *outline) takeUnfinished() string {
	if len(o.blocks) == 0 || o.full() {
		return ""
	}
	text := o.blocks[len(o.blocks)-1].text
	if strings.Count(text, " ") < 3 || strings.TrimRight(text, ".!?:`") != text {
		return ""
	}
	o.blocks = o.blocks[:len(o.blocks)-1]
	o.size -= len(text)
	return text + " "
}

func (o *outline) heading(text string) {
	text = squeeze(strings.TrimPrefix(text, "# "))
	if text != "" {
		o.title = text
		o.verbatim("# " + text)
	}
}

func (o *outline) code(text string) {
	text = strings.Trim(text, "\n")
	if strings.TrimSpace(text) == "" {
		return
	}
	// The fence is longer than any run of backticks inside, so that the code cannot close it.
	longest := 2
	run := 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	o.verbatim(fence + "\n" + text + "\n" + fence)
}

func (o *outline) quote(write func()) {
	o.quoted++
	write()
	o.quoted--
}

// state adds to the table that was begun by the latest block, or begins one.
func (o *outline) state(s statement, begin bool) {
	if o.full() {
		return
	}
	if begin {
		o.blocks = append(o.blocks, block{title: o.title, quoted: o.quoted})
	}
	last := &o.blocks[len(o.blocks)-1]
	last.statements = append(last.statements, s)
	o.size += len(s.sentence(""))
}

func (o *outline) text() (string, error) {
	if o.full() {
		return "", cmp.Or(o.refusal, tooMuchText())
	}
	places := o.places()
	var all strings.Builder
	for i, b := range o.blocks {
		if i > 0 {
			all.WriteString("\n" + strings.TrimSpace(strings.Repeat("> ", min(b.quoted, o.blocks[i-1].quoted))) + "\n")
		}
		prefix := strings.Repeat("> ", b.quoted)
		for line := range strings.Lines(b.text) {
			all.WriteString(prefix + line)
			if all.Len() > MaxText {
				return "", tooMuchText()
			}
		}
		for j, s := range b.statements {
			if j > 0 {
				all.WriteString("\n")
			}
			all.WriteString(prefix + s.sentence(places[i]))
			if all.Len() > MaxText {
				return "", tooMuchText()
			}
		}
	}
	return printable(all.String()), nil
}

// places gives a name, by block, to each table that is about the same thing as another table. Without that, the price
// on one sheet would replace the price on the next.
func (o *outline) places() map[int]string {
	first := map[string]int{}
	clashes := map[int]bool{}
	for i, b := range o.blocks {
		for _, s := range b.statements {
			if b.quoted > 0 {
				break
			}
			topic := strings.ToLower(s.subject + "\n" + s.column)
			if earlier, seen := first[topic]; !seen {
				first[topic] = i
			} else if earlier != i {
				clashes[earlier] = true
				clashes[i] = true
			}
		}
	}
	places := map[int]string{}
	used := map[string]int{}
	for i, b := range o.blocks {
		if !clashes[i] {
			continue
		}
		used[b.title]++
		places[i] = b.title
		if b.title == "" || used[b.title] > 1 {
			places[i] = strings.TrimSpace(fmt.Sprintf("%s table %d", b.title, used[b.title]))
		}
	}
	return places
}

var terminalColour = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")

// printable drops what cannot be stored or has no place in text: bad bytes, control codes and soft hyphens.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\f' || r == '\v':
			return '\n'
		case r == '\u00ad' || unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, terminalColour.ReplaceAllString(strings.ToValidUTF8(text, "\ufffd"), ""))
}
