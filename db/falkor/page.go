package falkor

import (
	"strconv"
	"strings"
)

// page reads what toJSON made of lists of ids, numbers and flags, a value at a time. A null is read as zero.
// Fifteen million values cross it at the start of a large workspace, where a general decoder took a second.
type page struct {
	rest      string
	malformed bool
}

func (p *page) skip(mark string) bool {
	for len(p.rest) > 0 && (p.rest[0] == ',' || p.rest[0] == ' ') {
		p.rest = p.rest[1:]
	}
	var found bool
	p.rest, found = strings.CutPrefix(p.rest, mark)
	return found
}

func (p *page) expect(mark string) { p.malformed = !p.skip(mark) || p.malformed }

func (p *page) number() int64 {
	if p.skip("null") {
		return 0
	}
	end := 0
	for end < len(p.rest) && p.rest[end] != ',' && p.rest[end] != ']' {
		end++
	}
	n, err := strconv.ParseInt(p.rest[:end], 10, 64)
	p.rest = p.rest[end:]
	p.malformed = p.malformed || err != nil
	return n
}

func seq[T ~int32](p *page) T {
	n := p.number()
	p.malformed = p.malformed || int64(T(n)) != n
	return T(n)
}

func (p *page) flag() bool {
	set := p.skip("true")
	if !set && !p.skip("null") {
		p.expect("false")
	}
	return set
}

// text copies, so that one id does not keep a whole page in memory.
func (p *page) text() string {
	if p.skip("null") {
		return ""
	}
	p.expect(`"`)
	text, rest, closed := strings.Cut(p.rest, `"`)
	p.rest = rest
	p.malformed = p.malformed || !closed
	return strings.Clone(text)
}

func listOf[T any](p *page, entry func(*page) T) (list []T) {
	if p.skip("null") {
		return nil
	}
	for p.expect("["); !p.malformed && !p.skip("]"); {
		list = append(list, entry(p))
	}
	return list
}
