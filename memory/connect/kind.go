package connect

import (
	"net/http"

	"stale/memory"
)

// Kind describes a connector well enough for one form to set up any of them.
type Kind struct {
	// Type names it in addresses, and is the type of its sources.
	Type  string
	Title string
	// Summary says in a sentence what it reads, and Trusts whose words are trusted.
	Summary, Trusts string
	// Untrusted says that nobody is trusted until an admin says otherwise.
	Untrusted bool
	// Places is the plural of what an admin picks, such as "channels".
	Places string
	// HookReadsAll says that deliveries come from no place, so picking places does not limit them.
	HookReadsAll bool
	// Steps say what to do at the service, a sentence or two each.
	Steps []string
	// Manifest, if there is one, returns text to paste at the service.
	Manifest func(hookURL string) string
	Fields   []Field
	// Archive says what an Importer takes, such as "A Slack export (.zip)".
	Archive string
	// Headers are stored with a delivery. None may hold a credential.
	Headers []string
	// Check, if there is one, refuses values with a memory.Join of every field's fault. Any field may still be empty.
	Check func(Values) error
}

// DefaultTrust is that of a new integration.
func (k Kind) DefaultTrust() memory.Trust {
	if k.Untrusted {
		return memory.Untrusted
	}
	return memory.Trusted
}

// SecretField names the field that verifies deliveries, in every kind that has a hook.
const SecretField = "secret"

// Field is one setting. Any may be left empty at first, since a service often needs the hook's
// address before it gives out credentials.
type Field struct {
	// Name is in snake_case, and is its key under settings in POST /integrations.
	Name, Label, Help string
	Default           string
	// Choices, if there are any, are the only values.
	Choices []string
	// Secret values are sealed, and never shown again.
	Secret bool
	// Generated has Stale make the secret if none is given, and show it once.
	Generated bool
	// Address says that credentials are sent there, so changing it means entering them again.
	Address bool
	// URL says that the value is a web address.
	URL bool
	// ForPull says that nothing can be pulled without it.
	ForPull bool
	// Optional fields are folded away in the form.
	Optional bool
}

// Values holds settings by their fields' names, trimmed, with defaults filled in.
type Values map[string]string

// KeptHeaders returns those that are stored with a delivery.
func (k Kind) KeptHeaders(header http.Header) http.Header {
	kept := http.Header{}
	for _, name := range k.Headers {
		if value := header.Get(name); value != "" {
			kept.Set(name, value)
		}
	}
	return kept
}
