package oddity

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"stale/memory/lists"
	"stale/memory/trust"
)

// leastForTypo is the length from which two domains that are one letter apart are not so by chance.
const leastForTypo = 6

// identity is what a sender is called, cut into the parts that a forger imitates.
type identity struct {
	// name is the sender's mail address if they have one, and shape is the same for names that read alike.
	name, shape string
	// local is the part before the @. domain is the part that somebody registered, and label its first word.
	local, domain, label string
	// labelShape is the same for labels that read alike.
	labelShape string
}

var domainPattern = regexp.MustCompile(`@([^\s<>()\[\]"',;:@]+\.[\pL\pN-]+)`)

func identityOf(name string) identity {
	id := identity{name: shorten(name, maxShownValue)}
	if address := trust.MailAddress.FindString(id.name); address != "" {
		id.name = address
		id.local, _, _ = strings.Cut(strings.ToLower(address), "@")
	}
	id.shape = trust.ShapeOf(id.name)
	match := domainPattern.FindStringSubmatch(strings.ToLower(id.name))
	if match == nil {
		return id
	}
	id.domain = match[1]
	if registered, err := publicsuffix.EffectiveTLDPlusOne(id.domain); err == nil {
		id.domain = registered
	}
	if readable, err := idna.ToUnicode(id.domain); err == nil {
		id.domain = readable
	}
	id.label, _, _ = strings.Cut(id.domain, ".")
	id.labelShape = trust.ShapeOf(strings.ReplaceAll(id.label, "-", ""))
	return id
}

// looksLike reports whether a reader could take one sender for another.
func (id identity) looksLike(other identity) bool {
	switch {
	case id.name == "" || strings.EqualFold(id.name, other.name):
		return false
	case id.shape == other.shape:
		return true
	case id.domain == "" || other.domain == "" || id.domain == other.domain:
		return false
	case id.label == other.label:
		// Mail providers have many endings, so the same label counts only with the same mailbox.
		return id.local == other.local
	case id.labelShape == other.labelShape:
		return true
	case strings.ContainsFunc(id.label, unicode.IsDigit) && strings.ContainsFunc(other.label, unicode.IsDigit):
		// These are of one series, such as branch1 and branch2.
		return false
	default:
		return isTypo([]rune(id.label), []rune(other.label))
	}
}

// isTypo reports whether two different words are one letter apart, or have two neighbours swapped.
func isTypo(a, b []rune) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(a) < leastForTypo {
		return false
	}
	at := 0
	for at < len(b) && a[at] == b[at] {
		at++
	}
	if len(a) != len(b) {
		return slices.Equal(a[at+1:], b[at:])
	}
	isSwap := at+1 < len(a) && a[at] == b[at+1] && a[at+1] == b[at] && slices.Equal(a[at+2:], b[at+2:])
	return isSwap || slices.Equal(a[at+1:], b[at+1:])
}

// keys returns digests, of which two senders that look alike share at least one.
func (id identity) keys() []digest {
	keys := []digest{digestOf("name", id.shape)}
	if id.domain == "" {
		return keys
	}
	keys = append(keys, digestOf("shape", id.labelShape), digestOf("label", id.label))
	if letters := []rune(id.label); len(letters) >= leastForTypo {
		for at := range letters {
			keys = append(keys, digestOf("label", string(letters[:at])+string(letters[at+1:])))
		}
	}
	return lists.Distinct(keys)
}
