package mcp

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
)

// MaxAnswer is the most bytes that a tool answers with: about 7,000 tokens.
const MaxAnswer = 24000

// cut says how much of an answer is kept. A list never keeps a payload.
type cut struct {
	// listedText and text are bytes of one string, inside a list and outside.
	listedText, text, payload, entries int
}

// cuts go from the mildest to one that fits any answer. A page is made shorter before it comes to the last.
var cuts = []cut{
	{listedText: math.MaxInt, text: math.MaxInt, payload: math.MaxInt, entries: math.MaxInt},
	{listedText: 600, text: math.MaxInt, payload: math.MaxInt, entries: 50},
	{listedText: 300, text: 2000, payload: 8000, entries: 10},
	{listedText: 200, text: 300, payload: 0, entries: 2},
}

// fitter copies one JSON answer, and notes what it leaves out.
type fitter struct {
	cut

	in  *jsontext.Decoder
	out *jsontext.Encoder

	payloads, texts int
	lists           []string
	// notes is what the answer itself said that it left out.
	notes []string
}

// fit returns the answer under the mildest of the cuts that brings it within MaxAnswer, and reports whether one did.
// No list is cut to fewer entries than least, since a page's cursor would then skip some.
func fit(answer []byte, cuts []cut, least int, notes ...string) (fitted []byte, fits bool, err error) {
	for _, c := range cuts {
		c.entries = max(c.entries, least)
		var out bytes.Buffer
		f := &fitter{cut: c, in: jsontext.NewDecoder(bytes.NewReader(answer)), out: jsontext.NewEncoder(&out), notes: notes}
		if err := f.copyValue("", false); err != nil {
			return nil, false, err
		}
		if fitted = f.withNotes(bytes.TrimSpace(out.Bytes())); len(fitted) <= MaxAnswer {
			return fitted, true, nil
		}
	}
	return fitted, false, nil
}

func (f *fitter) copyValue(name string, listed bool) error {
	switch kind := f.in.PeekKind(); {
	case kind == '{' && name != "payload":
		return f.copyObject(listed)
	case kind == '[':
		return f.copyList(name)
	}
	value, err := f.in.ReadValue()
	if err != nil {
		return err
	}
	longest := f.text
	if listed {
		longest = f.listedText
	}
	switch {
	case value.Kind() == '{' && (listed || len(value) > f.payload):
		f.payloads++
		return f.out.WriteToken(jsontext.Null)
	case value.Kind() == '"' && len(value) > longest && name != "error":
		text, err := jsontext.AppendUnquote(nil, value)
		if err != nil {
			return err
		}
		f.texts++
		return f.out.WriteToken(jsontext.String(memory.Storable(string(text), len(text)*longest/len(value)) + ellipsis))
	default:
		return f.out.WriteValue(value)
	}
}

const ellipsis = "…"

func (f *fitter) copyToken() (jsontext.Token, error) {
	token, err := f.in.ReadToken()
	if err != nil {
		return token, err
	}
	return token, f.out.WriteToken(token)
}

func (f *fitter) copyObject(listed bool) error {
	if _, err := f.copyToken(); err != nil {
		return err
	}
	for {
		token, err := f.copyToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if err := f.copyValue(token.String(), listed); err != nil {
			return err
		}
	}
}

func (f *fitter) copyList(name string) error {
	_, err := f.copyToken()
	for kept := 0; err == nil && f.in.PeekKind() != ']'; kept++ {
		if kept < f.entries {
			err = f.copyValue("", true)
			continue
		}
		if !slices.Contains(f.lists, name) {
			f.lists = append(f.lists, name)
		}
		err = f.in.SkipValue()
	}
	if err == nil {
		_, err = f.copyToken()
	}
	return err
}

// withNotes adds left_out to an object, if anything was.
func (f *fitter) withNotes(object []byte) []byte {
	notes := slices.Clone(f.notes)
	if f.payloads > 0 {
		notes = append(notes, english.Plural(f.payloads, "payload", "")+", shown as null. read_text gives each.")
	}
	if f.texts > 0 {
		notes = append(notes, cutTexts(f.texts))
	}
	if len(f.lists) > 0 {
		notes = append(notes, fmt.Sprintf(
			"All but the first %d of %s. why and impact page through what is linked to a node; REST gives whole lists.",
			f.entries, english.OxfordWordSeries(f.lists, "and")))
	}
	if len(notes) == 0 {
		return object
	}
	// Every answer has a field, and the notes are valid UTF-8.
	object, _ = jsontext.AppendQuote(append(object[:len(object)-1], `,"left_out":`...), strings.Join(notes, " "))
	return append(object, '}')
}

func cutTexts(count int) string {
	return "The end of " + english.Plural(count, "text", "") + ", marked " + ellipsis + ". read_text gives a node's."
}
