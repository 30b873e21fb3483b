package oddity

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/values"
)

// These say how many earlier calls make a habit, which a call can then break.
const (
	// leastSame is how often a party must have had one account for another to be a change.
	leastSame = 2
	// leastOfParty and leastOfTool are how many calls it takes to say what is usual for a party, and for a tool.
	leastOfParty = 3
	leastOfTool  = 5
	// leastUnrepeated is how many values must have come once each for a second coming to be odd.
	leastUnrepeated = 10
	// largeFactor is how many times the largest recent amount makes an amount large.
	largeFactor = 2
)

// isRare reports whether something happened in at most a third of enough cases.
func isRare(times, cases int) bool { return cases >= leastOfTool && 3*times <= cases }

// comparison holds a call against the history.
type comparison struct {
	*reading
	past

	report *Report
	// ofTool holds the recent calls of the tool. habits holds what they had at each path that has been asked about.
	ofTool []int32
	habits map[digest]habit
	// changes holds, for each Changed finding, where the usual value can be read.
	changes map[string]earlierValue
}

// habit counts the values that recent calls had at a path.
type habit struct{ all, fresh int }

// earlierValue names a value of an earlier action.
type earlierValue struct {
	action   graph.Seq
	valueKey digest
}

func compare(r *reading, p past) *comparison {
	c := &comparison{reading: r, past: p, habits: map[digest]habit{}, changes: map[string]earlierValue{}}
	c.report = &Report{Tool: r.tool, Arguments: slices.Clone(r.shown), Omitted: r.omitted, Together: r.together}
	if r.tool != "" {
		c.report.Earlier = len(p.earlier(p.byTool[r.tool]))
		c.ofTool = p.recent(p.byTool[r.tool])
	}
	for at := range r.arguments {
		c.againstRecords(at)
		if r.tool != "" {
			c.againstCalls(at)
		}
	}
	for _, s := range r.senders {
		c.addSender(s)
	}
	return c
}

// find adds a finding about an argument.
func (c *comparison) find(kind Kind, at int, sentence string, other Side) {
	shown := c.shown[at]
	this := Side{Text: shown.Text, SourceID: shown.Place.SourceID, Ref: shown.Place.Ref, Outdated: shown.Place.Outdated}
	c.report.Findings = append(c.report.Findings, Finding{kind, sentence, shown.Path, this, other})
}

// againstRecords finds a code that differs from the record's, and an amount above it. Other words differ whenever a
// call is meant to change them.
func (c *comparison) againstRecords(at int) {
	a := c.arguments[at]
	d := c.differences[at]
	switch {
	case d != nil && a.form != formAmount && (a.form.isCode() || formOf(values.Of(d.Text)).isCode()):
		c.find(Differs, at, c.differsSentence(at, d), d.Side)
	case d != nil && a.form == formAmount:
		if limit, ok := amountOf(values.Of(d.Text)); ok && a.amount > limit {
			c.find(Exceeds, at, c.exceedsSentence(at, d), d.Side)
		}
	case c.traced && a.form.isDestination() && a.form != formNumber && c.shown[at].Origin == memory.OriginNone:
		c.find(Unseen, at, c.unseenSentence(at), Side{})
	}
}

func (c *comparison) againstCalls(at int) {
	a := c.arguments[at]
	shown := &c.report.Arguments[at]
	shown.Use = c.use(c.byValue[a.valueKey])
	switch {
	case a.form == formAmount:
		c.compareAmount(at)
	case !a.form.isCode():
	case c.findChange(at):
	case shown.Use.Count > 0:
		c.findReuse(at)
	case shown.Origin == memory.OriginTrusted:
	case c.happened(c.rejectedValues[a.valueKey]):
		c.find(Rejected, at, c.rejectedSentence(at), Side{})
	case isRare(c.habitAt(a).fresh, c.habitAt(a).all):
		c.find(NewValue, at, c.newValueSentence(at), Side{})
	}
}

func (c *comparison) habitAt(a argument) habit {
	found, known := c.habits[a.pathKey]
	if known {
		return found
	}
	for value := range c.valuesAt(c.ofTool, a.pathKey) {
		found.all++
		if value.isNew {
			found.fresh++
		}
	}
	c.habits[a.pathKey] = found
	return found
}

// party returns the argument that says most narrowly whom a call is about, among those with enough earlier calls, and
// the recent ones of those calls. It returns -1 if there is none.
func (c *comparison) party(except, least int) (party int, calls []int32) {
	party = -1
	fewest := 0
	for i, a := range c.arguments {
		if !a.form.identifies() || a.path == c.arguments[except].path || !c.isAlone(i) {
			continue
		}
		earlier := c.earlier(c.byValue[a.valueKey])
		if len(earlier) >= least && (party < 0 || len(earlier) < fewest) {
			party = i
			fewest = len(earlier)
			calls = c.recent(earlier)
		}
	}
	return party, calls
}

// isAlone reports whether an argument is the only one at its path. One of a list says nothing about the whole call.
func (c *comparison) isAlone(at int) bool {
	isAtPath := func(a argument) bool { return a.pathKey == c.arguments[at].pathKey }
	return !slices.ContainsFunc(c.arguments[:at], isAtPath) && !slices.ContainsFunc(c.arguments[at+1:], isAtPath)
}

