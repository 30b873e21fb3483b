package calendar

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Error is the end of a sentence, such as "is not a date". The caller puts the text that was read before it.
type Error string

func (e Error) Error() string { return string(e) }

const errNoDate = Error("is not a date. Write it as 2026-03-04 or 2026-03-04 09:30, " +
	"or leave it blank if it is not known.")

// Written is a date and perhaps a time, as a person or a spreadsheet wrote them.
type Written struct {
	Date
	// Zone is the offset or abbreviation that follows the time, if any.
	Zone string

	timed bool
	clock time.Duration
}

var (
	withClock = regexp.MustCompile(`(?i)^(.*?\d\.?)(?:,?\s+(?:at\s+)?|T|_)` + // the date
		`(\d{1,2})(?:[:.h](\d\d)(?:[:.](\d\d)([.,]\d{1,9})?)?\s*(?:([ap])\.?m\.?)?|\s*([ap])\.?m\.?)` + // the time
		`\s*(\S*)(?: [A-Z]{3,5})?$`) // the zone
	compact   = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)(Z|[+-]\d{4})?)?$`)
	dayNumber = regexp.MustCompile(`^[2-7]\d{4}(?:[.,]\d+)?$`)
	// clockDate is the day that a spreadsheet gives to a time with no date.
	clockDate = regexp.MustCompile(`^(?:1899|1900|1904|1970)-\d\d-\d\d[ T]`)
	partOfDay = regexp.MustCompile(`^0[.,](?:\d|\d{3,})$`)
	bareClock = regexp.MustCompile(`^(\d{1,2})(\d\d)$`)
	unixTime  = regexp.MustCompile(`^1\d{9}(?:\d{3})?$`)
	offset    = regexp.MustCompile(`(?i)^(?:Z|UTC|GMT|(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?)$`)
)

// Parse reads a cell that holds a date and perhaps a time. fromDayNumber converts a spreadsheet's count of days,
// whose meaning depends on the workbook.
func Parse(text string, fromDayNumber func(days float64) (time.Time, error)) (Written, error) {
	const longest = 80
	if len(text) > longest {
		return Written{}, errNoDate
	}
	// The two commonest spellings need none of the patterns.
	day, err := time.Parse(time.DateOnly, text)
	if err == nil {
		return Written{Date: dateOf(day)}, nil
	}
	moment, err := time.Parse(time.RFC3339Nano, text)
	if err == nil {
		return writtenAt(moment.UTC(), "Z"), nil
	}

	text = strings.Join(strings.Fields(strings.TrimPrefix(text, "'")), " ")
	switch {
	case unixTime.MatchString(text):
		milliseconds := number((text + "000")[:13])
		return writtenAt(time.UnixMilli(int64(milliseconds)).UTC(), "Z"), nil
	case dayNumber.MatchString(text):
		days, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		moment, err := fromDayNumber(days)
		written := writtenAt(moment.Round(time.Second), "")
		written.timed = written.clock != 0
		return written, err
	}
	return split(punctuate(text))
}

// punctuate turns 20260325T143000 into 2026-03-25 14:30:00, and leaves other spellings alone.
func punctuate(text string) string {
	parts := compact.FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	date := strings.Join(parts[1:4], "-")
	if parts[4] == "" {
		return date
	}
	return date + " " + strings.Join(parts[4:7], ":") + parts[7]
}

func split(text string) (Written, error) {
	var written Written
	parts := withClock.FindStringSubmatch(text)
	if parts != nil {
		half := strings.ToLower(parts[6] + parts[7])
		clock, ok := timeOfDay(number(parts[2]), number(parts[3]), number(parts[4]), parts[5], half)
		if !ok {
			return Written{}, errNoDate
		}
		written = Written{Zone: parts[8], timed: true, clock: clock}
		text = parts[1]
	}
	date, ok := SplitDate(text, AnyMonth)
	if !ok {
		return Written{}, errNoDate
	}
	written.Date = date
	return written, nil
}

func dateOf(moment time.Time) Date {
	year, month, day := moment.Date()
	return Date{numbers: [3]string{fmt.Sprintf("%04d", year), strconv.Itoa(int(month)), strconv.Itoa(day)}}
}

func writtenAt(moment time.Time, zone string) Written {
	midnight := time.Date(moment.Year(), moment.Month(), moment.Day(), 0, 0, 0, 0, time.UTC)
	return Written{Date: dateOf(moment), Zone: zone, timed: true, clock: moment.Sub(midnight)}
}

// timeOfDay takes "a" or "p" for the half of the day, or nothing for a clock of 24 hours.
func timeOfDay(hour, minute, second int, fraction, half string) (clock time.Duration, ok bool) {
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 {
		return 0, false
	}
	if half != "" {
		hour %= 12
	}
	if half == "p" {
		hour += 12
	}
	nanoseconds := number((strings.TrimLeft(fraction, ".,") + "000000000")[:9])
	return time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanoseconds), true
}

// Stored returns the date or time in the form that ParsePeriod reads. The zone applies unless the time names an offset.
func (w Written) Stored(order Order, zone *time.Location) (string, error) {
	day := w.Day(order)
	switch {
	case day.IsZero() && len(w.Orders(order)) > 0:
		return "", Error("is not a date when read " + strings.ToLower(order.Words()) +
			". Correct it, or choose another order.")
	case day.IsZero():
		return "", errNoDate
	case !w.timed:
		return StoredDay(day, zone), nil
	}
	moment, err := w.instant(day.Add(w.clock), zone)
	if err != nil {
		return "", err
	}
	return moment.UTC().Format(time.RFC3339Nano), nil
}

// instant takes what the clock showed, as if in UTC. An abbreviation must be the zone's own, since
// IST or CST is several zones, and a time that the zone has twice or never is refused.
func (w Written) instant(wall time.Time, zone *time.Location) (time.Time, error) {
	parts := offset.FindStringSubmatch(w.Zone)
	if parts != nil {
		ahead := time.Duration(number(parts[2])*60+number(parts[3])) * time.Minute
		if parts[1] == "-" {
			ahead = -ahead
		}
		return wall.Add(-ahead), nil
	}
	fitting := slices.DeleteFunc(WhenClocksShowed(wall, zone), func(moment time.Time) bool {
		name, _ := moment.Zone()
		return w.Zone != "" && !strings.EqualFold(w.Zone, name)
	})
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case w.Zone != "":
		return time.Time{}, Error("names a zone that is not that of " + zone.String() +
			" at that time. Choose its time zone, or write an offset such as +01:00.")
	default:
		return time.Time{}, Error("came twice or never in " + zone.String() +
			", because the clocks changed. Add its offset, such as +01:00.")
	}
}

// WithTime joins a date to a time of day from another cell: 14:30, 2:30 PM, 1430, or a spreadsheet's part of a day.
func (w Written) WithTime(text string) (Written, error) {
	text = strings.TrimSuffix(clockDate.ReplaceAllString(text, ""), " Uhr")
	if partOfDay.MatchString(text) {
		part, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		text = time.Time{}.Add(time.Duration(part * float64(24*time.Hour))).Round(time.Second).Format(time.TimeOnly)
	}
	at, err := split("2000-01-01 " + bareClock.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1:$2"))
	switch {
	case err != nil || !at.timed:
		return w, Error("has no time of day that can be read. Write one such as 09:30, or leave it blank.")
	case w.clock != 0 && w.clock != at.clock:
		return w, Error("has two times of day. Use one column or the other.")
	}
	w.timed = true
	w.clock = at.clock
	w.Zone = cmp.Or(at.Zone, w.Zone)
	return w, nil
}

// Wall spells what the calendar and the clock showed, in one way however it was written.
func (w Written) Wall(order Order) string {
	wall := w.Day(order).Add(w.clock)
	switch {
	case !w.timed:
		return wall.Format(time.DateOnly)
	case wall.Second() == 0:
		return wall.Format("2006-01-02 15:04")
	default:
		return wall.Format(time.DateTime)
	}
}
