package parts

import (
	"strconv"
	"strings"

	"stale/memory"
	"stale/views/ui"
)

// Figure groups an amount's thousands, and rounds nothing.
func Figure(amount memory.Amount) string {
	digits, fraction, split := strings.Cut(string(amount), ".")
	whole, err := strconv.ParseInt(digits, 10, 64)
	switch {
	case err != nil:
		return string(amount)
	case split && len(fraction) == 1:
		return ui.Number(whole) + "." + fraction + "0"
	case split:
		return ui.Number(whole) + "." + fraction
	default:
		return ui.Number(whole)
	}
}
