package ledger

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"stale/memory"
)

// SignedTerms is the text of a Signed mark.
type SignedTerms struct {
	memory.StandingTerms

	Name string `json:"name"`
}

// ReadTerms decodes the terms of a standing approval from the text of its Signed mark.
func ReadTerms(text memory.MarkText) (terms SignedTerms, err error) {
	if json.Unmarshal([]byte(text.Terms), &terms) != nil {
		return terms, fmt.Errorf("%w: the terms of a standing approval are malformed", ErrGraphDamaged)
	}
	return terms, nil
}

// ControlTerms is the text of a Controlled mark.
type ControlTerms struct {
	memory.Controls

	Tool string `json:"tool"`
}

// ReadControls decodes a tool's controls from the text of its Controlled mark.
func ReadControls(text memory.MarkText) (terms ControlTerms, err error) {
	if json.Unmarshal([]byte(text.Terms), &terms) != nil {
		return terms, fmt.Errorf("%w: the controls of a tool are malformed", ErrGraphDamaged)
	}
	return terms, nil
}
