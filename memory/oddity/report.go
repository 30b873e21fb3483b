package oddity

import (
	"time"

	"stale/memory"
)

// Kind is a way in which a call can be odd. The kinds are in order, the sharpest first.
type Kind int

const (
	// Differs is a value for which a trusted record has another.
	Differs Kind = iota + 1
	// Changed is an account or address other than the one that earlier calls for the same party had.
	Changed
	// LookAlike is a sender whose address could be taken for a better known one.
	LookAlike
	// Rejected is an account or address that only calls which a person rejected have had.
	Rejected
	// Reused is a value that has run before, where values do not repeat.
	Reused
	// Exceeds is an amount above that of a trusted record, and Large one far above those of earlier calls.
	Exceeds
	Large
	// Unseen is an account or address that the agent had not read anywhere.
	Unseen
	// NewValue and NewSender have not run before, where most have.
	NewValue
	NewSender
)

// Finding is one odd thing about a call.
type Finding struct {
	Kind Kind
	// Sentence holds no outsider's words, so it can go anywhere.
	Sentence string
	// Path is that of the argument that it is about, and empty if it is about a sender.
	Path string
	// This and Other are the two sides of a comparison, if it has any. They may hold an outsider's words.
	This, Other Side
}

// Side is a value, and where it stands. All of it but Text is optional.
type Side struct {
	Text     string
	SourceID string
	// Ref is the fact or the earlier action that has it.
	Ref string
	// Outdated says that this fact has been replaced or retracted since.
	Outdated bool
}

// Report is what a careful clerk would look up about a call.
type Report struct {
	// Tool is empty if the payload names none. The call then has no history.
	Tool string
	// Findings has the sharpest first.
	Findings  []Finding
	Arguments []Argument
	// Omitted counts the values of a very long call that were not examined.
	Omitted int
	Senders []Sender
	// Earlier counts the calls of the tool that ran before this one.
	Earlier int
	// Together holds sets of paths whose values are trusted and stand in one record.
	Together [][]string
	// Sources holds every source that the report names, by id.
	Sources map[string]*memory.Source
}

// Argument is one value of a call.
type Argument struct {
	Path, Text string
	Origin     memory.Origin
	// IsAmount says that it is a number that is compared by size. IsDestination says that it is an account, a phone
	// number, a mail address or a link.
	IsAmount, IsDestination bool
	// Place is where it was seen, unless Origin is none.
	Place Place
	// OnRecord is what a trusted record has in its place, if that is something else.
	OnRecord Side
	// Use is about earlier calls of the tool with this value at this path.
	Use Use
	// Amounts is set for an amount, if earlier calls had any.
	Amounts *Amounts
}

// Place is where a value was seen. Any part of it may be unknown.
type Place struct {
	SourceID, ObservationID string
	// Ref is the fact that holds it. Words is the value as it is spelled there, between Before and After.
	Ref                  string
	Before, Words, After string
	// Outdated says that the fact has been replaced or retracted since.
	Outdated bool
}

// Use counts calls that ran.
type Use struct {
	Count       int
	First, Last time.Time
}

// Amounts sums up the amounts of recent calls in the same currency.
type Amounts struct {
	Count               int
	Least, Median, Most memory.Amount
	// Party is the path of the value that those calls share with this one. It is empty if they are all of the tool's.
	Party string
}

// Sender is an outsider from whose words a call takes its values.
type Sender struct {
	SourceID string
	// Use is about the earlier calls, of any tool, that rested on their words.
	Use Use
}