// findChange finds a destination that is new to a party, whose last calls all went to one other.
func (c *comparison) findChange(at int) bool {
	a := c.arguments[at]
	if !a.form.isDestination() || !c.isAlone(at) {
		return false
	}
	party, calls := c.party(at, leastSame)
	// A value that every call has, such as the payer's own account, names no party unless a record pairs it with this.
	isShared := party >= 0 && len(c.earlier(c.byValue[c.arguments[party].valueKey])) == c.report.Earlier
	if party < 0 || isShared && c.shown[at].Origin == memory.OriginTrusted && !c.areTogether(at, party) {
		return false
	}
	var usual digest
	for value := range c.valuesAt(calls, a.pathKey) {
		if value.valueKey == a.valueKey {
			return false
		}
		usual = value.valueKey
	}
	same := 0
	for _, position := range slices.Backward(calls) {
		if !slices.ContainsFunc(c.ran[position].values, func(v pastValue) bool { return v.valueKey == usual }) {
			break
		}
		same++
	}
	if same < leastSame || 2*same < len(calls) {
		return false
	}
	c.changes[a.path] = earlierValue{c.ran[calls[len(calls)-1]].action, usual}
	c.find(Changed, at, c.changedSentence(at, party, same), Side{})
	return true
}

func (c *comparison) areTogether(a, b int) bool {
	return slices.ContainsFunc(c.together, func(paths []string) bool {
		return slices.Contains(paths, c.arguments[a].path) && slices.Contains(paths, c.arguments[b].path)
	})
}

// findReuse finds a second call for one deed: a code that has run before, with the same amount if there is one, at a
// path whose values almost never repeat.
func (c *comparison) findReuse(at int) {
	a := c.arguments[at]
	usual := c.habitAt(a)
	if usual.all < leastUnrepeated || 10*usual.fresh < 9*usual.all {
		return
	}
	amount, hasAmount := lists.Find(c.arguments, func(other argument) bool { return other.form == formAmount })
	earlier := slices.Collect(c.valuesAt(c.recent(c.byValue[a.valueKey]), amount.pathKey))
	if !hasAmount || slices.ContainsFunc(earlier, func(v pastValue) bool { return v.amount == amount.amount }) {
		c.find(Reused, at, c.reusedSentence(at, hasAmount), Side{})
	}
}

// compareAmount holds an amount against those for the same party or, if they are few, against all the tool's.
func (c *comparison) compareAmount(at int) {
	a := c.arguments[at]
	party, calls := c.party(at, leastOfParty)
	amounts := c.amountsAt(calls, a)
	least := leastOfParty
	if len(amounts) < leastOfParty {
		party = -1
		amounts = c.amountsAt(c.ofTool, a)
		least = leastOfTool
	}
	if len(amounts) == 0 {
		return
	}
	most := amounts[len(amounts)-1]
	summary := &Amounts{
		Count: len(amounts), Least: memory.AmountOf(amounts[0]), Median: memory.AmountOf(amounts[len(amounts)/2]),
		Most: memory.AmountOf(most),
	}
	if party >= 0 {
		summary.Party = c.arguments[party].path
	}
	c.report.Arguments[at].Amounts = summary
	if len(amounts) >= least && a.amount >= largeFactor*most {
		c.find(Large, at, c.largeSentence(at, party, a.amount/most, len(amounts)), Side{Text: string(summary.Most)})
	}
}

// amountsAt returns, smallest first, what those of some calls that are in this one's currency had in an amount's place.
func (c *comparison) amountsAt(calls []int32, a argument) []int64 {
	amounts := make([]int64, 0, len(calls))
	isInOther := func(position int32) bool { return c.ran[position].currency != c.currency }
	for value := range c.valuesAt(slices.DeleteFunc(slices.Clone(calls), isInOther), a.pathKey) {
		if value.amount > 0 {
			amounts = append(amounts, value.amount)
		}
	}
	slices.Sort(amounts)
	return amounts
}

func (c *comparison) addSender(s sender) {
	use := c.use(c.bySender[s.source])
	c.report.Senders = append(c.report.Senders, Sender{s.sourceID, use})
	var senders habit
	for _, position := range c.ofTool {
		if c.ran[position].hasSender {
			senders.all++
		}
		if c.ran[position].hasNewSender {
			senders.fresh++
		}
	}
	if use.Count == 0 && isRare(senders.fresh, senders.all) {
		finding := Finding{Kind: NewSender, Sentence: newSenderSentence, This: Side{Text: s.name, SourceID: s.sourceID}}
		c.report.Findings = append(c.report.Findings, finding)
	}
}

// sortFindings puts the sharpest first, and leaves out what only says again, more weakly, what another has said.
func (c *comparison) sortFindings() {
	isDestination := map[string]bool{}
	for _, a := range c.arguments {
		isDestination[a.path] = isDestination[a.path] || a.form.isDestination()
	}
	rank := func(f Finding) int {
		if isDestination[f.Path] {
			return 2*int(f.Kind) - 1
		}
		return 2 * int(f.Kind)
	}
	all := c.report.Findings
	slices.SortStableFunc(all, func(a, b Finding) int { return rank(a) - rank(b) })
	said := map[Side]bool{}
	c.report.Findings = slices.DeleteFunc(all, func(f Finding) bool {
		isWeaker := said[f.This] && f.Kind >= Unseen
		said[f.This] = true
		return isWeaker
	})
}
