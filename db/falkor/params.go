package falkor

import (
	"strconv"
	"strings"
)

// params encodes a query's parameters. The client's own encoder turns characters such as a
// no-break space into escapes that FalkorDB stores literally, and panics on nested lists.
// This is the only place where a value becomes Cypher.
type params struct {
	buf []byte
}

func (p *params) before(query string) string {
	if p == nil {
		return query
	}
	return "CYPHER" + string(p.buf) + " " + query
}

// named starts a parameter. Exactly one value must follow.
func (p *params) named(name string) *params {
	p.buf = append(append(append(p.buf, ' '), name...), '=')
	return p
}

func (p *params) separate() {
	if last := p.buf[len(p.buf)-1]; last != '=' && last != '[' {
		p.buf = append(p.buf, ',')
	}
}

// Backslash and quote are the only characters that end or escape a string.
var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// text must hold no NUL, which memory refuses.
func (p *params) text(values ...string) *params {
	for _, value := range values {
		p.separate()
		p.buf = append(append(append(p.buf, '"'), escaper.Replace(value)...), '"')
	}
	return p
}

// optionalText sends an empty string as null, which stores no property.
func (p *params) optionalText(values ...string) *params {
	for _, value := range values {
		if value == "" {
			p.null()
		} else {
			p.text(value)
		}
	}
	return p
}

func (p *params) number(values ...int64) *params {
	for _, value := range values {
		p.separate()
		p.buf = strconv.AppendInt(p.buf, value, 10)
	}
	return p
}

// optionalNumber sends zero as null.
func (p *params) optionalNumber(values ...int64) *params {
	for _, value := range values {
		if value == 0 {
			p.null()
		} else {
			p.number(value)
		}
	}
	return p
}

func (p *params) flag(value bool) *params {
	p.separate()
	p.buf = strconv.AppendBool(p.buf, value)
	return p
}

// optionalFlag sends null for false, so that no property is stored.
func (p *params) optionalFlag(value bool) {
	if value {
		p.flag(true)
	} else {
		p.null()
	}
}

func (p *params) null() {
	p.separate()
	p.buf = append(p.buf, "null"...)
}

func (p *params) list(fill func()) {
	p.separate()
	p.buf = append(p.buf, '[')
	fill()
	p.buf = append(p.buf, ']')
}

func numbers[T ~int32](p *params, values []T) {
	p.list(func() {
		for _, value := range values {
			p.number(int64(value))
		}
	})
}

// rows writes a list with one inner list for each entry.
func rows[T any](p *params, entries []T, fill func(i int, entry *T)) {
	p.list(func() {
		for i := range entries {
			p.list(func() { fill(i, &entries[i]) })
		}
	})
}
