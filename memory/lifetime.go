package memory

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
)

// Lifetime is a length of time such as "30 days" or "12h". Empty means for ever.
type Lifetime string

const day = 24 * time.Hour

var (
	lifetimePattern = regexp.MustCompile(`^(\d{1,9}) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)$`)
	lifetimeUnits   = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}
)

// Duration returns zero for an empty lifetime.
func (l Lifetime) Duration() (time.Duration, error) {
	const longest = 36500 * day
	text := strings.ToLower(Trim(string(l)))
	if text == "" {
		return 0, nil
	}
	if match := lifetimePattern.FindStringSubmatch(text); match != nil {
		count, _ := strconv.Atoi(match[1])
		if unit := lifetimeUnits[match[2][0]]; count > 0 && time.Duration(count) <= longest/unit {
			return time.Duration(count) * unit, nil
		}
	}
	return 0, FieldErrorf(Invalid, "lifetime",
		"lifetime cannot be %.40q. Give a whole number of seconds, minutes, hours, days or weeks, such as 30 days.", l)
}

// LifetimeOf spells a duration in the largest unit that divides it.
func LifetimeOf(d time.Duration) Lifetime {
	for _, name := range []string{"day", "hour", "minute", "second"} {
		if unit := lifetimeUnits[name[0]]; d > 0 && d%unit == 0 {
			return Lifetime(english.Plural(int(d/unit), name, ""))
		}
	}
	return ""
}
