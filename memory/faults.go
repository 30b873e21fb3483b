package memory

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// Fault is one thing that is wrong with what a form sent. A program is told the first alone, in the API's
// names. A person is told them all, in the form's own words.
type Fault struct {
	// Field is empty if no one field is to blame.
	Field string
	text  string
}

// Text words the fault for a form. If it begins with the field's API name, the label takes that name's place.
// An empty label stands for the name spelled as words.
func (f Fault) Text(label string) string {
	rest, named := strings.CutPrefix(f.text, f.Field+" ")
	if f.Field == "" || !named {
		return f.text
	}
	spelled := strings.ToUpper(f.Field[:1]) + strings.ReplaceAll(f.Field[1:], "_", " ")
	return cmp.Or(label, spelled) + " " + rest
}

// OnForm gives a refusal other words for a form. Use it when the message names a second field or a tool,
// or gives advice that only a program can follow.
func (e *Error) OnForm(text string) *Error {
	e.faults = []Fault{{Field: e.Details.Field, text: text}}
	return e
}

// Faults returns every fault in the refusal. A nil refusal has none.
func (e *Error) Faults() []Fault {
	if e == nil {
		return nil
	}
	if e.faults == nil {
		return []Fault{{Field: e.Details.Field, text: e.Message}}
	}
	return e.faults
}

// ForPage returns the refusal as the alert at the top of a page shows it. It leaves out the faults of the named
// fields, which show their own. It is nil if that leaves nothing to show.
func (e *Error) ForPage(shownByFields ...string) *Error {
	var faults []Fault
	var sentences []string
	for _, fault := range e.Faults() {
		if !slices.Contains(shownByFields, fault.Field) {
			faults = append(faults, fault)
			sentences = append(sentences, fault.Text(""))
		}
	}
	if len(faults) == 0 {
		return nil
	}
	alert := *e
	alert.Message = strings.Join(sentences, " ")
	alert.faults = faults
	return &alert
}

// Join returns the first refusal, carrying the first fault of each field from them all. It is nil if they all are.
// A failure of Stale's own is returned alone, since no change to the input would put it right.
func Join(errs ...error) error {
	var joined *Error
	for _, err := range errs {
		if err == nil {
			continue
		}
		refusal, ok := errors.AsType[*Error](err)
		if !ok || refusal.Code == Unavailable {
			return err
		}
		if joined == nil {
			joined = new(*refusal)
			joined.faults = nil
		}
		for _, fault := range refusal.Faults() {
			if !slices.ContainsFunc(joined.faults, fault.repeats) {
				joined.faults = append(joined.faults, fault)
			}
		}
	}
	if joined == nil {
		return nil
	}
	return joined
}

func (f Fault) repeats(earlier Fault) bool {
	return f == earlier || f.Field != "" && f.Field == earlier.Field
}
