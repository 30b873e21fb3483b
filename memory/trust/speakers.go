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

// Speaker is someone speaking in a place, as a connector heard them. The team's voices in a place
// share a source, and every other voice has an untrusted one of its own there.
type Speaker struct {
	// Service is the type of the source. Place and Sender are its ids for them, and Domain is a mail address's.
	Service, Place, Sender, Domain string
	PlaceName, SenderName, URL     string
	Team                           bool
}

// A voice's source has the id connector:PLACE.SENDER.DOMAIN, each part a digest, and the name
// "who · where". So the ledger alone says which circles it is in, and what to call them.
const (
	teamPart      = "team"
	noPart        = "none"
	NameSeparator = " · "
)

func part(fields ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", fields))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10]))
}

func (v Speaker) sourceID() string {
	sender := teamPart
	domain := noPart
	if !v.Team {
		sender = v.senderPart()
	}
	if v.Domain != "" {
		domain = part(v.Domain)
	}
	return memory.ConnectorPrefix + part(v.Service, v.Place) + "." + sender + "." + domain
}

func (v Speaker) senderPart() string {
	if v.Sender == "" {
		return part(v.Service, "", v.SenderName)
	}
	return part(v.Service, v.Sender)
}

// text marks every outsider as one, so that none can name themselves after the team.
func (v Speaker) text() memory.SourceText {
	who := cmp.Or(v.SenderName, v.Sender, "Someone unidentified") + OutsideMark
	switch {
	case v.Team && v.Domain != "":
		who = "Team @" + v.Domain
	case v.Team:
		who = "Team"
	case v.Domain != "" && strings.HasSuffix(v.Sender, "@"+v.Domain):
		who = v.Sender + OutsideMark
	case v.Domain != "":
		who = strings.TrimSuffix(who, OutsideMark) + " @" + v.Domain + OutsideMark
	}
	return memory.SourceText{
		Name: strings.ReplaceAll(who, "·", "-") + NameSeparator + cmp.Or(v.PlaceName, v.Place),
		Type: v.Service,
		URL:  v.URL,
	}
}

const OutsideMark = " (outside)"

// SpeakerParts returns the place, sender and domain in the id of a voice's source, and nil for any other id.
func SpeakerParts(sourceID string) []string {
	if rest, prefixed := strings.CutPrefix(
		sourceID, memory.ConnectorPrefix,
	); prefixed &&
		strings.Count(rest, ".") == len(groupKinds)-1 {
		return strings.Split(rest, ".")
	}
	return nil
}

// heard takes a voice out of the team when it is unidentified, or its sender is quarantined.
func heard(view *engine.View, v Speaker) Speaker {
	v.Team = v.Team && v.Sender != "" && !view.Quarantined(view.FindSource(GroupSender.id(v.senderPart())))
	return v
}

// SourcesOf returns the id of each voice's source, adding those that are new. It changes no source
// that exists. A new one starts quarantined if one of its circles is, decided under the same lock.
func (s *Service) SourcesOf(ctx context.Context, caller memory.Caller, voices []Speaker) ([]string, error) {
	if !memory.IsConnectorID(caller.Source) {
		return nil, memory.Errorf(memory.Forbidden, "Only a connector can add a connector's sources.")
	}
	ids, err := engine.Read(ctx, s.engine, caller, func(view *engine.View) ([]string, error) {
		ids := lists.Map(voices, func(v Speaker) string { return heard(view, v).sourceID() })
		if slices.ContainsFunc(ids, func(id string) bool { return view.FindSource(id) == 0 }) {
			return nil, nil
		}
		return ids, nil
	})
	if err != nil || ids != nil {
		return ids, err
	}
	op := engine.Op{Who: memory.Members}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[[]string], error) {
		ids := make([]string, len(voices))
		for i, voice := range voices {
			voice = heard(tx.View, voice)
			ids[i] = voice.sourceID()
			if tx.Draft.FindSource(ids[i]) != 0 {
				continue
			}
			source := tx.AddSource(graph.Source{ID: ids[i], Trusted: voice.Team, Registrar: tx.Self()}, voice.text())
			if slices.ContainsFunc(GroupsOf(tx.View, ids[i]), tx.Quarantined) {
				tx.AddMark(graph.Mark{Kind: graph.Quarantined, Source: source})
			}
			tx.Record(memory.VerbRegistered, cmp.Or(tx.Entry.Subject, ids[i]), tx.Entry.Count+1, "")
		}
		return func(*engine.View) []string { return ids }, nil
	})
}
