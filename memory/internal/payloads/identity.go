package payloads

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/values"
)

// maxIdentities bounds the work on a payload with long lists.
const maxIdentities = 1000

// Identities returns a digest of the values at some paths of a payload, which is the same however they are spelled.
// Each element of a list gives one of its own. It returns none if a value is missing, blank or an object, or if there
// would be over a thousand. Digests of different scopes never match.
func Identities(payload string, paths []string, scope ...string) []int64 {
	paths = slices.Sorted(slices.Values(paths))
	wanted := make([][]string, len(paths))
	for i, path := range paths {
		wanted[i] = strings.Split(path, ".")
	}
	var digests []int64
	for _, set := range setsAt(jsontext.Value(payload), wanted) {
		digests = append(digests, textKey(memory.Digest(slices.Concat(scope, paths, set)...)))
	}
	return digests
}

// setsAt returns each set of values that some paths lead to from a value, or none if one leads nowhere.
func setsAt(value jsontext.Value, paths [][]string) [][]string {
	switch value.Kind() {
	case '[':
		return setsInList(value, paths)
	case '{':
		return setsInObject(value, paths)
	default:
	}
	identity := values.Identity(plainText(value))
	if identity == "" || slices.ContainsFunc(paths, func(rest []string) bool { return len(rest) > 0 }) {
		return nil
	}
	return [][]string{{identity}}
}

func setsInList(list jsontext.Value, paths [][]string) (sets [][]string) {
	var elements []jsontext.Value
	if json.Unmarshal(list, &elements) != nil {
		return nil
	}
	for _, element := range elements {
		inside := setsAt(element, paths)
		if len(inside) == 0 || len(sets)+len(inside) > maxIdentities {
			return nil
		}
		sets = append(sets, inside...)
	}
	return sets
}

func setsInObject(object jsontext.Value, paths [][]string) [][]string {
	var members map[string]jsontext.Value
	if json.Unmarshal(object, &members) != nil {
		return nil
	}
	byKey := map[string][][]string{}
	for _, path := range paths {
		if len(path) == 0 || hasNamesake(members, path[0]) {
			return nil
		}
		byKey[path[0]] = append(byKey[path[0]], path[1:])
	}
	sets := [][]string{nil}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		sets = combine(sets, setsAt(members[key], byKey[key]))
	}
	return sets
}

// hasNamesake reports whether another key differs only in letter case. Some tools would read that one instead.
func hasNamesake(members map[string]jsontext.Value, key string) bool {
	for other := range members {
		if other != key && strings.EqualFold(other, key) {
			return true
		}
	}
	return false
}

func combine(sets, others [][]string) (combined [][]string) {
	if len(sets)*len(others) > maxIdentities {
		return nil
	}
	for _, set := range sets {
		for _, other := range others {
			combined = append(combined, slices.Concat(set, other))
		}
	}
	return combined
}

// plainText returns a string's contents, a boolean's name or a number's plain digits. It is empty for anything else.
func plainText(value jsontext.Value) string {
	switch value.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value)
		return string(text)
	case 't', 'f':
		return string(value)
	case '0':
		return plainDigits(memory.CanonicalNumber(string(value)))
	default:
		return ""
	}
}

// plainDigits writes out the exponent of a canonical number. It is empty if that would take over a hundred zeros.
func plainDigits(number string) string {
	_, exponent, _ := strings.Cut(number, "e")
	if len(strings.TrimPrefix(exponent, "-")) > 2 {
		return ""
	}
	exact, ok := new(big.Rat).SetString(number)
	if !ok {
		return ""
	}
	places, _ := exact.FloatPrec()
	return exact.FloatString(places)
}
