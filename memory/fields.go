package memory

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Limits on input. Each field's own is in its max tag.
const (
	MaxBody    = 16 << 20
	MaxPayload = 256 << 10
)

// MaxShortText applies to any string with no max tag.
const MaxShortText = 2 << 10

// Enumeration is a string type with a closed set of values.
type Enumeration interface{ Values() []string }

// EnumValues returns the values that t allows, or nil if it allows any.
func EnumValues(t reflect.Type) []string {
	switch t {
	case reflect.TypeFor[graph.Kind]():
		return lists.Strings(graph.Kinds[:]...)
	case reflect.TypeFor[graph.Status]():
		return lists.Strings(graph.Statuses[:]...)
	}
	if enum, ok := reflect.TypeAssert[Enumeration](reflect.Zero(t)); ok && t.Kind() == reflect.String {
		return enum.Values()
	}
	return nil
}

// fieldRule is what a struct field's tags and type demand of it.
type fieldRule struct {
	index    []int
	name     string
	required bool
	max      int
	values   []string
}

var fieldRules sync.Map

func rulesOf(t reflect.Type) []fieldRule {
	if known, ok := fieldRules.Load(t); ok {
		rules, _ := known.([]fieldRule)
		return rules
	}
	var rules []fieldRule
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		limit, _ := strconv.Atoi(field.Tag.Get("max"))
		rules = append(rules, fieldRule{field.Index, name, options == "", limit, EnumValues(field.Type)})
	}
	fieldRules.Store(t, rules)
	return rules
}

// Checker is an input that has rules beyond its tags, which need nothing that is stored.
type Checker interface{ Check() error }

// CheckFields validates a struct against its json and max tags. A field without omitzero is required, and every
// string must be storable text within its limit. A Checker's own rules are checked too. The refusal has a fault for
// every field that is wrong.
func CheckFields(input any) error {
	if input == nil {
		return nil
	}
	var err error
	if refusal := CheckStruct(reflect.ValueOf(input)); refusal != nil {
		err = refusal
	}
	if checker, ok := input.(Checker); ok {
		return Join(err, checker.Check())
	}
	return err
}

// CheckStruct is CheckFields for the tags alone.
func CheckStruct(value reflect.Value) *Error {
	var refusals []error
	for _, rule := range rulesOf(value.Type()) {
		if refusal := rule.check(value.FieldByIndex(rule.index)); refusal != nil {
			refusals = append(refusals, refusal)
		}
	}
	if len(refusals) == 0 {
		return nil
	}
	return AsError(Join(refusals...))
}

func (rule fieldRule) check(value reflect.Value) *Error {
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			return rule.check(value.Elem())
		}
	case reflect.String:
		return rule.checkText(value.String())
	case reflect.Slice:
		if value.Type().Elem().Kind() != reflect.Uint8 {
			return rule.checkList(value)
		}
	default:
	}
	return nil
}

func (rule fieldRule) checkList(list reflect.Value) *Error {
	if rule.required && list.Len() == 0 {
		return FieldErrorf(Invalid, rule.name, "%s is required. Send a list with at least one entry.", rule.name).
			OnForm("Choose at least one.")
	}
	if rule.max > 0 && list.Len() > rule.max {
		refusal := Errorf(
			TooLarge, "%s has %s entries, and the limit is %s. Send fewer at a time.",
			rule.name, humanize.Comma(int64(list.Len())), humanize.Comma(int64(rule.max)),
		)
		return refusal.With(Details{Field: rule.name, Limit: rule.max})
	}
	for i := range list.Len() {
		if entry := list.Index(i); entry.Kind() == reflect.Struct {
			if refusal := CheckStruct(entry); refusal != nil {
				return InList(rule.name, i, refusal)
			}
		} else if refusal := (fieldRule{name: rule.name}).check(entry); refusal != nil {
			return refusal
		}
	}
	return nil
}

// InList adds to a refusal the position of the list entry that caused it.
func InList(name string, index int, refusal *Error) *Error {
	refusal.Message = fmt.Sprintf("%s[%d]: %s", name, index, refusal.Message)
	refusal.Details.Index = &index
	return refusal
}

func (rule fieldRule) checkText(text string) *Error {
	limit := rule.max
	if limit == 0 {
		limit = MaxShortText
	}
	switch {
	case len(text) > limit:
		return TooLong(rule.name, len(text), limit)
	case rule.required && IsBlank(text):
		return FieldErrorf(Invalid, rule.name, "%s is required, and cannot be blank.", rule.name)
	case strings.ContainsRune(text, 0):
		return FieldErrorf(Invalid, rule.name, "%s contains a NUL character, which cannot be stored. Remove it.", rule.name)
	case !utf8.ValidString(text):
		return FieldErrorf(Invalid, rule.name, "%s is not valid UTF-8. Send it in that encoding.", rule.name)
	case text != "" && rule.values != nil && !slices.Contains(rule.values, text):
		allowed := strings.Join(rule.values, ", ")
		refusal := FieldErrorf(Invalid, rule.name, "%s cannot be %.64q. Use one of: %s.", rule.name, text, allowed)
		return refusal.OnForm("Choose one of the options that the form offers.")
	}
	return nil
}

func TooLong(field string, size, limit int) *Error {
	return Errorf(TooLarge, "%s is %s bytes, and the limit is %s. Shorten it.", field,
		humanize.Comma(int64(size)), humanize.Comma(int64(limit))).With(Details{Field: field, Limit: limit})
}

// FieldNames returns the names by which a struct's fields are sent.
func FieldNames(t reflect.Type) []string {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	return lists.Map(rulesOf(t), func(rule fieldRule) string { return rule.name })
}
