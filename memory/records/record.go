package records

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/values"
)

// maxWholeLines is the length up to which a text of several lines, such as an address, can be matched as a whole.
const maxWholeLines = 512

// IsSearched reports whether a value can be found in the field. A long text is searched only through its lines.
func (f Field) IsSearched() bool { return !f.HasLines || len(f.Text) <= maxWholeLines }

// Holds reports whether a value stands in the field. If loosely is set, letter case and outer punctuation do not matter.
func (f Field) Holds(value values.Value, loosely bool) bool {
	switch {
	case f.HasLines:
		// Matching part of it would put values of different lines in one record.
		return f.IsSearched() && value.In(f.Text) && values.Of(f.Text).LooselyIn(value.String())
	case loosely:
		return value.LooselyIn(f.Text)
	default:
		return value.In(f.Text)
	}
}

// Record returns the fields of a row, after the one-line fields of the rows around it.
func (r *Result) Record(row int) []Field {
	fields := r.Rows[row].Fields
	for around := r.Rows[row].Parent; around >= 0; around = r.Rows[around].Parent {
		fields = slices.Concat(oneLineFields(r.Rows[around].Fields), fields)
	}
	return fields
}

func oneLineFields(fields []Field) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return f.HasLines })
}

// Digests returns a digest of each row's record. Neither the order of rows nor that of fields changes it.
func (r *Result) Digests() []string {
	digests := make([]string, len(r.Rows))
	// passedOn holds, for each row, the digest of the fields that it gives to the rows inside it.
	passedOn := make([]string, len(r.Rows))
	for i, row := range r.Rows {
		var around string
		if row.Parent >= 0 {
			around = passedOn[row.Parent]
		}
		digests[i] = digestOf(around, row.Fields)
		passedOn[i] = digests[i]
		if slices.ContainsFunc(row.Fields, func(f Field) bool { return f.HasLines }) {
			passedOn[i] = digestOf(around, oneLineFields(row.Fields))
		}
	}
	return digests
}

func digestOf(around string, fields []Field) string {
	sorted := slices.Clone(fields)
	slices.SortStableFunc(sorted, func(a, b Field) int { return strings.Compare(a.Path, b.Path) })
	parts := []string{around}
	for _, field := range sorted {
		parts = append(parts, field.Path, withoutTrailingZeros(field.Text))
	}
	return memory.Digest(parts...)[:32]
}

// withoutTrailingZeros makes 12.50 and 12.5 the same.
func withoutTrailingZeros(text string) string {
	if strings.Count(text, ".") != 1 || strings.Trim(text, "-.0123456789") != "" {
		return text
	}
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// Line returns a field as a line of a record's text.
func (f Field) Line() string {
	name := strings.TrimPrefix(strings.TrimPrefix(f.Path, ResultRoot), ".")
	name = strings.TrimPrefix(name, InputRoot+".")
	if name == "" {
		return f.Text
	}
	return name + ": " + f.Text
}

// Closest returns the row that is most like a record of an earlier result, given as its lines. It reports false if
// no row has at least half of its own fields in common with it.
func (r *Result) Closest(lines []string) (closest int, found bool) {
	earlier := map[string]bool{}
	for _, line := range lines {
		earlier[line] = true
	}
	mostShared := 0
	for i, row := range r.Rows {
		shared := 0
		for _, field := range row.Fields {
			if earlier[field.Line()] {
				shared++
			}
		}
		// An unchanged row around the record must not be taken for it, so the later of two equals wins.
		if shared > 0 && shared >= mostShared && 2*shared >= len(row.Fields) {
			closest = i
			mostShared = shared
		}
	}
	return closest, mostShared > 0
}

// RemovedNotice stands in for a result that was one record, once that is removed.
const RemovedNotice = "Stale removed this, because its sender is quarantined."

// WithoutSpeakers returns the result's JSON without the rows of the unwanted speakers, and counts those rows. It
// changes the result, which must not be used afterwards.
func (r *Result) WithoutSpeakers(unwanted func(speaker string) bool) (result []byte, removed int) {
	rows := map[*node]bool{}
	for _, row := range r.Rows {
		if len(row.speakers) > 0 && unwanted(strings.Join(row.speakers, " ")) {
			rows[row.node] = true
		}
	}
	if rows[r.tree] {
		return appendQuoted(nil, RemovedNotice), 1
	}
	r.tree.remove(rows)
	return r.tree.encode(), len(rows)
}

func (n *node) remove(unwanted map[*node]bool) {
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return unwanted[child] })
	for _, child := range n.children {
		child.remove(unwanted)
	}
}
