package memory

import (
	"net/mail"
	"strings"
	"unicode"

	"stale/memory/calendar"
)

// ErasedText stands in for a text that is gone.
const ErasedText = "[erased]"

type SourceText struct {
	Name string `json:"name"`
	Type string `json:"type,omitzero"`
	URL  string `json:"url,omitzero"`
}

type ThingText struct {
	Name  string `json:"name,omitzero"`
	Email string `json:"email,omitzero"`
}

type NodeText struct {
	Content string `json:"content"`
	Quote   string `json:"quote,omitzero"`
	Author  string `json:"author,omitzero"`
	URL     string `json:"url,omitzero"`
	// ObservedAt is RFC 3339 in UTC, a calendar.StoredDay if no more is known, and empty for the moment of arrival.
	ObservedAt string `json:"observed_at,omitzero"`
	// Confidence is a decimal number, kept as text because FalkorDB rounds to 15 digits.
	Confidence string `json:"confidence,omitzero"`
	Payload    string `json:"payload,omitzero"`
	Note       string `json:"note,omitzero"`
	// Trace is the JSON of a Trace. Only a traced action has one.
	Trace string `json:"trace,omitzero"`
}

// Fields returns the fields in the order in which a digest covers them.
func (t NodeText) Fields() []string {
	fields := []string{t.Content, t.Quote, t.Author, t.URL, t.ObservedAt, t.Confidence, t.Payload, t.Note}
	// The digests of format 1 cover no trace.
	if t.Trace != "" {
		fields = append(fields, t.Trace)
	}
	return fields
}

// SaidAt returns when a fact was observed, or else the given time at which it was written. Both are in microseconds.
func (t NodeText) SaidAt(written int64) int64 {
	if observed, _, err := calendar.ParsePeriod(t.ObservedAt); err == nil {
		return observed.UnixMicro()
	}
	return written
}

// MarkText is shared by all the marks of an entry.
type MarkText struct {
	Note string `json:"note,omitzero"`
	// Key is the idempotency key of an execution, or the outside reference of an outcome.
	Key string `json:"key,omitzero"`
	// Terms is the JSON of a standing approval. Only the mark that signs it has them.
	Terms string `json:"terms,omitzero"`
}

// ErasedThing is what a thing is left with. A thing may have no name, so an empty one would not say that it was erased.
var ErasedThing = ThingText{Name: ErasedText}

// ErasedName returns the name shown for an erased source. It includes the id, so that erased sources can be told
// apart, unless the id is that of a person, an agent or a connector.
func ErasedName(sourceID string) string {
	if IsReservedID(sourceID) {
		return ErasedText
	}
	return sourceID + " " + ErasedText
}

func ErasedTextRefusal() error {
	return Errorf(
		Conflict,
		"This would store a text that has been erased, so nothing was changed. Write it anew, or leave it out.",
	)
}

// ParseAddresses reads a thing's email, which may be several addresses.
func ParseAddresses(email string) ([]*mail.Address, error) {
	return mail.ParseAddressList(strings.ReplaceAll(email, ";", ","))
}

// Storable cuts text to limit bytes and drops what cannot be stored. It is for text that
// comes with a request, such as a file's name, and is no reason to refuse it.
func Storable(text string, limit int) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), limit)], "\x00", ""), "")
}

func IsBlank(text string) bool { return strings.TrimSpace(text) == "" }

// Trim drops what cannot be seen from both ends of a text: spaces, and marks such as the zero-width space.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

// CheckEmail refuses a thing's email that is given and cannot be read.
func CheckEmail(email string) error {
	if email == "" {
		return nil
	}
	if _, err := ParseAddresses(email); err != nil {
		return FieldErrorf(Invalid, "email", "%.80q is not an email address. Correct it, or leave it blank.", email)
	}
	return nil
}
