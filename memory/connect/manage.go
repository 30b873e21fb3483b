package connect

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/access"
)

// What this package adds to the activity log. The subject is the integration's name.
const (
	VerbAdded   memory.Verb = "integration.added"
	VerbChanged memory.Verb = "integration.changed"
	VerbRemoved memory.Verb = "integration.removed"
)

// listenTime is how long an admin has to make a service send its secret, and to paste it back.
const listenTime = 30 * time.Minute

func (in *integration) logEntry(verb memory.Verb, note string) memory.LoggedChange {
	const maxNote = 2000
	return memory.LoggedChange{Verb: verb, Subject: in.Name, Note: strings.TrimSpace(memory.Storable(note, maxNote))}
}

type NewIntegration struct {
	Type     string       `json:"type"              jsonschema:"slack, github, jira, notion, email or webhook."`
	Name     string       `json:"name"              jsonschema:"What people call it." max:"200"`
	Secret   string       `json:"secret,omitzero"   jsonschema:"The secret that signs its deliveries. Some types make one if none is given."`
	Trust    memory.Trust `json:"trust,omitzero"    jsonschema:"With untrusted, nobody there counts as the team. That is the default for a webhook alone."`
	Settings Values       `json:"settings,omitzero" jsonschema:"The type's other settings and credentials, by name."`
	Places   []string     `json:"places,omitzero"   jsonschema:"The channels, repositories, projects, pages or mailboxes to follow, by id or name." max:"1000"`
}

type Created struct {
	ID         string `json:"id"`
	WebhookURL string `json:"webhook_url"`
	Secret     string `json:"secret,omitzero" jsonschema:"Only when Stale made it. It is not shown again."`
}

func authorize(caller memory.Caller, input any) error {
	return cmp.Or(access.RequireAdmin(caller), memory.CheckFields(input))
}

// Create adds an integration, and starts on the history of any places that it names.
func (s *Service) Create(ctx context.Context, caller memory.Caller, given NewIntegration) (*Created, error) {
	if err := authorize(caller, given); err != nil {
		return nil, err
	}
	in, err := s.open(&Record{
		ID: "int_" + strings.ToLower(rand.Text()[:20]), Workspace: caller.WorkspaceID,
		Type: given.Type, Name: memory.Trim(given.Name), CreatedAt: s.memory.Now(),
	})
	if err != nil {
		return nil, err
	}
	in.Trust = cmp.Or(given.Trust, in.info.DefaultTrust())
	values := Values{}
	maps.Copy(values, given.Settings)
	if given.Secret != "" {
		values[SecretField] = given.Secret
	}
	if _, err := in.set(values, nil); err != nil {
		return nil, err
	}
	created := &Created{ID: in.ID, WebhookURL: s.hookURL(in)}
	if in.values[SecretField] == "" {
		created.Secret = s.startSecret(in)
	}
	places, err := s.findPlaces(ctx, in, given.Places)
	if err != nil {
		return nil, err
	}
	return created, s.access.Manage(ctx, caller, func(ctx context.Context) (memory.LoggedChange, error) {
		entry := in.logEntry(VerbAdded, in.info.Title+", "+string(in.Trust)+". "+followsNote(places))
		actor := in.caller().Actor
		entry.NewAgent = &actor
		if err := s.save(ctx, in); err != nil {
			return entry, err
		}
		return entry, s.follow(ctx, in, places)
	})
}

// startSecret makes a secret and returns it, or starts waiting for one, if the kind does either.
func (s *Service) startSecret(in *integration) string {
	in.values[SecretField] = ""
	if field, _ := in.info.field(SecretField); field.Generated {
		in.values[SecretField] = NewSigningSecret()
	} else if in.info.ReceivesSecret {
		in.ListeningUntil = s.memory.Now().Add(listenTime)
	}
	return in.values[SecretField]
}

// Ref names an integration.
type Ref struct {
	ID string `json:"id"`
}

func (s *Service) find(ctx context.Context, caller memory.Caller, id string, input any) (*integration, error) {
	if err := authorize(caller, input); err != nil {
		return nil, err
	}
	in, err := s.load(ctx, id)
	if err == nil && in.Workspace != caller.WorkspaceID {
		return nil, errNoIntegration
	}
	return in, err
}

