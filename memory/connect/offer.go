package connect

import (
	"cmp"
	"slices"

	"stale/memory"
	"stale/memory/access"
)

// Offer is a Kind with what its connector can do.
type Offer struct {
	Kind

	Receives, Introduces, Pulls, Imports bool
}

func offerOf(connector Connector) Offer {
	offer := Offer{Kind: connector.Kind()}
	_, offer.Receives = connector.(Receiver)
	_, offer.Introduces = connector.(Introducer)
	_, offer.Pulls = connector.(Puller)
	_, offer.Imports = connector.(Importer)
	return offer
}

// Offers lists what can be connected.
func (s *Service) Offers() (offers []Offer) {
	for _, connector := range s.options.Connectors {
		offers = append(offers, offerOf(connector))
	}
	return offers
}

// Offer describes one type to an admin who is about to add it.
func (s *Service) Offer(caller memory.Caller, kind string) (Offer, error) {
	connector, err := s.connector(kind)
	if err := cmp.Or(access.RequireAdmin(caller), err); err != nil {
		return Offer{}, err
	}
	return offerOf(connector), nil
}

func (s *Service) connector(kind string) (Connector, error) {
	at := slices.IndexFunc(s.options.Connectors, func(c Connector) bool { return c.Kind().Type == kind })
	if at < 0 {
		var types []string
		for _, offer := range s.Offers() {
			types = append(types, offer.Type)
		}
		return nil, memory.FieldErrorf(memory.Invalid, "type", "type cannot be %.64q. Use one of: %s.", kind, listed(types))
	}
	return s.options.Connectors[at], nil
}
