// Package claims finds the statements in a message and judges how each relates to known facts.
// It uses no store and no network.
package claims

import (
	"context"
	"time"

	"stale/memory/meaning"
)

type Message struct {
	Text, Author string
	// FileName is set for a document.
	FileName string
	// SentAt is what "tomorrow" is read from, in its own time zone. If it is zero, such words stay as written.
	SentAt time.Time
}

// Claim is one statement that stands alone.
type Claim struct {
	Content string
	// Quote occurs in the message exactly.
	Quote string
	// Confidence runs from 0 to 1, and says how surely the message asserts Content.
	Confidence float64
	// InPassing says that it is not worth keeping by itself, and counts only if it goes against a fact.
	InPassing bool
	// Today tells a change that is still to come from one that has happened. It is not stored, and may be zero.
	Today time.Time
}

type Fact struct {
	ID, Content string
	Origin      Origin
}

// Origin says where a fact was said, as seen from a claim.
type Origin uint8

const (
	// SameThread means that it is from the claim's source, and that the claim is not in a mail or a document.
	SameThread Origin = iota
	Elsewhere
	SameMessage
	// EarlierVersion means that the claim's document said it before, and no longer does.
	EarlierVersion
)

type Relation string

const (
	// Add means that the claim bears on no known fact.
	Add Relation = "add"
	// Confirm means that the claim says again what a fact says.
	Confirm Relation = "confirm"
	// Supersede means that the claim clearly replaces a fact.
	Supersede Relation = "supersede"
	// Conflict means that the claim may contradict a fact, and a person must judge.
	Conflict Relation = "conflict"
)

type Match struct {
	Relation Relation
	// Facts holds ids, likeliest first. It is empty for Add. For Confirm and Supersede it
	// holds several only when those facts say the same as each other.
	Facts []string
}

// Reader proposes claims and matches. It never decides trust, or whether a change is applied.
type Reader interface {
	Extract(context.Context, Message) ([]Claim, error)
	Reconcile(context.Context, Claim, []Fact) (Match, error)
}

// Rules is the Reader that needs no key and no service.
type Rules struct {
	// Meaning judges what the rules cannot. Without it they go by shared words, and never fail.
	Meaning *meaning.Models
}

// WithMeaning gives the local models to a reader that is the rules, or is nil. Any other reader has no use for them.
func WithMeaning(reader Reader, models *meaning.Models) Reader {
	if _, ruled := reader.(Rules); ruled || reader == nil {
		return Rules{Meaning: models}
	}
	return reader
}
