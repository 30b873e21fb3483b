package sheets

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/xuri/excelize/v2"

	"stale/memory"
)

// dateError completes a sentence that starts with the cell.
type dateError string

func (e dateError) Error() string { return string(e) }

const errNoDate = dateError("is not a date. Write it as 2026-03-04 or 2026-03-04 09:30, or leave it blank if it is not known.")

// spelling is a date and perhaps a time, taken apart. General parsers guess the order of a date's numbers, so none is used.
type spelling struct {
	date string
	// known is the day, if the spelling leaves no doubt. Otherwise numbers holds the three parts.
	known   time.Time
	numbers []string

	timed bool
	clock time.Duration
	zone  string
}

var (
	withClock = regexp.MustCompile(`(?i)^(.*?\d\.?)(?:,?\s+(?:at\s+)?|T|_)(\d{1,2})(?:[:.h](\d\d)(?:[:.](\d\d)([.,]\d{1,9})?)?\s*(?:([ap])\.?m\.?)?|\s*([ap])\.?m\.?)\s*(\S*)(?: [A-Z]{3,5})?$`)
	compact   = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)(Z|[+-]\d{4})?)?$`)
	serial    = regexp.MustCompile(`^[2-7]\d{4}(?:[.,]\d+)?$`)
	unixTime  = regexp.MustCompile(`^1\d{9}(?:\d{3})?$`)
	offset    = regexp.MustCompile(`(?i)^(?:Z|UTC|GMT|(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?)$`)
)

func parseSpelling(cell string, from1904 bool) (spelling, error) {
	const longest = 80
	if len(cell) > longest {
		return spelling{}, errNoDate
	}
	if day, err := time.Parse(time.DateOnly, cell); err == nil {
		return spelling{known: day}, nil
	}
	if moment, err := time.Parse(time.RFC3339Nano, cell); err == nil {
		return exactly(moment.UTC(), "Z"), nil
	}
	cell = strings.Join(strings.Fields(strings.TrimPrefix(cell, "'")), " ")
	switch parts := compact.FindStringSubmatch(cell); {
	case parts != nil && parts[4] == "":
		cell = strings.Join(parts[1:4], "-")
	case parts != nil:
		cell = strings.Join(parts[1:4], "-") + " " + strings.Join(parts[4:7], ":") + parts[7]
	case unixTime.MatchString(cell):
		return exactly(time.UnixMilli(int64(number((cell + "000")[:13]))).UTC(), "Z"), nil
	case serial.MatchString(cell):
		days, _ := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		moment, err := excelize.ExcelDateToTime(days, from1904)
		s := exactly(moment.Round(time.Second), "")
		s.timed = s.clock != 0
		return s, err
	}
	s := spelling{date: cell}
	if parts := withClock.FindStringSubmatch(cell); parts != nil {
		s.date, s.timed, s.zone = parts[1], true, parts[8]
		if !s.setClock(number(parts[2]), number(parts[3]), number(parts[4]), parts[5], strings.ToLower(parts[6]+parts[7])) {
			return s, errNoDate
		}
	}
	return s, s.splitDate()
}

func exactly(moment time.Time, zone string) spelling {
	day := time.Date(moment.Year(), moment.Month(), moment.Day(), 0, 0, 0, 0, time.UTC)
	return spelling{known: day, timed: true, clock: moment.Sub(day), zone: zone}
}

// number is zero for anything but digits.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func (s *spelling) setClock(hour, minute, second int, fraction, half string) bool {
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 {
		return false
	}
	if half != "" {
		hour %= 12
	}
	if half == "p" {
		hour += 12
	}
	nanoseconds := number((strings.TrimLeft(fraction, ".,") + "000000000")[:9])
	s.clock = time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanoseconds)
	return true
}

// monthNames holds each month in English, German, French, Spanish and Dutch. Any start of three letters or more will do.
var monthNames = [12]string{
	"january januar janvier enero januari", "february februar février febrero februari", "march märz mrz mars marzo maart mrt",
	"april avril abril", "may mai mayo mei", "june juni juin junio", "july juli juillet julio", "august août agosto augustus",
	"september septembre septiembre", "october oktober octobre octubre", "november novembre noviembre", "december dezember décembre diciembre",
}

// monthNamed returns zero unless the word starts the name of exactly one month.
func monthNamed(word string) (month int) {
	for i, names := range monthNames {
		if len(word) >= 3 && strings.Contains(" "+names, " "+word) {
			if month != 0 {
				return 0
			}
			month = i + 1
		}
	}
	return month
}

var (
	fillers = strings.Fields("of de the mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday")
	ordinal = regexp.MustCompile(`^(\d{1,4})(?:st|nd|rd|th|er)?$`)
)

func (s *spelling) splitDate() error {
	var numbers []string
	month := 0
	for _, word := range strings.FieldsFunc(strings.ToLower(s.date), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-/.,–年月日", r) }) {
		switch digits, named := ordinal.FindStringSubmatch(word), monthNamed(word); {
		case digits != nil:
			numbers = append(numbers, digits[1])
		case named != 0 && month == 0:
			month = named
		case !slices.Contains(fillers, word):
			return errNoDate
		}
	}
	switch {
	case month != 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		s.known = calendarDay(numbers[0], month, number(numbers[1]))
	case month != 0 && len(numbers) == 2:
		s.known = calendarDay(numbers[1], month, number(numbers[0]))
	case month != 0 || len(numbers) != 3:
		return errNoDate
	case len(numbers[0]) == 4:
		s.known = calendarDay(numbers[0], number(numbers[1]), number(numbers[2]))
	default:
		s.numbers = numbers
	}
	return nil
}

// calendarDay is zero if there is no such day. A year of two digits lies between 1969 and 2068.
func calendarDay(year string, month, day int) time.Time {
	layout := "2006"
	if len(year) == 2 {
		layout = "06"
	}
	start, err := time.Parse(layout, year)
	date := time.Date(start.Year(), time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if err != nil || int(date.Month()) != month || date.Day() != day {
		return time.Time{}
	}
	return date
}

// day is zero if the spelling is no date in that order.
func (s spelling) day(order DateOrder) time.Time {
	switch n := s.numbers; {
	case n == nil:
		return s.known
	case order == DayFirst:
		return calendarDay(n[2], number(n[1]), number(n[0]))
	case order == MonthFirst:
		return calendarDay(n[2], number(n[0]), number(n[1]))
	case order == YearFirst:
		return calendarDay(n[0], number(n[1]), number(n[2]))
	}
	return time.Time{}
}

// orders returns those in which a spelling that needs one is a date. A short year is looked for
// at the front only among hyphens, or if that order was chosen.
func (s spelling) orders(chosen DateOrder) (fitting []DateOrder) {
	for _, order := range dateOrders {
		if s.numbers != nil && !s.day(order).IsZero() && (order != YearFirst || chosen == YearFirst || strings.Contains(s.date, "-")) {
			fitting = append(fitting, order)
		}
	}
	return fitting
}

// instant takes what the clock showed, as if in UTC. An abbreviation must be the zone's own, since
// IST or CST is several zones, and a time that the zone has twice or never is refused.
func (s spelling) instant(wall time.Time, zone *time.Location) (time.Time, error) {
	if parts := offset.FindStringSubmatch(s.zone); parts != nil {
		ahead := time.Duration(number(parts[2])*60+number(parts[3])) * time.Minute
		if parts[1] == "-" {
			ahead = -ahead
		}
		return wall.Add(-ahead), nil
	}
	fitting := slices.DeleteFunc(memory.WhenClocksShowed(wall, zone), func(moment time.Time) bool {
		name, _ := moment.Zone()
		return s.zone != "" && !strings.EqualFold(s.zone, name)
	})
	switch {
	case len(fitting) == 1:
		return fitting[0].UTC(), nil
	case s.zone != "":
		return wall, dateError("names a zone that is not that of " + zone.String() + " at that time. Choose its time zone, or write an offset such as +01:00.")
	default:
		return wall, dateError("came twice or never in " + zone.String() + ", because the clocks changed. Add its offset, such as +01:00.")
	}
}
