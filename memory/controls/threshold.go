package controls

import (
	"fmt"
	"regexp"

	"stale/memory"
)

// Always is the review_when under which every action needs a person.
const Always = "true"

// Threshold is the usual review_when: an amount above a limit.
type Threshold struct {
	Field string        `json:"amount_field"`
	Above memory.Amount `json:"above"`
}

const plainPath = `input(?:\.[A-Za-z_][A-Za-z0-9_]*)+`

var (
	thresholdField = regexp.MustCompile(`^` + plainPath + `$`)
	// thresholdSpellings holds the way that Condition writes one, and the way that a person would.
	thresholdSpellings = []*regexp.Regexp{
		regexp.MustCompile(`^!\(double\(payload\.(` + plainPath + `)\) <= (\d+(?:\.\d+)?)\)$`),
		regexp.MustCompile(`^payload\.(` + plainPath + `) > (\d+(?:\.\d+)?)$`),
	}
)

// Condition returns the threshold in CEL. It reads an amount that is sent as text, and holds for one that is no number.
func (t Threshold) Condition() (string, error) {
	var badField, badAmount error
	if !thresholdField.MatchString(t.Field) {
		badField = memory.FieldErrorf(memory.Invalid, "amount_field",
			"amount_field must be an argument's path, such as input.amount. For any other spelling, write a condition.")
	}
	millionths, ok := t.Above.Millionths()
	if !ok {
		badAmount = memory.FieldErrorf(memory.Invalid, "above",
			"above must be a number above 0 and up to a trillion, with at most %d decimals and no commas.",
			memory.AmountPlaces)
	}
	if err := memory.Join(badField, badAmount); err != nil {
		return "", err
	}
	return fmt.Sprintf("!(double(payload.%s) <= %s)", t.Field, memory.AmountOf(millionths)), nil
}

// ThresholdIn reports false unless a condition is no more than a threshold.
func ThresholdIn(condition string) (Threshold, bool) {
	for _, spelling := range thresholdSpellings {
		if parts := spelling.FindStringSubmatch(condition); parts != nil {
			threshold := Threshold{Field: parts[1], Above: memory.Amount(parts[2])}
			_, err := threshold.Condition()
			return threshold, err == nil
		}
	}
	return Threshold{}, false
}
