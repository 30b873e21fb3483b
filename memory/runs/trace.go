package runs

import (
	"fmt"
	"slices"

	"stale/memory"
	"stale/memory/lists"
	"stale/memory/records"
	"stale/memory/runs/index"
	"stale/memory/values"
)

// MaxArguments is how many values of one call are traced. No standing approval can take the rest for trusted.
const MaxArguments = 500

// tracedValue is one of the different values of a call.
type tracedValue struct {
	values.Value
	sighting

	// position is that of the first argument that has it.
	position int
	// restsOnRecord is false for a boolean or a short value, which could stand in any record by chance.
	restsOnRecord bool
	// candidates holds the trusted rows that may hold it.
	candidates []index.Row
}

// jointRecord is a trusted record that holds several values of a call.
type jointRecord struct {
	sighting

	// positions holds those of its values, in order.
	positions []int
}

// tracing is where the values of a call were seen.
type tracing struct {
	arguments []records.Argument
	// valueOf holds the value of each argument, and distinct each value once.
	valueOf, distinct []*tracedValue
	joint             []jointRecord
}

// trace looks for each value of a payload in what the run has read.
func (f *finder) trace(payload string) (*tracing, error) {
	call, err := records.CallOf([]byte(payload))
	if err != nil {
		return nil, err
	}
	t := &tracing{arguments: lists.First(call.Arguments, MaxArguments)}
	for at, first := range lists.First(call.FirstWithValue(), MaxArguments) {
		if first < at {
			t.valueOf = append(t.valueOf, t.valueOf[first])
			continue
		}
		value := &tracedValue{Value: t.arguments[at].Value(), position: at}
		value.restsOnRecord = !t.arguments[at].IsBool && !value.IsShort()
		value.candidates = f.trustedRows(value.Value)
		t.valueOf = append(t.valueOf, value)
		t.distinct = append(t.distinct, value)
	}
	if err := f.loadLikely(t.distinct); err != nil {
		return nil, err
	}
	for _, value := range t.distinct {
		if value.sighting, err = f.find(value); err != nil {
			return nil, err
		}
	}
	t.joint, err = f.jointRecords(t.distinct)
	return t, err
}

// loadLikely reads in two queries what most calls need, which would otherwise take two for each value.
func (f *finder) loadLikely(all []*tracedValue) error {
	var rows []index.Row
	var found []values.Value
	for _, value := range all {
		if len(value.candidates) > 0 {
			rows = append(rows, value.candidates[0])
			found = append(found, value.Value)
		}
	}
	if err := f.load(rows...); err != nil {
		return err
	}
	return f.loadWritten(found...)
}

// find returns the newest trusted record that holds a value, or else an untrusted one.
func (f *finder) find(value *tracedValue) (sighting, error) {
	trusted, err := f.findTrusted(value.Value, value.candidates)
	if err != nil || trusted.origin != "" {
		return trusted, err
	}
	other, err := f.findIn(value.Value, f.otherRows(value.Value))
	if other.origin == "" {
		other.origin = memory.OriginNone
	}
	return other, err
}

// jointRecords returns the trusted records that hold two or more of the values. It leaves out a record whose values
// are all in another.
func (f *finder) jointRecords(all []*tracedValue) (joint []jointRecord, err error) {
	trusted := slices.DeleteFunc(slices.Clone(all), func(v *tracedValue) bool { return v.origin != memory.OriginTrusted })
	if len(trusted) < 2 {
		return nil, nil
	}
	rows := f.likelyJointRows(trusted)
	if err := f.load(rows...); err != nil {
		return nil, err
	}
	for _, row := range rows {
		record, err := f.valuesInRecord(row, trusted)
		if err != nil {
			return nil, err
		}
		if len(record.positions) > 1 {
			joint = append(joint, record)
		}
	}
	slices.SortStableFunc(joint, func(a, b jointRecord) int { return len(b.positions) - len(a.positions) })
	var widest []jointRecord
	for _, record := range joint {
		holdsAll := func(wider jointRecord) bool { return len(lists.Without(record.positions, wider.positions)) == 0 }
		if !slices.ContainsFunc(widest, holdsAll) {
			widest = append(widest, record)
		}
	}
	return widest, nil
}

// likelyJointRows returns the row in which each value was found, and a row for each set of values that the index has
// in one record.
func (f *finder) likelyJointRows(trusted []*tracedValue) (rows []index.Row) {
	inRow := map[index.Row][]int{}
	for _, value := range trusted {
		rows = append(rows, value.row)
		for _, row := range value.candidates {
			inRow[row] = append(inRow[row], value.position)
		}
	}
	seen := map[string]bool{}
	for _, value := range trusted {
		for _, row := range value.candidates {
			var positions []int
			for around, ok := row, true; ok; around, ok = f.index.Around(around) {
				positions = append(positions, inRow[around]...)
			}
			positions = lists.SortedSet(positions)
			set := fmt.Sprint(positions)
			if len(positions) > 1 && !seen[set] && len(seen) < MaxArguments {
				seen[set] = true
				rows = append(rows, row)
			}
		}
	}
	return lists.Distinct(rows)
}

// valuesInRecord returns a row's record, with those of the values that are trusted in it.
func (f *finder) valuesInRecord(row index.Row, all []*tracedValue) (record jointRecord, err error) {
	if len(f.ownFields(row)) == 0 {
		return record, nil
	}
	fields := f.loaded[row.Result].Record(row.Row)
	tokens := map[string]bool{}
	for _, field := range fields {
		for token := range values.Tokens(field.Text) {
			tokens[token] = true
		}
	}
	hasAll := func(search []string) bool {
		return !slices.ContainsFunc(search, func(token string) bool { return !tokens[token] })
	}
	for _, value := range all {
		if !slices.ContainsFunc(value.Searches(), hasAll) {
			continue
		}
		found, err := f.inFields(value.Value, row, fields)
		if err != nil {
			return record, err
		}
		if found.origin == memory.OriginTrusted {
			record.sighting = found
			record.positions = append(record.positions, value.position)
		}
	}
	return record, nil
}

// grounds returns the records that the call rests on: that of each value, and each that holds several.
func (t *tracing) grounds() (grounds []sighting) {
	for _, value := range t.distinct {
		if value.restsOnRecord && value.origin != memory.OriginNone {
			grounds = append(grounds, value.sighting)
		}
	}
	for _, record := range t.joint {
		if slices.ContainsFunc(record.positions, func(at int) bool { return t.valueOf[at].restsOnRecord }) {
			grounds = append(grounds, record.sighting)
		}
	}
	return lists.Distinct(grounds)
}

func (t *tracing) together() [][]int {
	return lists.Map(t.joint, func(record jointRecord) []int { return record.positions })
}

// agreesWith reports whether an earlier trace of the same call found the same values trusted, alone and together.
func (t *tracing) agreesWith(earlier memory.Trace) bool {
	sameTrust := func(value *tracedValue, argument memory.Argument) bool {
		return (value.origin == memory.OriginTrusted) == (argument.Origin == memory.OriginTrusted)
	}
	sorted := func(sets [][]int) [][]int { return slices.SortedFunc(slices.Values(sets), slices.Compare) }
	return slices.EqualFunc(t.valueOf, earlier.Arguments, sameTrust) &&
		slices.EqualFunc(sorted(t.together()), sorted(earlier.Together), slices.Equal)
}
