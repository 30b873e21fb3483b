package claims

import (
	"strings"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// Extract returns the claims of a message, in order.
func Extract(message Message) []Claim {
	var found []Claim
	for each := sentences.FromString(message.Text); each.Next(); {
		if text := strings.TrimSpace(each.Value()); len(strings.Fields(text)) > 2 && !strings.HasSuffix(text, "?") {
			found = append(found, Claim{Content: text, Quote: text, Confidence: 0.9})
		}
	}
	return found
}
