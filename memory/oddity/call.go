package oddity

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/lists"
	"stale/memory/records"
	"stale/memory/trust"
	"stale/memory/values"
)

// maxArguments is how many values of one call are examined and remembered.
const maxArguments = 200

// digest stands for a text in an index. Its seed never leaves the process, so no guess can be tested against it.
type digest uint64

var seed = maphash.MakeSeed()

func digestOf(parts ...string) digest {
	return digest(maphash.String(seed, strings.Join(parts, "\x00")))
}

// form is what sort of value an argument holds.
type form int

const (
	// formTrivial is a boolean, a null or a value so short that it could stand anywhere by chance.
	formTrivial form = iota
	formWords
	formAmount
	// formCode is an id. The forms after it are codes too, and say where something goes.
	formCode
	formNumber
	formIBAN
	formMail
	formLink
)

func (f form) isCode() bool { return f >= formCode }

func (f form) isDestination() bool { return f > formCode }

// identifies reports whether a value of this form can say whom or what a call is about.
func (f form) identifies() bool { return f == formWords || f.isCode() }

const ibanPattern = `[A-Z]{2}\d{2}(?:[A-Z0-9]{10,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)`

var (
	wholeIBAN = regexp.MustCompile(`(?i)^` + ibanPattern + `$`)
	// inProse finds the values of a form in a text.
	inProse = map[form]*regexp.Regexp{
		formIBAN:   regexp.MustCompile(`\b` + ibanPattern + `\b`),
		formMail:   trust.MailAddress,
		formNumber: regexp.MustCompile(`\b\d[\d .-]{5,}\d\b`),
	}
	datePattern = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4})($|[T ])`)
	wordPattern = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	// amountWords are those that make a field's number an amount, unless it also has one of idWords.
	amountWords = strings.Fields("amount total subtotal sum price cost fee value quantity qty cents usd eur gbp")
	idWords     = []string{"id", "code", "number", "type"}
)

// nameOf returns the words of a path's last key, in lower case.
func nameOf(path string) string {
	key := path[strings.LastIndex(path, ".")+1:]
	return strings.ToLower(strings.Join(wordPattern.FindAllString(key, -1), " "))
}

func namesAmount(name string) bool {
	words := strings.Fields(name)
	isID := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(idWords, word) })
	return !isID && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(amountWords, word) })
}

// amountOf reads a positive number, however it is spelled, in millionths.
func amountOf(value values.Value) (int64, bool) { return memory.Amount(value.Key()).Millionths() }

func formOf(value values.Value) form {
	text := value.String()
	switch {
	case value.IsShort():
		return formTrivial
	case wholeIBAN.MatchString(text):
		return formIBAN
	case trust.MailAddress.FindString(text) == text:
		return formMail
	case strings.Contains(text, "://") && !strings.Contains(text, " "):
		return formLink
	case datePattern.MatchString(text):
		return formTrivial
	case value.IsLongNumber() && strings.Trim(value.Key(), "0123456789") == "":
		return formNumber
	case value.IsLongNumber(), value.IsCode() && !strings.Contains(text, " "):
		return formCode
	default:
		return formWords
	}
}

// argument is one value of a call, ready to be compared.
type argument struct {
	path, name string
	value      values.Value
	form       form
	amount     int64
	// pathKey stands for the tool and the path, and valueKey for those and the value.
	pathKey, valueKey digest
}

// call is a payload, cut into its values.
type call struct {
	tool      string
	arguments []argument
	omitted   int
	// currency is zero if the call names none.
	currency digest
}

// readCall reports false for a payload that has been erased, or is no JSON object.
func readCall(payload string) (call, *records.Call, bool) {
	var named struct {
		Tool any `json:"tool"`
	}
	parsed, err := records.CallOf([]byte(payload))
	if err != nil || json.Unmarshal([]byte(payload), &named) != nil {
		return call{}, nil, false
	}
	c := call{omitted: max(0, len(parsed.Arguments)-maxArguments)}
	c.tool, _ = named.Tool.(string)
	for _, given := range lists.First(parsed.Arguments, maxArguments) {
		a := argument{path: given.Path, name: nameOf(given.Path), value: given.Value()}
		a.pathKey = digestOf(c.tool, a.path)
		a.valueKey = digestOf(c.tool, a.path, a.value.Key())
		if amount, ok := amountOf(a.value); ok && namesAmount(a.name) {
			a.form = formAmount
			a.amount = amount
		} else if a.name == "currency" {
			c.currency = a.valueKey
		} else if !given.IsBool {
			a.form = formOf(a.value)
		}
		c.arguments = append(c.arguments, a)
	}
	return c, parsed, true
}
