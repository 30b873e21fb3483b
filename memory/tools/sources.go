package tools

import (
	"net/mail"
	"regexp"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/records"
	"stale/memory/trust"
)

// Source is a source that Stale adds when it is first needed. Its id is reserved, so no agent can cite it.
type Source struct {
	ID   string
	Text memory.SourceText
	// speaker is set for a source that belongs to the groups of a sender and a domain.
	speaker *trust.Speaker
}

var notInIDs = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// NewSource returns the untrusted source that has a role for a tool or an agent, such as the user of an agent.
func NewSource(role, of string, text memory.SourceText) Source {
	const maxName, digestLength = 32, 8
	name := notInIDs.ReplaceAllString(of, "-")
	if name != of || len(name) > maxName {
		name = name[:min(len(name), maxName)] + ":" + memory.Digest(of)[:digestLength]
	}
	return Source{ID: memory.ConnectorPrefix + role + ":" + name, Text: text}
}

// Add adds the source to a transaction, unless it is there, and returns it.
func (s Source) Add(tx *engine.Tx) graph.SourceSeq {
	if known := tx.Draft.FindSource(s.ID); known != 0 {
		return known
	}
	if s.speaker != nil {
		return trust.AddSpeaker(tx, *s.speaker)
	}
	return tx.AddSource(graph.Source{ID: s.ID, Registrar: tx.Self()}, s.Text)
}

// Reading is all that it takes to read a tool's result. An observation keeps it, so that it always reads the same.
type Reading struct {
	records.Shape

	// Own is the source of the tool's own words. Outside is that of outsiders who are not named.
	Own     string `json:"own"`
	Outside string `json:"outside,omitzero"`
	// Type is the type of its speakers' sources.
	Type string `json:"type,omitzero"`
}

// Reading returns how the tool's results are read now.
func (t Stored) Reading() Reading {
	if !t.IsDescribed() {
		return Reading{Own: t.undescribedSource().ID}
	}
	reading := Reading{Shape: t.Description.shape(), Own: t.SourceID}
	if reading.HasOutsiders() {
		reading.Outside = t.outsideSource().ID
		reading.Type = t.Description.Type
	}
	return reading
}

// SourceOf returns the id of the source whose words a field holds.
func (r Reading) SourceOf(author records.Author) string {
	switch {
	case author.Speaker != "":
		return speakerSource(r.Type, author.Speaker).ID
	case author.Outsider:
		return r.Outside
	default:
		return r.Own
	}
}

// Sources returns the sources of a result that holds the words of these authors, beside the tool's own.
func (t Stored) Sources(authors ...records.Author) []Source {
	var sources []Source
	// A quarantine of the tool must reach its results even while it counts as undescribed.
	if t.SourceID != "" {
		sources = append(sources, Source{ID: t.SourceID})
	}
	if !t.IsDescribed() {
		return append(sources, t.undescribedSource())
	}
	for _, author := range authors {
		if author.Speaker == "" {
			sources = append(sources, t.outsideSource())
		} else {
			sources = append(sources, speakerSource(t.Description.Type, author.Speaker))
		}
	}
	return sources
}

// ExpectedSources returns the sources of a result that has not been seen.
func (t Stored) ExpectedSources() []Source {
	if t.Reading().HasOutsiders() {
		return t.Sources(records.Author{Outsider: true})
	}
	return t.Sources()
}

// undescribedSource is apart from the tool's own, so that trusting the tool later does not clean what was read when
// nobody knew which parts outsiders write.
func (t Stored) undescribedSource() Source {
	return NewSource("undescribed", t.Name, memory.SourceText{Name: t.Name + " (not described)", Type: DefaultType})
}

func (t Stored) outsideSource() Source {
	of := strings.TrimPrefix(t.SourceID, ownPrefix)
	return Source{
		ID:   memory.ConnectorPrefix + "outside:" + of,
		Text: memory.SourceText{Name: "Outsiders' words in " + t.Name, Type: t.Description.Type},
	}
}

const (
	ownRole   = "tool"
	ownPrefix = memory.ConnectorPrefix + ownRole + ":"
	// speakersPlace is the same for all tools, so that a sender has one source however their mail is read.
	speakersPlace = "agents' tools"
	maxSpeaker    = 200
)

func speakerSource(sourceType, name string) Source {
	speaker := trust.Speaker{Service: sourceType, Place: speakersPlace, Sender: name}
	// Anyone can choose the name beside an address, so the address alone says who it is.
	if address, err := mail.ParseAddress(name); err == nil {
		speaker.Sender = address.Address
		speaker.Domain = strings.ToLower(address.Address[strings.LastIndex(address.Address, "@")+1:])
		speaker.Domain = memory.Storable(speaker.Domain, maxSpeaker)
	}
	speaker.Sender = memory.Storable(strings.ToLower(speaker.Sender), maxSpeaker)
	return Source{ID: speaker.SourceID(), speaker: &speaker}
}
