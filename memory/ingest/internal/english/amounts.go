package english

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

var (
	currencies = spelled(
		"usd $ dollar dollars bucks", "eur € euro euros", "gbp £ sterling", "jpy ¥ yen", "inr ₹ rupees rs",
		"krw ₩", "rub ₽", "chf", "cad", "aud", "nzd", "sgd", "hkd", "cny rmb yuan", "sek", "nok", "dkk", "pln",
		"brl", "mxn", "zar", "aed", "btc ₿",
	)
	// dollars names the currency that letters before a dollar sign stand for.
	dollars = spelled("usd us", "cad c ca", "aud a au", "nzd nz", "sgd s", "hkd hk", "brl r")
	scales  = map[string]int32{
		"hundred":  2,
		"k":        3,
		"thousand": 3,
		"grand":    3,
		"lakh":     5,
		"million":  6,
		"mn":       6,
		"mil":      6,
		"crore":    7,
		"billion":  9,
		"bn":       9,
		"trillion": 12,
	}
	// moneyScales could also be metres, millimetres or bytes, so they need a currency.
	moneyScales = map[string]int32{"m": 6, "mm": 6, "b": 9}
	SmallWords  = numbered(
		0,
		strings.Fields(
			"zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
		)...)
	tensWords = numbered(2, strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")...)
	ordinals  = numbered(
		1,
		strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")...)
	periods = spelled(
		"second sec s", "minute min", "hour hr h", "day", "week wk", "month mo", "quarter", "year yr annum",
	)
	periodWords = spelled(
		"hour hourly", "day daily", "week weekly", "month monthly", "quarter quarterly", "year yearly annually annual",
	)
)

// unit is a multiple of a base unit, in which amounts are compared.
type unit struct {
	kind   Kind
	base   string
	factor int64
}

var units = func() map[string]unit {
	all := map[string]unit{}
	for spellings, u := range map[string]unit{
		"% percent pct": {Percent, "%", 1}, "ms millisecond": {Duration, "ms", 1}, "s sec second": {Duration, "ms", 1e3},
		"min minute": {Duration, "ms", 60e3}, "h hr hour": {Duration, "ms", 3600e3}, "d day": {Duration, "ms", 86400e3},
		"wk week": {Duration, "ms", 7 * 86400e3}, "mo month": {Duration, "month", 1}, "yr year": {Duration, "month", 12},
		"kb": {size, "kb", 1}, "mb": {size, "kb", 1e3}, "gb": {size, "kb", 1e6}, "tb": {size, "kb", 1e9},
		"g gram": {mass, "g", 1}, "kg kilo kilogram": {mass, "g", 1e3}, "tonne": {mass, "g", 1e6}, "lb": {mass, "lb", 1},
		"mm": {length, "mm", 1}, "cm": {length, "mm", 10}, "m metre meter": {length, "mm", 1e3}, "km": {length, "mm", 1e6}, "mile": {length, "mile", 1},
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			all[spelling] = u
			if len(spelling) > 1 && spelling != "ms" {
				all[spelling+"s"] = u
			}
		}
	}
	return all
}()

// maxDigits is the longest run that is read as an amount, not as a code.
const maxDigits = 24

// readAmount reads a number with its sign, currency, scale and unit, and says how many pieces that took.
func readAmount(p Pieces) (Term, int) {
	i := 0
	sign := ""
	if p.At(0) == "-" && !p[0].glued && len(p) > 1 && p[1].glued {
		i = 1
		sign = "-"
	}
	currency := currencies[p.At(i)]
	if p.At(i+1) == "$" && p[i+1].glued && dollars[p.At(i)] != "" {
		currency = dollars[p.At(i)]
		i++
	}
	if currency != "" {
		i++
	}
	digits, suffix, unsure, taken := ReadNumber(p[min(i, len(p)):])
	if taken == 0 {
		return Term{}, 0
	}
	// A suffix is read as if it were the next piece, so that 100MB is 100 MB.
	rest := p[i+taken:]
	end := i + taken
	if suffix != "" {
		rest = append(Pieces{pieceOf(suffix, true)}, rest[:min(len(rest), 3)]...)
		end--
	}
	shift, used := readScale(rest, currency != "")
	u := unit{Number, "", 1}
	switch word := rest.At(used); {
	case currencies[word] != "" && (currency == "" || len(word) == 3) && !HasDigit(rest.At(used+1)):
		u = unit{Money, currencies[word], 1}
		used++
	case currency != "":
		u = unit{Money, currency, 1}
	case word == "per" && rest.At(used+1) == "cent":
		u = units["%"]
		used += 2
	case units[word].kind == size && Capitalised(rest[used].Text) && strings.HasSuffix(rest[used].Text, "b"):
		// Mb is not MB.
	case units[word].factor != 0 && (len(word) > 1 || word == "%" || rest[used].Text == word && !rest.possessiveAt(used, suffix)):
		u = units[word]
		used++
	}
	if suffix != "" && used == 0 {
		return Term{}, 0
	}
	t := Term{Kind: u.kind, Key: sign + digits, Detail: u.base, Unsure: unsure && shift == 0}
	// A bare number keeps its zeros, since version 1.10 is not 1.1, nor account 007 account 7.
	bare := u.kind == Number && shift == 0
	scaled := shift != 0 || u.factor != 1
	if !bare && !t.Unsure && (scaled || strings.Contains(digits, ".")) {
		t.Key = decimal.RequireFromString(t.Key).Shift(shift).Mul(decimal.NewFromInt(u.factor)).String()
	} else if u.factor != 1 {
		t.Detail = rest.At(used - 1)
	}
	return t, end + used
}

// possessiveAt tells the s of "room 12's" from the s of "12 s" and "12s".
func (p Pieces) possessiveAt(i int, suffix string) bool {
	return p[i].Lower == "s" && p[i].glued && suffix == ""
}

func readScale(p Pieces, isMoney bool) (shift int32, taken int) {
	word := p.At(0)
	if moneyScales[word] != 0 && (isMoney || currencies[p.At(1)] != "" || p[0].Text == "M") {
		return moneyScales[word], 1
	}
	for taken < 2 && scales[p.At(taken)] != 0 {
		shift += scales[p.At(taken)]
		taken++
	}
	return shift, taken
}

// ReadNumber returns plain digits and any letters after them. It is unsure of 9.000, which may be nine or nine thousand.
func ReadNumber(p Pieces) (digits, suffix string, unsure bool, taken int) {
	word := p.At(0)
	if word == "" || !IsDigit(word[0]) {
		n, taken := readNumberWords(p)
		return strconv.Itoa(n), "", false, taken
	}
	figures := strings.TrimRight(word, "abcdefghijklmnopqrstuvwxyz")
	if len(word) > maxDigits || len(word) != len(p[0].Text) || strings.Trim(figures, "0123456789.,'") != "" ||
		!IsDigit(figures[len(figures)-1]) {
		return "", "", false, 0
	}
	suffix = p[0].Text[len(figures):]
	taken = 1
	spaced := len(word) <= 3 && AllDigits(word)
	for spaced && taken < 5 && len(p.At(taken)) == 3 && AllDigits(p.At(taken)) {
		figures += p.At(taken)
		taken++
	}
	digits, unsure = ungroup(figures)
	if digits == "" {
		return "", "", false, 0
	}
	return digits, suffix, unsure, taken
}

// ungroup reads 12,000.50, 12.000,50, 12'000 and 1,20,000. It returns nothing for a version such as 2.4.1.
func ungroup(figures string) (digits string, unsure bool) {
	last := strings.LastIndexAny(figures, ".,'")
	if last < 0 {
		return figures, false
	}
	whole := figures[:last]
	mark := figures[last : last+1]
	tail := figures[last+1:]
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r < '0' })
	joined := strings.Join(groups, "")
	mayGroup := len(tail) == 3 && whole[0] != '0' && len(groups[0]) <= 3
	switch repeated := strings.Contains(whole, mark); {
	case repeated && (!mayGroup || mark == "." && len(groups[len(groups)-1]) != 3):
		return "", false
	case repeated, mayGroup && len(groups) == 1 && mark != ".":
		return joined + tail, false
	default:
		return joined + "." + tail, mayGroup && len(groups) == 1
	}
}

