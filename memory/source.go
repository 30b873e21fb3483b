package memory

import (
	"time"

	"stale/memory/lists"
)

type Trust string

const (
	Trusted   Trust = "trusted"
	Untrusted Trust = "untrusted"
)

func (Trust) Values() []string { return lists.Strings(Trusted, Untrusted) }

func TrustOf(trusted bool) Trust {
	if trusted {
		return Trusted
	}
	return Untrusted
}

type Source struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
	// Trust reads untrusted while the source is quarantined.
	Trust       Trust  `json:"trust"`
	Quarantined bool   `json:"quarantined"`
	URL         string `json:"url"`

	// Lifetime is how long its facts hold after they were last heard, unless they have a valid_until.
	Lifetime Lifetime `json:"lifetime,omitzero"`
	// Erased says that its name and link are gone for good.
	Erased bool `json:"erased,omitzero"`
	// RestoresTo is the trust that lifting the quarantine would leave.
	RestoresTo   Trust     `json:"restores_to,omitzero"`
	RegisteredBy string    `json:"registered_by,omitzero"`
	CreatedAt    time.Time `json:"created_at"`
	// Nodes counts the versions that it said or wrote.
	Nodes int    `json:"nodes"`
	Basis string `json:"basis"`
	// ReviewID is set when registering asked for a trust that only a person can give.
	ReviewID string `json:"review_id,omitzero"`
}
