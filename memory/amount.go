package memory

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Amounts are counted in millionths, so that sums are exact. The largest leaves room to add several.
const (
	AmountPlaces = 6
	amountUnit   = 1_000_000
	MaxAmount    = 1_000_000_000_000 * amountUnit
)

// Amount is a decimal number. It is text because a float would round it.
type Amount string

// UnmarshalJSON accepts a JSON number as well as a string.
func (a *Amount) UnmarshalJSON(data []byte) error { return unmarshalNumberOrString(data, (*string)(a)) }

var numberPattern = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,9})?$`)

// WholeNumber returns a number times ten to the power of places, if that is exactly an int64.
func WholeNumber(number string, places int) (int64, bool) {
	if !numberPattern.MatchString(number) {
		return 0, false
	}
	const longest = 19
	digits, power, _ := strings.Cut(CanonicalNumber(number), "e")
	if digits == "0" {
		return 0, true
	}
	zeros, err := strconv.Atoi(power)
	zeros += places
	if err != nil || zeros < 0 || zeros > longest {
		return 0, false
	}
	whole, err := strconv.ParseInt(digits+strings.Repeat("0", zeros), 10, 64)
	return whole, err == nil
}

// Millionths returns the amount in millionths. It reports false unless the amount is above zero, within the limit and
// exact. A negative amount would make room under a cap, and to some tools zero means "all".
func (a Amount) Millionths() (int64, bool) {
	units, exact := WholeNumber(string(a), AmountPlaces)
	return units, exact && units > 0 && units <= MaxAmount
}

func AmountOf(millionths int64) Amount {
	var sum ExactSum
	sum.Add(millionths)
	return sum.Amount()
}

// ExactSum adds up more amounts than an int64 of millionths holds.
type ExactSum struct{ whole, millionths int64 }

func (s *ExactSum) Add(millionths int64) {
	s.whole += millionths / amountUnit
	s.millionths += millionths % amountUnit
}

func (s *ExactSum) Amount() Amount {
	text := fmt.Sprintf("%d.%0*d", s.whole+s.millionths/amountUnit, AmountPlaces, s.millionths%amountUnit)
	return Amount(strings.TrimSuffix(strings.TrimRight(text, "0"), "."))
}
