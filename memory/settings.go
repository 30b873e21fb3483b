package memory

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stale/memory/lists"
)

// AutoApply says which changes to facts take effect without a person.
type AutoApply string

const (
	ApplyTrusted AutoApply = "trusted"
	ApplyNever   AutoApply = "never"
)

func (AutoApply) Values() []string { return stringsOf(ApplyTrusted, ApplyNever) }

// OutsiderClaims says what becomes of an ingested claim from an untrusted source that contradicts nothing.
type OutsiderClaims string

const (
	OutsidersWait   OutsiderClaims = "review"
	OutsidersStored OutsiderClaims = "store"
)

func (OutsiderClaims) Values() []string { return stringsOf(OutsidersWait, OutsidersStored) }

type Settings struct {
	AutoApply      AutoApply      `json:"auto_apply"`
	OutsiderClaims OutsiderClaims `json:"outsider_claims"`
	// ConfidenceThreshold is the stated confidence below which an ingested claim, or an agent's change to a fact, waits for review.
	ConfidenceThreshold float64 `json:"confidence_threshold"`
	// OpenSources holds the ids of the sources, beyond those that agents registered, that a vouching agent may cite.
	OpenSources []string `json:"open_sources"`
	// Approvers holds the source ids of the people who may approve actions. Empty means every member.
	Approvers []string `json:"approvers"`
}

func DefaultSettings() Settings {
	return Settings{AutoApply: ApplyTrusted, OutsiderClaims: OutsidersWait, ConfidenceThreshold: 0.7}
}

// Basis changes whenever the settings do.
func (s Settings) Basis() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s.describeAgainst(Settings{}, nil))))[:16]
}

// doubts is false for a change that states no confidence.
func (s Settings) doubts(text NodeText) bool {
	confidence, err := strconv.ParseFloat(text.Confidence, 64)
	return err == nil && confidence < s.ConfidenceThreshold
}

func (s Settings) MayApprove(actor Actor) bool {
	return actor.person && actor.Role.AtLeast(Member) && (len(s.Approvers) == 0 || slices.Contains(s.Approvers, actor.Source))
}

// SettingsChange leaves alone whatever it leaves out.
type SettingsChange struct {
	AutoApply   AutoApply `json:"auto_apply,omitzero"   jsonschema:"With never, every ingested claim, and every replacement or retraction of a fact by an agent, waits for review."`
	OpenSources []string  `json:"open_sources,omitzero" jsonschema:"The whole list of sources opened to vouching agents." max:"10000"`
	Approvers   []string  `json:"approvers,omitzero"    jsonschema:"The whole list of people who may approve actions, by source id. Empty means every member." max:"10000"`

	OutsiderClaims      OutsiderClaims `json:"outsider_claims,omitzero" jsonschema:"With store, an ingested claim from an untrusted source that contradicts nothing is stored, tainted, without review."`
	ConfidenceThreshold *float64       `json:"confidence_threshold,omitzero" jsonschema:"From 0 to 1. An agent's change to a fact waits for review if it states a lower confidence."`
	// Basis keeps a form that has been open a while from undoing what another admin changed since.
	Basis string `json:"-"`
	// Names gives approvers their names in the log, by source id.
	Names map[string]string `json:"-"`
}

// Check refuses a threshold outside its range.
func (in SettingsChange) Check() error {
	threshold := in.ConfidenceThreshold
	if threshold == nil || *threshold >= 0 && *threshold <= 1 {
		return nil
	}
	return FieldErrorf(Invalid, "confidence_threshold",
		"confidence_threshold cannot be %v. Give a number from 0 to 1.", *threshold)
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
		if changes := settings.describeAgainst(d.settings, in.Names); changes != "" {
			d.record(VerbSettingsChanged, "", 1, changes)
			d.also(func(ctx context.Context) error { return s.ledger.SaveSettings(ctx, caller.WorkspaceID, settings) })
		}
		return func(*reading) *Settings { return &settings }, nil
	})
}

func (d *draft) changedSettings(in SettingsChange) (Settings, error) {
	settings := d.settings
	if in.Basis != "" && in.Basis != settings.Basis() {
		return settings, FieldErrorf(Conflict, "basis", "Someone changed the settings after you opened them, so nothing was saved. Check them as they now are, and make your change again.")
	}
	settings.AutoApply = cmp.Or(in.AutoApply, settings.AutoApply)
	settings.OutsiderClaims = cmp.Or(in.OutsiderClaims, settings.OutsiderClaims)
	settings.ConfidenceThreshold = *cmp.Or(in.ConfidenceThreshold, &settings.ConfidenceThreshold)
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
		if !isPerson(id) || !idPattern.MatchString(id) {
			return settings, FieldErrorf(Invalid, "approvers", "%.80q is not a person's source id. Those begin with %s", id, PersonPrefix)
		}
	}
	return settings, nil
}

func (s Settings) describeAgainst(old Settings, names map[string]string) string {
	var changes []string
	note := func(name, before, after string) {
		if before != after {
			changes = append(changes, fmt.Sprintf("%s: %s → %s", name, before, after))
		}
	}
	list := func(ids []string, empty string) string {
		return cmp.Or(strings.Join(lists.Map(ids, func(id string) string { return cmp.Or(names[id], id) }), ", "), empty)
	}
	note("auto_apply", string(old.AutoApply), string(s.AutoApply))
	note("outsider_claims", string(old.OutsiderClaims), string(s.OutsiderClaims))
	note("confidence_threshold", fmt.Sprint(old.ConfidenceThreshold), fmt.Sprint(s.ConfidenceThreshold))
	note("open_sources", list(old.OpenSources, "none"), list(s.OpenSources, "none"))
	note("approvers", list(old.Approvers, "every member"), list(s.Approvers, "every member"))
	return strings.Join(changes, "; ")
}
