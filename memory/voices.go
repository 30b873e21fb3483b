package memory

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Voice is someone speaking in a place, as a connector heard them. The team's voices in a place
// share a source, and every other voice has an untrusted one of its own there.
type Voice struct {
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
	nameSeparator = " · "
)

func part(fields ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", fields))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10]))
}

func (v Voice) sourceID() string {
	sender, domain := teamPart, noPart
	if !v.Team {
		sender = v.senderPart()
	}
	if v.Domain != "" {
		domain = part(v.Domain)
	}
	return ConnectorPrefix + part(v.Service, v.Place) + "." + sender + "." + domain
}

func (v Voice) senderPart() string {
	if v.Sender == "" {
		return part(v.Service, "", v.SenderName)
	}
	return part(v.Service, v.Sender)
}

// text marks every outsider as one, so that none can name themselves after the team.
func (v Voice) text() SourceText {
	who := cmp.Or(v.SenderName, v.Sender, "Someone unidentified") + outsideMark
	switch {
	case v.Team && v.Domain != "":
		who = "Team @" + v.Domain
	case v.Team:
		who = "Team"
	case v.Domain != "" && strings.HasSuffix(v.Sender, "@"+v.Domain):
		who = v.Sender + outsideMark
	case v.Domain != "":
		who = strings.TrimSuffix(who, outsideMark) + " @" + v.Domain + outsideMark
	}
	return SourceText{Name: strings.ReplaceAll(who, "·", "-") + nameSeparator + cmp.Or(v.PlaceName, v.Place), Type: v.Service, URL: v.URL}
}

const outsideMark = " (outside)"

// voiceParts returns the place, sender and domain in the id of a voice's source, and nil for any other id.
func voiceParts(sourceID string) []string {
	if rest, prefixed := strings.CutPrefix(sourceID, ConnectorPrefix); prefixed && strings.Count(rest, ".") == len(circles)-1 {
		return strings.Split(rest, ".")
	}
	return nil
}

// heard takes a voice out of the team when it is unidentified, or its sender is quarantined.
func (r *reading) heard(v Voice) Voice {
	v.Team = v.Team && v.Sender != "" && !r.Quarantined(r.FindSource(CircleSender.id(v.senderPart())))
	return v
}

// SourcesOf returns the id of each voice's source, adding those that are new. It changes no source
// that exists. A new one starts quarantined if one of its circles is, decided under the same lock.
func (s *Service) SourcesOf(ctx context.Context, caller Caller, voices []Voice) ([]string, error) {
	if !isConnector(caller.Source) {
		return nil, Errorf(Forbidden, "Only a connector can add a connector's sources.")
	}
	ids, err := read(ctx, s, caller, func(r *reading) ([]string, error) {
		ids := lists.Map(voices, func(v Voice) string { return r.heard(v).sourceID() })
		if slices.ContainsFunc(ids, func(id string) bool { return r.FindSource(id) == 0 }) {
			return nil, nil
		}
		return ids, nil
	})
	if err != nil || ids != nil {
		return ids, err
	}
	return change(ctx, s, caller, operation{who: members}, func(d *draft) (answer[[]string], error) {
		ids := make([]string, len(voices))
		for i, voice := range voices {
			voice = d.heard(voice)
			if ids[i] = voice.sourceID(); d.Draft.FindSource(ids[i]) != 0 {
				continue
			}
			source := d.addSource(graph.Source{ID: ids[i], Trusted: voice.Team, Registrar: d.self()}, voice.text())
			if slices.ContainsFunc(d.circlesAround(ids[i]), d.Quarantined) {
				d.addMark(graph.Mark{Kind: graph.Quarantined, Source: source})
			}
			d.record(VerbRegistered, cmp.Or(d.entry.Subject, ids[i]), d.entry.Count+1, "")
		}
		return func(*reading) []string { return ids }, nil
	})
}

func isConnector(sourceID string) bool { return strings.HasPrefix(sourceID, ConnectorPrefix) }
