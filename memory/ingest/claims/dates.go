package claims

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"stale/memory/calendar"
)

var (
	weekdays = numbered(1, "sunday sundays", "monday mondays mon", "tuesday tuesdays tue tues", "wednesday wednesdays wed",
		"thursday thursdays thu thur thurs", "friday fridays fri", "saturday saturdays")
	meridiems = spelled("am a.m", "pm p.m")
	// relativeDays are left only where no time of sending was known.
	relativeDays = spelled("today tonight", "tomorrow", "yesterday")
)

// readDate reads a day, a month or a weekday. A date's year is its detail, since people leave it out.
func readDate(p pieces) (term, int) {
	first := p.at(0)
	if n := weekdays[first]; n != 0 {
		skip := 1 + p.count(1, ".", ",", "the")
		if t, taken := readCalendar(p[skip:]); t.kind == date {
			return t, skip + taken
		}
		return term{kind: weekday, key: strconv.Itoa(n)}, 1
	}
	if relativeDays[first] != "" {
		return term{kind: weekday, key: relativeDays[first], unsure: true}, 1
	}
	return readCalendar(p)
}

// count says how many of the optional words, in order, come next from i.
func (p pieces) count(i int, optional ...string) int {
	n := 0
	for _, word := range optional {
		if p.at(i+n) == word {
			n++
		}
	}
	return n
}

func readCalendar(p pieces) (term, int) {
	if len(p) == 0 {
		return term{}, 0
	}
	first := p.at(0)
	if m := calendar.EnglishMonth(first); m != 0 {
		i := 1 + p.count(1, ".", "the")
		if d := dayOf(p.at(i)); d != 0 {
			return withYear(dateTerm(m, d), p, i+1)
		}
		t, taken := withYear(term{kind: month, key: strconv.Itoa(m)}, p, 1)
		if taken > 1 || first != "may" || capitalised(p[0].text) {
			// Jan and Jun alone are likelier people.
			if taken > 1 || first != "jan" && first != "jun" {
				return t, taken
			}
		}
		return term{}, 0
	}
	if d := dayOf(first); d != 0 {
		if i := 1 + p.count(1, ".", "of"); calendar.EnglishMonth(p.at(i)) != 0 {
			return withYear(dateTerm(calendar.EnglishMonth(p.at(i)), d), p, i+1)
		}
	}
	if t, found := numericDate(first); found {
		return t, 1
	}
	return term{}, 0
}

func dateTerm(m, d int) term { return term{kind: date, key: strconv.Itoa(m) + "/" + strconv.Itoa(d)} }

func withYear(t term, p pieces, taken int) (term, int) {
	if i := taken + p.count(taken, ".", ","); isYear(p.at(i)) {
		t.detail = p.at(i)
		taken = i + 1
	}
	return t, taken
}

func isYear(word string) bool {
	return len(word) == 4 && allDigits(word) && word >= "1000" && word < "2200"
}

func dayOf(word string) int {
	n := ordinalOf(word)
	if len(word) <= 2 && allDigits(word) {
		n, _ = strconv.Atoi(word)
	}
	if n > 31 {
		return 0
	}
	return n
}

const dayPattern = `\d\d?(?:st|nd|rd|th)?`

// oneWordDate is narrower than what a cell may hold, so that a code such as 001/02/27 stays one.
var oneWordDate = regexp.MustCompile(
	`^(?:\d{4}|` + dayPattern + `)[-/.]+(?:[a-z]+|` + dayPattern + `)[-/.]+(?:\d{4}|` + dayPattern + `)$`)

// numericDate reads 2027-03-04, 15/01/2027 and 4-Mar-2027. It is unsure of 03/04/2027, and does not guess.
// A slip such as 31/04/2027 is still a date, so that it is compared with the date that it replaces.
func numericDate(word string) (term, bool) {
	if len(word) < 6 || len(word) > 11 || !isDigit(word[0]) || !oneWordDate.MatchString(word) {
		return term{}, false
	}
	written, ok := calendar.SplitDate(word, calendar.EnglishMonth)
	if !ok {
		return term{}, false
	}
	year, month, day := written.Parts(calendar.DayFirst)
	if month > 12 {
		year, month, day = written.Parts(calendar.MonthFirst)
	}
	// With dots or hyphens, three short numbers are likelier a version or a code.
	if len(year) == 2 && (!written.NeedsOrder() || strings.Contains(word, "/")) {
		year = "20" + year
	}
	t := dateTerm(month, day)
	t.detail = year
	t.unsure = written.NeedsOrder() && day <= 12 && day != month
	if t.unsure {
		t.key += "?"
	}
	return t, isYear(year) && 1 <= day && day <= 31 && 1 <= month && month <= 12
}

// readClock reads a time of day. Its half of the day is its detail, since people leave that out too.
func readClock(p pieces) (term, int) {
	word := p.at(0)
	taken := 1
	if word == "noon" {
		word = "12pm"
	}
	if !isDigit(word[0]) {
		return term{}, 0
	}
	figures := strings.TrimRight(word, "apm.")
	half := meridiems[word[len(figures):]]
	if figures == word && meridiems[p.at(1)] != "" {
		half = meridiems[p.at(1)]
		taken = 2
	}
	hours, minutes, exact := strings.Cut(figures, ":")
	if !exact {
		minutes = "00"
	}
	h, err := strconv.Atoi(hours)
	if err != nil || h > 23 || len(minutes) != 2 || half == "" && (!exact || figures != word) {
		return term{}, 0
	}
	if half == "" && h > 12 {
		half = "pm"
	} else if half == "" && hours[0] == '0' {
		half = "am"
	}
	return term{kind: clock, key: strconv.Itoa(h%12) + ":" + minutes, detail: half}, taken
}

// startsAfter reports whether the statement holds only from a later day: "the price will be $55 from 1 January 2028".
func (s *statement) startsAfter(today time.Time) bool { return s.start(today).After(today) }

// start returns the day from which the statement holds, or zero if it gives none.
func (s *statement) start(today time.Time) time.Time {
	if len(s.since) == 0 || today.IsZero() {
		return time.Time{}
	}
	t := s.since[0]
	written, known := map[kind]string{
		date: t.key + "/" + t.detail, month: t.key + "/1/" + t.detail, year: "1/1/" + t.key,
	}[t.kind]
	// With no year the day may as well have passed, unless the statement says "will".
	if strings.HasSuffix(written, "/") && s.tense == future {
		written += strconv.Itoa(today.Year())
	}
	day, err := time.ParseInLocation("1/2/2006", written, today.Location())
	if !known || err != nil {
		return time.Time{}
	}
	return day
}
