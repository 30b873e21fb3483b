// Package claims finds the statements in a message and judges how each relates to known facts.
// It uses no store, no network and no model.
package claims

import (
	"context"
	"time"
)

type Message struct {
	Text, Author string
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
}

type Fact struct{ ID, Content string }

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

// Rules is the Reader that needs no model. It never fails.
type Rules struct{}

func (Rules) Extract(_ context.Context, message Message) ([]Claim, error) {
	return Extract(message), nil
}

func (Rules) Reconcile(_ context.Context, claim Claim, facts []Fact) (Match, error) {
	return Reconcile(claim, facts), nil
}
