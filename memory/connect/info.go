package connect

import (
	"cmp"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/lists"
)

// ConnectorInfo is a Kind with what its connector can do.
type ConnectorInfo struct {
	Kind

	Receives, ReceivesSecret, Pulls, Imports bool
}

func infoOf(connector Connector) ConnectorInfo {
	info := ConnectorInfo{Kind: connector.Kind()}
	_, info.Receives = connector.(Receiver)
	_, info.ReceivesSecret = connector.(SecretReceiver)
	_, info.Pulls = connector.(Puller)
	_, info.Imports = connector.(Importer)
	return info
}

// Connectors lists what can be connected.
func (s *Service) Connectors() []ConnectorInfo { return lists.Map(s.options.Connectors, infoOf) }

// DescribeConnector describes one type to an admin who is about to add it.
func (s *Service) DescribeConnector(caller memory.Caller, kind string) (ConnectorInfo, error) {
	connector, err := s.connector(kind)
	if err := cmp.Or(access.RequireAdmin(caller), err); err != nil {
		return ConnectorInfo{}, err
	}
	return infoOf(connector), nil
}

func (s *Service) connector(kind string) (Connector, error) {
	connector, found := lists.Find(s.options.Connectors, func(c Connector) bool { return c.Kind().Type == kind })
	if !found {
		types := lists.Map(s.Connectors(), func(info ConnectorInfo) string { return info.Type })
		return nil, memory.FieldErrorf(
			memory.Invalid,
			"type",
			"type cannot be %.64q. Use one of: %s.",
			kind,
			commaList(types),
		)
	}
	return connector, nil
}
