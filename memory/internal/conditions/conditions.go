// Package conditions evaluates CEL expressions about the payload of an action.
package conditions

import (
	"strconv"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"github.com/go-json-experiment/json/jsontext"
	lru "github.com/hashicorp/golang-lru/v2"

	"stale/memory"
)

// A condition runs on a payload that an agent chose, while the workspace's other writes wait.
// These limits keep it quick.
const (
	conditionCostLimit = 10_000
	regexSizeLimit     = 1_000
)

var conditionLanguage = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.Variable("payload", cel.MapType(cel.StringType, cel.DynType)),
		cel.CrossTypeNumericComparisons(true), cel.ExtendedValidations(), cel.RegexProgramSizeLimit(regexSizeLimit))
})

// Condition is a CEL expression about a payload.
type Condition struct{ program cel.Program }

// compiled holds the conditions that were used last, by their text. New fails only for a size below 1.
var compiled, _ = lru.New[string, *Condition](1000)

// Compile prepares a condition. A refusal names the field that it came in.
func Compile(field, source string) (*Condition, error) {
	if known, ok := compiled.Get(source); ok {
		return known, nil
	}
	language, err := conditionLanguage()
	if err != nil {
		return nil, err
	}
	checked, issues := language.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, memory.FieldErrorf(memory.Invalid, field,
			"%s has a mistake at line %d, column %d: %.200s. "+
				"Write CEL about payload, such as payload.input.currency == \"usd\".",
			field, max(1, first.Location.Line()), max(1, first.Location.Column()+1), first.Message)
	}
	if result := checked.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return nil, memory.FieldErrorf(memory.Invalid, field,
			"%s gives a %s, and must give true or false. Compare it with something.", field, result)
	}
	program, err := language.Program(checked, cel.CostLimit(conditionCostLimit))
	if err != nil {
		return nil, memory.FieldErrorf(memory.Invalid, field, "%s cannot be run: %.200s. Simplify it.", field, err)
	}
	condition := &Condition{program}
	compiled.Add(source, condition)
	return condition, nil
}

// Result says whether a payload meets a condition.
type Result uint8

const (
	// Unreadable is a payload on which the condition fails to evaluate.
	Unreadable Result = iota
	Unmet
	Met
)

// Test evaluates the condition on a payload. A nil condition accepts any payload that can be read.
func (c *Condition) Test(payload string) Result {
	value, plain := plainValue(jsontext.NewDecoder(strings.NewReader(payload)))
	if !plain {
		return Unreadable
	}
	if c == nil {
		return Met
	}
	result, _, err := c.program.Eval(map[string]any{"payload": value})
	switch {
	case err == nil && result == types.True:
		return Met
	case err == nil && result == types.False:
		return Unmet
	default:
		return Unreadable
	}
}

// plainValue decodes JSON into the values that CEL takes. It returns false for JSON that a tool might read
// differently: a number that would be rounded, or two keys that differ only in letter case.
func plainValue(from *jsontext.Decoder) (value any, plain bool) {
	token, err := from.ReadToken()
	if err != nil {
		return nil, false
	}
	switch token.Kind() {
	case '{':
		return plainObject(from)
	case '[':
		list := []any{}
		for from.PeekKind() != ']' {
			value, plain = plainValue(from)
			if !plain {
				return nil, false
			}
			list = append(list, value)
		}
		_, err = from.ReadToken()
		return list, err == nil
	case '0':
		return plainNumber(token.String())
	case '"':
		return token.String(), true
	case 'n':
		return nil, true
	default:
		return token.Bool(), true
	}
}

func plainObject(from *jsontext.Decoder) (any, bool) {
	object := map[string]any{}
	folded := map[string]bool{}
	for from.PeekKind() != '}' {
		token, err := from.ReadToken()
		if err != nil {
			return nil, false
		}
		key := token.String()
		fold := strings.ToLower(strings.ToUpper(key))
		value, plain := plainValue(from)
		if !plain || folded[fold] {
			return nil, false
		}
		object[key] = value
		folded[fold] = true
	}
	_, err := from.ReadToken()
	return object, err == nil
}

// plainNumber gives a double, as CEL does for JSON, unless only an int can hold the number.
func plainNumber(number string) (any, bool) {
	const exactInDouble = 1 << 53
	whole, ok := memory.WholeNumber(number, 0)
	if ok && (whole >= exactInDouble || whole <= -exactInDouble) {
		return whole, true
	}
	double, err := strconv.ParseFloat(number, 64)
	printed := strconv.FormatFloat(double, 'e', -1, 64)
	return double, err == nil && memory.CanonicalNumber(printed) == memory.CanonicalNumber(number)
}
