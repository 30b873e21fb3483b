package access

import (
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"stale/memory"
)

const (
	maxEmailLength = 254
	maxNameLength  = 80
	maxSlugLength  = 40
)

var (
	slugPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)
	notInSlug   = regexp.MustCompile(`[^a-z0-9]+`)
	// An agent's name leaves room for the prefix of its source's id.
	agentPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,57}$`)
)

// cleanEmail takes ASCII only: folding the case of other letters can turn one address into another.
func cleanEmail(email string) (string, error) {
	email = strings.TrimSpace(email)
	parsed, err := mail.ParseAddress(email)
	if err != nil || parsed.Address != email || len(email) > maxEmailLength ||
		strings.ContainsFunc(email, func(r rune) bool { return r > unicode.MaxASCII }) {
		return "", memory.FieldErrorf(
			memory.Invalid, "email",
			"%.80q is not an email address that Stale can use. Give one in ASCII, such as ana@example.com.", email,
		)
	}
	return strings.ToLower(email), nil
}

func cleanName(name string) (string, error) {
	name = strings.Join(strings.Fields(name), " ")
	if name == "" || utf8.RuneCountInString(name) > maxNameLength || !utf8.ValidString(name) ||
		strings.ContainsFunc(name, unicode.IsControl) {
		return "", memory.FieldErrorf(
			memory.Invalid, "name", "Give the workspace a name of 1 to %d printable characters.", maxNameLength,
		)
	}
	return name, nil
}

func slugOf(name string) string {
	slug := notInSlug.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(slug[:min(len(slug), maxSlugLength)], "-")
}

func checkSlug(slug string) error {
	if !slugPattern.MatchString(slug) {
		return memory.FieldErrorf(
			memory.Invalid, "slug",
			"%.60q cannot be a workspace's short name. Use 1 to %d lower-case letters, digits, - or _, such as acme.",
			slug, maxSlugLength,
		)
	}
	return nil
}

func checkAgentName(name string) error {
	if !agentPattern.MatchString(name) {
		return memory.FieldErrorf(
			memory.Invalid,
			"agent",
			"%.80q cannot be an agent's name. Use 1 to 58 letters, digits or _ . - and start with a letter or digit, such as billing-agent.",
			name,
		)
	}
	return nil
}

func checkRole(role memory.Role) error {
	if !slices.Contains(memory.Roles, role) {
		return memory.FieldErrorf(memory.Invalid, "role", "The role cannot be %.40q. Choose viewer, member or admin.", role)
	}
	return nil
}

func withArticle(role memory.Role) string {
	if role == memory.Admin {
		return "an admin"
	}
	return "a " + string(role)
}
