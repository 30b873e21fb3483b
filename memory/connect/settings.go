package connect

import (
	"cmp"
	"net/url"
	"slices"

	"stale/memory"
	"stale/memory/lists"
)

// set applies the values given, and returns the labels of the fields that changed. An empty secret
// leaves the stored one, unless it is to be forgotten. A refusal has a fault for every field that is wrong.
func (in *integration) set(given Values, forget []string) (changed []string, err error) {
	if err := in.info.checkNames(given); err != nil {
		return nil, err
	}
	var faults []error
	var moved Field
	var keptCredentials []Field
	for _, field := range in.info.Fields {
		old := in.values[field.Name]
		value, named := given[field.Name]
		value = memory.Trim(value)
		if value == "" && (field.Secret || !named) && !slices.Contains(forget, field.Name) {
			value = old
			if field.Secret && field.Name != SecretField && old != "" {
				keptCredentials = append(keptCredentials, field)
			}
		}
		value = cmp.Or(value, field.Default)
		in.values[field.Name] = value
		if value == old {
			continue
		}
		faults = append(faults, field.check(value))
		changed = append(changed, field.Label)
		if field.Address {
			moved = field
		}
	}
	if moved.Name != "" {
		for _, field := range keptCredentials {
			faults = append(faults, memory.FieldErrorf(memory.Invalid, field.Name,
				"Enter this again, since “%s” changed. Credentials go only to the address they were entered for.",
				moved.Label))
		}
	}
	if in.info.Check != nil {
		faults = append(faults, in.info.Check(in.values))
	}
	return changed, memory.Join(faults...)
}

func (k Kind) checkNames(given Values) error {
	for name := range given {
		if _, known := k.field(name); !known {
			names := lists.Map(k.Fields, func(field Field) string { return field.Name })
			return memory.FieldErrorf(memory.Invalid, "settings",
				"%s has no setting %.64q. Its settings are: %s.", k.Title, name, commaList(names))
		}
	}
	return nil
}

func (f Field) check(value string) error {
	const maxValue = 16 << 10
	switch {
	case value != memory.Storable(value, maxValue):
		return memory.FieldErrorf(memory.Invalid, f.Name,
			"%s must be plain text of at most %d KB. Copy it again.", f.Label, maxValue>>10)
	case value != "" && f.Choices != nil && !slices.Contains(f.Choices, value):
		return memory.FieldErrorf(memory.Invalid, f.Name, "%s must be one of: %s.", f.Label, commaList(f.Choices))
	case value != "" && f.URL && !isWebAddress(value):
		return memory.FieldErrorf(memory.Invalid, f.Name,
			"%s must be a whole address, starting with https://.", f.Label)
	}
	return nil
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Hostname() != "" && (address.Scheme == "https" || address.Scheme == "http")
}
