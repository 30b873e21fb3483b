package request

import (
	"errors"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
)

// MaxList is the longest list that any field takes.
const MaxList = 10_000

// boundedLists stops decoding at an overlong list. Left to the field's own check, five million
// times "{}," would first become gigabytes of structs. A payload is kept as text, so its lists do not count.
var boundedLists = json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ any) error {
	if kind, length := decoder.StackIndex(decoder.StackDepth()); kind != '[' || length < MaxList {
		return errors.ErrUnsupported
	}
	field := fieldName(decoder.StackPointer().Parent())
	refusal := memory.FieldErrorf(
		memory.TooLarge, field, "%s has too many entries: no list can have more than %s. Send fewer at a time.", field,
		humanize.Comma(MaxList),
	)
	refusal.Details.Limit = MaxList
	return refusal
}))

// strictly returns the options for decoding data. Most bodies are too short to need their lists counted.
func strictly(data []byte) json.Options {
	if len(data) < 2*MaxList {
		return json.RejectUnknownMembers(true)
	}
	return json.JoinOptions(json.RejectUnknownMembers(true), boundedLists)
}
