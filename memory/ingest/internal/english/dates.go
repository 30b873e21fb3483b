package english

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"stale/memory/calendar"
)

var (
	Weekdays = numbered(1, "sunday sundays", "monday mondays mon", "tuesday tuesdays tue tues", "wednesday wednesdays wed",
		"thursday thursdays thu thur thurs", "friday fridays fri", "saturday saturdays")
	meridiems = spelled("am a.m", "pm p.m")
	// relativeDays are left only where no time of sending was known.
	relativeDays = spelled("today tonight", "tomorrow", "yesterday")
)

// readDate reads a day, a month or a weekday. A date's year is its detail, since people leave it out.
func readDate(p Pieces) (Term, int) {
	first := p.At(0)
	if n := Weekdays[first]; n != 0 {
		skip := 1 + p.count(1, ".", ",", "the")
		if t, taken := readCalendar(p[skip:]); t.Kind == Date {
			return t, skip + taken
		}
		return Term{Kind: Weekday, Key: strconv.Itoa(n)}, 1
	}
	if relativeDays[first] != "" {
		return Term{Kind: Weekday, Key: relativeDays[first], Unsure: true}, 1
	}
	return readCalendar(p)
}

// count says how many of the optional words, in order, come next from i.
func (p Pieces) count(i int, optional ...string) int {
	n := 0
	for _, word := range optional {
		if p.At(i+n) == word {
			n++
		}
	}
	return n
}

func readCalendar(p Pieces) (Term, int) {
	if len(p) == 0 {
		return Term{}, 0
	}
	first := p.At(0)
	if m := calendar.EnglishMonth(first); m != 0 {
		i := 1 + p.count(1, ".", "the")
		if d := dayOf(p.At(i)); d != 0 {
			return withYear(dateTerm(m, d), p, i+1)
		}
		t, taken := withYear(Term{Kind: Month, Key: strconv.Itoa(m)}, p, 1)
		if taken > 1 || first != "may" || Capitalised(p[0].Text) {
			// Jan and Jun alone are likelier people.
			if taken > 1 || first != "jan" && first != "jun" {
				return t, taken
			}
		}
		return Term{}, 0
	}
	if d := dayOf(first); d != 0 {
		if i := 1 + p.count(1, ".", "of"); calendar.EnglishMonth(p.At(i)) != 0 {
			return withYear(dateTerm(calendar.EnglishMonth(p.At(i)), d), p, i+1)
		}
	}
	if t, found := numericDate(first); found {
		return t, 1
	}
	return Term{}, 0
}

func dateTerm(m, d int) Term { return Term{Kind: Date, Key: strconv.Itoa(m) + "/" + strconv.Itoa(d)} }

func withYear(t Term, p Pieces, taken int) (Term, int) {
	if i := taken + p.count(taken, ".", ","); IsYear(p.At(i)) {
		t.Detail = p.At(i)
		taken = i + 1
	}
	return t, taken
}

func IsYear(word string) bool {
	return len(word) == 4 && AllDigits(word) && word >= "1000" && word < "2200"
}

func dayOf(word string) int {
	n := ordinalOf(word)
	if len(word) <= 2 && AllDigits(word) {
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
func numericDate(word string) (Term, bool) {
	if len(word) < 6 || len(word) > 11 || !IsDigit(word[0]) || !oneWordDate.MatchString(word) {
		return Term{}, false
	}
	written, ok := calendar.SplitDate(word, calendar.EnglishMonth)
	if !ok {
		return Term{}, false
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
	t.Detail = year
	t.Unsure = written.NeedsOrder() && day <= 12 && day != month
	if t.Unsure {
		t.Key += "?"
	}
	return t, IsYear(year) && 1 <= day && day <= 31 && 1 <= month && month <= 12
}

// readClock reads a time of day. Its half of the day is its detail, since people leave that out too.
func readClock(p Pieces) (Term, int) {
	word := p.At(0)
	taken := 1
	if word == "noon" {
		word = "12pm"
	}
	if !IsDigit(word[0]) {
		return Term{}, 0
	}
	figures := strings.TrimRight(word, "apm.")
	half := meridiems[word[len(figures):]]
	if figures == word && meridiems[p.At(1)] != "" {
		half = meridiems[p.At(1)]
		taken = 2
	}
	hours, minutes, exact := strings.Cut(figures, ":")
	if !exact {
		minutes = "00"
	}
	h, err := strconv.Atoi(hours)
	if err != nil || h > 23 || len(minutes) != 2 || half == "" && (!exact || figures != word) {
		return Term{}, 0
	}
	if half == "" && h > 12 {
		half = "pm"
	} else if half == "" && hours[0] == '0' {
		half = "am"
	}
	return Term{Kind: Clock, Key: strconv.Itoa(h%12) + ":" + minutes, Detail: half}, taken
}

// StartsAfter reports whether the statement holds only from a later day: "the price will be $55 from 1 January 2028".
func (s *Statement) StartsAfter(today time.Time) bool { return s.Start(today).After(today) }

// Start returns the day from which the statement holds, or zero if it gives none.
func (s *Statement) Start(today time.Time) time.Time {
	if len(s.Since) == 0 || today.IsZero() {
		return time.Time{}
	}
	t := s.Since[0]
	written, known := map[Kind]string{
		Date: t.Key + "/" + t.Detail, Month: t.Key + "/1/" + t.Detail, Year: "1/1/" + t.Key,
	}[t.Kind]
	// With no year the day may as well have passed, unless the statement says "will".
	if strings.HasSuffix(written, "/") && s.Tense == Future {
		written += strconv.Itoa(today.Year())
	}
	day, err := time.ParseInLocation("1/2/2006", written, today.Location())
	if !known || err != nil {
		return time.Time{}
	}
	return day
}