// update changes an integration under the workspace's lock, and logs the note that do returns. Any
// run in progress stores nothing more, and starts again with the new settings.
func (s *Service) update(
	ctx context.Context, caller memory.Caller, id string, input any,
	do func(context.Context, *integration) (string, error),
) error {
	return s.access.Manage(ctx, caller, func(ctx context.Context) (memory.LoggedChange, error) {
		in, err := s.find(ctx, caller, id, input)
		if err != nil {
			return memory.LoggedChange{}, err
		}
		in, err = s.reloadForUpdate(ctx, in)
		if err != nil {
			return memory.LoggedChange{}, err
		}
		if err := s.store.RestartLanes(ctx, id, s.memory.Now()); err != nil {
			return memory.LoggedChange{}, err
		}
		note, err := do(ctx, in)
		if err != nil {
			return memory.LoggedChange{}, err
		}
		return in.logEntry(VerbChanged, note), s.queueDueLanes(ctx, id)
	})
}

// Change edits an integration. A field that is left empty keeps its value.
type Change struct {
	ID       string       `json:"id"`
	Name     string       `json:"name,omitzero" max:"200"`
	Trust    memory.Trust `json:"trust,omitzero"`
	Settings Values       `json:"-"`
	// Forget names the secrets to delete.
	Forget []string `json:"forget,omitzero"`
}

func (s *Service) Change(ctx context.Context, caller memory.Caller, change Change) error {
	ref := Ref{ID: change.ID}
	return s.update(ctx, caller, ref.ID, ref, func(ctx context.Context, in *integration) (string, error) {
		secret := in.values[SecretField]
		changed, err := in.set(change.Settings, change.Forget)
		err = memory.Join(memory.CheckFields(change), err)
		if err != nil {
			return "", err
		}
		if in.values[SecretField] != secret {
			in.ListeningUntil = time.Time{}
			if err := s.store.ClearRefusal(ctx, in.ID); err != nil {
				return "", err
			}
		}
		if name := cmp.Or(memory.Trim(change.Name), in.Name); name != in.Name {
			changed = append(changed, "name (was "+in.Name+")")
			in.Name = name
		}
		if trust := cmp.Or(change.Trust, in.Trust); trust != in.Trust {
			in.Trust = trust
			changed = append(changed, "trust (now "+string(trust)+")")
		}
		if len(changed) == 0 {
			return "", access.ErrUnchanged
		}
		return "Changed: " + commaList(changed) + ".", s.save(ctx, in)
	})
}

// RenewSecret ends the hook's secret. It returns a new one, or starts waiting for the service to send one.
func (s *Service) RenewSecret(ctx context.Context, caller memory.Caller, ref Ref) (secret string, err error) {
	err = s.update(ctx, caller, ref.ID, ref, func(ctx context.Context, in *integration) (string, error) {
		if !in.info.Renews() {
			return "", memory.Errorf(
				memory.Invalid, "%s issues its own secret. Enter the new one in the settings.", in.info.Title,
			)
		}
		if err := s.store.ClearRefusal(ctx, in.ID); err != nil {
			return "", err
		}
		secret = s.startSecret(in)
		return "Replaced the secret.", s.save(ctx, in)
	})
	return secret, err
}

// Renews reports whether RenewSecret applies.
func (o ConnectorInfo) Renews() bool {
	field, _ := o.field(SecretField)
	return field.Generated || o.ReceivesSecret
}

// Remove deletes an integration with its credentials. Its messages, facts, sources and quarantines stay.
func (s *Service) Remove(ctx context.Context, caller memory.Caller, ref Ref) error {
	return s.access.Manage(ctx, caller, func(ctx context.Context) (memory.LoggedChange, error) {
		in, err := s.find(ctx, caller, ref.ID, ref)
		if err != nil {
			return memory.LoggedChange{}, err
		}
		return in.logEntry(VerbRemoved, ""), s.store.DeleteIntegration(ctx, in.ID)
	})
}