func readNumberWords(p Pieces) (n, taken int) {
	n, taken = readBelowHundred(p)
	if taken == 0 || p.At(taken) != "hundred" {
		return n, taken
	}
	skip := taken + 1 + p.count(taken+1, "and")
	if rest, more := readBelowHundred(p[skip:]); more > 0 {
		return n*100 + rest, skip + more
	}
	return n, taken
}

func readBelowHundred(p Pieces) (n, taken int) {
	if small, found := SmallWords[p.At(0)]; found {
		return small, 1
	}
	tens := tensWords[p.At(0)]
	ones := SmallWords[p.At(1)]
	switch {
	case tens == 0:
		return 0, 0
	case ones > 0 && ones < 10:
		return tens*10 + ones, 2
	default:
		return tens * 10, 1
	}
}

// readPeriod reads "per year", "/yr", "annually" and, after an amount, "a year".
func readPeriod(p Pieces, afterValue bool) (Term, int) {
	first := p.At(0)
	if name := periodWords[first]; name != "" && name != first {
		return Term{Kind: Period, Key: name}, 1
	}
	leads := first == "per" || first == "/" || first == "each" || first == "every" ||
		afterValue && (first == "a" || first == "an")
	if leads && periods[p.At(1)] != "" {
		return Term{Kind: Period, Key: periods[p.At(1)]}, 2
	}
	return Term{}, 0
}

func readOrdinal(p Pieces) (Term, int) {
	if n := ordinalOf(p.At(0)); n != 0 {
		return Term{Kind: Code, Key: strconv.Itoa(n) + "th"}, 1
	}
	return Term{}, 0
}

func ordinalOf(word string) int {
	if end := len(word) - 2; end > 0 && IsDigit(word[0]) && slices.Contains([]string{"st", "nd", "rd", "th"}, word[end:]) {
		n, _ := strconv.Atoi(word[:end])
		return n
	}
	return ordinals[word]
}
