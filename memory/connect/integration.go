package connect

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/lists"
)

// integration is a Record with its connector, and its secrets unsealed.
type integration struct {
	*Record

	connector Connector
	info      ConnectorInfo
	values    Values
	// locked says that the secrets were sealed under another key.
	locked bool
}

var (
	errNoIntegration = memory.FieldErrorf(
		memory.NotFound, "id",
		"There is no such integration. It may have been removed; see Settings for those that exist.",
	)
	errLocked = &CredentialsError{
		Message: "Its credentials were sealed with another secret key. Start Stale with that key, or enter them again.",
	}
)

func (s *Service) load(ctx context.Context, id string) (*integration, error) {
	if memory.CheckID("id", id) != nil {
		return nil, errNoIntegration
	}
	record, err := s.store.Integration(ctx, id)
	if err != nil {
		return nil, err
	}
	if record == nil {
		return nil, errNoIntegration
	}
	return s.open(record)
}

// reloadForUpdate is for a change that will save the whole integration. A credential that is rotated meanwhile waits for
// the transaction and is stored after it. Without the lock, the save would put back the spent credential.
func (s *Service) reloadForUpdate(ctx context.Context, in *integration) (*integration, error) {
	if err := s.store.LockIntegration(ctx, in.Workspace, in.ID); err != nil {
		return nil, err
	}
	return s.load(ctx, in.ID)
}

func (s *Service) open(record *Record) (*integration, error) {
	connector, err := s.connector(record.Type)
	if err != nil {
		return nil, err
	}
	in := &integration{Record: record, connector: connector, info: infoOf(connector), values: Values{}}
	if len(record.Sealed) > 0 {
		secrets, err := s.access.Unseal(in.purpose(), record.Sealed)
		in.locked = err != nil || json.Unmarshal([]byte(secrets), &in.values) != nil
	}
	maps.Copy(in.values, record.Settings)
	return in, nil
}

// purpose is part of the encryption, so that one integration's secrets cannot be decrypted as another's.
func (in *integration) purpose() string { return "integration " + in.ID }

// CountLocked returns how many of the records were sealed under another secret key.
func CountLocked(keys *access.Service, records []Record) (locked int) {
	for i := range records {
		if _, err := keys.Unseal((&integration{Record: &records[i]}).purpose(), records[i].Sealed); err != nil {
			locked++
		}
	}
	return locked
}

func (s *Service) save(ctx context.Context, in *integration) error {
	if err := s.seal(in); err != nil {
		return err
	}
	return s.store.SaveIntegration(ctx, in.Record)
}

// seal puts the values into the record, the secret ones encrypted.
func (s *Service) seal(in *integration) error {
	secrets := Values{}
	in.Settings = Values{}
	for _, field := range in.info.Fields {
		if field.Secret {
			secrets[field.Name] = in.values[field.Name]
		} else {
			in.Settings[field.Name] = in.values[field.Name]
		}
	}
	plain, err := json.Marshal(secrets)
	if err != nil {
		return err
	}
	in.Sealed, err = s.access.Seal(in.purpose(), string(plain))
	return err
}

// rotate replaces a credential, unless an admin or another run has replaced it meanwhile.
func (s *Service) rotate(ctx context.Context, in *integration, field, value string) error {
	// The old one may be spent already, so the new one is stored even if the run is ending.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTime)
	defer cancel()
	old := in.values[field]
	in.values[field] = value
	for {
		stored, err := s.load(ctx, in.ID)
		if memory.NotFound.Is(err) {
			// It is still being added, and will be saved with the new value.
			return nil
		}
		if err != nil || stored.values[field] != old {
			return err
		}
		sealed := stored.Sealed
		stored.values[field] = value
		if err := s.seal(stored); err != nil {
			return err
		}
		replaced, err := s.store.ReplaceSealed(ctx, in.ID, sealed, stored.Sealed)
		if err != nil || replaced {
			return err
		}
	}
}

// caller is who the integration's messages are delivered by.
func (in *integration) caller() memory.Caller {
	return memory.Caller{Actor: memory.Connector(in.ID, in.Name), WorkspaceID: in.Workspace}
}

func (s *Service) session(in *integration, feeds []Feed) *Session {
	session := &Session{
		ID: in.ID, Name: in.Name, Values: in.values, Network: s.options.Network, Now: s.memory.Now,
		ReadNote: func(ctx context.Context, key string) (string, error) {
			return s.store.IntegrationNote(ctx, in.ID, digest(key))
		},
		LastHeard: func(ctx context.Context, messageID string) (time.Time, error) {
			return s.inbox.LastHeard(ctx, in.caller(), storableID(messageID))
		},
		Rotate:     func(ctx context.Context, field, value string) error { return s.rotate(ctx, in, field, value) },
		Everywhere: !in.Picked,
	}
	for _, feed := range feeds {
		session.Picked = append(session.Picked, feed.Place)
	}
	return session
}

// missingForPull returns the labels of the fields without which nothing can be pulled.
func (in *integration) missingForPull() (labels []string) {
	for _, field := range in.info.Fields {
		if field.ForPull && in.values[field.Name] == "" {
			labels = append(labels, field.Label)
		}
	}
	return labels
}

func (in *integration) puller() (Puller, error) {
	puller, pulls := in.connector.(Puller)
	missing := in.missingForPull()
	switch {
	case !pulls:
		return nil, memory.Errorf(memory.Invalid, "%s only receives deliveries. Send it one to try it.", in.info.Title)
	case in.locked:
		return nil, errLocked
	case len(missing) > 0:
		return nil, memory.Errorf(memory.Invalid, "To read from %s, first fill in: %s.", in.info.Title, commaList(missing))
	}
	return puller, nil
}

func (k Kind) field(name string) (Field, bool) {
	return lists.Find(k.Fields, func(field Field) bool { return field.Name == name })
}

func commaList(names []string) string { return strings.Join(names, ", ") }

// recovering turns a connector's panic into an error, so that one bad item cannot stop the server.
func recovering[T any](call func() (T, error)) (result T, err error) {
	defer memory.RecoverInto(&err)
	return call()
}
