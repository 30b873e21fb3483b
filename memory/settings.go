package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// AutoApply says which changes to facts take effect without a person.
type AutoApply string

const (
	ApplyTrusted AutoApply = "trusted"
	ApplyNever   AutoApply = "never"
)

func (AutoApply) Values() []string { return stringsOf(ApplyTrusted, ApplyNever) }

type Settings struct {
	AutoApply AutoApply `json:"auto_apply"`
	// OpenSources holds the ids of the sources, beyond those that agents registered, that a vouching agent may cite.
	OpenSources []string `json:"open_sources"`
	// Approvers holds the source ids of the people who may approve actions. Empty means every member.
	Approvers []string `json:"approvers"`
}

func DefaultSettings() Settings { return Settings{AutoApply: ApplyTrusted} }

func (s Settings) MayApprove(actor Actor) bool {
	return actor.person && actor.Role.AtLeast(Member) && (len(s.Approvers) == 0 || slices.Contains(s.Approvers, actor.Source))
}

// SettingsChange leaves alone whatever it leaves out.
type SettingsChange struct {
	AutoApply   AutoApply `json:"auto_apply,omitzero"   jsonschema:"With never, every replacement or retraction of a fact by an agent waits for review."`
	OpenSources []string  `json:"open_sources,omitzero" jsonschema:"The whole list of sources opened to vouching agents." max:"10000"`
	Approvers   []string  `json:"approvers,omitzero"    jsonschema:"The whole list of people who may approve actions, by source id. Empty means every member." max:"10000"`
}

func (s *Service) Settings(ctx context.Context, caller Caller, _ struct{}) (*Settings, error) {
	if err := anyone.check(caller.Actor); err != nil {
		return nil, err
	}
	settings, err := s.ledger.Settings(ctx, caller.WorkspaceID)
	return &settings, err
}

func (s *Service) ChangeSettings(ctx context.Context, caller Caller, in SettingsChange) (*Settings, error) {
	admins := permission{role: Admin, personOnly: "change settings"}
	return change(ctx, s, caller, operation{who: admins, input: in}, func(d *draft) (answer[*Settings], error) {
		settings, err := d.changedSettings(in)
		if err != nil {
			return nil, err
		}
		if changes := settings.describeAgainst(d.settings); changes != "" {
			d.record(VerbSettingsChanged, "", 1, changes)
			d.also(func(ctx context.Context) error { return s.ledger.SaveSettings(ctx, caller.WorkspaceID, settings) })
		}
		return func(*reading) *Settings { return &settings }, nil
	})
}

func (d *draft) changedSettings(in SettingsChange) (Settings, error) {
	settings := d.settings
	settings.AutoApply = cmp.Or(in.AutoApply, settings.AutoApply)
	if in.OpenSources != nil {
		settings.OpenSources = slices.Compact(slices.Sorted(slices.Values(in.OpenSources)))
	}
	if in.Approvers != nil {
		settings.Approvers = slices.Compact(slices.Sorted(slices.Values(in.Approvers)))
	}
	for _, id := range in.OpenSources {
		if _, err := d.findSource("open_sources", id); err != nil {
			return settings, err
		}
		if reserved(id) {
			return settings, FieldErrorf(Invalid, "open_sources", "%s is the source of a person, an agent or a connector, which no other agent may cite. Leave it out.", id)
		}
	}
	for _, id := range in.Approvers {
		if !strings.HasPrefix(id, PersonPrefix) || !idPattern.MatchString(id) {
			return settings, FieldErrorf(Invalid, "approvers", "%.80q is not a person's source id. Those begin with %s", id, PersonPrefix)
		}
	}
	return settings, nil
}

func (s Settings) describeAgainst(old Settings) string {
	var changes []string
	note := func(name, before, after string) {
		if before != after {
			changes = append(changes, fmt.Sprintf("%s: %s → %s", name, before, after))
		}
	}
	list := func(ids []string, empty string) string { return cmp.Or(strings.Join(ids, ", "), empty) }
	note("auto_apply", string(old.AutoApply), string(s.AutoApply))
	note("open_sources", list(old.OpenSources, "none"), list(s.OpenSources, "none"))
	note("approvers", list(old.Approvers, "every member"), list(s.Approvers, "every member"))
	return strings.Join(changes, "; ")
}
