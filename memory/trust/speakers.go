package trust

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Speaker is someone speaking in a place, as a connector identifies them. The team's speakers in a place
// share a source, and every other speaker has an untrusted one of its own there.
type Speaker struct {
	// Service is the type of the source. Place and Sender are its ids for them, and Domain is a mail address's.
	Service, Place, Sender, Domain string
	PlaceName, SenderName, URL     string
	Team                           bool
}

// A speaker's source has the id connector:PLACE.SENDER.DOMAIN, each part a digest, and the name
// "who · where". So the ledger alone says which groups it is in, and what to call them.
const (
	teamPart      = "team"
	noPart        = "none"
	NameSeparator = " · "
)

// part returns a short digest of the fields, for use in an id.
func part(fields ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", fields))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10]))
}

// SourceID returns the id of the speaker's source, whether or not it exists.
func (speaker Speaker) SourceID() string {
	sender := teamPart
	domain := noPart
	if !speaker.Team {
		sender = speaker.senderPart()
	}
	if speaker.Domain != "" {
		domain = part(speaker.Domain)
	}
	return memory.ConnectorPrefix + part(speaker.Service, speaker.Place) + "." + sender + "." + domain
}

func (speaker Speaker) senderPart() string {
	if speaker.Sender == "" {
		return part(speaker.Service, "", speaker.SenderName)
	}
	return part(speaker.Service, speaker.Sender)
}

// text returns the name, type and link of the speaker's source. Every outsider's name is marked, so that none
// can name themselves after the team.
func (speaker Speaker) text() memory.SourceText {
	who := cmp.Or(speaker.SenderName, speaker.Sender, "Someone unidentified") + OutsideMark
	switch {
	case speaker.Team && speaker.Domain != "":
		who = "Team @" + speaker.Domain
	case speaker.Team:
		who = "Team"
	case speaker.Domain != "" && strings.HasSuffix(speaker.Sender, "@"+speaker.Domain):
		who = speaker.Sender + OutsideMark
	case speaker.Domain != "":
		who = strings.TrimSuffix(who, OutsideMark) + " @" + speaker.Domain + OutsideMark
	}
	return memory.SourceText{
		Name: strings.ReplaceAll(who, "·", "-") + NameSeparator + cmp.Or(speaker.PlaceName, speaker.Place),
		Type: speaker.Service,
		URL:  speaker.URL,
	}
}

const OutsideMark = " (outside)"

// SpeakerParts returns the place, sender and domain in the id of a speaker's source, and nil for any other id.
func SpeakerParts(sourceID string) []string {
	rest, prefixed := strings.CutPrefix(sourceID, memory.ConnectorPrefix)
	if prefixed && strings.Count(rest, ".") == len(groupKinds)-1 {
		return strings.Split(rest, ".")
	}
	return nil
}

// checkTeam returns the speaker, taken out of the team if they are unidentified or their sender is quarantined.
func checkTeam(v *engine.View, speaker Speaker) Speaker {
	speaker.Team = speaker.Team && speaker.Sender != "" &&
		!v.Quarantined(v.FindSource(GroupSender.id(speaker.senderPart())))
	return speaker
}

// SourcesOf returns the id of each speaker's source, adding those that are new. It changes no source
// that exists. A new one starts quarantined if one of its groups is, decided under the same lock.
func (s *Service) SourcesOf(ctx context.Context, caller memory.Caller, speakers []Speaker) ([]string, error) {
	if !memory.IsConnectorID(caller.Source) {
		return nil, memory.Errorf(memory.Forbidden, "Only a connector can add a connector's sources.")
	}
	// Most speakers are known already, so a read comes first and a write only if one is new.
	ids, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]string, error) {
		ids := lists.Map(speakers, func(speaker Speaker) string { return checkTeam(v, speaker).SourceID() })
		if slices.ContainsFunc(ids, func(id string) bool { return v.FindSource(id) == 0 }) {
			return nil, nil
		}
		return ids, nil
	})
	if err != nil || ids != nil {
		return ids, err
	}
	op := engine.Op{Who: memory.Members}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[[]string], error) {
		ids := make([]string, len(speakers))
		for i, speaker := range speakers {
			speaker = checkTeam(tx.View, speaker)
			ids[i] = speaker.SourceID()
			if tx.Draft.FindSource(ids[i]) != 0 {
				continue
			}
			AddSpeaker(tx, speaker)
			tx.Record(memory.VerbRegistered, cmp.Or(tx.Entry.Subject, ids[i]), tx.Entry.Count+1, "")
		}
		return func(*engine.View) []string { return ids }, nil
	})
}

// AddSpeaker adds a speaker's source. It starts quarantined if one of its groups is.
func AddSpeaker(tx *engine.Tx, speaker Speaker) graph.SourceSeq {
	id := speaker.SourceID()
	source := tx.AddSource(graph.Source{ID: id, Trusted: speaker.Team, Registrar: tx.Self()}, speaker.text())
	if slices.ContainsFunc(GroupsOf(tx.View, id), tx.Quarantined) {
		tx.AddMark(graph.Mark{Kind: graph.Quarantined, Source: source})
	}
	return source
}
