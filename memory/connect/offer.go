package connect

import (
	"cmp"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/lists"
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
func (s *Service) Offers() []Offer { return lists.Map(s.options.Connectors, offerOf) }

// Offer describes one type to an admin who is about to add it.
func (s *Service) Offer(caller memory.Caller, kind string) (Offer, error) {
	connector, err := s.connector(kind)
	if err := cmp.Or(access.RequireAdmin(caller), err); err != nil {
		return Offer{}, err
	}
	return offerOf(connector), nil
}

func (s *Service) connector(kind string) (Connector, error) {
	connector, found := lists.Find(s.options.Connectors, func(c Connector) bool { return c.Kind().Type == kind })
	if !found {
		types := lists.Map(s.Offers(), func(offer Offer) string { return offer.Type })
		return nil, memory.FieldErrorf(memory.Invalid, "type", "type cannot be %.64q. Use one of: %s.", kind, listed(types))
	}
	return connector, nil
}
