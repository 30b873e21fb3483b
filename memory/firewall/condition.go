package firewall

import (
	"strconv"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"github.com/go-json-experiment/json/jsontext"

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

// condition is a CEL expression about a payload.
type condition struct{ program cel.Program }

func compileCondition(source string) (*condition, error) {
	language, err := conditionLanguage()
	if err != nil {
		return nil, err
	}
	checked, issues := language.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, memory.FieldErrorf(
			memory.Invalid, "condition",
			"condition has a mistake at line %d, column %d: %.200s. "+
				"Write CEL about payload, such as payload.input.currency == \"usd\".",
			max(1, first.Location.Line()), max(1, first.Location.Column()+1), first.Message,
		)
	}
	if result := checked.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return nil, memory.FieldErrorf(
			memory.Invalid, "condition",
			"condition gives a %s, and must give true or false. Compare it with something.", result,
		)
	}
	program, err := language.Program(checked, cel.CostLimit(conditionCostLimit))
	if err != nil {
		return nil, memory.FieldErrorf(memory.Invalid, "condition", "condition cannot be run: %.200s. Simplify it.", err)
	}
	return &condition{program}, nil
}

// fit says whether a payload is within a standing approval's terms.
type fit uint8

const (
	// fitUnreadable is a payload on which the terms fail to evaluate.
	fitUnreadable fit = iota
	fitOutside
	fitWithin
)

// test evaluates the condition on a payload. A nil condition accepts any payload that can be read.
func (c *condition) test(payload jsontext.Value) fit {
	value, plain := plainValue(jsontext.NewDecoder(strings.NewReader(string(payload))))
	if !plain {
		return fitUnreadable
	}
	if c == nil {
		return fitWithin
	}
	result, _, err := c.program.Eval(map[string]any{"payload": value})
	switch {
	case err == nil && result == types.True:
		return fitWithin
	case err == nil && result == types.False:
		return fitOutside
	default:
		return fitUnreadable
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
