package calendar

import "strings"

// monthNames holds each month in English, and then in German, French, Spanish and Dutch.
var monthNames = [12]string{
	"january januar janvier enero januari",
	"february februar février febrero februari",
	"march märz mrz mars marzo maart mrt",
	"april avril abril",
	"may mai mayo mei",
	"june juni juin junio",
	"july juli juillet julio",
	"august août agosto augustus",
	"september septembre septiembre",
	"october oktober octobre octubre",
	"november novembre noviembre",
	"december dezember décembre diciembre",
}

const shortestMonthName = 3

// AnyMonth returns the number of the month whose name, in any of the languages, starts with a word in lower case.
// It returns zero unless there is exactly one.
func AnyMonth(word string) (month int) {
	if len(word) < shortestMonthName {
		return 0
	}
	for i, names := range monthNames {
		if !strings.Contains(" "+names, " "+word) {
			continue
		}
		if month != 0 {
			return 0
		}
		month = i + 1
	}
	return month
}

var englishMonths = func() map[string]int {
	months := map[string]int{"sept": 9}
	for i, names := range monthNames {
		english, _, _ := strings.Cut(names, " ")
		months[english] = i + 1
		months[english[:shortestMonthName]] = i + 1
	}
	return months
}()

// EnglishMonth is AnyMonth for prose, where "Marc" and "Mars" are no months.
// It knows only the English names and their usual abbreviations.
func EnglishMonth(word string) int { return englishMonths[word] }
