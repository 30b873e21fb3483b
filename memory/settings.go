package memory

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"stale/memory/calendar"
	"stale/memory/lists"
)

// AutoApply says which changes to facts take effect without a person.
type AutoApply string

const (
	ApplyTrusted AutoApply = "trusted"
	ApplyNever   AutoApply = "never"
)

func (AutoApply) Values() []string { return lists.Strings(ApplyTrusted, ApplyNever) }

// OutsiderClaims says what becomes of an ingested claim from an untrusted source that contradicts nothing.
type OutsiderClaims string

const (
	OutsidersWait   OutsiderClaims = "review"
	OutsidersStored OutsiderClaims = "store"
)

func (OutsiderClaims) Values() []string { return lists.Strings(OutsidersWait, OutsidersStored) }

type Settings struct {
	AutoApply      AutoApply      `json:"auto_apply"`
	OutsiderClaims OutsiderClaims `json:"outsider_claims"`
	// ConfidenceThreshold is the stated confidence below which an ingested claim, or an agent's change to a fact,
	// waits for review.
	ConfidenceThreshold float64 `json:"confidence_threshold"`
	// OpenSources holds the ids of the sources, beyond those that agents registered, that a vouching agent may cite.
	OpenSources []string `json:"open_sources"`
	// Approvers holds the source ids of the people who may approve actions. Empty means every member.
	Approvers []string `json:"approvers"`
	// TimeZone is the zone in which pages show times, and in which a date or time that names none is read.
	TimeZone string `json:"time_zone"`
	// KeepTextDays is how long text is kept once nothing uses it. Zero keeps it for good.
	KeepTextDays int `json:"keep_text_days"`
}

func DefaultSettings() Settings {
	return Settings{AutoApply: ApplyTrusted, OutsiderClaims: OutsidersWait, ConfidenceThreshold: 0.7, TimeZone: "UTC"}
}

// Zone returns the workspace's time zone.
func (s Settings) Zone() *time.Location { return calendar.ZoneOrUTC(s.TimeZone) }

// Basis changes whenever the settings do.
func (s Settings) Basis() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s.DescribeAgainst(Settings{}, nil))))[:16]
}

// Doubts reports whether a change states a confidence below the threshold. It is false if none is stated.
func (s Settings) Doubts(text NodeText) bool {
	confidence, err := strconv.ParseFloat(text.Confidence, 64)
	return err == nil && confidence < s.ConfidenceThreshold
}

func (s Settings) MayApprove(actor Actor) bool {
	return actor.IsPerson() && actor.Role.AtLeast(Member) &&
		(len(s.Approvers) == 0 || slices.Contains(s.Approvers, actor.Source))
}

// MaySign reports whether the actor may sign a standing approval.
func (s Settings) MaySign(actor Actor) bool {
	return Signers.Check(actor) == nil && s.MayApprove(actor)
}

// DescribeAgainst lists the settings that differ from old, for the activity log. names maps source ids to names.
func (s Settings) DescribeAgainst(old Settings, names map[string]string) string {
	var changes []string
	note := func(name, before, after string) {
		if before != after {
			changes = append(changes, fmt.Sprintf("%s: %s → %s", name, before, after))
		}
	}
	list := func(ids []string, empty string) string {
		shown := lists.Map(ids, func(id string) string { return cmp.Or(names[id], id) })
		return cmp.Or(strings.Join(shown, ", "), empty)
	}
	note("auto_apply", string(old.AutoApply), string(s.AutoApply))
	note("outsider_claims", string(old.OutsiderClaims), string(s.OutsiderClaims))
	note("confidence_threshold", fmt.Sprint(old.ConfidenceThreshold), fmt.Sprint(s.ConfidenceThreshold))
	note("time_zone", old.TimeZone, s.TimeZone)
	note("keep_text_days", fmt.Sprint(old.KeepTextDays), fmt.Sprint(s.KeepTextDays))
	note("open_sources", list(old.OpenSources, "none"), list(s.OpenSources, "none"))
	note("approvers", list(old.Approvers, "every member"), list(s.Approvers, "every member"))
	return strings.Join(changes, "; ")
}

// SettingsChange holds the settings to change. A field that is left out keeps its value.
type SettingsChange struct {
	AutoApply   AutoApply `json:"auto_apply,omitzero"   jsonschema:"With never, every ingested claim, and every replacement or retraction of a fact by an agent, waits for review."`
	OpenSources []string  `json:"open_sources,omitzero" jsonschema:"The whole list of sources opened to vouching agents." max:"10000"`
	Approvers   []string  `json:"approvers,omitzero"    jsonschema:"The whole list of people who may approve actions, by source id. Empty means every member." max:"10000"`

	OutsiderClaims      OutsiderClaims `json:"outsider_claims,omitzero" jsonschema:"With store, an ingested claim from an untrusted source that contradicts nothing is stored, tainted, without review."`
	ConfidenceThreshold *float64       `json:"confidence_threshold,omitzero" jsonschema:"From 0 to 1. An agent's change to a fact waits for review if it states a lower confidence."`
	TimeZone            string         `json:"time_zone,omitzero" jsonschema:"The zone of dates and times that name none, such as Europe/Berlin." max:"64"`
	KeepTextDays        *int           `json:"keep_text_days,omitzero" jsonschema:"Erase, for good, the text that nothing has used for this many days: 30 or more, or 0 to keep everything."`
	// Listed, unless it is nil, holds the only sources that OpenSources speaks of, as for one page of them.
	Listed []string `json:"-"`
	// Basis keeps a form that has been open a while from undoing what another admin changed since.
	Basis string `json:"-"`
	// Names gives approvers their names in the log, by source id.
	Names map[string]string `json:"-"`
}

// Check refuses an unknown time zone, and a number outside its range.
func (in SettingsChange) Check() error {
	_, err := FindZone("time_zone", in.TimeZone)
	return Join(err, in.checkThreshold(), in.checkKeepText())
}

const (
	// MinKeepTextDays is as long as a run keeps its observations, and as a standing approval's replay looks back.
	MinKeepTextDays = 30
	MaxKeepTextDays = 36500
)

func (in SettingsChange) checkKeepText() error {
	days := in.KeepTextDays
	if days == nil || *days == 0 || *days >= MinKeepTextDays && *days <= MaxKeepTextDays {
		return nil
	}
	const format = "Text cannot be kept for %d days. Give %d to %d, or 0 to keep everything."
	return FieldErrorf(Invalid, "keep_text_days", format, *days, MinKeepTextDays, MaxKeepTextDays)
}

// FindZone looks up the time zone that came in the named field. The empty name is UTC.
func FindZone(field, name string) (*time.Location, error) {
	zone, found := calendar.Zone(name)
	if !found {
		const format = "There is no time zone %.64q. Name one such as UTC, Europe/Berlin or America/Chicago."
		return nil, FieldErrorf(Invalid, field, format, name)
	}
	return zone, nil
}

func (in SettingsChange) checkThreshold() error {
	threshold := in.ConfidenceThreshold
	if threshold == nil || *threshold >= 0 && *threshold <= 1 {
		return nil
	}
	return FieldErrorf(Invalid, "confidence_threshold",
		"confidence_threshold cannot be %v. Give a number from 0 to 1.", *threshold)
}

// NoApprover takes the place of the last approver to go, because an empty list would let every member approve.
// It is the id of no person.
const NoApprover = PersonPrefix + "nobody"
