// Package calendar reads dates and times, both as people write them and as the ledger stores them.
// It never guesses the order of a date's numbers, which general parsers do.
package calendar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Date is a date as it was written, taken apart. It may be no real day, or a different one in each Order.
type Date struct {
	Text string

	// numbers holds the three parts, which are year, month and day unless needsOrder is set.
	numbers    [3]string
	needsOrder bool
}

var (
	fillers = strings.Fields(`of de the mon tue tues wed thu thur thurs fri sat sun
		monday tuesday wednesday thursday friday saturday sunday`)
	ordinal = regexp.MustCompile(`^(\d{1,4})(?:st|nd|rd|th|er)?$`)
)

func isSeparator(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("-/.,–年月日", r)
}

// SplitDate takes apart a date such as 25/03/2026 or March 25th, 2026. monthOf is AnyMonth or EnglishMonth.
func SplitDate(text string, monthOf func(word string) int) (date Date, ok bool) {
	var numbers []string
	month := 0
	for _, word := range strings.FieldsFunc(strings.ToLower(text), isSeparator) {
		digits := ordinal.FindStringSubmatch(word)
		switch {
		case digits != nil:
			numbers = append(numbers, digits[1])
		case month == 0 && monthOf(word) != 0:
			month = monthOf(word)
		case !slices.Contains(fillers, word):
			return Date{}, false
		}
	}
	date.Text = text
	switch {
	case month == 0 && len(numbers) == 3:
		date.numbers = [3]string(numbers)
		date.needsOrder = len(numbers[0]) != 4
	case month == 0 || len(numbers) != 2:
		return Date{}, false
	case len(numbers[0]) == 4:
		date.numbers = [3]string{numbers[0], strconv.Itoa(month), numbers[1]}
	default:
		date.numbers = [3]string{numbers[1], strconv.Itoa(month), numbers[0]}
	}
	return date, true
}

// NeedsOrder reports whether the date is all numbers, and does not start with a full year.
func (d Date) NeedsOrder() bool { return d.needsOrder }

// Parts returns the year as it was written, the month and the day, whether or not there is such a day.
func (d Date) Parts(order Order) (year string, month, day int) {
	first := d.numbers[0]
	second := d.numbers[1]
	third := d.numbers[2]
	switch {
	case !d.needsOrder || order == YearFirst:
		return first, number(second), number(third)
	case order == DayFirst:
		return third, number(second), number(first)
	case order == MonthFirst:
		return third, number(first), number(second)
	}
	return "", 0, 0
}

// Day returns midnight in UTC, or zero if the date is no day in that order.
// A year of two digits lies between 1969 and 2068.
func (d Date) Day(order Order) time.Time {
	yearText, month, day := d.Parts(order)
	layout := "2006"
	if len(yearText) == 2 {
		layout = "06"
	}
	year, err := time.Parse(layout, yearText)
	if err != nil {
		return time.Time{}
	}
	midnight := time.Date(year.Year(), time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(midnight.Month()) != month || midnight.Day() != day {
		return time.Time{}
	}
	return midnight
}

// number is zero for anything but digits.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
