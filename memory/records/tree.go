// Package records reads the JSON of tool calls. It cuts a result into records, says which parts outsiders wrote,
// and lists the arguments of a call. It does no I/O.
package records

import (
	"bytes"
	"errors"
	"io"
	"math/big"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
)

// node is a JSON value whose members keep their order, and whose numbers keep their digits.
type node struct {
	kind jsontext.Kind
	// key is its name in the object around it.
	key string
	// text is a string's contents, or the spelling of any other plain value.
	text     string
	children []*node
	// wasText says that this object or list was sent inside a string.
	wasText bool
}

func (n *node) isPlain() bool { return n.kind != '{' && n.kind != '[' }

// ErrTooDeep reports JSON that is nested deeper than memory.MaxPayloadDepth.
var ErrTooDeep = errors.New("the JSON is nested too deep")

var errTrailing = errors.New("there is more after the JSON value")

type parser struct {
	// readsText has strings that hold a JSON object or list read as JSON.
	readsText bool
}

func (p parser) parse(data []byte, depth int) (*node, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	root, err := p.value(decoder, depth)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errTrailing
	}
	return root, nil
}

func (p parser) value(from *jsontext.Decoder, depth int) (*node, error) {
	token, err := from.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &node{kind: token.Kind()}
	if n.isPlain() {
		n.text = token.String()
		return p.asJSON(n, depth), nil
	}
	if depth >= memory.MaxPayloadDepth {
		return nil, ErrTooDeep
	}
	for from.PeekKind() != '}' && from.PeekKind() != ']' {
		child, err := p.member(from, n.kind == '{', depth+1)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	_, err = from.ReadToken()
	return n, err
}

func (p parser) member(from *jsontext.Decoder, named bool, depth int) (*node, error) {
	var key string
	if named {
		name, err := from.ReadToken()
		if err != nil {
			return nil, err
		}
		key = name.String()
	}
	child, err := p.value(from, depth)
	if err != nil {
		return nil, err
	}
	child.key = key
	return child, nil
}

// asJSON returns the object or list that a string holds, or else the string.
func (p parser) asJSON(plain *node, depth int) *node {
	text := strings.TrimSpace(plain.text)
	if !p.readsText || !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return plain
	}
	inner, err := p.parse([]byte(text), depth)
	if err != nil {
		return plain
	}
	inner.wasText = true
	return inner
}

// encode writes a node in the form in which it was sent.
func (n *node) encode() []byte { return n.appendTo(nil) }

func (n *node) appendTo(out []byte) []byte {
	switch {
	case n.wasText:
		return appendQuoted(out, string(n.appendMembers(nil)))
	case n.kind == '"':
		return appendQuoted(out, n.text)
	case n.isPlain():
		return append(out, n.text...)
	default:
		return n.appendMembers(out)
	}
}

func (n *node) appendMembers(out []byte) []byte {
	out = append(out, byte(n.kind))
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == '{' {
			out = appendQuoted(out, child.key)
			out = append(out, ':')
		}
		out = child.appendTo(out)
	}
	if n.kind == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}

func appendQuoted(out []byte, text string) []byte {
	// The only error is for invalid UTF-8, which the parser has refused.
	out, _ = jsontext.AppendQuote(out, text)
	return out
}

// maxExponent is the length of the longest exponent, with its letter and sign, that is written out in digits.
const maxExponent = len("e-99")

// plainText returns a plain value as text, with a number's exponent written out.
func (n *node) plainText() string {
	at := strings.IndexAny(n.text, "eE")
	if n.kind != '0' || at < 0 || len(n.text)-at > maxExponent {
		return n.text
	}
	number, ok := new(big.Rat).SetString(n.text)
	if !ok {
		return n.text
	}
	places, _ := number.FloatPrec()
	return number.FloatString(places)
}
